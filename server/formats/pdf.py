"""PDF in: the pages' lines, without running heads and page numbers, joined into paragraphs."""

import math
import re
import statistics
import threading
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw as pdfium

from thoughtls.server.formats import Extracted
from thoughtls.server.formats.numerals import from_roman
from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError

_PDFIUM = threading.Lock()
"""Two threads inside it at once crash the process, even on different documents."""
_MARGIN_LINES = 4
"""How many lines a running head or a footer may have."""
_THINNEST_PICTURE = 4
"""In points. Browsers draw rules and underlining as pictures."""
# These distances are in heights of a line's type.
_SAME_LINE = 0.5
_WORD_GAP = 0.1
_PARAGRAPH_GAP = 0.25
"""Over the usual distance between lines. Word's smallest usual gap, 6 pt, is about 0.5."""
_WIDEST_SPACING = 2.5
"""Double spacing. Lines that are further apart are never one paragraph."""
_INDENT = 0.8

_BROKEN_WORD = "\ufffe"
"""PDFium gives this for a hyphen at a line's end, and for the line end too."""
_PAGE_NUMBER = re.compile(
    r"(?i)(?:page )?[-–—(\[]? ?(?:[A-Z]-)?(?P<number>\d{1,4}|[ivx]{1,5})\.? ?[-–—)\]]?"
    r"(?: ?(?:of|/) ?\d{1,4})?"
)
_LABEL = re.compile(
    r"(?:\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)]|\(?(?:[A-Za-z]|[ivxIVX]{2,5})[.)]|\(\w{1,4}\)|[•◦▪●○■])"
    r"(?: |$)"
)
_SENTENCE_END = re.compile(r"(?:[.:;!?。][\"'”’)\]]*|; (?:and|or))$")


@dataclass(frozen=True)
class _Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    """Up from the foot of the page."""
    height: float


def read(data: bytes, name: str) -> Extracted:
    with _PDFIUM:
        pages, left_behind = _pages(data, name)
    if not any(pages):
        if left_behind["pictures"]:
            raise InputError(
                f"{name} is scanned: it holds pictures but no text. "
                "Recognise the text first, for example with `ocrmypdf`."
            )
        raise InputError(f"{name} holds no text. Export it again, with its text as text.")
    margins = _running_lines(pages) | _page_numbers(pages)
    body = [line for page in pages for line in page if line not in margins]
    if not body:
        body, margins = [line for page in pages for line in page], set()
    removed = [line for page in pages for line in page if line in margins]
    return Extracted(_paragraphs(body), [*_notes(name, left_behind, removed)])


def _pages(data: bytes, name: str) -> tuple[list[list[_Line]], dict[str, list[int]]]:
    """Each page's lines, and the numbers of the pages that hold each kind of thing not read."""
    pages: list[list[_Line]] = []
    left_behind: dict[str, list[int]] = defaultdict(list)
    room = limits.FILE_BYTES
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > limits.PDF_PAGES:
                raise InputError(f"{name} is over the limit of {limits.PDF_PAGES} pages. Split it.")
            for index in range(len(document)):
                with closing(document[index]) as page:
                    pages.append(_lines(page, index + 1, name, room))
                    room -= sum(len(line.text) for line in pages[-1])
                    for kind in _not_read(page, pages[-1]):
                        left_behind[kind].append(index + 1)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is encrypted. Save a copy without the password.") from None
        raise InputError(f"{name} is damaged, or is not a PDF. Export it again.") from None
    return pages, left_behind


def _lines(page: pypdfium2.PdfPage, number: int, name: str, room: int) -> list[_Line]:
    """In the order in which they were written, which keeps columns apart."""
    lines: list[_Line] = []
    with closing(page.get_textpage()) as characters:
        count = characters.count_chars()
        if count > room:
            raise InputError(
                f"{name} is over the limit of {limits.FILE_BYTES // 10**6} MB of text. Split it."
            )
        # One by one, since the text of a whole page does not keep the characters' indices.
        codes = (pdfium.FPDFText_GetUnicode(characters.raw, index) for index in range(count))
        text = "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)
        text = text.replace("\x02", _BROKEN_WORD)
        for found in re.finditer(rf"\S(?:[^\r\n{_BROKEN_WORD}]*[^\s])?", text):
            left, bottom, _, top = characters.get_charbox(found.start(), loose=True)
            right = characters.get_charbox(found.end() - 1, loose=True)[2]
            line = _Line(_cleaned(found[0]), number, left, right, bottom, max(top - bottom, 1))
            if lines and _is_level(lines[-1], line) and line.left > lines[-1].left:
                lines[-1] = _continued(lines[-1], line)
            elif line.text:
                lines.append(line)
    return lines


