"""Whether two clauses give different answers to one question."""

from collections.abc import Iterator

from thoughtls.strategies.merge.guards import Cover, overlap
from thoughtls.strategies.merge.lexicon import FOREIGN_NEGATIONS, UNITS
from thoughtls.strategies.merge.pairs import Pair
from thoughtls.strategies.merge.terms import Reading, Term

_MEASURES = {"date", *UNITS}
_LITERALS = {"code", "link", "quotation"}
_NAMES = {"name", "party"}
_CONTRASTS = {"nonetheless", "nevertheless", "however", "notwithstanding"}


def conflict_margin(
    one: Reading, other: Reading, forward: Cover, backward: Cover, pair: Pair
) -> float:
    """Above zero for a conflict, and higher for a clearer one."""
    return max(_margins(one, other, forward, backward, pair), default=-1.0)


def _margins(
    one: Reading, other: Reading, forward: Cover, backward: Cover, pair: Pair
) -> Iterator[float]:
    """For each kind of difference, by how much the rest is more alike than that kind needs.

    Two amounts clash wherever the topic is the same. Two names clash only in the same sentence.
    """
    mine, theirs = forward.adds, forward.lacks
    in_both = _kinds(mine) & _kinds(theirs)
    in_one = _kinds(mine) ^ _kinds(theirs)
    vetoes = forward.vetoes & backward.vetoes
    topic = (pair.closeness + overlap(one, other)) / 2

    def wording(apart_from: set[str]) -> float:
        first, second = (
            each.subject_matter - {term.key for term in own if term.kind in apart_from}
            for each, own in ((one, mine), (other, theirs))
        )
        shared = 2 * len(first & second) / max(4, len(first) + len(second))
        return (min(pair.closeness, 1.0) + 2 * shared) / 3

    if in_both & _MEASURES:
        yield topic - (0.42 if pair.together else 0.5 if "money" in in_both else 0.58)
    if "number" in in_both:
        yield wording(set()) - 0.62
    if in_both & _LITERALS:
        yield wording(_LITERALS) - 0.8
    if not (one.english and other.english):
        if _negations(mine) != _negations(theirs):
            yield wording(set()) - 0.75
        return
    if in_one & _MEASURES and pair.together:
        agree_on_one = any(
            term.kind in _MEASURES and term.key in other.keys for term in one.content
        )
        yield topic - (0.35 if agree_on_one else 0.58)
    if in_both & _NAMES:
        yield wording(_NAMES) - 0.88
    if vetoes & {"negation", "obligation", "opposite"} or "limit" in in_both:
        yield wording(set()) - 0.76
    if vetoes & {"order", "conjunction"}:
        yield wording(set()) - 0.95
    if len(mine) == len(theirs) > 0 and "word" in in_both:
        yield wording({"word"}) - 0.94 - 0.03 * len(mine) + min(0, len(one.keys) - 4)
    if _has_exception(one) != _has_exception(other):
        yield topic - 0.75
        opens_with = {each.terms[0].text.lower() for each in (one, other) if each.terms}
        if opens_with & _CONTRASTS and pair.together and "obligation" in vetoes:
            yield pair.closeness - 0.65
    elif "limit" in in_one or "condition" in in_one:
        yield wording(set()) - 0.86


def _kinds(terms: list[Term]) -> set[str]:
    return {term.kind for term in terms}


def _negations(terms: list[Term]) -> int:
    return sum(term.text.lower() in FOREIGN_NEGATIONS for term in terms)


def _has_exception(reading: Reading) -> bool:
    return any(term.key == "unless" for term in reading.terms)
