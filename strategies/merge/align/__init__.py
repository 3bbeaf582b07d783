"""Which topics and clauses of a later source answer to which of the spine's.

Similarity only finds candidates: sentences that contradict each other are among the most similar.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from thoughtls.strategies.encodings import Vectors
from thoughtls.strategies.merge.align.pairs import Pair, candidate_pairs, twins_in_order
from thoughtls.strategies.merge.align.similarity import Similarity
from thoughtls.strategies.merge.align.topics import Match, Topics, match_topics
from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.text.outline import Node


@dataclass(frozen=True)
class Alignment:
    spine: Topics
    other: Topics
    matches: Mapping[Node, Match]
    """The nearest topic of the spine, for each topic of the other source that has one."""
    pairs: Sequence[Pair]
    """The likeliest first."""


def align(spine: Document, other: Document, meanings: Mapping[str, Vectors]) -> Alignment:
    similarity = Similarity(
        [*spine.clauses, *spine.versions, *other.clauses, *other.versions], meanings
    )
    ours, theirs = Topics(spine), Topics(other)
    twins = twins_in_order(spine, other)
    matches = match_topics(ours, theirs, similarity, twins)
    pairs = candidate_pairs(ours, theirs, similarity, matches, twins)
    return Alignment(ours, theirs, matches, pairs)
