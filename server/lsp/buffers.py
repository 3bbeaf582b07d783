"""Immutable snapshots of the editor's buffers, and positions in them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from thoughtls.server.inputs import Input, line_end_of, normalised
from thoughtls.strategies.merge.marks import MarkedConflict, find_conflicts

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def identity(uri: str) -> str:
    """The same for every spelling of one file's URI."""
    return re.sub(r"^file:///[A-Z]:", lambda drive: drive[0].lower(), unquote(uri))


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


@dataclass(eq=False)
class Address:
    """The URI that a buffer has now. Its snapshots share it, so that they all follow a rename."""

    uri: str


@dataclass(frozen=True)
class Buffer:
    """Offsets and columns count code points in `text`; positions count as the editor does."""

    uri: str
    version: int
    raw: str
    language: str = ""
    encoding: str = "utf-16"
    address: Address | None = field(default=None, compare=False)

    @property
    def uri_now(self) -> str:
        return self.address.uri if self.address else self.uri

    @cached_property
    def text(self) -> str:
        return normalised(self.raw)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def conflicts(self) -> list[tuple[types.Range, MarkedConflict]]:
        found = find_conflicts(self.text)
        spans = self.ranges([(conflict.start, conflict.end) for conflict in found])
        return list(zip(spans, found, strict=True))

    @property
    def name(self) -> str:
        return PurePosixPath(unquote(urlsplit(self.uri).path)).name or "Untitled"

    def as_input(self, root: Path) -> Input:
        path = path_of(self.uri) or root / unquote(urlsplit(self.uri).path)
        if path.parent == Path(path.anchor) and not self.uri.startswith("file:"):
            path = root / self.name
        name = path.relative_to(root) if path.is_relative_to(root) else path
        return Input(name.as_posix(), path, self.text, self.language, self.uri)

    def place(self, position: types.Position) -> tuple[int, int]:
        """The line and column. Past a line's end means its end, as LSP says."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        codec, width = _CODECS[self.encoding]
        line = self.lines[position.line]
        units = max(0, position.character - self._mark_units(position.line))
        before = line.encode(codec, "replace")[: units * width]
        return position.line, len(before.decode(codec, "ignore"))

    def offset(self, position: types.Position) -> int:
        line, column = self.place(position)
        return self.line_start(line) + column

    def line_start(self, line: int) -> int:
        return sum(map(len, self.lines[:line])) + line

    def selection(self, span: types.Range) -> tuple[int, int]:
        start, end = sorted((self.offset(span.start), self.offset(span.end)))
        return (start, end) if self.selects(span) else (start, start)

    def selects(self, span: types.Range) -> bool:
        """Helix reports a bare cursor as one character, so that counts as no selection."""
        (line, column), end = sorted((self.place(span.start), self.place(span.end)))
        return end > ((line, column + 1) if column < len(self.lines[line]) else (line + 1, 0))

    def position(self, line: int, column: int) -> types.Position:
        return types.Position(line, self._units(self.lines[line][:column]) + self._mark_units(line))

    def ranges(self, spans: list[tuple[int, int]]) -> list[types.Range]:
        """For spans in order, in one pass over the text."""
        positions, line, counted = [], 0, 0
        for offset in (offset for span in spans for offset in span):
            line += self.text.count("\n", counted, offset)
            counted = offset
            positions.append(self.position(line, offset - self.text.rfind("\n", 0, offset) - 1))
        return [types.Range(*positions[at : at + 2]) for at in range(0, len(positions), 2)]

    def edit(self, changes: list[tuple[types.Range, str]]) -> types.WorkspaceEdit:
        """For this version only, with this buffer's line ends."""
        line_end = line_end_of(self.raw)
        edits = [types.TextEdit(span, text.replace("\n", line_end)) for span, text in changes]
        return workspace_edit(self.uri, self.version, edits)

    def _units(self, text: str) -> int:
        codec, width = _CODECS[self.encoding]
        return len(text.encode(codec, "replace")) // width

    def _mark_units(self, line: int) -> int:
        return self._units("\ufeff") if line == 0 and self.raw.startswith("\ufeff") else 0


def workspace_edit(
    uri: str, version: int | None, edits: list[types.TextEdit]
) -> types.WorkspaceEdit:
    document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])
