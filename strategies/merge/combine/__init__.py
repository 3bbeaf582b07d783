"""The Graph of Thoughts plan for one topic on which two sources overlap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from thoughtls.strategies.graph import Plan, Thought, Trace, top, valid_only
from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.combine.candidates import Candidate, Drafter
from thoughtls.strategies.merge.judge import Judgement
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.text.outline import Node


@dataclass(frozen=True)
class Overlap:
    name: str
    verdicts: Sequence[Verdict]
    pairs: Sequence[Pair]


def overlaps(alignment: Alignment, judgement: Judgement) -> list[Overlap]:
    """One for each topic of the later source that has something in common with the spine."""
    topics = alignment.other
    found: dict[Node | None, tuple[list[Verdict], list[Pair]]] = {}
    for verdict in judgement.verdicts:
        found.setdefault(topics.of[verdict.theirs.node], ([], []))[0].append(verdict)
    for pair in judgement.overlaps:
        found.setdefault(topics.of[pair.theirs.node], ([], []))[1].append(pair)
    titles = topics.document.titles
    return [
        Overlap(titles[node].wording.text if node and node in titles else "untitled", *parts)
        for node, parts in found.items()
    ]


def combine(
    overlap: Overlap, drafter: Drafter, trace: Trace, source: Thought[None]
) -> Plan[Candidate]:
    """The union made by code is always a candidate, so no model can make the result worse."""
    topic = Plan.starting_at([trace.add(overlap, f"topic {overlap.name}", [source])])

    async def unite(given: Overlap, _: int) -> Candidate:
        return Candidate.of(given.verdicts)

    def best_draft(pair: Pair) -> Plan[Candidate]:
        drafts = (
            topic.generate(partial(drafter.draft, pair), drafter.count, name="draft")
            .score(Candidate.merit)
            .select(top(1))
            .refine(drafter.refine, unless=lambda thought: not thought.value.missing)
        )
        fuller = topic.generate(partial(drafter.take_theirs, pair), name="the fuller sentence")
        sound = fuller.join(drafts).validate(drafter.is_sound).select(valid_only)
        return sound.score(Candidate.merit).select(top(1))

    union = topic.generate(unite, name="union by code").score(Candidate.merit)
    if not (overlap.pairs and drafter.count):
        return union
    combined = union.join(*map(best_draft, overlap.pairs)).aggregate(Candidate.aggregated)
    consistent = combined.validate(Candidate.is_consistent).select(valid_only)
    return union.join(consistent.score(Candidate.merit)).select(top(1))
