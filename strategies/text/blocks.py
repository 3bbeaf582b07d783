"""Reads lines as headings, list items, paragraphs and containers, as people really save them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from thoughtls.strategies.text.containers import Containers
from thoughtls.strategies.text.dialects import (
    ASCIIDOC,
    MARKDOWN,
    PLAIN,
    RST,
    Dialect,
    Form,
)
from thoughtls.strategies.text.labels import Label, Sequences, labels_at
from thoughtls.strategies.text.spans import Span, indentation, trimmed, width

_BOX = re.compile(r"\[[ xX]\][ \t]+")
_FULL_STOP = re.compile(r"""[.!?:。！？：]["'”’)\]*_ ]*$""")
_PAUSE = re.compile(r"""(?:[.!?:;,。：；]["'”’)\]*_]*|\b(?:and|or|und|oder|et|ou|y|o))\s*$""")
_RUN_IN_NUMBER = re.compile(r"""(?<=[.:;”")_\d] )\d{1,2} ?\.\s(?=[A-Z“"])""")
_FULL_LINE = 0.82
"""Of the usual width. Proportional type leaves full lines up to that much shorter."""
_HALF_LINE = 0.5
_NARROWEST_PAGE = 60
_LONGEST_PARAGRAPH = 2500
_MOST_MISSED = 2


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "item", "paragraph", "container"]
    span: Span
    """From its first visible character to its last."""
    content: Span
    """Without its bullet, label and heading marks."""
    column: int = 0
    level: int = 0
    """Of a heading."""
    bullet: str = ""
    """With its spaces. A Markdown number outside any sequence, as in a countdown, is one too."""
    label: Label | None = None
    box: str = ""
    form: Form = "other"

    @property
    def is_clause(self) -> bool:
        return bool(self.label and self.label.numbers_a_clause)

    @property
    def content_column(self) -> int:
        """Where the lines that continue it start."""
        marker = self.bullet or (str(self.label) if self.label and self.label.is_markdown else "")
        return width(" " * self.column + marker) if self.kind == "item" else self.column


def read_blocks(text: str, dialect: Dialect = MARKDOWN, *, is_outline: bool = False) -> list[Block]:
    """In an outline each label is taken at its word, and indented text is not code."""
    blocks = _Scanner(text, dialect, is_outline).scan()
    return (
        blocks
        if is_outline
        else [part for block in blocks for part in _run_in_clauses(text, block)]
    )


