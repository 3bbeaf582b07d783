"""Checks the values that an adapter was given against a command's options."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, create_model

from thoughtls.server.commands.options import Declared
from thoughtls.server.settings import Strict, validated


def checked(
    options: Mapping[str, Declared], shapes: Mapping[type, type], given: object, origin: str
) -> dict[str, Any]:
    """The values that were given, by their options' own names. Null counts as not given.

    `options` go by the adapter's names, and `shapes` say in what form it receives each kind.
    """
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value is not None}
    declared: dict[str, Any] = {}
    for alias, each in options.items():
        shape: Any = shapes.get(each.kind, each.kind)
        default = ... if each.required else None
        least, most = each.option.least, each.option.most
        field = (
            Field(default, alias=alias, min_length=least, max_length=most)
            if each.many
            else Field(default, alias=alias, ge=least, le=most)
        )
        declared[each.name] = (list[shape] if each.many else shape, field)
    values = validated(create_model("Options", __base__=Strict, **declared), given, origin)
    return {name: value for name, value in values if value is not None}
