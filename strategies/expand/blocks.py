"""An outline's blocks by line, which is how a draft is placed in an editor."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from thoughtls.strategies.text import blocks
from thoughtls.strategies.text.spans import indentation

_LONGEST_TITLE = 2000


@dataclass(frozen=True)
class LineBlock:
    kind: Literal["heading", "item", "text", "code"]
    first: int
    last: int
    title: str = ""
    depth: int = 0
    """A heading's level, or the column at which another block starts."""
    indent: str = ""
    marker: str = ""
    box: str = ""


def read_blocks(lines: Sequence[str]) -> list[LineBlock]:
    text = "\n".join(lines)
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def by_line(block: blocks.Block) -> LineBlock:
        first, last = (bisect_right(starts, offset) - 1 for offset in block.span)
        title = " ".join(map(str.strip, block.content.of(text)[:_LONGEST_TITLE].split("\n")))
        if block.kind == "heading":
            return LineBlock("heading", first, last, title, block.level)
        if block.kind == "item":
            marker = block.bullet or str(block.label)
            depth = block.column + (len(block.label.values) - 1 if block.label else 0)
            return LineBlock(
                "item", first, last, title, depth, indentation(lines[first]), marker, block.box
            )
        is_code = block.form in ("code", "front matter")
        return LineBlock(
            "code" if is_code else "text", first, last, "" if is_code else title, block.column
        )

    return [
        by_line(block)
        for block in blocks.read_blocks(text, is_outline=True)
        if block.form != "rule"
    ]


def list_item(text: str) -> LineBlock | None:
    """The list item that the text starts with."""
    first = read_blocks([text.partition("\n")[0]])[:1]
    return first[0] if first and first[0].kind == "item" and first[0].title else None
