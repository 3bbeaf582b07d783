"""Copies, which code alone folds, and near copies, which are disagreements in any language."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.judge.verdicts import Verdict, one_to_one
from thoughtls.strategies.merge.read.document import Clause
from thoughtls.strategies.merge.read.references import Reference
from thoughtls.strategies.merge.read.wording import Wording

_NEAR_COPY = 0.75
"""The share of their words that two sentences have in one order."""
_NEAR_COPY_WITH_ONE_EDIT = 0.5
"""The share of the longer that they have in common, before and after the edit."""
_SELF_CONTAINED = 6
"""In words. A shorter sentence means what its topic makes it mean."""


def nearness(one: Wording, other: Wording) -> float:
    shared = LCSseq.similarity(one.stems, other.stems)
    return 2 * shared / max(1, len(one.stems) + len(other.stems))


def is_near_copy(one: Wording, other: Wording) -> bool:
    if nearness(one, other) >= _NEAR_COPY or sorted(one.stems) == sorted(other.stems):
        return True
    shorter, longer = sorted((len(one.stems), len(other.stems)))
    start = next((n for n in range(shorter) if one.stems[n] != other.stems[n]), shorter)
    end = next(
        (n for n in range(shorter - start) if one.stems[~n] != other.stems[~n]), shorter - start
    )
    return start + end >= _NEAR_COPY_WITH_ONE_EDIT * longer


class Copies:
    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment

    def equal(self, pairs: Sequence[Pair]) -> list[Verdict]:
        found = (
            pair for pair in pairs if is_comparable(pair) and self.are_same(pair.ours, pair.theirs)
        )
        return [Verdict("same", pair.ours, pair.theirs) for pair in one_to_one(found)]

    def near(self, pairs: Sequence[Pair]) -> list[Verdict]:
        found = [pair for pair in pairs if is_comparable(pair) and self._disagree(pair)]
        found.sort(
            key=lambda pair: -nearness(pair.ours.wording, pair.theirs.wording) - pair.likelihood
        )
        return [Verdict("conflict", pair.ours, pair.theirs) for pair in one_to_one(found)]

    def are_same(self, ours: Clause | None, theirs: Clause | None) -> bool:
        if not ours or not theirs:
            return ours is theirs
        return (
            _have_equal_words(ours.wording, theirs.wording)
            and bool(ours.led_to) == bool(theirs.led_to)
            and self.cite_the_same(ours, theirs)
            and self.are_same(ours.lead_in, theirs.lead_in)
        )

    def cite_the_same(self, ours: Clause, theirs: Clause) -> bool:
        return len(ours.references) == len(theirs.references) and all(
            map(self._have_one_target, ours.references, theirs.references)
        )

    def _have_one_target(self, ours: Reference, theirs: Reference) -> bool:
        spine, other = self._alignment.spine, self._alignment.other
        assert ours.target and theirs.target
        match = self._alignment.matches.get(other.of[theirs.target] or theirs.target)
        if not match or match.node is not spine.of[ours.target]:
            return not spine.of[ours.target] and _have_one_number(ours, theirs)
        are_topics = ours.target is match.node and theirs.target in other.clauses
        return are_topics or _have_one_number(ours, theirs)

    def _disagree(self, pair: Pair) -> bool:
        ours, theirs = pair.ours, pair.theirs
        if ours.role == "container":
            if (
                ours.node.block.form not in ("code", "table")
                or ours.node.block.form != theirs.node.block.form
            ):
                return False
            follow_one_lead_in = bool(ours.lead_in) and self.are_same(ours.lead_in, theirs.lead_in)
            return follow_one_lead_in or (
                pair.shares_topic and nearness(ours.wording, theirs.wording) >= _NEAR_COPY
            )
        if _have_equal_words(ours.wording, theirs.wording) and self.cite_the_same(ours, theirs):
            return False
        is_statement = ours.role == "sentence" and ours.is_statement and theirs.is_statement
        return (
            is_statement
            and ours.stance == theirs.stance
            and is_near_copy(ours.wording, theirs.wording)
        )


def _have_equal_words(one: Wording, other: Wording) -> bool:
    if one.is_shouted != other.is_shouted:
        return [*map(str.lower, one.tokens)] == [*map(str.lower, other.tokens)]
    return one.tokens == other.tokens


def _have_one_number(ours: Reference, theirs: Reference) -> bool:
    """Within one topic, (b) answers to (b)."""
    assert ours.target and theirs.target
    one, other = ours.target.label, theirs.target.label
    return bool(one and other and one.values[-1] == other.values[-1])


def is_comparable(pair: Pair) -> bool:
    is_long = len(pair.theirs.wording.stems) >= _SELF_CONTAINED and pair.theirs.role != "container"
    return pair.shares_topic or is_long or pair.theirs.node.is_apparatus or pair.are_twins
