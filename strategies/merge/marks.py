"""Conflict marks: a stored format, so every release must go on reading what this one writes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape
from typing import TypeVar

from thoughtls.strategies.text.fences import without_code
from thoughtls.strategies.text.spans import Span, trimmed

_TAG = "thought-ls:conflict"
_BANNER = "**⚠ Conflict, choose one:**"
_OPENING = re.compile(rf"(?:{re.escape(_BANNER)} ?)?<!-- {_TAG} v1 -->")
CLOSING = f"<!-- /{_TAG} -->"
_VERSION = re.compile(r"(?P<indent>[ \t]*)(?P<bullet>[-*+][ \t]+)\*\*(?P<source>[^*]+):\*\* ?")

Line = TypeVar("Line")


@dataclass(frozen=True)
class Version:
    source: str
    text: str
    span: Span = field(default=Span(0, 0), compare=False)
    """Where it stands in the marked document."""


@dataclass(frozen=True)
class MarkedConflict:
    start: int
    end: int
    versions: Sequence[Version]
    line_break: str
    """The document's line end, and the indentation that continues the marked block."""

    def take(self, index: int) -> str:
        """What replaces the span to settle on one version."""
        return self._indented(self.versions[index].text)

    def keep_all(self) -> str:
        """What replaces the span to keep every version, unmarked."""
        texts = [version.text for version in self.versions]
        return self._indented(("\n\n" if any("\n" in text for text in texts) else " ").join(texts))

    def _indented(self, text: str) -> str:
        bare = self.line_break.rstrip(" \t")
        return re.sub(r"\n(?=(\n)?)", lambda end: bare if end[1] else self.line_break, text)


def conflict_lines(
    versions: Sequence[tuple[str, Sequence[Line]]],
) -> Iterator[tuple[str, Line | None]]:
    """Each line of a mark, as the format's own text and the version's line that follows it."""
    yield f"{_BANNER} <!-- {_TAG} v1 -->", None
    for name, lines in versions:
        source = re.sub(r"[^\w ./:-]|(?<![^\W_])_", lambda c: f"&#{ord(c[0])};", name)
        if len(lines) == 1:
            yield f"- **{source}:** ", lines[0]
        else:
            yield from ((f"- **{source}:**", None), ("", None))
            yield from (("  " if line else "", line) for line in lines)
    yield CLOSING, None


def write_conflict(versions: Sequence[Version]) -> str:
    lines = conflict_lines([(version.source, version.text.split("\n")) for version in versions])
    return "\n".join(prefix + (line or "") for prefix, line in lines)


def find_conflicts(text: str) -> list[MarkedConflict]:
    """The open conflicts. A mark inside a code block, or edited past recognition, is plain text."""
    if _TAG not in text:
        return []
    found = []
    opening = None
    for tag in re.finditer(f"{_OPENING.pattern}|{CLOSING}", without_code(text)):
        if opening and tag[0] == CLOSING and (conflict := _read(text, opening, tag)):
            found.append(conflict)
        opening = None if tag[0] == CLOSING else tag
    return found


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
    read = [
        Version(source, "\n".join(lines).strip(), trimmed(text, start, end))
        for (source, start, lines), end in zip(versions, [*ends[1:], closing.start()], strict=True)
    ]
    line_break = ("\r\n" if "\r\n" in body else "\n") + indent
    return MarkedConflict(opening.start(), closing.end(), read, line_break)
