"""The Graph of Thoughts plan for one topic on which two sources overlap."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from thoughtls.strategies.graph import Plan, Thought, Trace, at_least, top, valid_only
from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.combine.candidates import WHOLE, Candidate, Drafter
from thoughtls.strategies.merge.judge import Judgement
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.text.outline import Node


@dataclass(frozen=True)
class _Topic:
    verdicts: list[Verdict] = field(default_factory=list)
    doubtful: list[Pair] = field(default_factory=list)
    overlaps: list[Pair] = field(default_factory=list)


def plans(
    alignment: Alignment,
    judgement: Judgement,
    drafter: Drafter,
    trace: Trace,
    parent: Thought[None],
) -> Iterator[Plan[Candidate]]:
    """One for each topic of the later source that has something in common with the spine."""
    topic_of, document = alignment.other.of, alignment.other.document
    topics: dict[Node | None, _Topic] = defaultdict(_Topic)
    for verdict in judgement.verdicts:
        topics[topic_of[verdict.theirs.node]].verdicts.append(verdict)
    for pair in judgement.doubtful if drafter.count else ():
        topics[topic_of[pair.theirs.node]].doubtful.append(pair)
    for pair in judgement.overlaps if drafter.count else ():
        topics[topic_of[pair.theirs.node]].overlaps.append(pair)
    for node, topic in topics.items():
        thought = trace.add(topic, f"topic {document.title_of(node) if node else ''}", [parent])
        yield _plan(thought, drafter)


def _plan(thought: Thought[_Topic], drafter: Drafter) -> Plan[Candidate]:
    """The union made by code is always a candidate, so no model can make the result worse."""
    topic, start = thought.value, Plan.starting_at([thought])

    async def unite(*_: object) -> Candidate:
        return Candidate.of(topic.verdicts)

    def fold(pair: Pair) -> Plan[Candidate]:
        folded = start.generate(partial(drafter.fold, pair), name="fold")
        return folded.score(Candidate.merit).select(at_least(WHOLE))

    def best_draft(pair: Pair) -> Plan[Candidate]:
        drafts = (
            start.generate(partial(drafter.draft, pair), drafter.count, name="draft")
            .score(Candidate.merit)
            .select(top(1))
            .refine(drafter.refine, unless=lambda best: not best.value.missing)
        )
        fuller = start.generate(partial(drafter.take_theirs, pair), name="the fuller sentence")
        sound = fuller.join(drafts).validate(drafter.is_sound).select(valid_only)
        return sound.score(Candidate.merit).select(top(1))

    union = start.generate(unite, name="union by code").score(Candidate.merit)
    if not (parts := [*map(fold, topic.doubtful), *map(best_draft, topic.overlaps)]):
        return union
    aggregated = union.join(*parts).aggregate(Candidate.aggregated).score(Candidate.merit)
    return union.join(aggregated).select(top(1))
