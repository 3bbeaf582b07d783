"""Turns a document into the proposed text, by tracked changes alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from thoughtls.server.formats.word import elements
from thoughtls.server.formats.word.document import Document, Paragraph, Row, cells_of, flattened
from thoughtls.server.formats.word.labels import Labels, shape
from thoughtls.server.formats.word.lines import Cells, Line, lines_in
from thoughtls.server.formats.word.package import Element, W, find, new
from thoughtls.server.formats.word.pairing import changed_words, paired
from thoughtls.server.formats.word.proposal import Proposal
from thoughtls.server.formats.word.revisions import Revisions, isolated
from thoughtls.strategies.text.spans import Span


@dataclass(frozen=True)
class Change:
    span: Span
    """In the proposed text. For a deletion, the gap that it leaves."""
    words: str
    marks: Sequence[Element]


class Redline:
    def __init__(self, document: Document, proposal: Proposal, counts_new_clauses: bool) -> None:
        self._proposal = proposal
        self._counts_new_clauses = counts_new_clauses
        self._paragraphs = flattened(document.blocks)
        self._positions = {each: index for index, each in enumerate(self._paragraphs)}
        self._latest: Paragraph | None = None
        self.labels = Labels(each.label for each in self._paragraphs)
        self.revisions = Revisions(document.package)
        self.changes: list[Change] = []
        self.places: list[tuple[int, Element]] = []
        """Where each paragraph of the body that stays begins in the proposed text."""

    def track(
        self,
        old: Sequence[Paragraph | Row],
        proposed: Sequence[Line | Cells],
        container: Element,
        within: Span,
    ) -> None:
        spans = [Span(within.start, within.start), *map(_span, proposed)]
        spans.append(Span(within.end, within.end))
        anchor: Element | None = None
        done = 0
        keys = [self._key(each) for each in old], [self._key(each) for each in proposed]
        pairs = list(paired(*keys, lambda i, j: self._fits(old[i], proposed[j])))
        counterparts = {j: old[i] for i, j in pairs if i is not None and j is not None}
        for i, j in pairs:
            gap = Span(spans[done].end, spans[done + 1].start)
            ours, theirs = None if i is None else old[i], None if j is None else proposed[j]
            if isinstance(ours, Row) and isinstance(theirs, Cells):
                self._edit_row(ours, theirs)
            elif isinstance(ours, Paragraph) and isinstance(theirs, Line) and self._is_cited(ours):
                self._edit(ours, theirs)
            else:
                if ours:
                    self._delete(ours, gap)
                if theirs:
                    below = _row_below(done, proposed, counterparts)
                    anchor = self._insert(theirs, anchor, below, container)
            # What replaces a deleted paragraph follows it, but must not follow it out of a table.
            is_followed = theirs or all(
                isinstance(each, Line) and isinstance(ours, Paragraph)
                for each in proposed[done : done + 1]
            )
            if ours and is_followed and not flattened([ours])[0].is_aside:
                anchor, self._latest = ours.element, flattened([ours])[-1]
            done += j is not None

    def _key(self, block: Paragraph | Row | Line | Cells) -> str:
        if isinstance(block, Row | Cells):
            cells = (" ".join(self._key(each) for each in cell) for cell in block.cells)
            return "|" + "|".join(cells).rstrip("|").replace("\0", " ")
        return self.labels.key(block.text if isinstance(block, Line) else shown(block))

    def _fits(self, ours: Paragraph | Row, theirs: Line | Cells) -> bool:
        if isinstance(ours, Row):
            return isinstance(theirs, Cells) and not any(theirs.cells[len(ours.cells) :])
        return isinstance(theirs, Line) and _label_end(ours, theirs) is not None

    def _is_cited(self, paragraph: Paragraph) -> bool:
        """A note goes with its reference, so what stays of it must be put in the body."""
        notes = paragraph.element.iterancestors(W + "footnote", W + "endnote")
        keys = {(f"{note.tag!s}Reference", note.get(W + "id")) for note in notes}
        return not keys & self.revisions.deleted_notes

    def _edit_row(self, row: Row, proposed: Cells) -> None:
        for index, (cell, ours) in enumerate(zip(cells_of(row.element), row.cells, strict=True)):
            theirs = proposed.cells[index] if index < len(proposed.cells) else []
            if theirs and not ours and (empty := find(cell, "p")) is not None:
                ours = [Paragraph(empty, [])]
            self.track(ours, theirs, cell, _span(proposed))

    def _edit(self, paragraph: Paragraph, line: Line) -> None:
        if not paragraph.is_aside:
            self.places.append((line.span.start, paragraph.element))
        line, old = line.after(_label_end(paragraph, line) or 0), paragraph.text
        if not (changes := changed_words(old, line.text)):
            return
        pieces = isolated(paragraph, sorted({cut for gone, _ in changes for cut in gone}))
        offsets = [*line.offsets, line.span.end]
        for gone, added in changes:
            deleted, words = old[gone.start : gone.end], line.text[added.start : added.end]
            span = Span(offsets[added.start], offsets[added.end])
            author = self._proposal.author(span, "" if words.strip() else deleted)
            runs = [run for at, run in pieces if gone.start <= at.start and at.end <= gone.end]
            marks = self.revisions.delete(runs, author)
            if words:
                before = [run for at, run in pieces if at.end <= gone.start][-1:]
                models = [*runs, *before, *(run for _, run in pieces)]
                model = next((run for run in models if _is_text(run)), None)
                mark = self.revisions.mark("ins", author, elements.run(words, find(model, "rPr")))
                if marks or before:
                    self.revisions.insert(mark, (marks or before)[-1], is_after=True)
                elif pieces:
                    self.revisions.insert(mark, pieces[0][1], is_after=False)
                else:
                    paragraph.element.append(mark)
                marks.append(mark)
            self.changes.append(Change(span, words.strip() or deleted, marks))

    def _delete(self, block: Paragraph | Row, gap: Span) -> None:
        paragraphs = flattened([block])
        author = self._proposal.author(gap, paragraphs[0].text)
        for paragraph in paragraphs:
            marks = self.revisions.delete_paragraph(paragraph, author)
            self.changes.append(Change(gap, paragraph.text, marks))
        if isinstance(block, Row):
            self.revisions.mark_row(block.element, "del", author)

    def _insert(
        self, block: Line | Cells, anchor: Element | None, below: Element | None, container: Element
    ) -> Element:
        """Gives the element that the next insertion follows."""
        if isinstance(block, Line):
            added = outer = self._paragraph(block, container.tag == W + "tc")
        elif below is not None:
            below.addprevious(added := self._row(block, cells_of(below)))
            return added
        elif anchor is not None and anchor.tag == W + "tr" and not block.is_first:
            anchor.addnext(added := self._row(block, cells_of(anchor)))
            return added
        else:
            outer = elements.table(len(block.cells))
            outer.append(added := self._row(block, []))
        if anchor is None:
            container.insert(int(find(container, "tcPr") is not None), outer)
        else:
            is_row = anchor.tag == W + "tr"
            (next(anchor.iterancestors(W + "tbl")) if is_row else anchor).addnext(outer)
        return added

    def _row(self, row: Cells, models: Sequence[Element]) -> Element:
        cells = [elements.cell([self._paragraph(line, True) for line in c]) for c in row.cells]
        for cell, model in zip(cells, models if len(models) == len(cells) else [], strict=False):
            if (properties := find(model, "tcPr")) is not None:
                cell.insert(0, elements.copied(properties, "vMerge"))
        added = new("tr", *cells)
        self.revisions.mark_row(added, "ins", self._proposal.author(_span(row), ""))
        return added

    def _paragraph(self, line: Line, is_in_cell: bool) -> Element:
        author = self._proposal.author(line.span, "")
        model, start = self._model(line, is_in_cell)
        paragraph, line = new("p"), line.after(start)
        runs = elements.runs(line)
        if model:
            if (properties := find(model.element, "pPr")) is not None:
                paragraph.append(elements.copied(properties, "sectPr", "pageBreakBefore"))
            longest = max(model.leaves, key=lambda leaf: len(leaf[1]))[0].getparent()
            if (font := find(longest, "rPr")) is not None and len(font):
                runs = [elements.run(line.text, font)]
        elif line.heading:
            paragraph.append(new("pPr", new("outlineLvl", val=str(line.heading - 1))))
            runs = [elements.run(line.text, new("rPr", new("b")))]
        paragraph.append(mark := self.revisions.mark("ins", author, *runs))
        self.revisions.mark_paragraph(paragraph, "ins", author)
        self.changes.append(Change(line.span, line.text, [mark]))
        return paragraph

    def _model(self, line: Line, is_in_cell: bool) -> tuple[Paragraph | None, int]:
        """The nearest paragraph of the same kind, and how much of the line its numbering makes."""
        wanted, end = self.labels.split(line.text)
        here = self._positions.get(self._latest, 0) if self._latest else 0
        nearest = [*self._paragraphs[here::-1], *self._paragraphs[here + 1 :]]
        alike = [
            each
            for each in nearest
            if not each.is_aside
            and each.heading == line.heading
            and _is_in_cell(each.element) == is_in_cell
        ]
        if wanted and (self._counts_new_clauses or not any(map(str.isalnum, line.text[:end]))):
            listed = (each for each in alike if each.label and shape(each.label) == wanted)
            label = line.text[:end]
            if model := next((e for e in listed if _is_roman(e.label) == _is_roman(label)), None):
                return model, end
        return next((each for each in alike if not each.label), None), 0


def shown(paragraph: Paragraph) -> str:
    return f"{paragraph.label} {paragraph.text}"


def _row_below(
    index: int, proposed: Sequence[Line | Cells], counterparts: Mapping[int, Paragraph | Row]
) -> Element | None:
    """The next row of the same table that the document has already."""
    for later in range(index + 1, len(proposed)):
        block = proposed[later]
        if isinstance(block, Line) or block.is_first:
            break
        if later in counterparts:
            return counterparts[later].element
    return None


def _label_end(paragraph: Paragraph, line: Line) -> int | None:
    """Where the line's words start, if it has the kind of label that the paragraph is given."""
    if not paragraph.label:
        return 0
    found = re.match(rf"{shape(paragraph.label)}\s+(?=\S)", line.text)
    return found.end() if found else None


def _span(block: Line | Cells) -> Span:
    lines = lines_in([block])
    return Span(lines[0].span.start, lines[-1].span.end)


def _is_roman(label: str) -> bool:
    return bool(re.search(r"(?i)\b[ivx]+\W*$", label))


def _is_text(run: Element) -> bool:
    return run[-1].tag in (W + "t", W + "delText")


def _is_in_cell(paragraph: Element) -> bool:
    parent = paragraph.getparent()
    return parent is not None and parent.tag == W + "tc"
