"""How hard to think: each depth is a short plan on the thought graph."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from thoughtls.strategies.choices import Depth
from thoughtls.strategies.code import grammar_for, parses
from thoughtls.strategies.graph import Plan, Thought, latest, valid_only
from thoughtls.strategies.reason.agreement import agree, camps, votes_to_settle
from thoughtls.strategies.reason.reading import code_blocks
from thoughtls.strategies.reason.sketch import Sketch, Sketcher, exchange
from thoughtls.strategies.reason.styles import manner_of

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
        turns = sketcher.ask_again(own, "reason/debate", others=_listed(others))
        response = await sketcher.sketch(after=turns, in_parallel=True)
        is_worse = not response.sound or len(response.doubts) > len(own.doubts)
        return own if is_worse or _echoes(response, turns[-1].content) else response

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
    """Its arithmetic holds and raises no doubt, it has an answer, and any code in it parses."""
    if not sketch.sound or sketch.doubts:
        return False
    return all(
        parses(code, grammar)
        for language, code in code_blocks(sketch.text)
        if (grammar := grammar_for(language))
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
    if sketcher.raises_doubts:
        return await _rework_if_in_doubt(sketcher, verdict)
    turns = exchange(verdict.sketch.text, sketcher.tools.prompt("reason/critique"))
    critique = await sketcher.remark(turns, _CRITIQUE)
    if _NO_FAULT.match(critique) or not critique:
        return replace(verdict, grounds=[*verdict.grounds, "a critique found no fault"])
    turns = sketcher.ask_again(verdict.sketch, "reason/revise", critique=critique)
    return _succeeded(verdict, await sketcher.sketch(after=turns), "revising after a critique")


async def _rework_if_in_doubt(sketcher: Sketcher, verdict: Verdict) -> Verdict:
    """A small model finds fault with any sum, and repeats its steps when told to mend them."""
    if _is_valid(verdict.sketch):
        return replace(verdict, grounds=[*verdict.grounds, "the checks found no fault"])
    in_full = replace(sketcher, manner=manner_of("full", sketcher.about_code, sketcher.tools))
    return _succeeded(verdict, await in_full.sketch(), "working it out in full")


def _echoes(response: Sketch, note: str) -> bool:
    """A small model may copy the note's first line as a step."""
    return note.partition("\n")[0] in response.reading.steps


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
    if len(leaders) < max(map(len, groups)):
        agreement = (
            f"chosen from {len(sketches)} sketches{occasion}, as the others raise more doubts"
        )
    return Verdict(leaders[0], [agreement], [] if has_majority else [group[0] for group in others])


def _unanimous(sketches: list[Sketch]) -> bool:
    return [len(camp) for camp in camps(sketches)] == [len(sketches)]


def _listed(sketches: Sequence[Sketch]) -> str:
    return "\n\n".join(dict.fromkeys(sketch.text.strip() for sketch in sketches))
