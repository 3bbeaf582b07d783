"""Places in a text."""

import re
from typing import NamedTuple

_BLANKS = re.compile(r"[ \t]*(?=\n|\Z)")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


def trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    first = end - len(piece.lstrip())
    return Span(first, max(first, start + len(piece.rstrip())))


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """Past the blanks that end the line, if nothing else follows the offset."""
    blanks = _BLANKS.match(text, offset)
    return blanks.end() if blanks else offset


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def width(text: str) -> int:
    return len(text.expandtabs(4))