def _continued(line: _Line, piece: _Line) -> _Line:
    """PDFium also breaks lines at raised type, and sometimes after every letter."""
    touches = piece.left - line.right < _WORD_GAP * line.height
    # A footnote's mark must not become a figure's last digit.
    is_raised = piece.baseline - line.baseline > _WORD_GAP * line.height
    space = "" if touches and not (is_raised and piece.text[:1].isdigit()) else " "
    return replace(line, text=line.text + space + piece.text, right=piece.right)


def _cleaned(text: str) -> str:
    text = (
        text.replace(_BROKEN_WORD, "-")
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "replace")
    )
    text = re.sub(
        "[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text
    )
    # Word's bullets are private characters of the Symbol and Wingdings fonts.
    text = re.sub("^[\uf0b7\uf0a7]", "•", " ".join(text.split()))
    return re.sub(r"[\x00-\x1f]", "\ufffd", text)


def _is_level(before: _Line, line: _Line) -> bool:
    return abs(before.baseline - line.baseline) < _SAME_LINE * max(before.height, line.height)


def _not_read(page: pypdfium2.PdfPage, lines: Sequence[_Line]) -> set[str]:
    kinds = set()
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    if any(min(right - left, top - foot) >= _THINNEST_PICTURE for left, foot, right, top in boxes):
        kinds |= {"pictures"} if lines else {"pictures", "scans"}
    if any(re.search("[\ufffd\ue000-\uf8ff]", line.text) for line in lines):
        kinds.add("characters")
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if subtype != pdfium.FPDF_ANNOT_LINK:
            kinds.add("fields" if subtype == pdfium.FPDF_ANNOT_WIDGET else "comments")
    return kinds


def _edges(page: Sequence[_Line]) -> tuple[list[_Line], list[_Line]]:
    """The lines from the top inwards, and from the foot inwards."""
    upwards = sorted(page, key=lambda line: line.baseline)
    return upwards[::-1], upwards


def _running_lines(pages: Sequence[Sequence[_Line]]) -> set[_Line]:
    """Lines that stand apart at the same place on many pages, and differ only by its number."""
    running: set[_Line] = set()
    tops, feet = zip(*map(_edges, pages), strict=True)
    for edges in (tops, feet):
        margins = [_margin(edge) for edge in edges]
        alike: dict[str, set[_Line]] = defaultdict(set)
        for line in (line for margin in margins for line in margin):
            for wording in _without_page_number(line, is_footer=edges is feet):
                alike[wording].add(line)
        # A third, since odd and even pages may have heads of their own.
        enough = max(2, math.ceil(len(pages) / 3))
        repeated = {
            line
            for lines in alike.values()
            for line in lines
            if not _LABEL.match(line.text)
            and len({each.page for each in lines if _is_level(each, line)}) >= enough
        }
        for margin in margins:
            for line in margin:
                if line not in repeated and not _PAGE_NUMBER.fullmatch(line.text):
                    break
                running |= {line} & repeated
    return running


def _margin(inwards: Sequence[_Line]) -> Sequence[_Line]:
    """The outermost lines, as far as the last gap that could part them from the body."""
    gaps = [
        count
        for count, (outer, inner) in enumerate(pairwise(inwards[: _MARGIN_LINES + 1]), 1)
        if abs(outer.baseline - inner.baseline) > (1.25 + _PARAGRAPH_GAP) * outer.height
    ]
    return inwards[: max(gaps, default=0)]


def _without_page_number(line: _Line, is_footer: bool) -> Iterator[str]:
    """As it is, and with each number in turn given as its distance from the page's."""
    yield line.text
    for number in re.finditer(r"(?<!\d)\d{1,4}(?!\d)", line.text):
        before, after = line.text[: number.start()], line.text[number.end() :]
        # “Schedule 2” may head the page after “Schedule 1”.
        if is_footer or re.search(r"(?i)(?:\bpage|\bp\.|[|·•–—]) $", before):
            yield f"{before}\0{int(number[0]) - line.page}\0{after}"


def _page_numbers(pages: Sequence[Sequence[_Line]]) -> set[_Line]:
    """Numbers alone at a page's edge that count along with the pages.

    Some must stand apart from the body: two, or one that is its page's true number.
    """
    by_offset: dict[int, set[_Line]] = defaultdict(set)
    apart: set[_Line] = set()
    for edge in (edge for page in pages if page for edge in _edges(page)):
        if found := _PAGE_NUMBER.fullmatch(edge[0].text):
            by_offset[_value(found["number"]) - edge[0].page].add(edge[0])
            apart.update(_margin(edge[:2]))
    return {
        line
        for offset, lines in by_offset.items()
        if len(lines & apart) >= (2 if offset else 1)
        for line in lines
    }


