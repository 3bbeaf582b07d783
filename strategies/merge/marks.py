"""Conflict marks: a stored format, so every release must go on reading what this one writes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from typing import TypeVar

from thoughtls.strategies.text.fences import without_code
from thoughtls.strategies.text.spans import Span, indentation, trimmed

_TAG = "thought-ls:conflict"
CLOSING = f"<!-- /{_TAG} -->"
_BANNER = r"\*\*⚠ Conflict, (?:choose one|move (?P<move>\d+), choose a place):\*\* ?"
_OPENING = rf"(?:{_BANNER})?<!-- {_TAG} v1 -->"
RUNS_ON = " "
"""After the closing tag, it says that the mark alone made the paragraph go on in a new line."""
_ANCHOR = re.compile(r"\*\*⚠ Move (\d+): ([^*\n]+) has it here\.\*\* <!-- thought-ls:move -->")
_VERSION = re.compile(r"(?P<indent>[ \t]*)(?P<bullet>[-*+][ \t]+)\*\*(?P<source>[^*]+):\*\* ?")
_IS_LISTED = re.compile(r"\s*(?:[-*+] |\d+[.)] |\|(?!.*\n[ |:]*-[-|: ]*$))", re.MULTILINE)
"""Items and rows, which go on in the next line. A table with its own head does not."""

Line = TypeVar("Line")


@dataclass(frozen=True)
class Version:
    source: str
    text: str
    """Empty if that source has no such text."""
    span: Span = field(default=Span(0, 0), compare=False)
    """Where it stands in the marked document."""
    is_block: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class MarkedConflict:
    start: int
    end: int
    versions: Sequence[Version]
    line_break: str
    """The document's line end, and the indentation that continues the marked block."""
    move: int | None = None
    anchors: Sequence[tuple[str, Span]] = ()
    """Where else each source has the text, if it was moved."""

    def take(self, index: int) -> str:
        return self._indented(self.versions[index].text, self.line_break)

    def keep_all(self) -> str:
        texts = [*dict.fromkeys(version.text for version in self.versions if version.text)]
        separator = "\n" if all(map(_IS_LISTED.match, texts)) else "\n\n"
        is_block = any(version.is_block for version in self.versions)
        return self._indented((separator if is_block else " ").join(texts), self.line_break)

    @staticmethod
    def _indented(text: str, line_break: str) -> str:
        bare = line_break.rstrip(" \t")
        return re.sub(r"\n(?=(\n)?)", lambda end: bare if end[1] else line_break, text)


def conflict_lines(
    versions: Sequence[tuple[str, Sequence[Line], bool]], move: int | None = None
) -> Iterator[tuple[str, Line | None]]:
    """Each line of a mark, as the format's own text and the version's line that follows it.

    A version is a source's name, its lines, and whether those are whole blocks.
    """
    banner = f"move {move}, choose a place" if move else "choose one"
    yield f"**⚠ Conflict, {banner}:** <!-- {_TAG} v1 -->", None
    for name, lines, is_block in versions:
        if is_block or not lines:
            yield from [(f"- **{_escaped(name)}:**", None), ("", None)][: 1 + bool(lines)]
        else:
            yield f"- **{_escaped(name)}:** ", lines[0]
        yield from (("  " if line else "", line) for line in lines[not is_block :])
    yield CLOSING, None


def move_anchor(move: int, source: str) -> str:
    return f"**⚠ Move {move}: {_escaped(source)} has it here.** <!-- thought-ls:move -->"


def find_conflicts(text: str) -> list[MarkedConflict]:
    """The open conflicts. A mark inside a code block, or edited past recognition, is plain text."""
    if _TAG not in text:
        return []
    prose, found, opening = without_code(text), [], None
    anchors: dict[int, list[tuple[str, Span]]] = {}
    for anchor in _ANCHOR.finditer(prose):
        anchors.setdefault(int(anchor[1]), []).append((unescape(anchor[2]), Span(*anchor.span())))
    for tag in re.finditer(f"{_OPENING}|{CLOSING}", prose):
        if opening and tag[0] == CLOSING and (conflict := _read(text, opening, tag)):
            found.append(replace(conflict, anchors=anchors.pop(conflict.move or 0, [])))
        opening = None if tag[0] == CLOSING else tag
    return found


def masked(text: str, marks: Sequence[MarkedConflict]) -> str:
    """Each open conflict as one sentence of its length, so that its bullets are not a list."""
    pieces, position = [], 0
    for mark in marks:
        length = mark.end - mark.start
        pieces += [text[position : mark.start], ("X" + " x" * length)[: length - 2] + "x."]
        position = mark.end
    return "".join(pieces) + text[position:]


def _escaped(name: str) -> str:
    return re.sub(r"[^\w ./:-]|(?<![^\W_])_", lambda sign: f"&#{ord(sign[0])};", name)


def _read(text: str, opening: re.Match[str], closing: re.Match[str]) -> MarkedConflict | None:
    body = text[opening.end() : closing.start()]
    versions: list[tuple[str, int, list[str]]] = []
    ends, indent, width, offset = [], "", 0, opening.end()
    for raw in body.split("\n"):
        line = raw.removesuffix("\r")
        match = _VERSION.match(line)
        if match and (not versions or len(match["indent"]) < width):
            indent, width = match["indent"], match.end("bullet")
            versions.append(
                (unescape(match["source"]), offset + match.end(), [line[match.end() :]])
            )
            ends.append(offset)
        elif versions:
            versions[-1][2].append(line[:width].lstrip() + line[width:])
        elif line.strip():
            return None  # Someone wrote here, and settling the conflict would delete it.
        offset += len(raw) + 1
    if not versions:
        return None
    read = []
    for (source, start, lines), end in zip(versions, [*ends[1:], closing.start()], strict=True):
        words, is_block = "\n".join(lines), not lines[0].strip()
        first = next((line for line in lines if line.strip()), "")
        words = indentation(first) * is_block + words.strip()
        read.append(Version(source, words, trimmed(text, start, end), is_block and bool(words)))
    line_break = ("\r\n" if "\r\n" in body else "\n") + indent
    move = int(opening["move"]) if opening["move"] else None
    return MarkedConflict(opening.start(), closing.end(), read, line_break, move)
