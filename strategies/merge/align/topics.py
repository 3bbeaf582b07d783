"""Matches topics: the sections, titled clauses and definitions that a reader would look up."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from thoughtls.strategies.merge.align.similarity import Similarity, nearest, weights
from thoughtls.strategies.merge.read.document import Clause, Document
from thoughtls.strategies.text.outline import Node

SAME_TOPIC = 0.5
RELATED_TOPIC = 0.35
_TO_LEAVE_A_SECTION = 0.6
_MOST_PARTS = 0.6
"""The votes that it takes to put a whole section into one clause."""
_SHORTLIST = 6
_TITLE_WEIGHT = 0.4
_UNRELATED_TITLES = 0.25
"""The similarity that two titles have by chance."""


@dataclass(frozen=True)
class Match:
    node: Node
    score: float
    has_same_title: bool = False

    @property
    def is_same_topic(self) -> bool:
        return self.has_same_title or self.score >= SAME_TOPIC


class Topics:
    """Whatever else a topic holds stays with it: paragraphs, items, containers."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.clauses: dict[Node, list[Clause]] = {}
        """Each topic's own, without those of the topics inside it."""
        self.of: dict[Node, Node | None] = {document.root: None}
        for node in [*document.root.walk()][1:]:
            if self._is_topic(node):
                self.clauses[node] = []
            self.of[node] = node if node in self.clauses else self.of[document.parents[node]]
        for clause in (*document.clauses, *document.versions):
            if clause.role != "title" and (topic := self.of[clause.node]):
                self.clauses[topic].append(clause)

    def parts(self, node: Node) -> list[Node]:
        return [child for child in node.children if child in self.clauses]

    def name(self, node: Node) -> frozenset[str]:
        """Equal for two titles of one thing, such as "Fees and Taxes" and "Taxes & Fees"."""
        document = self.document
        if node in document.terms:
            return frozenset(
                {"term", *map(document.language.stem, document.terms[node].lower().split())}
            )
        stems = document.titles[node].wording.stems if node in document.titles else ()
        joining = document.language.phrases["joining"]
        return frozenset(each for each in stems if each != "&" and not joining.fullmatch(each))

    def _is_topic(self, node: Node) -> bool:
        document, block = self.document, node.block
        if node is document.body or not (node in document.titles or document.own[node]):
            return False
        parent = document.parents[node]
        is_led = any(clause.lead_in for clause in document.own[node])
        if node in document.terms:
            return not is_led or parent in self.clauses
        is_prose = block.kind == "paragraph" or bool(block.label and block.label.numbers_a_clause)
        is_top = parent in (document.body, document.root)
        return (node in document.titles and not is_led) or (is_top and is_prose)


def match_topics(
    spine: Topics, other: Topics, similarity: Similarity, twins: Mapping[Clause, Clause]
) -> dict[Node, Match]:
    matcher = _Matcher(spine, other, similarity, twins)
    matches: dict[Node, Match] = {}
    for node in reversed(other.clauses):
        if match := matcher.section(node, matches) or matcher.clause(node):
            matches[node] = match
    for node, match in matches.items():
        section = matches.get(other.document.parents[node])
        strays = (
            section and spine.parts(section.node) and not section.node.span.holds(match.node.span)
        )
        if strays and match.score < _TO_LEAVE_A_SECTION:
            matches[node] = replace(match, score=min(match.score, RELATED_TOPIC))
    return matches | dict(matcher.headings(other.document.body, spine.document.body))


