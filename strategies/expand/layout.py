"""Gives drafted text the shape of its place: heading level, marker, indentation and width."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from thoughtls.strategies.expand.blocks import LineBlock, list_item, read_blocks
from thoughtls.strategies.expand.comments import Comment
from thoughtls.strategies.expand.placement import Placement
from thoughtls.strategies.markup import defuse
from thoughtls.strategies.text.dialects import ASCIIDOC, LATEX_OUTLINE, MARKDOWN, ORG, Dialect
from thoughtls.strategies.text.fences import split_code

if TYPE_CHECKING:
    from thoughtls.strategies.expand.convert import Converter

_COMMENT_WIDTH = 80
# A word that would start a list or a heading if wrapping moved it to the front of a line.
_BEFORE_MARKUP = re.compile(r" (?=(?:[-*+>=]+|#+|\d+[.)]|```|~~~)(?: |$))")


@dataclass(frozen=True)
class Spot:
    """Where one piece of new text goes."""

    after: int
    level: int
    """Of the heading above. The text's own headings go below it."""
    indent: str = ""
    replaces: int = 0
    lists: tuple[str, ...] = ()
    """The markers of the list items that it is inside, outermost first."""
    kept: str = ""
    """Figures, directives and the like among the replaced lines. They follow the new text."""


@dataclass(frozen=True)
class Layout:
    bullet: str = "-"
    width: int | None = None
    comment: Comment | None = None
    dialect: Dialect = MARKDOWN
    converter: "Converter | None" = None
    """For any dialect but Markdown."""
    unspaced: frozenset[int] = frozenset()
    """The last lines of headings whose text follows with no blank line, as is the file's habit."""

    @classmethod
    def like(
        cls,
        lines: Sequence[str],
        blocks: list[LineBlock],
        comment: Comment | None,
        dialect: Dialect,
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
        if dialect is MARKDOWN:
            return cls(max("-*+", key=lambda bullet: markers[bullet]), width, comment)
        # Code actions import this file, and need no Markdown parser.
        from thoughtls.strategies.expand.convert import CONVERTERS

        converter = CONVERTERS[dialect.name](lines, blocks)
        unspaced = _unspaced_headings(blocks) if dialect in (ORG, LATEX_OUTLINE) else ()
        return cls(width=width, dialect=dialect, converter=converter, unspaced=frozenset(unspaced))

    def inline(self, markdown: str) -> str:
        """A sentence as it stands in the file, but for line wraps."""
        return self.converter.sentence(markdown) if self.converter else markdown

    def place(self, spot: Spot, markdown: str) -> Placement:
        if self.converter:
            return self._converted(self.converter, spot, markdown)
        after, level, indent, replaces = spot.after, spot.level, spot.indent, spot.replaces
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

    def _converted(self, converter: "Converter", spot: Spot, markdown: str) -> Placement:
        from thoughtls.strategies.expand.convert.converter import Place

        indent = "" if self.dialect is ASCIIDOC else spot.indent
        width = self.width and self.width - len(indent.expandtabs())
        place = Place(spot.level, width, spot.lists, is_nested=bool(spot.lists))
        lines = converter.convert(markdown, place, indent)
        above = converter.separator(place, before_a_list=bool(list_item(markdown)))
        if spot.kept:
            lines += [spot.kept] if spot.kept.startswith("+\n") else ["", spot.kept]
        # Text directly above a paragraph would run into it.
        below = "".join(converter.lines[spot.after + spot.replaces + 1 :][:1])
        has_room = not below.strip() or re.fullmatch(self.dialect.heading, below)
        if above == [""] and not (spot.after in self.unspaced and has_room):
            return Placement(spot.after, "\n".join(lines), "", spot.replaces)
        return Placement(spot.after, "\n".join([*filter(None, above), *lines]), None, spot.replaces)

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


def _unspaced_headings(blocks: list[LineBlock]) -> list[int]:
    pairs = [pair for pair in pairwise(blocks) if pair[0].kind == "heading"]
    written = [pair for pair in pairs if pair[1].kind != "heading"] or pairs
    if 2 * sum(heading.last + 1 >= below.first for heading, below in written) <= len(written):
        return []
    return [block.last for block in blocks if block.kind == "heading"]
