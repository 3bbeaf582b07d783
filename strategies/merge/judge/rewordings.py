"""A rewording folds when the entailment model finds it covered and no guard objects."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.judge.copies import Copies, is_comparable, is_near_copy
from thoughtls.strategies.merge.judge.coverage import entailed, keeps_details
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.read.document import Clause

LIKELY = 0.3
"""Below this likelihood, two sentences are seldom on one matter."""


def may_be_reworded(
    pairs: Sequence[Pair], verdicts: Sequence[Verdict], copies: Copies
) -> list[Pair]:
    """The entailment model knows English alone."""
    closed = {verdict.theirs for verdict in verdicts}
    disputed = {verdict.ours for verdict in verdicts if verdict.kind == "conflict"}

    # A sentence with a near copy in its topic is that copy's rival, and folds into no other.
    closed |= {
        each.theirs for each in pairs if each.shares_topic and _are_edits(each.ours, each.theirs)
    }
    # What a source says twice, it means twice.
    closed |= {each.theirs for each in pairs if copies.are_same(each.ours, each.theirs)}
    return [
        pair
        for pair in pairs
        if pair.theirs not in closed
        and pair.ours not in disputed
        and pair.ours.role == "sentence"
        and (is_comparable(pair) or pair.theirs.span == pair.theirs.node.body)
        and pair.ours.wording.language == pair.theirs.wording.language == "English"
        and pair.ours.is_statement
        and pair.theirs.is_statement
        and not _are_edits(pair.ours, pair.theirs)
        and copies.cite_the_same(pair.ours, pair.theirs)
    ]


def _are_edits(ours: Clause | None, theirs: Clause | None) -> bool:
    """Whether one sentence, or its lead-in, may be the other with words changed or added."""
    if not ours or not theirs:
        return False
    one, other = ours.wording, theirs.wording
    shorter = min(len(one.stems), len(other.stems))
    is_qualified = (
        one.stems[:2] == other.stems[:2] and LCSseq.similarity(one.stems, other.stems) == shorter
    )
    is_edited = one.tokens != other.tokens and (is_qualified or is_near_copy(one, other))
    return is_edited or _are_edits(ours.lead_in, theirs.lead_in)


async def covered(pairs: Sequence[Pair], encodings: Encodings) -> tuple[list[Verdict], list[Pair]]:
    """The folds, and the pairs that are entailed but may lose a detail."""
    possible = {
        (each.ours, each.theirs): each
        for each in pairs
        if each.ours.led_to or not each.theirs.led_to
    }
    folds: dict[Clause, Verdict] = {}
    doubtful = []
    for ours, theirs in await entailed(possible, encodings):
        # Two lead-ins must cover each other, since their lists become one.
        if theirs in folds or (theirs.led_to and not await entailed([(theirs, ours)], encodings)):
            continue
        if possible[ours, theirs].likelihood >= LIKELY and await keeps_details(
            ours, theirs, encodings
        ):
            folds[theirs] = Verdict("covered", ours, theirs)
        else:
            doubtful.append(possible[ours, theirs])
    return [*folds.values()], [pair for pair in doubtful if pair.theirs not in folds]