class _Matcher:
    def __init__(
        self, spine: Topics, other: Topics, similarity: Similarity, twins: Mapping[Clause, Clause]
    ) -> None:
        self.spine, self.other, self.similarity, self.twins = spine, other, similarity, twins
        self.by_name: dict[frozenset[str], list[Node]] = {}
        for node in spine.clauses:
            self.by_name.setdefault(spine.name(node), []).append(node)
        ours, theirs = ([n for n, own in each.clauses.items() if own] for each in (spine, other))
        self.centres = {n: similarity.of_all(spine.clauses[n]) for n in ours}
        self.centres |= {n: similarity.of_all(other.clauses[n]) for n in theirs}
        self.shortlists: dict[Node, list[Node]] = {}
        if ours and theirs:
            keys, queries = (np.stack([self.centres[n] for n in each]) for each in (ours, theirs))
            for node, rows in zip(theirs, nearest(queries, keys, _SHORTLIST), strict=True):
                self.shortlists[node] = [ours[row] for row in sorted(rows)]

    def clause(self, node: Node) -> Match | None:
        """By its own text. A definition answers only to one of the same term."""
        name = self.other.name(node)
        namesakes = self.by_name.get(name, [])[:_SHORTLIST] if name else []
        twins = map(self.twins.get, [*self.other.clauses[node], *self._title_of(node)])
        candidates = [*(self.spine.of[each.node] for each in twins if each), *namesakes]
        if node not in self.other.document.terms:
            shortlist = self.shortlists.get(node, ())
            candidates += [each for each in shortlist if each not in self.spine.document.terms]
        matches = (self._match(node, each) for each in dict.fromkeys(candidates) if each)
        best = max(matches, key=lambda match: match.score, default=None)
        return best if best and (best.has_same_title or best.score >= RELATED_TOPIC) else None

    def section(self, node: Node, matches: Mapping[Node, Match]) -> Match | None:
        """By where its parts go."""
        parts = self.other.parts(node)
        votes: Counter[Node] = Counter()
        for part in parts:
            if part in matches and matches[part].is_same_topic:
                outer = self.spine.of[self.spine.document.parents[matches[part].node]]
                votes[outer or matches[part].node] += 1
        namesakes = (
            self.by_name.get(self.other.name(node), []) if parts and self.other.name(node) else []
        )
        scored = [
            Match(each, votes[each] / len(parts) + self._titles(node, each), each in namesakes)
            for each in dict.fromkeys([*votes, *namesakes[:_SHORTLIST]])
        ]
        best = max(scored, key=lambda match: match.score, default=None)
        needed = RELATED_TOPIC if best and self.spine.parts(best.node) else _MOST_PARTS
        return best if best and (best.has_same_title or best.score >= needed) else None

    def headings(self, theirs: Node, ours: Node) -> Iterator[tuple[Node, Match]]:
        """Equal headings under equal headings are one section, whatever their text."""
        free: dict[frozenset[str], list[Node]] = {}
        for node in reversed(self.spine.parts(ours)):
            free.setdefault(self.spine.name(node), []).append(node)
        for node in self.other.parts(theirs):
            if node.kind == "heading" and (namesakes := free.get(self.other.name(node))):
                yield node, (match := Match(namesakes.pop(), 1.0, True))
                yield from self.headings(node, match.node)

    def _match(self, node: Node, candidate: Node) -> Match:
        theirs, ours = self.other.clauses[node], self.spine.clauses[candidate]
        score = self._titles(node, candidate)
        if theirs and ours:
            # The centres suit topics of one size. The nearest sentences suit a part and its whole.
            nearest_each = (self.similarity.of(theirs) @ self.similarity.of(ours).T).max(axis=1)
            centres = float(self.centres[node] @ self.centres[candidate])
            score += (centres + float(weights(theirs) @ nearest_each)) / 2
            twins = (self.twins[each].node for each in theirs if each in self.twins)
            score += sum(self.spine.of[twin] is candidate for twin in twins) / len(theirs)
        score += (
            sum(
                each in self.twins and self.twins[each].node is candidate
                for each in self._title_of(node)
            )
            / 10
        )
        name = self.other.name(node)
        return Match(candidate, score, bool(name) and name == self.spine.name(candidate))

    def _title_of(self, node: Node) -> list[Clause]:
        titles = self.other.document.titles
        return [titles[node]] if node in titles else []

    def _titles(self, node: Node, candidate: Node) -> float:
        theirs, ours = (
            self.other.document.titles.get(node),
            self.spine.document.titles.get(candidate),
        )
        alike = self.similarity.between(ours, theirs) - _UNRELATED_TITLES if ours and theirs else 0
        return _TITLE_WEIGHT * alike
