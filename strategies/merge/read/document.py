"""A document as clauses: each title, sentence and container, with its place in the outline."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from thoughtls.strategies.merge.marks import MarkedConflict, find_conflicts, masked
from thoughtls.strategies.merge.patchwork import Origin, Patchwork
from thoughtls.strategies.merge.read.references import (
    Citation,
    Reference,
    citations,
    find_references,
)
from thoughtls.strategies.merge.read.wording import Wording, verbatim_wording, wording_of
from thoughtls.strategies.text.dialects import Dialect
from thoughtls.strategies.text.languages import Language
from thoughtls.strategies.text.outline import Node, leads_in, read_outline
from thoughtls.strategies.text.sentences import sentence_spans
from thoughtls.strategies.text.spans import Span
from thoughtls.strategies.text.titles import defined_term

_FINISHED = re.compile(r"[.!?:;。！？：]\W*$")
_LONGEST_CAPTION = 30
_LONGEST_BANNER = 300
_CHAINED = re.compile(r"(?:[,;]|[,;] \w{1,4}|\b(?:and|or))[*_]*$")


@dataclass(frozen=True, eq=False)
class Clause:
    role: Literal["title", "sentence", "container", "mark"]
    node: Node
    span: Span
    """A sentence that runs through a list, as in "shall: (a) …; and (b) …", spans the list."""
    wording: Wording
    references: Sequence[Reference] = ()
    previous: "Clause | None" = None
    lead_in: "Clause | None" = None
    """The sentence whose colon this clause follows."""
    led_to: int = 0
    """Where the list or code ends that this clause leads into."""
    mark: MarkedConflict | None = None
    """The open conflict of which it is a version."""

    @cached_property
    def statement(self) -> str:
        """Its text for a model, which needs the lead-in to understand a list item."""
        return f"{self.lead_in.statement if self.lead_in else ''} {self.wording.text}".strip()

    @cached_property
    def stance(self) -> frozenset[str]:
        """The words of duty, denial and condition in its lead-ins, which govern it too."""
        return self.lead_in.wording.logic | self.lead_in.stance if self.lead_in else frozenset()

    @property
    def is_statement(self) -> bool:
        """As a letterhead, a page number and a name above a signature are not."""
        is_short = len(self.wording.stems) < _LONGEST_CAPTION and not self.wording.logic
        is_unfinished = not _FINISHED.search(self.wording.text[-6:])
        return self.node.kind != "paragraph" or not (is_short and is_unfinished)


@dataclass(frozen=True, eq=False)
class Document:
    patchwork: Patchwork
    dialect: Dialect
    language: Language
    root: Node
    body: Node
    """The heading that titles the whole, or else the root."""
    parents: Mapping[Node, Node]
    clauses: Sequence[Clause]
    versions: Sequence[Clause]
    """Those of its open conflicts."""
    citations: Mapping[Node, Citation]
    references: Sequence[Reference]
    terms: Mapping[Node, str]
    """What each definition defines."""

    @property
    def text(self) -> str:
        return self.patchwork.text

    @cached_property
    def own(self) -> Mapping[Node, Sequence[Clause]]:
        """Each node's clauses, without its title and its children's."""
        found: dict[Node, list[Clause]] = {node: [] for node in self.root.walk()}
        for clause in self.clauses:
            if clause.role != "title":
                found[clause.node].append(clause)
        return found

    @cached_property
    def titles(self) -> Mapping[Node, Clause]:
        return {clause.node: clause for clause in self.clauses if clause.role == "title"}

    def ancestry(self, node: Node) -> Iterator[Node]:
        """The node, its parent, and so on up to the root."""
        yield node
        while node in self.parents:
            yield (node := self.parents[node])

    def citation_of(self, node: Node) -> Citation:
        """Of the node, or else of the clause that it stands in."""
        return next(filter(None, map(self.citations.get, self.ancestry(node))), Citation())

    def title_of(self, node: Node) -> str:
        return self.titles[node].wording.text if node in self.titles else ""

    def leads_a_list(self, node: Node) -> bool:
        return any(each.led_to or each.span.end > node.body.end for each in self.own[node][-1:])

    def clause_origins(self) -> list[Origin]:
        found = (self.patchwork.origins(clause.span) for clause in self.clauses)
        return [
            Origin(each[0].source, Span(each[0].span.start, each[-1].span.end)) for each in found
        ]

    def reread(self, patchwork: Patchwork) -> "Document":
        return read(patchwork, self.dialect, self.language)


def read(patchwork: Patchwork, dialect: Dialect, language: Language) -> Document:
    marks = find_conflicts(patchwork.text)
    text = masked(patchwork.text, marks)
    root = read_outline(text, dialect)
    cited = dict(citations(root, Citation()))
    references = find_references(text, root, cited, language)
    reader = _Reader(patchwork.text, language, marks, references)
    # A rule that an earlier source was given is the merge's own, and no clause.
    clauses = [each for each in reader.clauses(root, None, None) if patchwork.origins(each.span)]
    terms = {node: defined_term(node.body.of(text)) for node in root.walk() if not node.title}
    return Document(
        patchwork,
        dialect,
        language,
        root,
        _body(root),
        {child: node for node in root.walk() for child in node.children},
        clauses,
        [version for clause in clauses for version in reader.versions(clause)],
        cited,
        references,
        {node: term for node, term in terms.items() if term and node.kind != "container"},
    )


def _body(root: Node) -> Node:
    headings = [child for child in root.children if child.kind == "heading"]
    is_a_title = (
        len(headings) == 1
        and not headings[0].label
        and (
            headings[0].block.level == 1
            or any(child.kind == "heading" for child in headings[0].children)
        )
    )
    before = (
        each.span.end - each.span.start
        for each in root.children
        if each.kind in ("paragraph", "item")
    )
    return headings[0] if is_a_title and sum(before) < _LONGEST_BANNER else root


class _Reader:
    def __init__(
        self,
        text: str,
        language: Language,
        marks: Sequence[MarkedConflict],
        references: Sequence[Reference],
    ) -> None:
        self._text, self._language, self._marks, self._references = (
            text,
            language,
            marks,
            references,
        )

    def clauses(
        self, node: Node, lead_in: Clause | None, previous: Clause | None
    ) -> Iterator[Clause]:
        if node.title and node.title.start < node.title.end:
            yield self._clause("title", node, node.title, [node.title])
            previous = None
        children = node.children
        led: Sequence[Node] = ()
        if node.kind == "container":
            indent = "\n" + " " * node.block.column
            wording = verbatim_wording(
                node.body.of(self._text).replace(indent, "\n"), node.block.form == "code"
            )
            yield Clause("container", node, node.body, wording, (), previous, lead_in)
        for span, is_a_mark in () if node.kind == "container" else self._sentences(node.body):
            clause = self._clause("mark" if is_a_mark else "sentence", node, span, [span])
            if span.end == node.body.end and (led := self._led_by(node)):
                if any(_CHAINED.search(each.span.of(self._text)[-12:]) for each in led[:-1]):
                    parts = [part.block.content for each in led for part in each.walk()]
                    whole = Span(span.start, led[-1].span.end)
                    clause = self._clause("sentence", node, whole, [span, *parts])
                    children, led = children[len(led) :], ()
                else:
                    clause = replace(clause, led_to=led[-1].span.end)
            yield (previous := replace(clause, previous=previous, lead_in=lead_in))
        own_lead_in = previous
        for index, child in enumerate(children):
            is_led = index < len(led)
            for clause in self.clauses(child, own_lead_in if is_led else lead_in, previous):
                yield clause
                previous = None if clause.role == "title" else clause

    def versions(self, clause: Clause) -> Iterator[Clause]:
        for mark in self._marks_in(clause.span) if clause.role == "mark" else ():
            for version in mark.versions:
                is_code = version.text.startswith(("```", "~~~"))
                yield replace(
                    clause,
                    role="container" if is_code else "sentence",
                    span=version.span,
                    led_to=0,
                    wording=verbatim_wording(version.text, is_code)
                    if is_code
                    else wording_of(version.text, self._language),
                    mark=mark,
                )

    def _sentences(self, body: Span) -> Iterator[tuple[Span, bool]]:
        position = body.start
        for mark in self._marks_in(body):
            yield from ((span, False) for span in sentence_spans(self._text, position, mark.start))
            yield Span(mark.start, mark.end), True
            position = mark.end
        yield from ((span, False) for span in sentence_spans(self._text, position, body.end))

    def _marks_in(self, span: Span) -> Sequence[MarkedConflict]:
        first, last = (bisect_left(self._marks, at, key=lambda mark: mark.start) for at in span)
        return self._marks[first:last]

    def _led_by(self, node: Node) -> Sequence[Node]:
        ending = node.body.of(self._text)[-12:]
        kinds = [child.kind for child in node.children]
        items = node.children[: [*(kind == "item" for kind in kinds), False].index(False)]
        if leads_in(ending):
            return items or node.children[: kinds[:1] == ["container"]]
        return items if node.label and ending[-1] not in ".!?*_" else ()

    def _clause(
        self, role: Literal["title", "sentence", "mark"], node: Node, span: Span, parts: list[Span]
    ) -> Clause:
        """Each number that cites a clause is read as §, and compared by its target."""
        first, last = (bisect_left(self._references, at, key=lambda r: r.span.start) for at in span)
        references = [each for each in self._references[first:last] if each.target]
        pieces = []
        for start, end in parts:
            for reference in references:
                if start <= reference.span.start < end:
                    pieces += [self._text[start : reference.span.start], "§"]
                    start = reference.caption.end + 1 if reference.caption else reference.span.end
            pieces += [self._text[start:end], " "]
        prose = "".join(pieces)
        if role == "title":
            prose = (node.label.open_emphasis if node.label else "") + prose
            prose = re.sub(r"\s*[.:–—-]+(?=(?:[*_\s]|</\w+>)*$)", "", prose)
        return Clause(role, node, span, wording_of(prose.strip(), self._language), references)
