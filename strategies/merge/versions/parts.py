"""A version as nested parts that tile its text: blocks, then sentences or rows, then words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from thoughtls.strategies.merge.patchwork import Origin, Piece
from thoughtls.strategies.text.blocks import Block, read_blocks
from thoughtls.strategies.text.dialects import PLAIN, Dialect, dialect_of
from thoughtls.strategies.text.inline import TYPOGRAPHY
from thoughtls.strategies.text.pages import without_furniture
from thoughtls.strategies.text.sentences import sentence_spans
from thoughtls.strategies.text.spans import Span, indentation, width
from thoughtls.strategies.text.titles import run_in_title
from thoughtls.strategies.tools import Source

Form = Literal["prose", "heading", "table", "lines", "code", "sentence", "row", "line", "word"]

_INNER: dict[Form, tuple[Form, str]] = {
    "table": ("row", r"\S(?:.*\S)?"),
    "lines": ("line", r"\S(?:.*\S)?"),
    "code": ("line", r"\S(?:.*\S)?"),
    "row": ("line", r"(?=\S)(?:\\.|[^|])*(?:\||$)"),
}
_WORDS = re.compile(
    r"https?://[^\s()<>]+|(?<=\]\()[^\s()]+|[\u3040-\u30ff\u3400-\u9fff]|[^\W_]+|\S"
)
_RULE = re.compile(r"([-=])\1+")


@dataclass(frozen=True, eq=False)
class Edition:
    number: int
    name: str
    text: str
    dialect: Dialect

    @classmethod
    def of(cls, number: int, source: Source) -> "Edition":
        return cls(number, source.name, source.text, dialect_of(source.name, source.text))

    @cached_property
    def readable(self) -> str:
        return without_furniture(self.text) if self.dialect is PLAIN else self.text

    @cached_property
    def blocks(self) -> Sequence["Part"]:
        blocks = read_blocks(self.readable, self.dialect)
        ends = [0, *(block.span.end for block in blocks)]
        return [_block(self, block, end) for block, end in zip(blocks, ends, strict=False)]

    @property
    def tail(self) -> Span:
        return Span(self.blocks[-1].span.end if self.blocks else 0, len(self.text))

    def rewritten(self, span: Span, text: str) -> Piece:
        return Piece(text, Origin(self.number, span), is_rewritten=True)

    def piece(self, span: Span) -> Piece:
        return Piece(span.of(self.text), Origin(self.number, span))


@dataclass(frozen=True, eq=False)
class Part:
    edition: Edition
    form: Form
    block: Block
    gap: Span
    """The space before it."""
    body: Span
    """Without its bullet, number or heading marks, which follow the gap."""
    key: str
    """Equal in two parts that differ only in wrapping, typography or numbering."""

    @property
    def marker(self) -> Span:
        return Span(self.gap.end, self.body.start)

    @property
    def span(self) -> Span:
        return Span(self.gap.end, self.body.end)

    @property
    def text(self) -> str:
        return self.span.of(self.edition.text)

    @property
    def is_ticked(self) -> bool:
        return "x" in self.block.box.lower()

    @property
    def origin(self) -> Origin:
        return Origin(self.edition.number, self.span)

    @cached_property
    def parts(self) -> Sequence["Part"]:
        text = self.edition.readable
        if self.form == "prose":
            # In "**4. Fees**. We pay…", the title's emphasis starts before the number.
            is_open = self.block.label and self.block.label.open_emphasis
            title = [*filter(None, [run_in_title(text, self.block) if is_open else None])]
            start = title[0].end if title else self.body.start
            return self._tiled("sentence", [*title, *sentence_spans(text, start, self.body.end)])
        form, pattern = _INNER.get(self.form, ("word", _WORDS.pattern))
        return self._tiled(
            form, (Span(*m.span()) for m in re.compile(pattern).finditer(text, *self.body))
        )

    @property
    def clauses(self) -> Sequence["Part"]:
        """What the ledger lists, and what a mark can stand between."""
        return (self.parts if self.form in ("prose", "table", "lines") else ()) or [self]

    @property
    def margin(self) -> int:
        """The indentation at which its block goes on."""
        below = self.block.span.of(self.edition.text).split("\n")[1:]
        return min(
            [self.block.content_column, *(width(indentation(x)) for x in below if x.strip())]
        )

    def _tiled(self, form: Form, spans: Iterable[Span]) -> list["Part"]:
        parts, end, text = [], self.body.start, self.edition.readable
        for span in spans:
            key = span.of(text) if self.block.form == "code" else key_of(span.of(text), form)
            parts.append(Part(self.edition, form, self.block, Span(end, span.start), span, key))
            end = span.end
        return parts


Passage = Sequence[Part]


def key_of(text: str, form: Form) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(TYPOGRAPHY)
    if form in ("table", "row"):
        text = _RULE.sub(r"\1", text).replace("|", " | ")
    return " ".join(text.split())


def _block(edition: Edition, block: Block, previous_end: int) -> Part:
    text = edition.readable
    form: Form = "heading" if block.kind == "heading" else "prose"
    key = key_of(block.content.of(text), "table" if block.form == "table" else form)
    if block.kind == "container":
        is_code = block.form in ("code", "front matter") or re.search("```|~~~", key)
        form = "table" if block.form == "table" else "code" if is_code else "lines"
    if form == "code":
        lines = block.content.of(text).split("\n")
        key = "\n".join(line.removeprefix(" " * block.column).rstrip() for line in lines)
    ticked = "[x] " if "x" in block.box.lower() else ""
    body = Span(block.content.start, block.span.end)
    return Part(edition, form, block, Span(previous_end, block.span.start), body, ticked + key)
