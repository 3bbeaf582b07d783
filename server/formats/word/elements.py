"""New runs, paragraphs and tables."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import groupby

from thoughtls.server.formats.word.lines import Line, printable
from thoughtls.server.formats.word.package import Element, W, new

SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_HISTORY = ("ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange", "tcPrChange")
_PAGE_WIDTH = 9000
"""Between the margins, in twentieths of a point."""


def run(text: str, properties: Element | None = None) -> Element:
    words = new("t")
    words.text = printable(text)
    words.set(SPACE, "preserve")
    return new("r", *([] if properties is None else [copied(properties)]), words)


def runs(line: Line) -> list[Element]:
    """With the Markdown's emphasis."""
    made = []
    for looks, group in groupby(zip(line.looks, line.text, strict=True), lambda each: each[0]):
        font = [new("rFonts", ascii="Courier New", hAnsi="Courier New")] * ("code" in looks)
        flags = [new(tag) for tag in ("b", "i", "strike") if tag in looks]
        made.append(run("".join(sign for _, sign in group), new("rPr", *font, *flags)))
    return made


def table(width: int) -> Element:
    sides = ("top", "left", "bottom", "right", "insideH", "insideV")
    borders = new("tblBorders", *(new(side, val="single", sz="4") for side in sides))
    columns = (new("gridCol", w=str(_PAGE_WIDTH // width)) for _ in range(width))
    properties = new("tblPr", new("tblW", w="5000", type="pct"), borders)
    return new("tbl", properties, new("tblGrid", *columns))


def cell(paragraphs: Sequence[Element]) -> Element:
    return new("tc", *(paragraphs or [new("p")]))


def copied(properties: Element, *without: str) -> Element:
    """Formatting, without the tracked changes that made it."""
    copy = deepcopy(properties)
    for each in list(copy.iterdescendants(*(W + tag for tag in (*_HISTORY, *without)))):
        remove(each)
    return copy


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
