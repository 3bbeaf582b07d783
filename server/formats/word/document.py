"""A Word file's paragraphs and table rows, as they read with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from thoughtls.server.formats.word.numbering import BULLET, Numbering
from thoughtls.server.formats.word.package import Element, Package, W, find, value
from thoughtls.server.formats.word.styles import Styles

_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
"""A second copy of a drawing and its text, for old programs."""
_UNSEEN = {W + "del", W + "moveFrom", W + "pPr", W + "rPr", FALLBACK}
_SIGNS = {W + "noBreakHyphen": "-"} | {W + tag: " " for tag in ("tab", "ptab", "br", "cr")}
_NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
_LEAVES = {W + "t", W + "sym", _MATH_TEXT, W + "txbxContent", *_SIGNS, *_NOTES}
_BOXES = {0xA8: "☐", 0x6F: "☐", 0x71: "☐", 0x72: "☐", 0xFD: "☒", 0x78: "☒", 0xFE: "☑", 0xFC: "✓"}
_TITLE_WORDS = 12
"""Contracts often set whole clauses in a heading style, or in bold."""


@dataclass(eq=False)
class Paragraph:
    element: Element
    leaves: list[tuple[Element, str]]
    """The children of its runs that show, each with its text."""
    label: str = ""
    """Its automatic number, bullet or footnote label."""
    depth: int = 0
    heading: int = 0
    is_aside: bool = False
    """It is in a note or a text box."""

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.leaves)


@dataclass(eq=False)
class Row:
    element: Element
    cells: list[list[Paragraph]] = field(default_factory=list)
    table: Element | None = None


class Document:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.styles = Styles(package)
        self._numbering = Numbering(package, self.styles)
        self._cited: dict[tuple[str, str | None], str] = {}
        self.blocks = self.read(package.body)
        notes = {
            (kind, note.get(W + "id")): note
            for kind in _NOTES.values()
            for part in package.related(f"{kind}s")
            for note in part
        }
        for key, label in list(self._cited.items()):
            paragraphs = flattened(self.read(notes[key], True)) if key in notes else []
            for paragraph in paragraphs[:1]:
                paragraph.label, paragraph.heading = f"{label}:", 0
            self.blocks += paragraphs

    def read(self, container: Element, is_aside: bool = False) -> list[Paragraph | Row]:
        """Leaves out paragraphs with no text."""
        blocks: list[Paragraph | Row] = []
        leaves: list[tuple[Element, str]] = []
        elements = list(_within(container, {W + "p", W + "tbl"}))
        for index, element in enumerate(elements):
            if element.tag == W + "tbl":
                blocks += self._rows(element, is_aside)
                continue
            found = list(_within(element, _LEAVES))
            boxes = [each for each in found if each.tag == W + "txbxContent"]
            leaves += [(each, self._text(each)) for each in found if each not in boxes]
            is_joined = any(
                find(element, f"pPr/rPr/{tag}") is not None for tag in ("del", "moveFrom")
            )
            is_last = index + 1 == len(elements) or elements[index + 1].tag != W + "p"
            if not is_joined or (is_last and leaves):
                label, depth = self._numbering.count(element)
                paragraph = Paragraph(element, leaves, label, depth, is_aside=is_aside)
                if paragraph.text.strip():
                    paragraph.heading = self._heading(paragraph)
                    blocks.append(paragraph)
                leaves = []
            for box in boxes:
                blocks += self.read(box, True)
        return blocks

    def _rows(self, table: Element, is_aside: bool) -> Iterator[Row]:
        for row in _within(table, {W + "tr"}):
            if find(row, "trPr/del") is None:
                cells = [flattened(self.read(cell, is_aside)) for cell in cells_of(row)]
                if any(cells):
                    yield Row(row, cells, table)

    def _text(self, leaf: Element) -> str:
        tag = str(leaf.tag)
        if tag in _NOTES:
            key = _NOTES[tag], leaf.get(W + "id")
            return self._cited.setdefault(key, f"[^{len(self._cited) + 1}]")
        if tag == W + "sym":
            codes = {f"{code:02X}": sign for code, sign in _BOXES.items()}
            is_box = leaf.get(W + "font") == "Wingdings"
            return codes.get(leaf.get(W + "char", "")[-2:].upper(), "□") if is_box else "□"
        return _SIGNS.get(tag) or leaf.text or ""

    def _heading(self, paragraph: Paragraph) -> int:
        text = paragraph.text.strip()
        is_short = len(text.split()) <= _TITLE_WORDS
        if level := self.styles.heading_level(paragraph.element):
            is_clause = paragraph.label and not is_short
            return 0 if is_clause else level
        is_bold = all(
            value(leaf.getparent(), "rPr/b") not in (None, "0", "false")
            for leaf, words in paragraph.leaves
            if words.strip()
        )
        is_numbered = paragraph.label not in ("", BULLET)
        return paragraph.depth + 2 if is_numbered and is_short and is_bold else 0


def cells_of(row: Element) -> list[Element]:
    return list(_within(row, {W + "tc"}))


def flattened(blocks: list[Paragraph | Row]) -> list[Paragraph]:
    return [
        paragraph
        for block in blocks
        for cell in (block.cells if isinstance(block, Row) else [[block]])
        for paragraph in cell
    ]


def _within(element: Element, tags: set[str]) -> Iterator[Element]:
    """Through any wrapper, known or not, so that none hides text."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, tags)
