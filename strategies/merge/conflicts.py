"""Whether two clauses give different answers to one question."""

from collections.abc import Iterator
from itertools import pairwise

from thoughtls.strategies.merge.guards import Cover, overlap
from thoughtls.strategies.merge.lexicon import FOREIGN_NEGATIONS, UNITS
from thoughtls.strategies.merge.pairs import Pair
from thoughtls.strategies.merge.terms import Reading, Term

_MEASURES = {"date", *UNITS}
_LITERALS = {"code", "link", "quotation"}
_PLACES = {"name", "quotation"}
_NAMES = {"name", "party"}
_MEANS = {"by", "in", "via", "through", "with", "at", "on", "from"}
_CONTRASTS = {"nonetheless", "nevertheless", "however", "notwithstanding"}


def conflict_margin(
    one: Reading, other: Reading, forward: Cover, backward: Cover, pair: Pair
) -> float:
    """Above zero for a conflict, and higher for a clearer one."""
    return max(_margins(one, other, forward, backward, pair), default=-1.0)


def amount_margin(one: Reading, other: Reading, forward: Cover, pair: Pair) -> float:
    """Two amounts of one kind clash wherever the topic is the same, however it is worded."""
    kinds = _kinds(forward.adds) & _kinds(forward.lacks) & _MEASURES
    if not kinds:
        return -1.0
    topic = (pair.closeness + overlap(one, other)) / 2
    if pair.together:
        return max(topic - 0.42, pair.closeness - 0.58)
    return topic - (0.5 if "money" in kinds else 0.58)


def _margins(
    one: Reading, other: Reading, forward: Cover, backward: Cover, pair: Pair
) -> Iterator[float]:
    """For each kind of difference, by how much the rest is more alike than that kind needs."""
    mine, theirs = forward.adds, forward.lacks
    in_both = _kinds(mine) & _kinds(theirs)
    in_one = _kinds(mine) ^ _kinds(theirs)
    replaced = _kinds(_unlisted(one, mine)) & _kinds(_unlisted(other, theirs))
    agree_on_amount = any(t.kind in _MEASURES and t.key in other.keys for t in one.content)
    vetoes = forward.vetoes & backward.vetoes
    topic = (pair.closeness + overlap(one, other)) / 2

    def wording(apart_from: set[str]) -> float:
        differing = {term.key for term in mine + theirs if term.kind in apart_from}
        first, second = one.subject_matter - differing, other.subject_matter - differing
        shared = 2 * len(first & second) / max(4, len(first) + len(second))
        return (min(pair.closeness, 1.0) + 2 * shared) / 3

    yield amount_margin(one, other, forward, pair)
    if "number" in in_both:
        yield wording(set()) - 0.62
    if replaced & _LITERALS:
        yield wording(_LITERALS) - 0.8
    if not (one.english and other.english):
        if _negations(mine) != _negations(theirs):
            yield wording(set()) - 0.75
        return
    if in_one & _MEASURES and pair.together:
        under_one_title = pair.one.block.section.title and pair.other.block.section.title
        yield topic - (0.35 if agree_on_amount and under_one_title else 0.58)
    if replaced & _NAMES:
        yield wording(_NAMES) - 0.88
    if replaced & _PLACES and pair.together:
        first, second = ([t for t in own if t.kind in _PLACES] for own in (mine, theirs))
        if _are_objects(one, first, "of") and _are_objects(other, second, "of"):
            yield topic - 0.66
    # "May only" is "must", and "only with" is "not without".
    is_recast = any(term.key == "only" for term in mine + theirs)
    if not is_recast and (vetoes & {"negation", "obligation", "opposite"} or "limit" in in_both):
        yield wording(set()) - 0.76
    if vetoes & {"order", "conjunction", "relation", "unit"}:
        yield wording(set()) - 0.95
    # Two lists become one only if the user picks a lead-in, so there any word is worth asking.
    if (
        "word" in in_both
        and len(mine + theirs) <= 3
        and (pair.one.introduces or (_are_objects(one, mine) and _are_objects(other, theirs)))
    ):
        yield wording({"word"}) - 0.9
    if _has_exception(one) != _has_exception(other):
        yield topic - 0.75
        opens_with = {each.terms[0].text.lower() for each in (one, other) if each.terms}
        if opens_with & _CONTRASTS and pair.together and "obligation" in vetoes:
            yield pair.closeness - 0.65
    elif "limit" in in_one or "condition" in in_one:
        yield wording(set()) - (0.66 if agree_on_amount else 0.86)


def _kinds(terms: list[Term]) -> set[str]:
    return {term.kind for term in terms}


def _unlisted(reading: Reading, own: list[Term]) -> list[Term]:
    """A clause's own terms, but for those that only lengthen a list."""
    firsts = {term.segment: term for term in reversed(reading.content)}
    listed = [term for term in firsts.values() if term.joint in ("and", "or", ",")]
    return [term for term in own if term not in listed or term.in_subject]


def _are_objects(reading: Reading, own: list[Term], *also_after: str) -> bool:
    """Whether words name a means or a place: "by email", "in cash"."""
    terms = [term for term in reading.terms if term.key not in ("a", "an", "the")]
    objects = [term for before, term in pairwise(terms) if before.key in (*_MEANS, *also_after)]
    return any(t in own and (t.kind == "quotation" or not t.in_brackets) for t in objects)


def _negations(terms: list[Term]) -> int:
    return sum(term.text.lower() in FOREIGN_NEGATIONS for term in terms)


def _has_exception(reading: Reading) -> bool:
    return any(term.key == "unless" for term in reading.terms)