class _Scanner:
    def __init__(self, text: str, dialect: Dialect, is_outline: bool) -> None:
        self.text, self.dialect, self.is_outline = text, dialect, is_outline
        self.lines = lines = text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self.containers = Containers(lines, dialect)
        self.sequences = Sequences(
            label for line in lines for label in labels_at(line.lstrip(" \t#=-•"), bare=True)
        )
        self.underlines: list[str] = []
        self.open_items: list[int] = []
        """The content columns of the items that a line may still belong to."""
        lengths = sorted(len(line) for line in lines if line.strip())
        # Text from a PDF parts its paragraphs by short lines, where other text has blank ones.
        is_unspaced = len(lengths) > 10 * text.count("\n\n") and dialect in (PLAIN, MARKDOWN)
        self.page_width = lengths[len(lengths) * 4 // 5] if is_unspaced and lengths else 0

    def scan(self) -> list[Block]:
        blocks: list[Block] = []
        number = 0
        while number < len(self.lines):
            last = number
            if self.lines[number].strip():
                is_adjacent = blocks and self.lines[number - 1].strip()
                in_prose = is_adjacent and blocks[-1].kind in ("paragraph", "item")
                above = blocks[-1] if in_prose else None
                if found := self._block_at(number, above):
                    block, last = found
                    blocks.append(block)
                    self._note(block)
                else:
                    blocks[-1] = self._extended(blocks[-1], number)
            number = last + 1
        return blocks

    def _block_at(self, number: int, above: Block | None) -> tuple[Block, int] | None:
        """None if the line continues the block above."""
        span = self._span(number, number)
        column = width(indentation(self.lines[number]))
        plain = Block("paragraph", span, span, column)
        margin = max((each for each in self.open_items if each <= column), default=0)
        code_column = margin + (4 if self.dialect is MARKDOWN else 1)
        may_be_code = self.dialect.indented_code and not above and not self.is_outline
        is_indented = may_be_code and column >= code_column
        if not is_indented:
            if heading := self._heading(number, plain, above):
                return heading
            if found := self.containers.at(number, bool(above)):
                return self._container(plain, number, found[1], found[0])
        is_list = self.dialect is not MARKDOWN or self.open_items
        if (is_list or not is_indented) and (item := self._item(number, plain, above)):
            return item, number
        if is_indented:
            last = self.containers.indented_until(number, code_column)
            return self._container(plain, number, last, "code")
        if self.dialect is RST and not above:
            last = self.containers.indented_until(number, column + 1)
            if last > number and self.lines[number + 1].strip():
                return self._container(plain, number, last, "other")
        return None if above and not self._ends_paragraph(number - 1) else (plain, number)

    def _heading(self, number: int, plain: Block, above: Block | None) -> tuple[Block, int] | None:
        line, start, last = self.lines[number], self.starts[number], number
        if match := re.fullmatch(self.dialect.heading, line):
            marks, title = match["level"], match["title"].rstrip()
            level = self.dialect.levels.index(marks) + 1 if marks.isalpha() else len(marks)
            bare = title.rstrip("#")
            end = match.start("title") + len(bare if bare.endswith(" ") else title)
            content = trimmed(self.text, start + match.start("title"), start + end)
        else:
            has_overline = self.dialect is RST and self._underline(number)
            last = number + 1 + bool(has_overline)
            underline = self._underline(last)
            if above or not underline or not self.lines[last - 1].strip():
                return None
            if self.dialect is not RST and re.match(r"\s*(?:[-*+] |[|<>]|```|~~~|---)", line):
                return None
            if self.dialect is RST and len(self.lines[last].strip()) < min(3, len(line.strip())):
                return None
            return self._adorned(plain, last, "^" if has_overline else "")
        return self._numbered(replace(plain, kind="heading", level=level, content=content)), last

    def _adorned(self, plain: Block, last: int, overline: str) -> tuple[Block, int]:
        style = self._underline(last) + overline
        if style not in self.underlines:
            self.underlines.append(style)
        level = (self.underlines if self.dialect is RST else ["=", "-"]).index(style) + 1
        span, content = (
            Span(plain.span.start, self._span(last, last).end),
            self._span(last - 1, last - 1),
        )
        return self._numbered(Block("heading", span, content, level=level)), last

    def _underline(self, number: int) -> str:
        line = self.lines[number] if number < len(self.lines) else ""
        return line.strip()[0] if re.fullmatch(self.dialect.underline, line) else ""

    def _numbered(self, heading: Block) -> Block:
        readings = labels_at(heading.content.of(self.text), bare=True)
        label = None if self.is_outline else self.sequences.belonging(readings)
        if not label:
            return heading
        content = Span(heading.content.start + len(str(label)), heading.content.end)
        return replace(heading, label=label, content=content)

    def _item(self, number: int, plain: Block, above: Block | None) -> Block | None:
        line = plain.span.of(self.text)
        may_follow = not above or self.is_outline or self._pauses(number - 1)
        in_a_list = above is not None and bool(above.bullet or self.dialect is not PLAIN)
        match = re.match(self.dialect.bullet, line)
        bullet = match[0] if match and (may_follow or in_a_list) else ""
        if bullet and above and bullet[0] in "–—" and not (may_follow or above.bullet == bullet):
            bullet = ""
        box = (_BOX.match(line, len(bullet)) or [""])[0] if bullet else ""
        readings = [] if box else labels_at(line, len(bullet))
        if bullet:
            readings = [each for each in readings if each.family[2] and not self.is_outline]
        label = self._label(readings, number, above, may_follow)
        is_listed = not above or (
            self.open_items and above.label is None and above.bullet[:1].isdigit()
        )
        if readings and not label and readings[0].is_markdown and is_listed:
            bullet = str(readings[0])
        if not (bullet or label):
            return None
        if label and not box:
            box = (_BOX.match(line, len(bullet) + len(str(label))) or [""])[0]
        content = plain.span.start + len(bullet) + len(box) + len(str(label or ""))
        nesting = len(bullet.strip()) - 1 if self.dialect is ASCIIDOC and bullet else 0
        span = Span(content, plain.span.end)
        return Block("item", plain.span, span, plain.column + 8 * nesting, 0, bullet, label, box)

    def _label(
        self, readings: list[Label], number: int, above: Block | None, may_follow: bool
    ) -> Label | None:
        if not readings or self.is_outline:
            return next((each for each in readings if not each.word), None)
        first = readings[0]
        is_undelimited = not first.after.strip("*_")
        if is_undelimited and self.lines[number].lstrip()[len(str(first)) :][:1].islower():
            return None
        if not above:
            return self.sequences.belonging(readings)
        in_markdown_list = first.is_markdown and self.dialect is not PLAIN and self.open_items
        if above.bullet[:1].isdigit() and above.column == width(indentation(self.lines[number])):
            return None
        if may_follow or in_markdown_list:
            return self.sequences.following(readings) or self.sequences.starting(readings)
        in_same_list = above.label and above.label.family in [each.family for each in readings]
        return self.sequences.following(readings) if in_same_list and not first.word else None

    def _pauses(self, number: int) -> bool:
        """Whether a line could be the last of its block."""
        line = self.lines[number].rstrip()
        return len(line) < _HALF_LINE * max(self.page_width, 80) or bool(
            _PAUSE.search(re.sub(r"</\w+>$", "", line[-20:]))
        )

    def _ends_paragraph(self, number: int) -> bool:
        line, below = self.lines[number].strip(), self.lines[number + 1].strip()
        if self.page_width < _NARROWEST_PAGE or self.is_outline or below[0].islower():
            return False
        if _FULL_STOP.search(line[-12:]):
            is_a_number = len(line) < 8 and labels_at(line)
            has_room = len(line) + len(below.split()[0]) < _FULL_LINE * self.page_width
            is_above_a_name = (
                below.isupper() and not line.isupper() and len(below) < _NARROWEST_PAGE
            )
            return (has_room or is_above_a_name) and not is_a_number
        # A short line in the middle of a sentence is a page's number or running head.
        before = self.lines[number - 1].strip() if number else ""
        in_a_sentence = len(before) > _HALF_LINE * self.page_width and not _FULL_STOP.search(
            before[-12:]
        )
        is_short = len(line) < _HALF_LINE * self.page_width and not labels_at(line)
        return is_short and not in_a_sentence and len(below) > _HALF_LINE * self.page_width

    def _note(self, block: Block) -> None:
        self.open_items = [each for each in self.open_items if each <= block.column]
        if block.kind == "item":
            self.open_items.append(block.content_column)
        if block.label:
            self.sequences.add(block.label)

    def _extended(self, block: Block, number: int) -> Block:
        line = self._span(number, number)
        start = block.content.start if block.content.start < block.content.end else line.start
        return replace(block, span=Span(block.span.start, line.end), content=Span(start, line.end))

    def _container(self, plain: Block, first: int, last: int, form: Form) -> tuple[Block, int]:
        span = self._span(first, last)
        return replace(plain, kind="container", span=span, content=span, form=form), last

    def _span(self, first: int, last: int) -> Span:
        return trimmed(self.text, self.starts[first], self.starts[last + 1] - 1)


def _run_in_clauses(text: str, block: Block) -> Iterator[Block]:
    """Splits a contract that was saved as one long paragraph, at its clause numbers."""
    start, end = block.content
    if block.kind == "container" or end - start < _LONGEST_PARAGRAPH:
        yield block
        return
    expected = block.label.values[0] + 1 if block.label else 1
    for match in _RUN_IN_NUMBER.finditer(text[start:end].replace("\n", " ")):
        at = start + match.start()
        label = labels_at(match.string, match.start())[0]
        if 0 <= label.values[0] - expected <= _MOST_MISSED:
            cut = trimmed(text, block.content.start, at).end
            yield replace(
                block, span=Span(block.span.start, cut), content=Span(block.content.start, cut)
            )
            block = Block("item", Span(at, end), Span(at + len(str(label)), end), label=label)
            expected = label.values[0] + 1
    yield block
