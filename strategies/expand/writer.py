"""The calls that write a draft. They form one conversation, so its start is read only once."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.expand import grammars, skeleton
from thoughtls.strategies.expand.brief import Brief
from thoughtls.strategies.expand.cleaning import (
    as_checklist,
    section_text,
    unwrapped,
    whole_sentences,
)
from thoughtls.strategies.expand.context import Context
from thoughtls.strategies.expand.facts.fact import word_count
from thoughtls.strategies.expand.site import Point, Site
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import Message, OnText, Reply, Request, estimate_prompt_tokens
from thoughtls.strategies.text.fences import fences
from thoughtls.strategies.tools import Tools

_WORDS = {"brief": 35, "normal": 70, "long": 150}
_ITEMS = {"brief": 2, "normal": 4, "long": 6}
_TOKENS_PER_WORD = 5
"""Enough for any script. It is a ceiling, not an aim."""
_SECTIONS_IN_ONE_CALL = 6
_WANTS_CODE = re.compile(r"`|\b(?:command|snippet|script|syntax|usage|install|sample)", re.I)


class Writer:
    def __init__(self, brief: Brief, site: Site, context: Context, tools: Tools) -> None:
        self._brief = brief
        self._tools = tools
        self._abilities = tools.model.abilities
        self._topic = site.topic
        self._words = _WORDS[brief.length]
        self._checklist = brief.checklist or any(point.checklist for point in site.points)
        self._kind = "checklist" if self._checklist else "document"
        self._context = context
        sizes = {"points": brief.points, "words": self._words, "items": _ITEMS[brief.length]}
        self._instructions = [Message("system", tools.prompt(f"expand/{self._kind}", **sizes))]
        self._opening = self._in_context(tools.prompt("expand/topic", topic=site.topic))

    def add_example(self, kind: str) -> None:
        """A small model writes advice about a document until it has seen one written."""
        name = "checklist" if self._checklist else kind
        turns = self._tools.prompt(f"expand/example-{name}").split("\n---\n")
        self._instructions += [
            Message("assistant" if number % 2 else "user", turn)
            for number, turn in enumerate(turns)
        ]

    async def recall_instructions(self) -> None:
        """Has the embedded engine take them from its disk cache, where no outline call does."""
        messages, shared = [*self._instructions, Message("user", "-")], len(self._instructions)
        await ask(
            self._tools, Request(messages, 1, "instructions", shared=shared, shared_is_public=True)
        )

    async def skeleton(self, on_text: OnText, variant: int, *, may_decline: bool) -> list[str]:
        """Empty if the reply is no outline, which is how a model says to write in one piece."""
        or_whole = [self._tools.prompt("expand/or-whole")] * may_decline
        asked = self._tools.prompt("expand/topic", topic=self._topic)
        opening = self._in_context("\n\n".join([*or_whole, asked]))
        most = self._brief.points
        request = Request(
            [*self._instructions, opening],
            max_tokens=30 * most + 40,
            label="skeleton",
            temperature=0.8 if variant else 0.2,
            seed=variant,
            shared=len(self._instructions),
            shared_is_public=True,
            grammar=grammars.skeleton(min(most, 3), most),
            avoid_repeats=True,
        )
        reply = await ask(self._tools, request, on_text)
        text = reply.text if reply.complete else reply.text.rpartition("\n")[0]
        return skeleton.read_titles(text, self._brief.points)

    async def section(self, outline: Sequence[Point], index: int, on_text: OnText) -> str:
        prompt = self._brief.revise or "section"
        return await self._write(outline, index, prompt, on_text, text=outline[index].existing)

    async def agreeing(self, outline: Sequence[Point], index: int, decisions: Sequence[str]) -> str:
        settled = self._tools.prompt("expand/settled", decisions=fenced("\n".join(decisions)))
        return await self._write(outline, index, "agree", None, settled=settled)

    async def refined(self, outline: Sequence[Point], index: int, text: str, previous: str) -> str:
        return await self._write(
            outline, index, "refine", None, text=text, previous=previous[-200:]
        )

    async def whole(self, on_text: OnText, notes: str = "") -> tuple[str, bool]:
        """One ordinary call: its text, and whether it finished."""
        words = self._words * _SECTIONS_IN_ONE_CALL

        def runs_on(text: str) -> bool:
            """A small model can add sections without end. Well past the length, it gets no more."""
            at_heading = text.endswith(("\n#", "\n##", "\n###")) and not _ends_in_code(text)
            return self._abilities.compute_bound and at_heading and len(text.split()) > words * 1.2

        prompt = "expand/direct-checklist" if self._checklist else "expand/direct"
        request = Request(
            [
                Message("system", self._tools.prompt(prompt, words=words)),
                self._in_context(self._topic, notes),
            ],
            max_tokens=words * (3 if self._abilities.compute_bound else 2 * _TOKENS_PER_WORD),
            label="whole draft",
            temperature=0.3,
            until=runs_on,
            shared=1,
            shared_is_public=True,
        )
        reply = await ask(self._tools, request, on_text)
        is_whole = reply.complete and not runs_on(reply.text)
        if not (text := unwrapped(reply.text if is_whole else whole_sentences(reply.text))):
            raise ModelError("The model wrote nothing. Try again, or reword the topic.")
        return as_checklist(text) if self._checklist else text, reply.complete

    async def _write(
        self,
        outline: Sequence[Point],
        index: int,
        prompt: str,
        on_text: OnText | None,
        **values: str,
    ) -> str:
        point = outline[index]
        shared = [*self._instructions, self._opening, Message("assistant", _listed(outline))]
        asked = self._tools.prompt(f"expand/{prompt}", title=point.title, **values)
        is_ambiguous = sum(each.title == point.title for each in outline) > 1
        own = [Message("user", asked)]
        if is_ambiguous:
            own = [
                Message(
                    "user", f"{asked} {self._tools.prompt('expand/under', parent=point.parent)}"
                )
            ]
        elif prompt == "section" and self._abilities.prefill:
            # The heading that opens the reply is then all that this call does not share.
            shared, own = (
                [*shared, Message("user", self._tools.prompt(f"expand/{self._kind}-any"))],
                [],
            )
        shape = grammars.section(
            paragraphs=3 if self._brief.length == "long" else 1,
            with_code=bool(_WANTS_CODE.search(point.title)),
        )
        if self._checklist:
            shape = grammars.checklist(_ITEMS[self._brief.length])
        room = (self._words + 30) * _TOKENS_PER_WORD
        request = Request(
            [*shared, *own],
            max_tokens=room if self._abilities.compute_bound else 3 * room,
            label=f"{prompt} {index + 1}",
            temperature=0.7 if self._brief.revise else 0.3,
            until=None if self._checklist else self._is_long_enough,
            shared=len(shared),
            grammar=shape,
            # Two line ends would be one token here, which the model has only seen before an indent.
            prefill=f"## {point.title}\n",
            avoid_repeats=prompt != "refine",
        )

        def show(text: str) -> None:
            if on_text:
                on_text(section_text(text, point.title))

        for attempt in (
            request,
            replace(request, temperature=0.7, max_tokens=2 * request.max_tokens),
        ):
            reply = await ask(self._tools, attempt, show)
            stopped = request.until and request.until(reply.text)
            text = section_text(whole_sentences(reply.text) if stopped else reply.text, point.title)
            if text and reply.complete:
                return as_checklist(text) if self._checklist else text
        raise ModelError("The reply was cut off." if text else "The model wrote nothing.")

    def _is_long_enough(self, text: str) -> bool:
        """At the start of a sentence past the length, outside code."""
        # Where every token adds to the wait, a model gets no leeway.
        limit = self._words * (0.8 if self._abilities.compute_bound else 3)
        if word_count(text) < limit or _ends_in_code(text):
            return False
        done = whole_sentences(text)
        last_line = done.rpartition("\n")[2]
        is_lead_in = last_line.endswith(":") or not any(map(str.isalpha, last_line))
        return done != text.rstrip() and not is_lead_in and word_count(done) >= limit

    def _in_context(self, request: str, notes: str = "") -> Message:
        source = [self._tools.prompt("expand/facts-whole", text=fenced(notes))] if notes else []
        parts = [*source, *self._context.surroundings, request, *self._context.style]
        return Message("user", "\n\n".join(parts))


async def ask(tools: Tools, request: Request, on_text: OnText | None = None) -> Reply:
    """Refuses a request that the model's window cannot hold."""
    window, size = tools.model.abilities.context_tokens, estimate_prompt_tokens(request.messages)
    if size + min(request.max_tokens, 300) > window:
        raise InputError(
            f"The topic and its context come to about {size:,} tokens, and the model's window "
            f"holds {window:,}. Use less text, or a model with a larger window."
        )
    fitting = replace(request, max_tokens=min(request.max_tokens, window - size))
    return await tools.model.chat(fitting, on_text)


def _ends_in_code(text: str) -> bool:
    return any(fence.missing_closer for fence in fences(text))


def _listed(outline: Sequence[Point]) -> str:
    groups = [(parent, list(points)) for parent, points in groupby(outline, lambda p: p.parent)]
    lines = []
    for parent, points in groups:
        is_nested = bool(parent) and len(groups) > 1
        lines += [f"- {parent}"] * is_nested
        lines += [f"{'  ' * is_nested}- {point.title}" for point in points]
    return "\n".join(lines)
