"""Reads lines as headings, list items, paragraphs and code, as people really type them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?=[^\W\d_a-z]))(.*)")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})\s*")
_RULE = re.compile(r"\s*([-*_])(?:\s*\1){2,}\s*")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
ITEM = re.compile(
    r"(?P<indent>\s*)"
    r"(?P<marker>(?:[-*+•◦▪‣·–—●○■☐]|\d{1,3}(?:\.\d{1,3})+\.?|\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{2,4})[.)])"
    r"\s+|(?:[•・]|[\d一二三四五六七八九十]{1,3}[、．）]|（\w{1,3}）)\s*)"
    r"(?P<box>\[[ xX]\]\s+)?(?P<title>\S.*)"
)


@dataclass
class Block:
    kind: Literal["heading", "item", "text", "code"]
    first: int
    last: int
    title: str = ""
    depth: int = 0
    """A heading's level, or the column at which another block starts."""
    indent: str = ""
    marker: str = ""
    box: str = ""


def read_blocks(lines: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    number = _after_front_matter(lines)
    if number:
        blocks.append(Block("code", 0, number - 1))
    while number < len(lines):
        line = lines[number]
        above = blocks[-1] if blocks and blocks[-1].last == number - 1 else None
        if not line.strip():
            pass
        elif fence := _FENCE.match(line):
            last = fence_end(lines, number, fence[1])
            blocks.append(Block("code", number, min(last, len(lines) - 1), depth=_column(line)))
            number = last
        elif above and above.kind == "text" and (underline := _UNDERLINE.fullmatch(line)):
            above.kind, above.depth, above.last = "heading", 1 if underline[1] else 2, number
        elif heading := _HEADING.match(line):
            title = heading[2].strip()
            bare = title.rstrip("#")
            title = bare.rstrip() if bare.endswith(" ") else title
            blocks.append(Block("heading", number, number, title, len(heading[1])))
        elif _RULE.fullmatch(line):
            pass
        elif item := ITEM.match(line):
            parts = (item["indent"], item["marker"], item["box"] or "")
            depth = _column(line) + item["marker"].strip(". \t").count(".")
            blocks.append(Block("item", number, number, item["title"].strip(), depth, *parts))
        elif above and above.kind in ("text", "item"):
            above.last = number
            above.title += f" {line.strip()}" if len(above.title) < 2000 else ""
        else:
            blocks.append(Block("text", number, number, line.strip(), _column(line)))
        number += 1
    return blocks


def split_code(text: str) -> list[tuple[bool, str]]:
    """The text in runs of whole lines, each marked True if it is a fenced block."""
    lines, runs = text.split("\n"), []
    start = number = 0
    while number < len(lines):
        if fence := _FENCE.match(lines[number]):
            last = fence_end(lines, number, fence[1])
            closer = [fence[0]] if last == len(lines) else []
            runs += [(False, lines[start:number]), (True, lines[number : last + 1] + closer)]
            start = number = last + 1
        else:
            number += 1
    return [(code, "\n".join(run)) for code, run in [*runs, (False, lines[start:])] if run]


def fence_end(lines: Sequence[str], opening: int, fence: str) -> int:
    for number in range(opening + 1, len(lines)):
        line = lines[number].strip()
        if line.startswith(fence) and not line.strip(fence[0]):
            return number
    return len(lines)


def _after_front_matter(lines: Sequence[str]) -> int:
    if len(lines) > 2 and lines[0].strip() in ("---", "+++") and re.match(r"\S+ ?[:=]", lines[1]):
        closers = (n for n in range(1, len(lines)) if lines[n].strip() == lines[0].strip())
        return next(closers, -1) + 1
    return 0


def _column(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
