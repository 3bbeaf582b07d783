"""A conflict is two answers to one question."""

from collections.abc import Sequence
from fractions import Fraction

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.consultant import Consultant
from thoughtls.strategies.merge.judge.verdicts import Verdict, one_to_one
from thoughtls.strategies.merge.read.wording import Wording
from thoughtls.strategies.tasks import concurrently

_ONE_QUESTION = 0.38
"""The similarity at which two values of one kind, within one topic, answer one question."""
_ONE_QUESTION_BY_KIND = {"money": 0.3, "literal": 0.6}
"""A topic seldom names two sums, and often names two commands."""
_OTHER_TOPIC = -0.2
_SAME_ACTOR = 0.1
_EQUAL_VALUES = 0.2
_OTHER_SCALE = -0.3
_SETTLED_ONCE = 0.7
_MAY_CONTRADICT = 0.7
_CONTRADICTED = 0.9


def differing_values(pairs: Sequence[Pair]) -> list[Verdict]:
    """Clauses are paired before their values are compared, so one that agrees draws no rival."""
    parties = {each.wording.subject for pair in pairs for each in (pair.ours, pair.theirs)}
    margins = {pair: margin for pair in pairs if (margin := _margin(pair, parties)) >= 0}
    paired = one_to_one(
        sorted(margins, key=lambda pair: (_agree(pair), margins[pair]), reverse=True)
    )
    return [
        Verdict("conflict", pair.ours, pair.theirs)
        for pair in paired
        if any(_differ(pair.ours.wording, pair.theirs.wording, kind) for kind in _kinds(pair))
    ]


async def contradictions(
    pairs: Sequence[Pair], encodings: Encodings, consultant: Consultant
) -> list[Verdict]:
    """Those that no value shows. Either model alone raises more false alarms than true ones."""
    if not consultant.has_allowance:
        return []
    pairs = one_to_one(pair for pair in pairs if pair.likelihood >= _MAY_CONTRADICT)
    inferences = await encodings.infer(
        [(each.ours.statement, each.theirs.statement) for each in pairs]
    )
    doubted = [
        pair
        for pair, each in zip(pairs, inferences, strict=True)
        if each.contradiction >= _CONTRADICTED
    ]
    answers = await concurrently(
        lambda pair: consultant.agrees("contradict", pair.ours.statement, pair.theirs.statement),
        doubted,
    )
    return [
        Verdict("conflict", each.ours, each.theirs)
        for each, yes in zip(doubted, answers, strict=True)
        if yes
    ]


def _kinds(pair: Pair) -> set[str]:
    ours, theirs = (
        {value.kind for value in each.wording.values} for each in (pair.ours, pair.theirs)
    )
    return (ours & theirs) - {"number"}


def _margin(pair: Pair, parties: set[str]) -> float:
    """By how much the pair is likely enough to answer one question."""
    ours, theirs, kinds = pair.ours.wording, pair.theirs.wording, _kinds(pair)
    ours_only, theirs_only = (
        a.amounts("literal") - b.amounts("literal") for a, b in ((ours, theirs), (theirs, ours))
    )
    if kinds == {"literal"} and bool(ours_only) != bool(theirs_only):
        return -1
    if not (kinds and pair.ours.is_statement and pair.theirs.is_statement):
        return -1
    if ours.question != theirs.question and ours.question and theirs.question:
        return -1
    actors = [_actors(each, kinds, parties) for each in (ours, theirs)]
    evidence = (
        pair.similarity
        + _OTHER_TOPIC * (not pair.shares_topic)
        + _SAME_ACTOR * (bool(all(actors)) and (1 if actors[0] & actors[1] else -1))
        + _OTHER_SCALE * (kinds == {"period"} and not _scales(ours) & _scales(theirs))
        + _EQUAL_VALUES * _agree(pair)
        + _SETTLED_ONCE * (bool(ours.question) and ours.question == theirs.question)
    )
    return evidence - min(_ONE_QUESTION_BY_KIND.get(kind, _ONE_QUESTION) for kind in kinds)


def _agree(pair: Pair) -> bool:
    """Equal values within one topic are seldom chance."""
    ours, theirs = pair.ours.wording, pair.theirs.wording
    are_equal = all(ours.amounts(kind) == theirs.amounts(kind) for kind in _kinds(pair))
    return are_equal and pair.shares_topic and not ours.question


def _scales(wording: Wording) -> set[bool]:
    """A notice of days and a term of years seldom answer one question."""
    periods = (amount.split(" ", 1) for amount in wording.amounts("period"))
    return {unit == "month" and Fraction(count) >= 12 for count, unit in periods}


def _actors(wording: Wording, kinds: set[str], parties: set[str]) -> set[str]:
    """Whose period or payment each value is."""
    near = (names for value, names in wording.names_near.items() if value.kind in kinds)
    return {party for names in near for party in [each for each in names if each in parties][:1]}


def _differ(ours: Wording, theirs: Wording, kind: str) -> bool:
    one, other = ours.amounts(kind), theirs.amounts(kind)
    if kind in ("law", "court"):
        return not any(a in b or b in a for a in one for b in other)
    return bool(one - other and other - one)
