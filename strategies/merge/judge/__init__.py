"""Decides which clauses are the same, covered or conflicting. All others are distinct, and stay."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.consultant import Consultant
from thoughtls.strategies.merge.encodings import Encodings
from thoughtls.strategies.merge.judge.conflicts import contradictions, differing_values
from thoughtls.strategies.merge.judge.context import in_context, stands_alone
from thoughtls.strategies.merge.judge.copies import Copies
from thoughtls.strategies.merge.judge.rewordings import covered, may_be_reworded
from thoughtls.strategies.merge.judge.settings import in_one_setting
from thoughtls.strategies.merge.judge.verdicts import Verdict, still_open
from thoughtls.strategies.tasks import in_thread


@dataclass(frozen=True)
class Judgement:
    verdicts: Sequence[Verdict]
    overlaps: Sequence[Pair]
    """Sentences on one matter, of which each may say something that the other does not."""


async def judge(alignment: Alignment, encodings: Encodings, consultant: Consultant) -> Judgement:
    copies, other = Copies(alignment), alignment.other.document
    pairs = await in_one_setting(alignment, encodings)
    verdicts = await in_thread(copies.equal, pairs)
    verdicts += await in_thread(copies.near, still_open(pairs, verdicts))
    verdicts += await in_thread(differing_values, still_open(pairs, verdicts))
    reworded = await in_thread(may_be_reworded, pairs, verdicts, copies)
    verdicts += await covered(reworded, encodings)
    verdicts += await contradictions(still_open(reworded, verdicts), encodings, consultant)
    verdicts = await in_thread(in_context, verdicts, alignment.spine.document, other)
    return Judgement(verdicts, stands_alone(still_open(reworded, verdicts), other))
