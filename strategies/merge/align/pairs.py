"""The pairs of clauses that are worth judging."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from thoughtls.strategies.merge.align.similarity import Similarity, nearest
from thoughtls.strategies.merge.align.topics import Match, Topics
from thoughtls.strategies.merge.read.document import Clause, Document
from thoughtls.strategies.text.outline import Node

_NEIGHBOURS = 4
_ONE_TOPIC_BONUS = 0.1


@dataclass(frozen=True)
class Pair:
    ours: Clause
    """The spine's."""
    theirs: Clause
    similarity: float
    shares_topic: bool
    are_twins: bool = False
    """They are equal, and a diff would pair them."""

    @property
    def likelihood(self) -> float:
        return self.similarity + _ONE_TOPIC_BONUS * self.shares_topic + self.are_twins


def twins_in_order(spine: Document, other: Document) -> dict[Clause, Clause]:
    """Of several equal clauses, a copy answers to the one in its own place."""
    numbers: dict[object, int] = {}
    ours, theirs = (
        [
            numbers.setdefault((each.role, each.wording.tokens), len(numbers))
            for each in document.clauses
        ]
        for document in (spine, other)
    )
    return {
        other.clauses[block.b + step]: spine.clauses[block.a + step]
        for block in Indel.opcodes(ours, theirs).as_matching_blocks()
        for step in range(block.size)
    }


def candidate_pairs(
    spine: Topics,
    other: Topics,
    similarity: Similarity,
    matches: Mapping[Node, Match],
    twins: Mapping[Clause, Clause],
) -> list[Pair]:
    def neighbours(
        theirs: Sequence[Clause], ours: Sequence[Clause]
    ) -> Iterator[tuple[Clause, Clause]]:
        rows = nearest(similarity.of(theirs), similarity.of(ours), _NEIGHBOURS)
        return (
            (ours[row], each)
            for each, near in zip(theirs, rows, strict=True)
            for row in sorted(near)
        )

    def shares_topic(ours: Clause, theirs: Clause) -> bool:
        our_topic, their_topic = spine.of[ours.node], other.of[theirs.node]
        if not our_topic or not their_topic:
            return True
        match = matches.get(their_topic)
        return bool(match and match.is_same_topic and match.node.span.holds(our_topic.span))

    ours, theirs = (
        [clause for clause in clauses if clause.role != "title"]
        for clauses in ([*spine.document.clauses, *spine.document.versions], other.document.clauses)
    )
    found = [(twin, clause) for clause, twin in twins.items() if clause.role != "title"]
    found += neighbours(theirs, ours)
    for node, match in matches.items():
        found += neighbours(other.clauses[node], spine.clauses[match.node])
    for question in {clause.wording.question for clause in theirs} - {""}:
        found += neighbours(
            *([c for c in each if c.wording.question == question] for each in (theirs, ours))
        )
    pairs = [
        Pair(one, two, similarity.between(one, two), shares_topic(one, two), twins.get(two) is one)
        for one, two in dict.fromkeys(found)
        if one.role == two.role
    ]
    return sorted(
        pairs, key=lambda pair: (-round(pair.likelihood, 4), pair.theirs.span, pair.ours.span)
    )
