"""Word's own markup for tracked changes and comments."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import pairwise

from thoughtls.server.formats.word.document import Paragraph
from thoughtls.server.formats.word.elements import SPACE, remove, run
from thoughtls.server.formats.word.lines import printable
from thoughtls.server.formats.word.package import Element, Package, W, find, new, number
from thoughtls.strategies.text.spans import Span

_WHEN_DELETED = {W + "t": W + "delText", W + "instrText": W + "delInstrText"}
_KEPT = [W + tag for tag in ("drawing", "pict", "object")]
"""The merge never saw these, so it cannot have meant to delete them."""


class Revisions:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        parts = [*_stories(package), *package.related("comments")]
        self._last = max(number(e.get(W + "id"), 0) for part in parts for e in part.iter())
        self.ours: set[str] = set()
        self.deleted_notes: set[tuple[str, str | None]] = set()

    def mark(self, tag: str, author: str, *children: Element) -> Element:
        name = self._next()
        self.ours.add(name)
        return new(tag, *children, id=name, author=printable(author), date=self._date)

    def delete(self, runs: Iterable[Element], author: str) -> list[Element]:
        marks: list[Element] = []
        for each in runs:
            if not (marks and each.getprevious() is marks[-1]):
                marks.append(self.mark("del", author))
                each.addprevious(marks[-1])
            marks[-1].append(each)
            for child in each:
                child.tag = _WHEN_DELETED.get(str(child.tag), child.tag)
                if child.tag in (W + "footnoteReference", W + "endnoteReference"):
                    self.deleted_notes.add((str(child.tag), child.get(W + "id")))
        return marks

    def insert(self, mark: Element, beside: Element, is_after: bool) -> None:
        """Outside any insertion of the spine's own, since these cannot nest."""
        while is_after and (following := beside.getnext()) is not None and _ends_field(following):
            beside = following
        (beside.addnext if is_after else beside.addprevious)(mark)
        parent = mark.getparent()
        if parent is not None and parent.tag in (W + "ins", W + "moveTo"):
            rest = list(mark.itersiblings())
            parent.addnext(mark)
            if rest:
                mark.addnext(second := parent.makeelement(parent.tag, dict(parent.attrib)))
                second.set(W + "id", self._next())
                second.extend(rest)
            if not len(parent):
                remove(parent)

    def delete_paragraph(self, paragraph: Paragraph, author: str) -> list[Element]:
        element = paragraph.element
        shown = [each for _, each in isolated(paragraph, [])]
        fields = [
            each
            for each in element.iter(W + "r")
            if next(each.iterancestors(W + "p", W + "del", W + "moveFrom")) is element
            and (find(each, "fldChar") is not None or find(each, "instrText") is not None)
        ]
        kinds = [sign.get(W + "fldCharType") for each in fields for sign in each]
        # A field that goes on in another paragraph must keep both its ends.
        is_whole = kinds.count("begin") == kinds.count("end")
        marks = self.delete(dict.fromkeys([*shown, *(fields if is_whole else [])]), author)
        following = element.getnext()
        is_needed = following is None or find(element, "pPr/sectPr") is not None
        if not is_needed and next(element.iter(*_KEPT), None) is None:
            self.mark_paragraph(element, "del", author)
        return marks

    def mark_paragraph(self, paragraph: Element, tag: str, author: str) -> None:
        if (properties := find(paragraph, "pPr")) is None:
            paragraph.insert(0, properties := new("pPr"))
        if (marks := find(properties, "rPr")) is None:
            later = sum(each.tag in (W + "sectPr", W + "pPrChange") for each in properties)
            properties.insert(len(properties) - later, marks := new("rPr"))
        marks.insert(int(find(marks, "ins") is not None), self.mark(tag, author))

    def mark_row(self, row: Element, tag: str, author: str) -> None:
        if (properties := find(row, "trPr")) is None:
            row.insert(int(find(row, "tblPrEx") is not None), properties := new("trPr"))
        later = int(find(properties, "trPrChange") is not None)
        properties.insert(len(properties) - later, self.mark(tag, author))

    def comment(
        self, first: Element, last: Element, author: str, lines: Sequence[str], date: str = ""
    ) -> None:
        parts = self._package.related("comments") or [self._package.add("comments")]
        name = self._next()
        paragraphs = (new("p", run(line)) for line in lines)
        parts[0].append(
            new("comment", *paragraphs, id=name, author=author, date=date or self._date)
        )
        first, last = _outermost(first), _outermost(last)
        first.addprevious(new("commentRangeStart", id=name))
        last.addnext(new("r", new("commentReference", id=name)))
        last.addnext(new("commentRangeEnd", id=name))

    def _next(self) -> str:
        self._last += 1
        return str(self._last)


def isolated(paragraph: Paragraph, cuts: Sequence[int]) -> list[tuple[Span, Element]]:
    """Gives each piece of text between the cuts a run of its own."""
    pieces, start = [], 0
    for leaf, text in paragraph.leaves:
        end, whole = start + len(text), leaf.getparent()
        if whole is not None and whole.tag == W + "r":
            own = _own_run(leaf, whole)
            inner = [cut for cut in cuts if start < cut < end] if leaf.tag == W + "t" else []
            for left, right in pairwise([start, *inner, end]):
                if left > start:
                    own.addnext(own := deepcopy(own))
                if inner:
                    own[-1].text = text[left - start : right - start]
                    own[-1].set(SPACE, "preserve")
                pieces.append((Span(left, right), own))
        start = end
    return pieces


def reject(package: Package, names: set[str]) -> None:
    """Takes back the tracked changes with these identifiers."""
    marks = [each for part in _stories(package) for each in part.iter(W + "ins", W + "del")]
    for mark in (each for each in marks if each.get(W + "id") in names):
        if mark.tag == W + "del":
            for each in list(mark):
                for text in each.iterfind(W + "delText"):
                    text.tag = W + "t"
                mark.addprevious(each)
        elif not len(mark):
            remove(next(mark.iterancestors(W + "p", W + "tr")))
        remove(mark)


def _own_run(leaf: Element, whole: Element) -> Element:
    properties = find(whole, "rPr")
    before = [each for each in leaf.itersiblings(preceding=True) if each is not properties][::-1]
    for others, add in ((before, whole.addprevious), (list(leaf.itersiblings()), whole.addnext)):
        if others:
            add(new("r", *([] if properties is None else [deepcopy(properties)]), *others))
    return whole


def _outermost(mark: Element) -> Element:
    """A comment inside a tracked insertion would go if that were rejected."""
    return next(mark.iterancestors(W + "ins", W + "moveTo"), mark)


def _ends_field(element: Element) -> bool:
    sign = find(element, "fldChar")
    return sign is not None and sign.get(W + "fldCharType") == "end"


def _stories(package: Package) -> list[Element]:
    return [package.body, *package.related("footnotes"), *package.related("endnotes")]
