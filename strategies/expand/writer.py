"""The calls that write a draft. They form one conversation, so its start is read only once."""

from collections.abc import Sequence
from dataclasses import replace

from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.expand import skeleton
from thoughtls.strategies.expand.brief import Brief
from thoughtls.strategies.expand.cleaning import (
    as_checklist,
    section_text,
    unwrapped,
    whole_sentences,
)
from thoughtls.strategies.expand.site import Point, Site
from thoughtls.strategies.language import language_of
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import Message, OnText, Request, estimate_prompt_tokens
from thoughtls.strategies.tools import Tools

_WORDS = {"brief": 35, "normal": 70, "long": 150}
_ITEMS = {"brief": 2, "normal": 4, "long": 6}
_TOKENS_PER_WORD = 4
"""Enough for any script. It is a ceiling, not an aim."""
_PARAGRAPH = r"""
root ::= [^ \n#*`0-9a-z"[-] [^\n]* ("\n\n" ([^ \n#*`0-9-] [^\n]* | code)){0,%d}
code ::= "```" [a-z]* "\n" (([^`\n] [^\n]*)? "\n")+ "```"
"""
_CHECKLIST = r"""
root ::= item ("\n" item){1,%d}
item ::= "- " [^ \n#*0-9a-z[-] [^\n:*]+
"""


