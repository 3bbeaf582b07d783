"""One sentence under "Linux" and under "Windows" is two statements, and so is never compared."""

from collections.abc import Iterator
from itertools import product

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.align.topics import Topics
from thoughtls.strategies.merge.read.document import Clause
from thoughtls.strategies.text.outline import Node

_ONE_SUBJECT = 0.25
"""Each way. Titles that name alternatives score under 0.05, and synonyms mostly over 0.8."""
_CLAUSE_LENGTH = 8
"""In words. A contract's captions are for convenience, so such a sentence stands without one."""


async def in_one_setting(
    alignment: Alignment, least_likelihood: float, encodings: Encodings
) -> list[Pair]:
    titles = _Titles(alignment)
    pairs = [
        pair
        for pair in alignment.pairs
        if (pair.likelihood >= least_likelihood or pair.theirs.wording.question)
        and _state(alignment.spine, pair.ours) == _state(alignment.other, pair.theirs)
    ]
    doubts = {pair: titles.doubts(pair) for pair in pairs}
    doubtful = [*dict.fromkeys(each for found in doubts.values() for each in found)]
    # Numbers and versions name alternatives, however alike they look to a model.
    doubtful = [each for each in doubtful if not any(title.wording.values for title in each)]
    subjects = [(_as_sentence(ours), _as_sentence(theirs)) for ours, theirs in doubtful]
    forward = await encodings.infer(subjects)
    likely = [n for n, each in enumerate(forward) if each.entailment >= _ONE_SUBJECT]
    backward = await encodings.infer([(subjects[n][1], subjects[n][0]) for n in likely])
    agreeing = {
        doubtful[n]
        for n, each in zip(likely, backward, strict=True)
        if each.entailment >= _ONE_SUBJECT
    }
    return [pair for pair in pairs if agreeing.issuperset(doubts[pair])]


def _as_sentence(title: Clause) -> str:
    return f"This section is about {title.wording.text.lower()}."


def _state(topics: Topics, clause: Clause) -> tuple[bool, frozenset[str]]:
    """Whether it is a ticked task, and the term that it defines."""
    topic = topics.of[clause.node]
    is_first = (
        topic is clause.node and clause is topics.document.own[topic][0]
        if topic in topics.document.terms
        else False
    )
    term = topics.name(topic) if topic and is_first else frozenset()
    return "x" in clause.node.block.box.lower(), term


class _Titles:
    def __init__(self, alignment: Alignment) -> None:
        self._spine, self._other = alignment.spine, alignment.other
        self._words: dict[Node, set[str]] = {}

    def doubts(self, pair: Pair) -> list[tuple[Clause, Clause]]:
        """The titles over each clause that may name different circumstances."""
        ours, theirs = (
            {topics.name(title.node): title for title in _titles_over(topics, clause)}
            for topics, clause in ((self._spine, pair.ours), (self._other, pair.theirs))
        )
        differing = product(
            (title for name, title in ours.items() if name not in theirs),
            (title for name, title in theirs.items() if name not in ours),
        )
        return [each for each in differing if not self._are_one_subject(*each)]

    def _are_one_subject(self, ours: Clause, theirs: Clause) -> bool:
        """As they are if one section speaks of what only the other's title names."""
        one, other = set(ours.wording.words), set(theirs.wording.words)
        if one == other or ours.wording.values != theirs.wording.values:
            return False
        return (
            (one < other or other < one) and ours.wording.logic == theirs.wording.logic
        ) or bool(
            (one - other) & self._spoken_of(self._other, theirs.node)
            or (other - one) & self._spoken_of(self._spine, ours.node)
        )

    def _spoken_of(self, topics: Topics, node: Node) -> set[str]:
        if node not in self._words:
            clauses = (clause for each in node.walk() for clause in topics.document.own[each])
            self._words[node] = {stem for clause in clauses for stem in clause.wording.words}
        return self._words[node]


def _titles_over(topics: Topics, clause: Clause) -> Iterator[Clause]:
    document = topics.document
    for node in document.ancestry(clause.node):
        is_caption = node.label and len(clause.wording.stems) >= _CLAUSE_LENGTH
        if node in document.titles and node is not document.body and not is_caption:
            yield document.titles[node]
