"""An outline's blocks by line, which is how a draft is placed in an editor."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from thoughtls.strategies.text import blocks
from thoughtls.strategies.text.dialects import MARKDOWN, Dialect
from thoughtls.strategies.text.spans import indentation

_LONGEST_TITLE = 2000


@dataclass(frozen=True)
class LineBlock:
    kind: Literal["heading", "item", "text", "code", "list end", "comment", "setting"]
    """A comment or a setting, such as a label, shows nothing and so fills no section."""
    first: int
    last: int
    title: str = ""
    depth: int = 0
    """A heading's level, or the column at which another block starts."""
    indent: str = ""
    marker: str = ""
    box: str = ""
    is_done: bool = False
    """A ticked task, which gets no text."""


def read_blocks(lines: Sequence[str], dialect: Dialect = MARKDOWN) -> list[LineBlock]:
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
            indent, is_done = indentation(lines[first]), "x" in block.box.lower()
            return LineBlock("item", first, last, title, depth, indent, marker, block.box, is_done)
        # A draft is Markdown, so of another dialect it can rewrite only the prose.
        is_foreign = block.kind == "container" and dialect is not MARKDOWN
        if is_foreign or block.form in ("code", "front matter"):
            return LineBlock("code", first, last, "", block.column)
        return LineBlock("text", first, last, title, block.column)

    return [
        by_line(block)
        for block in blocks.read_blocks(text, dialect, is_outline=True)
        if block.form != "rule"
    ]


def list_item(text: str) -> LineBlock | None:
    """The list item that the text starts with."""
    first = read_blocks([text.partition("\n")[0]])[:1]
    return first[0] if first and first[0].kind == "item" and first[0].title else None
