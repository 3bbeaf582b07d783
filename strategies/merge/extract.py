"""Extracts a source's clauses, with their lines, into a tree of blocks."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from thoughtls.strategies.markup import fenced
from thoughtls.strategies.merge.document import Block, Clause, Document
from thoughtls.strategies.merge.lines import NUMBER, Chunk, chunks
from thoughtls.strategies.merge.marks import MarkedConflict, find_conflicts
from thoughtls.strategies.merge.numbering import style_of
from thoughtls.strategies.merge.sentences import (
    MARK,
    inline_items,
    run_in_title,
    sentences,
    split_tail,
    unwrap,
)
from thoughtls.strategies.tools import Source

_DEEPEST = 24
_SIGNING = re.compile(
    r"^\W*(?:in witness|(?:duly )?signed|signatures?|executed (?:by|as|on)|agreed and accepted"
    r"|attestation|ratification|unterschrift)\b|_{4}",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(
    r"^\W*(?:(?:this|that|these|those) (?:is|are|will|can|may|should|must|does|means|makes"
    r"|includes|applies)|it|they|he|she|such|then|otherwise|however|nonetheless|nevertheless"
    r"|alternatively|instead|if so|if not|in that case|for example|here)\b"
    r"|\b(?:do|does|doing) (?:this|so|that)\b|_{4}",
    re.IGNORECASE,
)


def extract(source: Source) -> Document:
    text, marks, line_numbers = _without_marks(source.text)
    builder = _Builder(Document(source.name, source.text), marks, line_numbers)
    for chunk in chunks(text):
        builder.add(chunk)
    document = builder.document
    _take_title(document)
    _divide_into_parts(document)
    _link_contexts(document)
    return document


def _without_marks(text: str) -> tuple[str, list[MarkedConflict], list[int]]:
    """The text with one character for each conflict mark, and the first number of each line."""
    marks = find_conflicts(text)
    pieces, numbers, position = [], [1], 0
    hidden = 0
    for mark in [*marks, None]:
        piece = text[position : mark.start if mark else None].replace(MARK, "\ufffd")
        pieces.append(piece)
        for _ in range(piece.count("\n")):
            numbers.append(len(numbers) + 1 + hidden)
        if mark:
            hidden += text.count("\n", mark.start, mark.end)
            position = mark.end
    return MARK.join(pieces), marks[::-1], numbers


@dataclass
class _Builder:
    document: Document
    marks: list[MarkedConflict]
    """Those still to come, the next one last."""
    line_numbers: list[int]
    open: list[tuple[Block, int]] = field(default_factory=list)
    """The blocks that can still take children, outermost first, each with its indentation."""
    last: Block | None = None

    def add(self, chunk: Chunk) -> None:
        if chunk.kind == "heading":
            self._add_heading(chunk)
        elif chunk.kind == "text":
            self._add_text(chunk)
        else:
            block = Block("verbatim")
            clause = self._whole(block, chunk.line, "\n".join(chunk.lines))
            block.clauses.append(clause)
            if chunk.kind == "front matter":
                self.document.front_matter = clause
            elif chunk.kind == "definition":
                self.document.definitions.append(clause)
            else:
                if chunk.kind == "indented code":
                    clause.wording = fenced(clause.text)
                elif chunk.closer:
                    clause.wording = f"{clause.text.rstrip()}\n{chunk.closer}"
                (self._awaiting() or self._parent_of_text(chunk)).add(block)
                self.last = block

    def _add_heading(self, chunk: Chunk) -> None:
        text = chunk.lines[0]
        number = NUMBER.match(text)
        block = Block("heading", number["marker"] if number else "", level=chunk.level)
        block.title = self._whole(block, chunk.line, text[number.end() :] if number else text)
        self.open = [
            (outer, indent)
            for outer, indent in self.open
            if outer.form == "heading" and outer.level < block.level
        ]
        self._open(self._innermost(), block, -1)

    def _add_text(self, chunk: Chunk) -> None:
        text, starts = unwrap(chunk.lines)
        block = Block("item" if chunk.marker else "paragraph", chunk.marker, chunk.task)
        numbered = style_of(chunk.marker) != "-" and bool(chunk.marker)
        title = None if chunk.task else run_in_title(text, numbered)
        if title and not numbered and not title["open"] and chunk.marker:
            title = None
        start = 0
        if title:
            start = title.end()
            block.title = self._whole(block, chunk.line, title["title"])
            block.title_format = title["open"] + "{}" + title["close"]
        parent = self._parent_of_item(chunk) if chunk.marker else self._parent_of_text(chunk, block)
        if chunk.marker or block.title:
            self._open(parent, block, chunk.indent)
        else:
            self.last = parent.add(block)
        if not text[start:]:
            return
        if block.title:
            block = self.last = block.add(Block("paragraph"))

        def line_at(offset: int) -> int:
            return chunk.line + bisect_right(starts, start + offset) - 1

        holder = block
        for offset, sentence in sentences(text[start:]):
            if holder.children:
                outer = block if block.form == "item" else block.parent or parent
                holder = self.last = outer.add(Block("paragraph", inline=True))
            items = inline_items(sentence)
            self._fill(holder, line_at(offset), sentence[: items[0][0]] if items else sentence)
            for at, marker, item in items:
                child = holder.add(Block("item", marker, inline=True))
                self._fill(child, line_at(offset + at), item)

    def _fill(self, block: Block, line: int, text: str) -> None:
        if text != MARK:
            block.clauses.append(self._whole(block, line, text.strip()))
            return
        first = None
        for version in self.marks.pop().versions:
            clause = self._whole(block, line, version.text)
            first = first or clause
            clause.marked_as, clause.rival = version.source, first
            block.clauses.append(clause)

    def _whole(self, block: Block, line: int, text: str) -> Clause:
        def mark_as_written(_: re.Match[str]) -> str:
            mark = self.marks.pop()
            return self.document.text[mark.start : mark.end]

        text = re.sub(MARK, mark_as_written, text)
        return Clause(self.document.name, self.line_numbers[line], text, text, block)

    def _parent_of_item(self, chunk: Chunk) -> Block:
        style = style_of(chunk.marker)
        for depth in reversed(range(len(self.open))):
            block, indent = self.open[depth]
            if block.form != "item":
                continue
            if style_of(block.marker, chunk.marker) == style_of(chunk.marker, block.marker):
                if chunk.indent < indent + 2 and (chunk.indent >= indent - 1 or style != "-"):
                    del self.open[depth:]
                    return block.parent or self.document.body
            elif chunk.indent < indent and style == "-":
                del self.open[depth:]
        if awaiting := self._awaiting():
            return awaiting
        # Letters and "2.1" go under a numbered clause even if they are not indented.
        while self.open and self.open[-1][0].form != "heading" and chunk.indent <= self.open[-1][1]:
            outer = self.open[-1][0]
            is_subclause = style not in ("-", "1") and style_of(outer.marker) != "-"
            if is_subclause or (outer.title and (style == "-" or not outer.children)):
                break
            self.open.pop()
        return self._innermost()

    def _parent_of_text(self, chunk: Chunk, new: Block | None = None) -> Block:
        while self.open and self.open[-1][0].form != "heading":
            block, indent = self.open[-1]
            is_titled = bool(new and new.title)
            continues = block.title and not is_titled and (not block.children or not block.marker)
            if (chunk.indent > indent and block.marker and not self._is_outdented(block)) or (
                continues and chunk.indent >= indent
            ):
                break
            self.open.pop()
        return self._innermost()

    def _is_outdented(self, item: Block) -> bool:
        """Whether a list stands further left than the section that it belongs to."""
        own = self.open[-1][1]
        return any(indent > own for block, indent in self.open if block is not item)

    def _awaiting(self) -> Block | None:
        """The block just before, if it ends in a colon and so introduces what comes next."""
        last = self.last
        if last and last.clauses and not last.children and last.form != "verbatim":
            return last if last.clauses[-1].text.rstrip("*_").endswith((":", "：")) else None
        return None

    def _innermost(self) -> Block:
        return self.open[-1][0] if self.open else self.document.body

    def _open(self, parent: Block, block: Block, indent: int) -> None:
        if len(self.open) >= _DEEPEST:
            parent = self.open.pop()[0].parent or parent
        self.last = parent.add(block)
        self.open.append((block, indent))


def _take_title(document: Document) -> None:
    """The first heading is the title, unless the document starts with one section of several."""
    blocks = document.body.children
    at = next((n for n, block in enumerate(blocks) if block.form != "verbatim"), None)
    if at is None or blocks[at].form != "heading" or blocks[at].marker:
        return
    first = blocks[at]
    has_peers = any(block.level == first.level for block in blocks[at + 1 :])
    line = document.text.split("\n", first.title.line)[first.title.line - 1] if first.title else ""
    if has_peers and line.startswith("##") and len(first.children) < 3:
        return
    document.title = first.title
    blocks[at : at + 1] = first.children
    for child in first.children:
        child.parent = document.body


def _divide_into_parts(document: Document) -> None:
    body = document.body
    starts = [n for n, block in enumerate(body.children) if block.title or block.marker]
    first, last = (starts[0], starts[-1] + 1) if starts else (0, len(body.children))
    opening, closing = body.children[:first], body.children[last:]
    body.children = body.children[first:last]
    # Signatures that follow the last heading are not part of its section.
    holder = body
    while holder.children and holder.children[-1].form == "heading":
        holder = holder.children[-1]
    if holder is not body and holder.title and _SIGNING.search(holder.title.text):
        holder = holder.parent or body
    for index, block in list(enumerate(holder.children))[-12:]:
        clauses = list(block.all_clauses())
        is_last = block is holder.children[-1]
        if (is_last or not block.marker) and any(_SIGNING.search(c.text) for c in clauses[:2]):
            closing = holder.children[index:] + closing
            del holder.children[index:]
            break
    for part, blocks in ((document.opening, opening), (document.closing, closing)):
        for block in blocks:
            part.add(block)


def _link_contexts(document: Document) -> None:
    before: Clause | None = None
    for block in document.blocks():
        outer = block.parent.clauses[-1] if block.parent and block.parent.clauses else None
        if outer and outer.introduces:
            _detach_tail(block)
        continues_outer = outer and (outer.introduces or not block.inline)
        for clause in block.clauses:
            clause.lead_in = outer if continues_outer else None
            leans = block.form == "verbatim" or _LEANS_BACK.search(clause.text)
            if leans and not clause.lead_in and not clause.rival:
                clause.antecedent = before
            before = clause
        if block.title:
            before = None


def _detach_tail(item: Block) -> None:
    """Takes "; and" off an item, so that the list can be joined again after it has grown."""
    first = item.parent.children[0] if item.parent else item
    if item.form != "item" or not item.clauses or item.clauses[-1].rival:
        return
    last = item.clauses[-1]
    text, tail = split_tail(last.text)
    if text and (tail != "." if item is first else first.tail):
        last.text = last.wording = text
        item.tail = tail
