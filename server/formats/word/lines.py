"""Markdown as the paragraphs and rows that Word would hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rapidfuzz.distance import Indel

from thoughtls.server.formats.word.numbering import BULLET
from thoughtls.strategies.text.spans import Span

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS = {"strong": "b", "em": "i", "s": "strike"}
Looks = tuple[str, ...]


@dataclass(frozen=True)
class Line:
    """One paragraph, with any number or bullet at the start of its text."""

    text: str
    looks: Sequence[Looks]
    """For each character."""
    offsets: Sequence[int]
    """Where each character stands in the Markdown."""
    heading: int = 0
    depth: int = 0
    """How many lists it is in."""
    marker: str = ""
    is_code: bool = False

    def after(self, start: int) -> "Line":
        return replace(
            self, text=self.text[start:], looks=self.looks[start:], offsets=self.offsets[start:]
        )

    @property
    def span(self) -> Span:
        return Span(self.offsets[0], self.offsets[-1] + 1)


@dataclass(frozen=True)
class Cells:
    cells: Sequence[Sequence[Line]]
    is_first: bool


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


def parse(text: str) -> list[Line | Cells]:
    """Link definitions, footnotes and HTML stay as text, so that their words are kept."""
    parser = _Parser().enable(["table", "strikethrough"]).disable(["reference", "html_block"])
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    blocks: list[Line | Cells] = []
    row: list[list[Line]] | None = None
    markers: list[str] = []
    heading, depth, position, is_first = 0, 0, 0, False
    for token in parser.parse(text):
        span = Span(starts[token.map[0]], starts[token.map[1]]) if token.map else Span(0, 0)
        if token.type in ("heading_open", "heading_close"):
            heading = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "list_item_open":
            markers.append(token.info + token.markup if token.info else BULLET)
            depth += 1
        elif token.type == "list_item_close":
            if markers and markers != [BULLET]:
                blocks += _lines([(" ".join(markers), ())], text, Span(position, position))
            markers, depth = [], depth - 1
        elif token.type == "table_open":
            is_first = True
        elif token.type == "tr_open":
            row, position = [], span.start
        elif token.type == "tr_close":
            if row and any(row):
                blocks.append(Cells(row, is_first))
                is_first = False
            row = None
        elif token.type == "inline" and row is not None:
            position = max(position, text.find(token.content, position, span.end))
            cell = Span(position, min(span.end, position + len(token.content)))
            row.append(_lines(list(_inline(token.children or [])), text, cell))
            position = cell.end
        elif token.type in ("inline", "fence", "code_block"):
            is_code = token.type != "inline"
            pieces = [(token.content, ("code",))] if is_code else _inline(token.children or [])
            labels = [(f"{marker} ", ()) for marker in markers]
            for line in _lines([*labels, *pieces], text, span):
                marker, markers = "".join(markers[:1]), []
                blocks.append(
                    replace(line, heading=heading, depth=depth, marker=marker, is_code=is_code)
                )
            position = span.end - 1
    return blocks


def lines_in(blocks: Sequence[Line | Cells]) -> list[Line]:
    return [
        line
        for block in blocks
        for cell in (block.cells if isinstance(block, Cells) else [[block]])
        for line in cell
    ]


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _inline(tokens: Sequence[Token]) -> Iterator[tuple[str, Looks]]:
    looks: list[str] = []
    address = ""
    for token in tokens:
        if token.tag in _LOOKS:
            looks = [*looks, _LOOKS[token.tag]] if token.nesting > 0 else looks[:-1]
        elif token.type in ("link_open", "image"):
            target = " ".join(str(each) for each in token.attrs.values() if each)
            if token.type == "image":
                yield f"{token.content} ({target})", ()
            else:
                address = "" if token.markup == "autolink" else f" ({target})"
        elif token.type == "link_close":
            yield address, ()
        elif token.type == "html_inline" and re.fullmatch(r"<br ?/?>", token.content):
            yield "\n", ()
        elif token.type in ("softbreak", "hardbreak"):
            yield " ", tuple(looks)
        else:
            code = ["code"] if token.type == "code_inline" else []
            yield token.content.replace("\n", " "), (*looks, *code)


def _lines(pieces: Sequence[tuple[str, Looks]], markdown: str, span: Span) -> list[Line]:
    text = printable("".join(words for words, _ in pieces))
    looks = [look for words, look in pieces for _ in words]
    offsets: list[int] = []
    for step in Indel.opcodes(text, markdown[span.start : span.end]):
        start, length = span.start + step.dest_start, step.src_end - step.src_start
        offsets += range(start, start + length) if step.tag == "equal" else [start] * length
    return [
        Line(line[0], looks[line.start() : line.end()], offsets[line.start() : line.end()])
        for line in re.finditer(r"(?m)^.*\S", text)
    ]
