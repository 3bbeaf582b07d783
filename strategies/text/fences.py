"""Fenced code blocks. It imports nothing heavy, since editors look for marks at every change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

_OPENING = re.compile(r"([ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})(.*)")


@dataclass(frozen=True)
class Fence:
    start: int
    end: int
    """Of its whole lines, without the last line end."""
    language: str
    code: str
    missing_closer: str
    """The line that would close it, if the text ends first."""


def opens_fence(line: str) -> bool:
    return bool(_OPENING.match(line))


def closing_line(lines: Sequence[str], opening: int) -> int:
    """`len(lines)` if the fence that opens on that line is never closed."""
    match = _OPENING.match(lines[opening])
    assert match
    for number in range(opening + 1, len(lines)):
        line = lines[number].strip()
        if line.startswith(match[2]) and not line.strip(match[2][0]):
            return number
    return len(lines)


def fences(text: str) -> Iterator[Fence]:
    if "```" not in text and "~~~" not in text:
        return
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    number = 0
    while number < len(lines):
        if match := _OPENING.match(lines[number]):
            last = closing_line(lines, number)
            yield Fence(
                starts[number],
                starts[min(last + 1, len(lines))] - 1,
                match[3].strip(),
                text[starts[number + 1] : starts[last]],
                re.sub(r"\S", " ", match[1]) + match[2] if last == len(lines) else "",
            )
            number = last
        number += 1


def without_code(text: str, filler: str = " ") -> str:
    """The text with each fenced block overwritten, so that offsets in it still hold."""
    pieces, position = [], 0
    for fence in fences(text):
        pieces += [text[position : fence.start], filler * (fence.end - fence.start)]
        position = fence.end
    return "".join(pieces) + text[position:]


def split_code(text: str) -> list[tuple[bool, str]]:
    """The text in runs of whole lines, each marked True if it is a fenced block, then closed."""
    runs, position = [], 0
    for fence in fences(text):
        if fence.start > position:
            runs.append((False, text[position : fence.start - 1]))
        closer = f"\n{fence.missing_closer}" if fence.missing_closer else ""
        runs.append((True, text[fence.start : fence.end] + closer))
        position = fence.end + 1
    return [*runs, (False, text[position:])] if position <= len(text) else runs
