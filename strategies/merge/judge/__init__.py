"""Decides which clauses are the same, covered or conflicting. All others are distinct, and stay."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.consultant import Consultant
from thoughtls.strategies.merge.judge.conflicts import contradictions, differing_values
from thoughtls.strategies.merge.judge.context import can_be_drafted, can_fold, in_context
from thoughtls.strategies.merge.judge.copies import Copies
from thoughtls.strategies.merge.judge.rewordings import LIKELY, covered, may_be_reworded
from thoughtls.strategies.merge.judge.settings import in_one_setting
from thoughtls.strategies.merge.judge.verdicts import Verdict, still_open
from thoughtls.strategies.tasks import in_thread

_LEAST_LIKELIHOOD = {"quick": LIKELY, "graph": LIKELY / 2}


@dataclass(frozen=True)
class Judgement:
    verdicts: Sequence[Verdict]
    doubtful: Sequence[Pair]
    """Entailed, with no guard against it, though a detail may be lost."""
    overlaps: Sequence[Pair]
    """Sentences on one matter, of which each may say something that the other does not."""


async def judge(alignment: Alignment, encodings: Encodings, consultant: Consultant) -> Judgement:
    copies, spine, other = Copies(alignment), alignment.spine.document, alignment.other.document
    pairs = await in_one_setting(alignment, _LEAST_LIKELIHOOD[consultant.depth], encodings)
    verdicts = await in_thread(copies.equal, pairs)
    verdicts += await in_thread(copies.near, still_open(pairs, verdicts))
    verdicts += await in_thread(differing_values, still_open(pairs, verdicts))
    reworded = await in_thread(may_be_reworded, pairs, verdicts, copies)
    folds, doubtful = await covered(reworded, encodings)
    verdicts += folds
    verdicts += await contradictions(still_open(reworded, verdicts), encodings, consultant)
    verdicts = await in_thread(in_context, verdicts, spine, other)
    doubtful = can_fold(doubtful, verdicts, other)
    return Judgement(verdicts, doubtful, can_be_drafted(still_open(reworded, verdicts), other))
