"""Whether a command reads a web page as its text or as its markup."""

from collections.abc import Mapping, Sequence
from typing import Any

from thoughtls.server.commands.options import Declared
from thoughtls.server.inputs import Input, is_html


def is_about_markup(declared: Sequence[Declared], given: Mapping[str, Any]) -> bool:
    """A question about a page, or a merge of pages alone, needs their tags and scripts too."""
    if any(each.option.is_code and given.get(each.name) for each in declared):
        return True
    names = [
        name
        for each in declared
        if each.kind is Input and (value := given.get(each.name))
        for name in (value if each.many else [value])
    ]
    return all(map(is_html, names)) and not given.get("sources") and given.get("kind") != "separate"
