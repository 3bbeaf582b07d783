"""HTML in: what a reader sees of the page, as Markdown."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from thoughtls.server.formats import Extracted, encodings
from thoughtls.server.formats.numerals import in_roman
from thoughtls.strategies.errors import InputError

_NOT_TEXT = {
    "pictures": "img, svg, canvas",
    "embedded pages or media": "iframe, object, embed, video, audio",
    "form fields": "input:not([type=hidden]), select",
    "hidden text": "[hidden], [style*='display:none' i], [style*='display: none' i]",
}
_LONGEST_LIST = 1000
"""markdownify counts each item's predecessors anew."""


def read(data: bytes, name: str) -> Extracted:
    source = _source(data, name)
    # Its advice, as on XHTML, is for programmers.
    with warnings.catch_warnings(action="ignore"):
        page = BeautifulSoup(re.sub(r"\r\n?", "\n", source.text), "lxml")
    for unseen in page.select("title, script, style, template"):
        unseen.extract()
    notes = [*source.notes, *_notes(page, name)]
    for choices in page.select("select"):
        choices.extract()
    for picture in page.select("img"):
        picture.replace_with(str(picture.get("alt", "")))
    for lettered in page.select("ol[type=a i], ol[type=i i], ol:has(> li[value])"):
        _write_labels(lettered)
    for numbered in page.select("ol"):
        if len(numbered.contents) > _LONGEST_LIST:
            _write_labels(numbered)
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        sup_symbol="<sup>",
        sub_symbol="<sub>",
        escape_underscores=False,
        table_infer_header=True,
        wrap=True,
        wrap_width=None,
    )
    try:
        text = converter.convert_soup(page).strip()
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to read. Save it as text.") from None
    if not text:
        raise InputError(f"{name} holds no text. If a script writes it, print it to a PDF.")
    return Extracted(text + "\n", notes)


def _source(data: bytes, name: str) -> Extracted:
    declared = EncodingDetector.find_declared_encoding(data, is_html=True) or ""
    # Browsers read these as Windows-1252, and pages rely on it.
    declared = "cp1252" if declared in ("iso-8859-1", "us-ascii") else declared
    for encoding in ("utf-8-sig", declared):
        with suppress(UnicodeError, LookupError):
            return Extracted(data.decode(encoding))
    return encodings.read(data, name)


def _notes(page: BeautifulSoup, name: str) -> Iterator[str]:
    for what, selector in _NOT_TEXT.items():
        if page.select_one(selector):
            fate = "is read with the rest" if what == "hidden text" else "were left out"
            yield f"{name} has {what}, which {fate}."


def _write_labels(lettered: Tag) -> None:
    """Markdown would number the items, and references to them by letter would then be wrong."""
    kind, number = str(lettered.get("type", "1")), _number(lettered.get("start"), 1) - 1
    for item in lettered.find_all("li", recursive=False):
        number = _number(item.get("value"), number + 1)
        label = {"i": in_roman, "a": _letters}.get(kind.lower(), str)(number)
        words = item.find(string=re.compile(r"\S"))
        label = f"{label.upper() if kind.isupper() else label}. "
        if words:
            words.replace_with(label + str(words).lstrip())
        item.name = "div"
    lettered.name = "div"


def _number(attribute: object, default: int) -> int:
    return int(str(attribute)) if re.fullmatch(r"[1-9]\d{0,2}", str(attribute)) else default


def _letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else "") + chr(ord("a") + last)