def _value(number: str) -> int:
    return int(number) if number.isdecimal() else from_roman(number)


def _paragraphs(lines: Sequence[_Line]) -> str:
    spacing = _usual_spacing(lines)
    words = Counter(re.findall(r"\w+(?:-\w+)*", " ".join(line.text for line in lines).lower()))
    parts = [lines[0].text]
    for index, (before, line) in enumerate(pairwise(lines)):
        around = lines[max(0, index - 8) : index + 9]
        if _starts_paragraph(before, line, around, spacing):
            parts.append("\n\n")
        elif re.search(r"\w[-\xad]$", before.text):
            parts[-1] = parts[-1][:-1] + _hyphen(before.text, line.text, words)
        else:
            parts.append(" ")
        parts.append(line.text)
    return "".join(parts).replace("\xad", "") + "\n"


def _usual_spacing(lines: Sequence[_Line]) -> float:
    """Between the lines of a paragraph, judged by those that stop in the middle of a sentence."""
    spacings = [
        (before.baseline - line.baseline) / before.height
        for before, line in pairwise(lines)
        if before.page == line.page and line.text[0].islower() and before.baseline > line.baseline
    ]
    return min(statistics.median(spacings), _WIDEST_SPACING) if spacings else 1.25


def _starts_paragraph(before: _Line, line: _Line, around: Sequence[_Line], spacing: float) -> bool:
    if _LABEL.fullmatch(before.text):
        return False
    has_ended = bool(_SENTENCE_END.search(before.text))
    has_label = bool(_LABEL.match(line.text))
    goes_on = not has_ended and not has_label and line.text[0].islower()
    drop = (before.baseline - line.baseline) / min(before.height, line.height)
    is_next_column = before.page != line.page or drop < 0
    if goes_on and (is_next_column or drop < _WIDEST_SPACING):
        return False
    if not is_next_column and drop > spacing + _PARAGRAPH_GAP:
        return True
    if _had_room(before, line, around):
        return True
    if is_next_column:
        return has_ended and (has_label or not line.text[0].islower())
    return has_ended and (
        (has_label and abs(line.left - before.left) > _INDENT * line.height)
        or (has_label and not line.text.startswith("("))
        or (not _LABEL.match(before.text) and line.left - before.left > _INDENT * line.height)
    )


def _had_room(before: _Line, line: _Line, around: Sequence[_Line]) -> bool:
    """Whether the next word would have fitted, so that the writer broke the line on purpose."""
    margin = max((each.right for each in around if each.left < before.right), default=before.right)
    letter = (line.right - line.left) / len(line.text)
    # With letters to spare, since their widths vary and a margin may be ragged.
    return margin - before.right > letter * (1.5 * len(line.text.split()[0]) + 6)


def _hyphen(before: str, after: str, words: Counter[str]) -> str:
    """A hyphen at a line's end goes only if the document spells the word without it elsewhere."""
    if before.endswith("\xad"):
        return ""
    head = re.split(r"\W", before[:-1].lower())[-1]
    tail = re.split(r"\W", after.lower())[0]
    if tail in ("and", "or") and not words[head + tail]:
        return "- "
    return "" if head.isalpha() and words[head + tail] > words[f"{head}-{tail}"] else "-"


def _notes(name: str, left_behind: dict[str, list[int]], removed: Sequence[_Line]) -> Iterator[str]:
    scans = left_behind["scans"]
    pictures = [page for page in left_behind["pictures"] if page not in scans]
    for pages, what in (
        (scans, "only pictures, perhaps of scanned text, which were not read"),
        (pictures, "pictures, which were left out"),
        (left_behind["comments"], "comments or other markup, which were left out"),
        (left_behind["fields"], "form fields, whose contents were left out"),
        (left_behind["characters"], "characters that its fonts do not identify"),
    ):
        if pages:
            yield f"On {_listed(pages)}, {name} has {what}."
    heads = {
        re.sub(r"\d+", "", line.text): line.text
        for line in reversed(removed)
        if not _PAGE_NUMBER.fullmatch(line.text)
    }
    if heads:
        quoted = ", ".join(f"“{head}”" for head in reversed(heads.values()))
        yield f"The running heads and footers of {name} were left out: {quoted}."


def _listed(pages: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for page in pages:
        if runs and runs[-1][-1] == page - 1:
            runs[-1].append(page)
        else:
            runs.append([page])
    listed = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"page {listed}" if listed.isdecimal() else f"pages {listed}"
