"""How hard to think: each depth is a short plan on the thought graph."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from thoughtls.strategies.graph import Plan, Thought, valid_only
from thoughtls.strategies.model import Message
from thoughtls.strategies.reason.agreement import agree, camps, votes_to_settle
from thoughtls.strategies.reason.options import Depth
from thoughtls.strategies.reason.reading import code_blocks
from thoughtls.strategies.reason.sketch import Sketch, Sketcher
from thoughtls.strategies.reason.syntax import grammar_for, parses

VOTERS = 5
VOTERS_WHEN_SLOW = 3
DEBATERS = 3
DEBATE_ROUNDS = 2
ALTERNATIVES = 4

_CRITIQUE = r'root ::= "Correct." | "Fault: " [^\n]+'
_NO_FAULT = re.compile(r"\W*(?:correct|no faults?|fault: none)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    sketch: Sketch
    grounds: Sequence[str] = ()
    """How it was reached, in words for the user."""


def plan_for(depth: Depth, sketcher: Sketcher) -> Plan[Verdict]:
    plans = {"quick": _quick, "vote": _vote, "refine": _refine, "debate": _debate, "graph": _graph}
    return plans[depth](sketcher)


def _quick(sketcher: Sketcher) -> Plan[Verdict]:
    async def accept(sketches: list[Sketch]) -> Verdict:
        return Verdict(sketches[0])

    return _sketches(sketcher, lambda _: 0).aggregate(accept, name="accept")


def _vote(sketcher: Sketcher) -> Plan[Verdict]:
    async def count(sketches: list[Sketch]) -> Verdict:
        return _majority(sketches)

    voters = VOTERS_WHEN_SLOW if sketcher.tools.model.abilities.compute_bound else VOTERS
    votes = _sketches(sketcher, lambda sketches: votes_to_settle(sketches, voters))
    return votes.aggregate(count, name="count")


def _refine(sketcher: Sketcher) -> Plan[Verdict]:
    return _quick(sketcher).refine(lambda verdict: _critique_and_revise(sketcher, verdict))


def _debate(sketcher: Sketcher) -> Plan[Verdict]:
    async def seat(sketches: list[Sketch]) -> list[Sketch]:
        return sketches

    async def respond(panel: list[Sketch], place: int) -> Sketch:
        others = panel[:place] + panel[place + 1 :]
        own = panel[min(place, len(panel) - 1)]
        note = sketcher.tools.prompt("reason/debate", others=_listed(others))
        return await sketcher.sketch(after=[Message("assistant", own.text), Message("user", note)])

    def exchange(panel: Plan[list[Sketch]]) -> Plan[list[Sketch]]:
        return panel.generate(respond, DEBATERS, name="respond").aggregate(seat, name="panel")

    async def count(panels: list[list[Sketch]]) -> Verdict:
        return _majority(panels[0], "after debate")

    return (
        _sketches(sketcher, lambda sketches: DEBATERS - len(sketches))
        .aggregate(seat, name="panel")
        .repeat(
            exchange,
            until=lambda panels: all(_unanimous(panel.value) for panel in panels),
            at_most=DEBATE_ROUNDS,
        )
        .aggregate(count, name="count")
    )


def _graph(sketcher: Sketcher) -> Plan[Verdict]:
    def valid_if_any(thoughts: list[Thought[Sketch]]) -> list[Thought[Sketch]]:
        return valid_only(thoughts) or thoughts[:1]

    async def combine(sketches: list[Sketch]) -> Verdict:
        passed = f"{sum(map(is_valid, sketches))} of {ALTERNATIVES} sketches passed the checks"
        if len(sketches) > 1 and not _unanimous(sketches):
            first, *others = sketches
            note = sketcher.tools.prompt("reason/combine", others=_listed(others))
            turns = [Message("assistant", first.text), Message("user", note)]
            if is_valid(combined := await sketcher.sketch(after=turns)):
                support = sum(agree(each.answer, combined.answer) for each in sketches)
                return Verdict(combined, [passed, f"combined into an answer that {support} gave"])
        verdict = _majority(sketches)
        return Verdict(verdict.sketch, [passed, *verdict.grounds])

    return (
        _sketches(sketcher, lambda sketches: ALTERNATIVES - len(sketches))
        .validate(is_valid)
        .select(valid_if_any)
        .aggregate(combine, name="combine")
        .refine(lambda verdict: _critique_and_revise(sketcher, verdict))
    )


def is_valid(sketch: Sketch) -> bool:
    """Its arithmetic holds, it reaches an answer, and any code that it suggests parses."""
    return sketch.sound and all(
        parses(code, grammar)
        for language, code in code_blocks(sketch.text)
        if (grammar := grammar_for(language))
    )


def _sketches(sketcher: Sketcher, more: Callable[[list[Sketch]], int]) -> Plan[Sketch]:
    """The first runs alone, so that the others find the question already read."""
    return Plan.of(sketcher, name="question").generate(Sketcher.sketch, more=more, name="sketch")


async def _critique_and_revise(sketcher: Sketcher, verdict: Verdict) -> Verdict:
    prompt = sketcher.tools.prompt
    turns = [Message("assistant", verdict.sketch.text), Message("user", prompt("reason/critique"))]
    critique = await sketcher.remark(turns, _CRITIQUE)
    if _NO_FAULT.match(critique) or not critique:
        return Verdict(verdict.sketch, [*verdict.grounds, "a critique found no fault"])
    turns += [Message("assistant", critique), Message("user", prompt("reason/revise"))]
    revised = await sketcher.sketch(after=turns)
    if not is_valid(revised):
        return Verdict(verdict.sketch, [*verdict.grounds, "a revision failed the checks"])
    return Verdict(revised, [*verdict.grounds, "revised after a critique"])


def _majority(sketches: list[Sketch], occasion: str = "") -> Verdict:
    leaders = next(iter(camps(sketches)), None)
    if not leaders:
        return Verdict(sketches[0])
    if len(leaders) == 1 < len(sketches):
        agreement = f"no two of {len(sketches)} sketches agree {occasion}".strip()
        return Verdict(leaders[0], [f"{agreement}, so doubt this answer"])
    return Verdict(
        leaders[0], [f"{len(leaders)} of {len(sketches)} sketches agree {occasion}".strip()]
    )


def _unanimous(sketches: list[Sketch]) -> bool:
    return [len(camp) for camp in camps(sketches)] == [len(sketches)]


def _listed(sketches: list[Sketch]) -> str:
    return "\n\n".join(dict.fromkeys(sketch.text.strip() for sketch in sketches))
