"""Gives drafted text the shape of its place: heading level, marker, indentation and width."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from thoughtls.strategies.expand.blocks import LineBlock, list_item, read_blocks
from thoughtls.strategies.expand.comments import Comment
from thoughtls.strategies.expand.placement import Placement
from thoughtls.strategies.markup import defuse
from thoughtls.strategies.text.fences import split_code

_COMMENT_WIDTH = 80
# A word that would start a list or a heading if wrapping moved it to the front of a line.
_BEFORE_MARKUP = re.compile(r" (?=(?:[-*+>=]+|#+|\d+[.)]|```|~~~)(?: |$))")


@dataclass(frozen=True)
class Layout:
    bullet: str = "-"
    width: int | None = None
    comment: Comment | None = None

    @classmethod
    def like(
        cls, lines: Sequence[str], blocks: list[LineBlock], comment: Comment | None
    ) -> "Layout":
        markers = Counter(block.marker.strip() for block in blocks)
        wrapped = [
            len(line.rstrip())
            for block in blocks
            if block.kind in ("text", "item") and not block.title.startswith(("|", "<", "["))
            for line in lines[block.first : block.last]
            if 55 <= len(line.rstrip()) <= 120
        ]
        width = max(wrapped) if len(wrapped) >= 2 else None
        if comment:
            width = max(40, _COMMENT_WIDTH - len(comment.comment("x").expandtabs(4)) + 1)
        return cls(max("-*+", key=lambda bullet: markers[bullet]), width, comment)

    def place(
        self, after: int, markdown: str, level: int, indent: str = "", replaces: int = 0
    ) -> Placement:
        """`level` is that of the heading above. The text's own headings go below it."""
        lines = []
        for is_code, run in split_code(defuse(self._with_headings_below(markdown, level, indent))):
            for line in run.split("\n"):
                lines += [indent + line] if is_code else self._wrapped(line, indent)
        lines = [line if line.strip() else "" for line in lines]
        is_sublist = bool(indent and list_item(markdown))
        if self.comment:
            text = "\n".join(map(self.comment.comment, lines))
            return Placement(after, text, None, replaces)
        return Placement(after, "\n".join(lines), None if is_sublist else "", replaces)

    def _with_headings_below(self, markdown: str, level: int, indent: str) -> str:
        lines = markdown.split("\n")
        headings = [block for block in read_blocks(lines) if block.kind == "heading"]
        shift = level + 1 - min((heading.depth for heading in headings), default=0)
        for heading in reversed(headings):
            depth = heading.depth + shift
            line = f"{'#' * depth} {heading.title}"
            if self.comment:
                line = f"{heading.title}:"
            elif depth > 6 or indent:
                line = f"**{heading.title}**"
            lines[heading.first : heading.last + 1] = [line]
        return "\n".join(lines)

    def _wrapped(self, line: str, indent: str) -> list[str]:
        lead = indent + line[: len(line) - len(line.lstrip())]
        hang, text = lead, line.strip()
        if item := list_item(text):
            marker = f"{self.bullet} " if item.marker.strip() in "-*+•" else item.marker
            text = f"{marker}{item.box}{item.title}"
            hang += " " * len(marker)
        if not (self.width and text) or text.startswith(("#", "|", ">")):
            return [lead + text]
        lines = textwrap.wrap(
            _BEFORE_MARKUP.sub("\0", text),
            self.width,
            initial_indent=lead,
            subsequent_indent=hang,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [line.replace("\0", " ") for line in lines]
