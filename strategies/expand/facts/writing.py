"""The plan for one section's facts: write, check, and refine once against what fails."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.expand import grammars
from thoughtls.strategies.expand.cleaning import section_text, whole_sentences
from thoughtls.strategies.expand.context import Context
from thoughtls.strategies.expand.facts.check import Checker, Review
from thoughtls.strategies.expand.facts.fact import Fact, ends_a_sentence, word_count
from thoughtls.strategies.expand.facts.statements import (
    PARAGRAPH,
    Statement,
    read_statements,
    replaced,
)
from thoughtls.strategies.expand.writer import ask
from thoughtls.strategies.graph import Plan, Trace
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import Message, OnText, Request, estimate_tokens
from thoughtls.strategies.tools import Tools

_LONGEST_INLINE_COMMAND = 120
_LONGER_THAN_ITS_NOTE = 15
_SHORTEST_SENTENCE = 6
"""In words. A shorter note may be a fragment, for all its full stop."""
_ITEM = "\n- "


@dataclass(frozen=True)
class Written:
    """Some facts as text, with every one of them in it."""

    statements: Sequence[Statement]
    unsupported: Sequence[str] = ()


@dataclass(frozen=True)
class _Attempt:
    review: Review
    second: Review | None = None
    """Of what was written for the facts that the first text lost."""


@dataclass(frozen=True)
class FactWriter:
    topic: str
    context: Context
    checker: Checker
    tools: Tools
    is_list: bool

    async def write(self, title: str, facts: Sequence[Fact], on_text: OnText) -> Written:
        asked = [fact for fact in facts if not self._stands_as_written(fact)]
        if not asked:
            return self._mended(_Attempt(await self.checker.review([], [])), title, facts)

        def worth_retrying(review: Review) -> list[Fact]:
            lost = [fact for fact in asked if fact not in review.stated_by]
            return [f for f in lost if self.checker.translates or not _is_a_sentence(f.text)]

        async def generate(_: object, __: int) -> _Attempt:
            statements = read_statements(await self._reply(title, asked, on_text, is_second=False))
            return _Attempt(
                await self.checker.review(statements, asked, is_strict=self._is_by_line)
            )

        async def refine(attempt: _Attempt) -> _Attempt:
            lost = worth_retrying(attempt.review)
            text = await self._reply(title, lost, lambda _: None, is_second=True)
            return replace(
                attempt,
                second=await self.checker.review(read_statements(text), lost, is_strict=True),
            )

        trace = Trace()
        plan = (
            Plan.of(facts)
            .generate(generate)
            .refine(refine, unless=lambda thought: not worth_retrying(thought.value.review))
        )
        if not (thoughts := await plan.run(trace)):
            raise ModelError(trace.failures[0])
        return self._mended(thoughts[0].value, title, facts)

    @property
    def _is_by_line(self) -> bool:
        """One line for each fact, which keeps a small model from skipping and padding."""
        return self.tools.model.abilities.small or self.is_list

    def _stands_as_written(self, fact: Fact) -> bool:
        """A small model only copies a finished sentence, and misdescribes a named step."""
        if (
            not self.tools.model.abilities.small
            or self.tools.style_notes
            or self.checker.translates
        ):
            return False
        if fact.is_step and fact.heading and fact.code:
            return bool(fact.text)
        needs_rewording = self.is_list or fact.has_speaker or fact.text.endswith("?")
        return _is_a_sentence(fact.text) and fact.size >= _SHORTEST_SENTENCE and not needs_rewording

    async def _reply(
        self, title: str, facts: Sequence[Fact], on_text: OnText, *, is_second: bool
    ) -> str:
        tools = self.tools
        by_line = is_second or self._is_by_line
        prompt = "facts-steps" if self.is_list else "facts-by-line" if by_line else "facts"
        notes = "\n".join(f"- {_under(title, fact, fact.note)}" for fact in facts)
        # A small model works the topic's words into every sentence, where they change its meaning.
        topic = (
            title if tools.model.abilities.small else ": ".join(filter(None, (self.topic, title)))
        )
        asked = [
            *([] if by_line else self.context.surroundings),
            tools.prompt("expand/notes", topic=topic, notes=notes),
            *self.context.style,
            *[tools.prompt("expand/facts-keep")] * is_second,
        ]
        grammar = grammars.line_for_each(len(facts), with_code=any("`" in f.text for f in facts))
        longest = _LONGER_THAN_ITS_NOTE + 2 * max(fact.size for fact in facts)

        def runs_on(text: str) -> bool:
            return word_count(text.rpartition("\n")[2]) > longest

        request = Request(
            [
                Message("system", tools.prompt(f"expand/{prompt}")),
                Message("user", "\n\n".join(asked)),
            ],
            max_tokens=(2 if by_line else 4) * (estimate_tokens(notes) + 15 * len(facts) + 20),
            label="facts again" if is_second else "facts",
            until=runs_on if by_line else None,
            shared=1,
            shared_is_public=True,
            grammar=grammar if by_line else None,
        )

        reply = await ask(tools, request, lambda text: on_text(section_text(text, title)))
        is_whole = reply.complete and not (by_line and runs_on(reply.text))
        return section_text(reply.text if is_whole else whole_sentences(reply.text), title)

    def _mended(self, attempt: _Attempt, title: str, facts: Sequence[Fact]) -> Written:
        """Each lost fact goes where it was attempted, or after the fact before it."""
        review, second = attempt.review, attempt.second
        empty = Statement(_ITEM if self.is_list else PARAGRAPH, "")
        statements = review.statements or [empty]
        texts = {each: [review.blanked.get(each, each.text)] for each in statements}
        stating = {each for own in review.stated_by.values() for each in own}
        padding = [s for s in statements if s not in stating and self._is_by_line]
        texts |= {each: [] for each in (empty, *review.attempts, *padding)}
        here = opening = list[str]()
        for fact in facts:
            if stated_by := review.stated_by.get(fact):
                here = texts[stated_by[-1]]
                if not any(s.is_code and texts[s] and fact.code in s.text for s in statements):
                    here[0] = _with_code(here[0], fact)
                continue
            here = next((texts[s] for s, told in review.attempts.items() if fact in told), here)
            wording = _with_code(_second_wording(second, fact) or _as_written(fact, title), fact)
            # The second reply may have told two facts in one sentence.
            here += [wording] * (wording not in here)
        unsupported = [texts[s][0].partition("\n")[0] for s in review.unsupported if texts[s]]
        texts[statements[0]][:0] = opening
        mended = replaced(statements, [texts[each] for each in statements])
        return Written(mended, unsupported)


def as_table(rows: Sequence[Fact]) -> str:
    tables = groupby(rows, lambda row: row.table_head)
    return PARAGRAPH.join("\n".join([head, *(row.text for row in own)]) for head, own in tables)


def _is_a_sentence(text: str) -> bool:
    return ends_a_sentence(text) and not text[0].islower()


def _under(title: str, fact: Fact, text: str) -> str:
    """With the fact's own heading, if it stands under another."""
    is_moved = fact.heading.casefold() not in ("", title.casefold()) and not fact.is_step
    return f"{fact.heading}: {text}" if text and is_moved else text


def _as_written(fact: Fact, title: str) -> str:
    text = _under(title, fact, fact.text) if fact.text or fact.code else fact.details
    # An identifier keeps its case.
    if re.match(r"[^\W\d_A-Z]+(?:['’-][a-z]+)*[:,]?(?: |$)", text):
        text = text[0].upper() + text[1:]
    return text if not text or ends_a_sentence(text) else f"{text.rstrip(':;,')}."


def _second_wording(second: Review | None, fact: Fact) -> str:
    statements = second.stated_by.get(fact, ()) if second else ()
    return " ".join(each.text for each in statements)


def _with_code(text: str, fact: Fact) -> str:
    code = " ".join(fact.code.split())
    if not code or f"`{code}`" in text:
        return text
    if code in text and " " in code and "`" not in text + code:
        return text.replace(code, f"`{code}`")
    lead_in = f"{text.rstrip('.:')}:" if text and not text.endswith("`") else text
    if "\n" in fact.code or "`" in code or len(code) > _LONGEST_INLINE_COMMAND:
        return f"{lead_in or 'Run:'}\n{fenced(fact.code)}\n"
    return f"{lead_in} `{fact.code}`".lstrip()
