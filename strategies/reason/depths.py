"""How hard to think: each depth is a short plan on the thought graph."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from thoughtls.strategies.choices import Depth
from thoughtls.strategies.code import grammar_for, parses
from thoughtls.strategies.graph import Plan, Thought, latest, valid_only
from thoughtls.strategies.reason.agreement import agree, camps, votes_to_settle
from thoughtls.strategies.reason.fix import Fix, Unfit
from thoughtls.strategies.reason.sketch import Sketch, Sketcher, exchange
from thoughtls.strategies.text.fences import fences

VOTERS = 5
VOTERS_WHEN_SLOW = 3
DEBATERS = 3
DEBATE_ROUNDS = 2
ALTERNATIVES = 4

_CRITIQUE = r'root ::= "Correct." | "Fault: " [^\n]+'
_NO_FAULT = re.compile(r"\W*(?:correct\W*(?:\.|$)|no faults?\b|fault: none\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    sketch: Sketch
    grounds: Sequence[str] = ()
    """How it was reached, in words for the user."""
    dissent: Sequence[Sketch] = ()
    """The other answers, when this one has no majority."""


def plan_for(depth: Depth, sketcher: Sketcher) -> Plan[Verdict]:
    plans = {"quick": _quick, "vote": _vote, "refine": _refine, "debate": _debate, "graph": _graph}
    return plans[depth](sketcher).refine(
        lambda verdict: _mend_change(sketcher, verdict),
        unless=lambda verdict: not isinstance(verdict.value.sketch.change, Unfit),
        name="mend",
    )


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
        turns = sketcher.ask_again(own, "reason/debate", others=_listed(others))
        response = await sketcher.sketch(after=turns, in_parallel=True)
        return response if response.sound else own

    def next_round(panel: Plan[list[Sketch]]) -> Plan[list[Sketch]]:
        responses = panel.generate(respond, DEBATERS, name="respond").aggregate(seat, name="panel")
        return panel.join(responses).select(latest)

    async def count(panels: list[list[Sketch]]) -> Verdict:
        return _majority(panels[0], " after debate")

    return (
        _sketches(sketcher, lambda sketches: DEBATERS - len(sketches))
        .aggregate(seat, name="panel")
        .repeat(
            next_round,
            until=lambda panels: all(_unanimous(panel.value) for panel in panels),
            at_most=DEBATE_ROUNDS,
        )
        .aggregate(count, name="count")
    )


def _graph(sketcher: Sketcher) -> Plan[Verdict]:
    def valid_if_any(thoughts: list[Thought[Sketch]]) -> list[Thought[Sketch]]:
        return valid_only(thoughts) or thoughts[:1]

    async def count(sketches: list[Sketch]) -> Verdict:
        verdict = _majority(sketches)
        passed = f"{sum(map(_is_valid, sketches))} of {ALTERNATIVES} sketches passed the checks"
        return replace(verdict, grounds=[passed, *verdict.grounds])

    async def combine(verdict: Verdict) -> Verdict:
        turns = sketcher.ask_again(
            verdict.sketch, "reason/combine", others=_listed(verdict.dissent)
        )
        combined = await sketcher.sketch(after=turns)
        return _succeeded(verdict, combined, "combining them")

    return (
        _sketches(sketcher, lambda sketches: ALTERNATIVES - len(sketches))
        .validate(_is_valid)
        .select(valid_if_any)
        .aggregate(count, name="count")
        .refine(combine, unless=lambda verdict: not verdict.value.dissent, name="combine")
        .refine(lambda verdict: _critique_and_revise(sketcher, verdict))
    )


def _is_valid(sketch: Sketch) -> bool:
    """Its arithmetic holds, it has an answer, and its change fits or its other code parses."""
    if sketch.change:
        return sketch.sound and isinstance(sketch.change, Fix)
    return sketch.sound and all(
        parses(block.code, grammar)
        for block in fences(sketch.reading.text)
        if (grammar := grammar_for(block.language))
    )


def _sketches(sketcher: Sketcher, more: Callable[[list[Sketch]], int]) -> Plan[Sketch]:
    """The first runs alone, so that the others find the question already read."""
    wave = 1

    def next_wave(sketches: list[Sketch]) -> int:
        nonlocal wave
        wave = more(sketches)
        return wave

    async def write(sketcher: Sketcher, number: int) -> Sketch:
        return await sketcher.sketch(number, in_parallel=wave > 1)

    return Plan.of(sketcher, name="question").generate(write, more=next_wave, name="sketch")


async def _critique_and_revise(sketcher: Sketcher, verdict: Verdict) -> Verdict:
    turns = exchange(verdict.sketch.text, sketcher.tools.prompt("reason/critique"))
    critique = await sketcher.remark(turns, _CRITIQUE)
    if _NO_FAULT.match(critique) or not critique:
        return replace(verdict, grounds=[*verdict.grounds, "a critique found no fault"])
    turns = sketcher.ask_again(verdict.sketch, "reason/revise", critique=critique)
    return _succeeded(verdict, await sketcher.sketch(after=turns), "revising after a critique")


async def _mend_change(sketcher: Sketcher, verdict: Verdict) -> Verdict:
    """One more try, which takes over only if its change can be applied."""
    unfit = verdict.sketch.change
    assert isinstance(unfit, Unfit)
    change = sketcher.tools.prompt("reason/change")
    turns = sketcher.ask_again(verdict.sketch, "reason/mend", reason=unfit.reason, change=change)
    mended = await replace(sketcher, wants_change=True).sketch(after=turns)
    if not isinstance(mended.change, Fix):
        return verdict
    return Verdict(mended, [*verdict.grounds, f"second try: in the first, {unfit.reason}"])


def _succeeded(verdict: Verdict, successor: Sketch, step: str) -> Verdict:
    """The successor takes over only if it is valid."""
    if not _is_valid(successor):
        return replace(verdict, grounds=[*verdict.grounds, f"{step} gave nothing valid"])
    kept = verdict.sketch.answer and agree(verdict.sketch.answer, successor.answer)
    effect = "kept the answer" if kept else "changed the answer"
    return Verdict(successor, [*verdict.grounds, f"{step} {effect}"])


def _majority(sketches: list[Sketch], occasion: str = "") -> Verdict:
    if not (groups := camps(sketches)) or len(sketches) == 1:
        return Verdict(sketches[0])
    leaders, *others = groups
    count = len(leaders) if len(leaders) > 1 else "no two"
    has_majority = 2 * len(leaders) > len(sketches)
    doubt = "" if has_majority else ", so doubt this answer"
    agreement = f"{count} of {len(sketches)} sketches agree{occasion}{doubt}"
    return Verdict(leaders[0], [agreement], [] if has_majority else [group[0] for group in others])


def _unanimous(sketches: list[Sketch]) -> bool:
    return [len(camp) for camp in camps(sketches)] == [len(sketches)]


def _listed(sketches: Sequence[Sketch]) -> str:
    return "\n\n".join(dict.fromkeys(sketch.text.strip() for sketch in sketches))