class Writer:
    def __init__(self, brief: Brief, site: Site, tools: Tools) -> None:
        self._brief = brief
        self._tools = tools
        self._site = site
        self._words = _WORDS[brief.length]
        self._checklist = brief.checklist or any(point.checklist for point in site.points)
        abilities = tools.model.abilities
        self._nearby = _nearby_text(site, 400 if abilities.compute_bound else 3000)
        self._system = Message("system", self._instructions())
        self._opening = Message(
            "user", self._with_context(tools.prompt("expand/topic", topic=site.topic))
        )

    async def skeleton(self, on_text: OnText, variant: int = 0) -> list[str]:
        abilities, most = self._tools.model.abilities, self._brief.points
        if abilities.compute_bound and abilities.slots > 1:
            # Whole rounds of slots, since a part-filled round runs at the speed of one stream.
            most = min(most, abilities.slots * (2 if self._brief.length == "long" else 1))
        request = Request(
            [self._system, self._opening],
            max_tokens=30 * most + 40,
            label="skeleton",
            temperature=0.8 if variant else 0.2,
            seed=variant,
            shared=1,
            shared_is_public=not self._tools.prompt_overrides,
            grammar=skeleton.grammar(min(most, 4), most),
        )
        reply = await self._tools.model.chat(self._fitting(request), on_text)
        text = reply.text if reply.complete else reply.text.rpartition("\n")[0]
        return skeleton.read_titles(text, self._brief.points)

    async def section(self, outline: Sequence[Point], index: int, on_text: OnText) -> str:
        point = outline[index]
        name = f"{point.title} ({point.parent})" if _needs_parent(point, outline) else point.title
        prompt = f"expand/{self._brief.revise or 'section'}"
        return await self._write(outline, index, prompt, on_text, title=name, text=point.existing)

    async def refined(self, outline: Sequence[Point], index: int, text: str, previous: str) -> str:
        title = outline[index].title
        return await self._write(
            outline,
            index,
            "expand/refine",
            lambda _: None,
            title=title,
            text=text,
            previous=previous,
        )

    async def whole(self, on_text: OnText) -> tuple[str, bool]:
        """One ordinary call: its text, and whether it finished."""

        def runs_on(text: str) -> bool:
            """A small model can add sections without end. Past the length, it gets no new one."""
            is_slow = self._tools.model.abilities.compute_bound
            at_heading = text.endswith(("\n#", "\n##", "\n###")) and not text.count("```") % 2
            return is_slow and at_heading and len(text.split()) > self._words * 4

        prompt = "expand/direct-checklist" if self._checklist else "expand/direct"
        instructions = self._tools.prompt(prompt, words=self._words * 6)
        request = Request(
            [
                Message("system", instructions),
                Message("user", self._with_context(self._site.topic)),
            ],
            max_tokens=self._words * 6 * _TOKENS_PER_WORD,
            label="whole draft",
            temperature=0.3,
            until=runs_on,
            shared=1,
            shared_is_public=not self._tools.prompt_overrides,
        )
        reply = await self._tools.model.chat(self._fitting(request), on_text)
        is_whole = reply.complete and not runs_on(reply.text)
        text = unwrapped(reply.text if is_whole else whole_sentences(reply.text))
        if not text:
            raise ModelError("The model wrote nothing. Try again, or reword the topic.")
        return as_checklist(text) if self._checklist else text, reply.complete

    async def _write(
        self, outline: Sequence[Point], index: int, prompt: str, on_text: OnText, **values: str
    ) -> str:
        point = outline[index]
        listed = Message("assistant", "\n".join(f"- {each.title}" for each in outline))
        own = Message("user", self._tools.prompt(prompt, **values))
        rules = _CHECKLIST % (_ITEMS[self._brief.length] - 1) if self._checklist else _PARAGRAPH % 2
        request = Request(
            [self._system, self._opening, listed, own],
            max_tokens=max(self._words, 60) * _TOKENS_PER_WORD * 2,
            label=f"{prompt.removeprefix('expand/')} {index + 1}",
            temperature=0.8 if self._brief.revise else 0.3,
            until=None if self._checklist else self._is_long_enough,
            shared=3,
            grammar=rules,
        )
        for temperature in (request.temperature, 0.7):
            reply = await self._tools.model.chat(
                self._fitting(replace(request, temperature=temperature)),
                lambda text: on_text(section_text(text, point.title)),
            )
            stopped = request.until and request.until(reply.text)
            text = section_text(whole_sentences(reply.text) if stopped else reply.text, point.title)
            if text and reply.complete:
                return as_checklist(text) if self._checklist else text
        raise ModelError("The reply was cut off." if text else "The model wrote nothing.")

    def _is_long_enough(self, text: str) -> bool:
        """At the start of a sentence past the length, outside code and lists."""
        # Where every token adds to the wait, a model gets no leeway.
        limit = self._words * (0.8 if self._tools.model.abilities.compute_bound else 2)
        line = text.rpartition("\n")[2]
        if len(text) < limit or text.count("```") % 2 or not line[:1].isalpha():
            return False
        done = whole_sentences(text)
        return done != text.rstrip() and len(done.split()) >= limit and not done.endswith(":")

    def _instructions(self) -> str:
        return self._tools.prompt(
            "expand/checklist" if self._checklist else "expand/document",
            points=self._brief.points,
            words=self._words,
            items=_ITEMS[self._brief.length],
        )

    def _with_context(self, request: str) -> str:
        prompt, site = self._tools.prompt, self._site
        parts = [
            prompt("expand/source", name=source.name, text=fenced(source.text))
            for source in self._brief.sources
        ]
        if self._nearby:
            parts.append(prompt("expand/nearby", text=fenced(self._nearby)))
        if self._tools.style_notes:
            parts.append(prompt("expand/style", notes=self._tools.style_notes))
        parts.append(request)
        titles = " ".join(point.title for point in site.points)
        in_prose = "" if site.layout.comment else self._nearby
        language = language_of(f"{in_prose} {site.topic} {titles}")
        if language and language != "English":
            parts.append(prompt("expand/language", language=language))
        return "\n\n".join(parts)

    def _fitting(self, request: Request) -> Request:
        window = self._tools.model.abilities.context_tokens
        size = estimate_prompt_tokens(request.messages)
        if size + min(request.max_tokens, 300) > window:
            raise InputError(
                f"The topic and its sources come to about {size:,} tokens, and the model's window "
                f"holds {window:,}. Use less text, or a model with a larger window."
            )
        return replace(request, max_tokens=min(request.max_tokens, window - size))


def _needs_parent(point: Point, outline: Sequence[Point]) -> bool:
    return bool(point.parent) and any(other.parent != point.parent for other in outline)


def _nearby_text(site: Site, size: int) -> str:
    """Whole lines around the first new text, other than the outline itself."""
    spot = site.points[0].spot if site.points and site.points[0].spot else site.spot
    outline = {point.spot.after for point in site.points if point.spot}
    own = range(site.first, site.last + 1) if not site.points or site.points[0].existing else ()

    def gather(numbers: range, room: int) -> list[str]:
        lines: list[str] = []
        for number in numbers:
            line = site.lines[number]
            if line.strip() and number not in outline and number not in own:
                if (room := room - len(line)) < 0:
                    return lines or [line[:size]]
                lines.append(line)
        return lines

    before = gather(range(spot.after, -1, -1), size)
    after = gather(range(spot.after + 1, len(site.lines)), size // 2)
    nearby = [*reversed(before), *after]
    says_more = any(line.strip("#=- ") not in site.topic for line in nearby)
    return "\n".join(nearby) if says_more else ""
