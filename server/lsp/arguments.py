"""Turns an editor's argument into a command: URIs become buffers, and ranges become offsets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import anyio
from lsprotocol import types
from pydantic import BaseModel, NonNegativeInt

from thoughtls.server.commands import Command, saving
from thoughtls.server.commands.checking import checked
from thoughtls.server.commands.html import is_about_markup
from thoughtls.server.commands.options import (
    Declared,
    Diagnostic,
    Option,
    Report,
    Selection,
    options_of,
)
from thoughtls.server.commands.table import MERGE, Row
from thoughtls.server.commands.threads import Threads, Turn
from thoughtls.server.inputs import Input, Picture
from thoughtls.server.lsp.buffers import Buffer, identity, path_of
from thoughtls.server.lsp.disk import Unread, is_never_text, without_text
from thoughtls.server.lsp.editor import Editor
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.tools import Progress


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
    Picture: str,
    Selection: _Range,
    Diagnostic: _Diagnostic,
    Report: Literal[True, False, "html"],
    Turn: str,
}
_WAIT = Declared("wait", bool, many=False, default=False, required=False, option=Option())
_OUTPUT = Declared("output", str, many=False, default=None, required=False, option=Option())


@dataclass(frozen=True)
class Asked:
    command: Command
    wait: bool
    edited: Buffer | None
    buffers: Mapping[str, Buffer]
    """Those that it names, by URI."""
    unread: Unread
    output: Path | None
    """The Word file that a merge is saved as."""
    details: Mapping[str, object]
    """What `thought/run` repeats of it."""

    @property
    def selection(self) -> Selection | None:
        selection: Selection | None = vars(self.command).get("selection")
        return selection

    @cached_property
    def origin(self) -> tuple[Buffer, int] | None:
        """The text and the line that the run belongs to. A follow-up's may have been closed."""
        if not self.selection:
            return None
        file = next(value for value in vars(self.command).values() if isinstance(value, Input))
        buffer = self.buffers.get(file.uri) or Buffer(file.uri, 0, file.text)
        return buffer, file.text.count("\n", 0, self.selection.start)

    async def with_files_read(self, editor: Editor, run: Progress) -> "Asked":
        if not (self.unread.files or self.unread.pictures):
            return self
        run.status("Reading the files")
        read = await anyio.to_thread.run_sync(self.unread.read, abandon_on_cancel=True)

        def filled(value: object) -> object:
            if isinstance(value, list):
                return [filled(each) for each in value]
            return read.get(value, value) if isinstance(value, Input) else value

        values = {name: filled(value) for name, value in vars(self.command).items()}
        from_disk = {f.uri: editor.followed(Buffer(f.uri, 0, f.text)) for f in read.values()}
        return replace(
            self, command=type(self.command)(**values), buffers={**self.buffers, **from_disk}
        )


def read_argument(
    row: Row, argument: object, opened: Mapping[str, Buffer], root: Path, threads: Threads
) -> Asked:
    origin = f"the argument of {row.editor_name}"
    declared = options_of(row.load(), "editor")
    accepted = [*declared, _WAIT, *([_OUTPUT] if row is MERGE else [])]
    given = checked({each.key: each for each in accepted}, _SHAPES, argument, origin)
    named: dict[str, Buffer] = {}
    on_disk: dict[str, Input] = {}
    pictures: dict[str, Input] = {}

    def file(uri: str, must_be_open: bool) -> Input:
        buffer = opened.get(identity(uri))
        if buffer and (must_be_open or not is_never_text(uri)):
            return named.setdefault(buffer.uri, buffer).as_input(root)
        if must_be_open:
            raise InputError(f"{uri} is not open in the editor. Open it, and try again.")
        return on_disk.setdefault(identity(uri), without_text(uri, root))

    def value(declared: Declared, given: Any) -> object:
        kind = declared.kind
        if kind is Input:
            return file(given, must_be_open=declared.key == "uri")
        if kind is Picture:
            return pictures.setdefault(identity(given), without_text(given, root))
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
            values[each.name] = list(dict.fromkeys(value(each, v) for v in given[each.name]))
        else:
            values[each.name] = value(each, given[each.name])
        if each.option.edited:
            edited = named[values[each.name].uri]
    command = row.load()(**values).filled_in()
    unread = Unread([*on_disk.values()], [*pictures.values()], is_about_markup(declared, given))
    output = None
    if "output" in given:
        sources = [*unread.files, *(buffer.as_input(root) for buffer in named.values())]
        output = _word_file(given["output"], sources)
    details = {"question": vars(command).get("question"), "followUp": given.get("follow_up")}
    details = {name: detail for name, detail in details.items() if detail}
    return Asked(command, given.get("wait", False), edited, named, unread, output, details)


def _word_file(uri: str, sources: Sequence[Input]) -> Path:
    if not ((path := path_of(uri)) and saving.is_word(path)):
        raise InputError(f"Cannot save the merge as {uri}. Name a .docx file on this machine.")
    saving.check_target(path, sources, may_be_word=True)
    return path
