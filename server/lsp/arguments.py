"""Turns an editor's argument into a command: URIs become buffers, and ranges become offsets."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lsprotocol import types
from pydantic import BaseModel, NonNegativeInt

from thoughtls.server.commands import Command
from thoughtls.server.commands.checking import checked
from thoughtls.server.commands.options import (
    Declared,
    Diagnostic,
    Option,
    Report,
    Selection,
    options_of,
)
from thoughtls.server.commands.table import Row
from thoughtls.server.commands.threads import Threads, Turn
from thoughtls.server.inputs import Input
from thoughtls.server.lsp.buffers import Buffer, identity
from thoughtls.strategies.errors import InputError


class _Position(BaseModel):
    line: NonNegativeInt
    character: NonNegativeInt

    def to_lsp(self) -> types.Position:
        largest = 2**31 - 1
        return types.Position(min(self.line, largest), min(self.character, largest))


class _Range(BaseModel):
    start: _Position
    end: _Position


class _Diagnostic(BaseModel):
    range: _Range
    message: str


_SHAPES: dict[type, Any] = {
    Input: str,
    Selection: _Range,
    Diagnostic: _Diagnostic,
    Report: Literal[True, False, "html"],
    Turn: str,
}
_WAIT = Declared("wait", bool, many=False, default=False, required=False, option=Option())


@dataclass(frozen=True)
class Asked:
    command: Command
    wait: bool
    edited: Buffer | None
    buffers: Mapping[str, Buffer]
    """Those that it names, by URI."""

    @property
    def origin(self) -> tuple[Buffer, int] | None:
        """The text and the line that the run belongs to. A follow-up's may have been closed."""
        values = vars(self.command).values()
        selection = next((value for value in values if isinstance(value, Selection)), None)
        if not selection:
            return None
        file = next(value for value in values if isinstance(value, Input))
        return Buffer(file.uri, 0, file.text), file.text.count("\n", 0, selection.start)


def read_argument(
    row: Row, argument: object, opened: Mapping[str, Buffer], root: Path, threads: Threads
) -> Asked:
    origin = f"the argument of {row.editor_name}"
    declared = options_of(row.load(), "editor")
    given = checked({each.key: each for each in (*declared, _WAIT)}, _SHAPES, argument, origin)
    named: dict[str, Buffer] = {}

    def value(kind: type, given: Any) -> object:
        if kind is Input:
            if not (buffer := opened.get(identity(given))):
                raise InputError(f"{given} is not open in the editor. Open it, and try again.")
            return named.setdefault(buffer.uri, buffer).as_input(root)
        if kind is Selection:
            if not named:
                raise InputError(f"In {origin}, range needs uri.")
            span = types.Range(given.start.to_lsp(), given.end.to_lsp())
            return Selection(*next(iter(named.values())).selection(span))
        if kind is Diagnostic:
            return Diagnostic(given.range.start.line + 1, given.message)
        if kind is Report:
            return Report(".html" if given == "html" else ".md") if given else None
        if kind is Turn:
            return threads.recall(given) if given else None
        return given

    values: dict[str, Any] = {}
    edited = None
    for each in declared:
        if each.name not in given:
            continue
        if each.many:
            values[each.name] = list(dict.fromkeys(value(each.kind, v) for v in given[each.name]))
        else:
            values[each.name] = value(each.kind, given[each.name])
        if each.option.edited:
            edited = named[values[each.name].uri]
    return Asked(row.load()(**values).filled_in(), given.get("wait", False), edited, named)
