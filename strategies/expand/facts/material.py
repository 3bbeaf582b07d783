"""One draft's sources: which of their facts go where, and which were left out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.expand.brief import Brief
from thoughtls.strategies.expand.cleaning import tidy
from thoughtls.strategies.expand.context import Context
from thoughtls.strategies.expand.facts import plan
from thoughtls.strategies.expand.facts.check import Checker
from thoughtls.strategies.expand.facts.fact import Fact, ends_a_sentence
from thoughtls.strategies.expand.facts.headings import with_headings
from thoughtls.strategies.expand.facts.plan import Group
from thoughtls.strategies.expand.facts.read import read_facts
from thoughtls.strategies.expand.facts.statements import joined, read_statements, replaced
from thoughtls.strategies.expand.facts.writing import FactWriter, Written, as_table
from thoughtls.strategies.expand.site import Site
from thoughtls.strategies.expand.skeleton import read_titles
from thoughtls.strategies.expand.writer import ask
from thoughtls.strategies.model import Message, OnText, Request
from thoughtls.strategies.tasks import concurrently, in_thread
from thoughtls.strategies.text.fences import split_code
from thoughtls.strategies.text.language import language_of
from thoughtls.strategies.text.languages import language_named
from thoughtls.strategies.tools import Source, Tools

_WORDS_OF_FACTS = {"brief": 500, "normal": 1000, "long": 2000}
"""The most that a draft takes from its sources, on a model that shares one processor."""
_MORE_ON_A_SERVER = 3
_TOKENS_A_WORD = 4
"""Room in the window for a word of notes, and for the reply."""
_FACTS_IN_A_CALL = {True: 7, False: 25}
"""By whether the model is small."""


class Material:
    def __init__(self, brief: Brief, site: Site, context: Context, tools: Tools) -> None:
        self.unsupported: list[str] = []
        self._brief, self._site, self._context, self._tools = brief, site, context, tools
        self._encodings = Encodings(tools.encoders)
        self._all: list[Fact] = []
        self._chosen: list[Fact] = []
        self._used: set[Fact] = set()
        language = language_named(context.language)
        self._checker = Checker(self._encodings, language, language, context.own_text, "")

    @property
    def notes(self) -> str:
        return "\n".join(f"- {fact.in_context}" for fact in self._chosen)

    @property
    def unused(self) -> list[str]:
        return [fact.in_context for fact in self._all if fact not in self._used]

    @property
    def remarks(self) -> list[str]:
        failures = self._encodings.failures
        return [f"The draft was checked by its words alone. {each}" for each in failures[:1]]

    async def read(self) -> None:
        """Splits the sources into facts, and chooses as many as a draft can hold."""
        site, abilities = self._site, self._tools.model.abilities
        self._all = await in_thread(read_facts, self._brief.sources)
        if not self._all:
            names = ", ".join(source.name for source in self._brief.sources)
            raise InputError(f"There is no text to take facts from in {names}.")
        room = _WORDS_OF_FACTS[self._brief.length]
        room *= 1 if abilities.compute_bound else _MORE_ON_A_SERVER
        room = min(room, abilities.context_tokens // _TOKENS_A_WORD)
        facts = [fact for fact in self._all if not fact.is_title] or self._all
        subjects = [f"{site.topic} {point.title}" for point in site.points] or [site.topic]
        self._chosen = await plan.relevant(facts, subjects, room, self._encodings)
        written = language_of(" ".join(fact.text for fact in self._chosen if not fact.code))
        self._checker = replace(
            self._checker,
            source_language=language_named(written or self._context.language),
            material="\n".join(
                [self._context.own_text, *(f"{f.in_context} {f.code}" for f in self._chosen)]
            ),
        )

    async def outline(self, *, may_decline: bool) -> list[Group]:
        """Empty if the model declines. A small one cannot sort notes, so the embedder does."""
        is_small = self._tools.model.abilities.small
        if not is_small and (groups := await self._outline_by_model(may_decline)) is not None:
            return groups
        groups = await plan.grouped(self._chosen, self._brief.points, self._encodings)
        return await with_headings(groups, self._context.style, self._checker, self._tools)

    async def shares(self) -> list[Group]:
        """For the user's own points. The sections that are written compete for the facts too."""
        points, own = self._site.points, read_statements(self._context.own_text)
        if self._brief.revise == "redo":
            own = [each for each in own if each.text not in points[0].existing]
        self._used |= await in_thread(
            lambda: {fact for fact in self._chosen if self._checker.is_stated(fact, own)}
        )
        titles = [point.title for point in points]
        around = {self._site.topic, *titles, *(point.parent for point in points)}
        others = [heading for heading in self._site.headings if heading not in around]
        shares = await plan.under_headings(
            [fact for fact in self._chosen if fact not in self._used],
            [*titles, *others],
            self._encodings,
            all_belong=len(titles) > 1 or len(others) > 1,
        )
        if self._brief.revise == "redo" and shares[0]:
            kept = read_facts([Source("section.md", points[0].existing)])
            retold = read_statements("\n".join(fact.text for fact in shares[0]))
            shares[0] += [fact for fact in kept if not self._checker.is_stated(fact, retold)]
        return [Group(title, share) for title, share in zip(titles, shares, strict=False)]

    async def section(self, group: Group, is_checklist: bool, on_text: OnText) -> str:
        """Its text, which has every one of its facts."""
        is_list = is_checklist or all(fact.is_step or fact.table_head for fact in group.facts)
        writer = FactWriter(self._site.topic, self._context, self._checker, self._tools, is_list)
        parts = _parts(group.facts, _FACTS_IN_A_CALL[self._tools.model.abilities.small])
        texts = [_as_written(part, group.title, is_checklist) for part in parts]
        is_by_line = self._tools.model.abilities.small

        def shower(index: int) -> Callable[[str], None]:
            def show(text: str) -> None:
                texts[index] = text
                on_text("\n\n".join(filter(None, texts)))

            return show

        async def write(index: int) -> Written:
            return await writer.write(group.title, parts[index], shower(index))

        waiting = [index for index, text in enumerate(texts) if not text]
        written = await concurrently(write, waiting)
        has_fragments = not all(
            ends_a_sentence(s.text) for each in written for s in each.statements
        )
        as_items = is_list or (is_by_line and has_fragments)
        for index, each in zip(waiting, written, strict=True):
            texts[index] = _laid_out(each, as_items, is_by_line)
        self._used.update(group.facts)
        self.unsupported += [sentence for each in written for sentence in each.unsupported]
        marker = "- [ ] " if is_checklist else "{number}. " if is_list else "- "
        return _in_one_list(texts, marker) if as_items else "\n\n".join(texts)

    async def checked(self, text: str, *, had_notes: bool) -> str:
        """For text whose shape is not ours to mend: a piece in one voice, or one with no facts."""
        review = await self._checker.review(
            read_statements(text), self._chosen if had_notes else ()
        )
        self._used.update(review.stated_by)
        doubtful = [*review.unsupported, *(s for s in review.wrong if s not in review.blanked)]
        self.unsupported += [review.blanked.get(each, each.text) for each in doubtful]
        texts = [[review.blanked.get(each, each.text)] for each in review.statements]
        return joined(replaced(review.statements, texts))

    async def is_faithful(self, text: str, facts: Sequence[Fact]) -> bool:
        """Whether a rewrite has all the facts, and nothing else."""
        as_they_are = [fact.text if fact.table_head else fact.code for fact in facts]
        prose = [fact for fact in facts if not fact.table_head]
        review = await self._checker.review(read_statements(text), prose)
        is_whole = len(review.stated_by) == len(prose) and all(map(text.__contains__, as_they_are))
        return is_whole and not (review.blanked or review.attempts or review.unsupported)

    async def _outline_by_model(self, may_decline: bool) -> list[Group] | None:
        """None if its reply cannot be read."""
        tools, most, passages = self._tools, self._brief.points, plan.passages_of(self._chosen)
        notes = "\n".join(
            f"{number}. {' '.join(fact.in_context for fact in passage)}"
            for number, passage in enumerate(passages, 1)
        )
        asked = tools.prompt(
            "expand/facts-outline", topic=self._site.topic, points=most, notes=notes
        )
        or_whole = [tools.prompt("expand/or-whole")] * may_decline
        request = Request(
            [Message("user", "\n\n".join([*or_whole, asked, *self._context.style]))],
            max_tokens=30 * most + 4 * len(passages) + 40,
            label="skeleton",
        )
        reply = await ask(tools, request)
        titles = read_titles(reply.text, most) if reply.complete else []
        if not titles:
            return [] if may_decline and "WHOLE" in reply.text else None
        waiting = dict(enumerate(passages, 1))
        shares = [
            [fact for n in _numbers_after(title, reply.text) for fact in waiting.pop(n, ())]
            for title in titles
        ]
        # A model that leaves out most of the notes has not sorted them.
        if 2 * len(waiting) > len(passages):
            rest = [fact for passage in waiting.values() for fact in passage]
            more = await plan.under_headings(rest, titles, self._encodings, all_belong=True)
            shares = [one + other for one, other in zip(shares, more, strict=True)]
        return [Group(title, share) for title, share in zip(titles, shares, strict=True) if share]


def _numbers_after(title: str, outline: str) -> list[int]:
    listed = re.search(rf"{re.escape(title)}\W*?[:–—-]([^\n]*)", outline)
    ranges = re.findall(r"(\d{1,4})(?:[-–](\d{1,4}))?", listed[1] if listed else "")
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]


def _parts(facts: Sequence[Fact], most: int) -> list[Sequence[Fact]]:
    """Tables, and runs of facts of even length, each of which one call can tell."""
    parts: list[Sequence[Fact]] = []
    for is_table, grouped in groupby(facts, lambda fact: bool(fact.table_head)):
        run = list(grouped)
        calls = 1 if is_table else -(-len(run) // most)
        parts += [run[len(run) * n // calls : len(run) * (n + 1) // calls] for n in range(calls)]
    return parts


def _as_written(part: Sequence[Fact], title: str, is_checklist: bool) -> str:
    """Tables and lists of bare terms, which a model could only pad or damage."""
    if part[0].table_head:
        return as_table(part)
    is_a_list = not is_checklist and all(
        fact.heading.casefold() == title.casefold() != "" and fact.is_a_term for fact in part
    )
    return "\n".join(f"- {fact.text}" for fact in part) if is_a_list else ""


def _laid_out(written: Written, as_items: bool, is_by_line: bool) -> str:
    """A line for each note keeps a small model on track. The reader gets a paragraph."""
    if as_items:
        leads = ("\n- " if each.starts_a_line else " " for each in written.statements)
        text = "".join(
            lead + each.text for lead, each in zip(leads, written.statements, strict=True)
        )
    else:
        text = (
            " ".join(s.text for s in written.statements)
            if is_by_line
            else joined(written.statements)
        )
    return tidy(text.replace("```\n ", "```\n\n"))


def _in_one_list(texts: Sequence[str], marker: str) -> str:
    """Steps that were written in parts, with their code inside them. A marker may hold {number}."""
    lines: list[str] = []
    number = 0
    for is_code, run in split_code("\n".join(f"\n{t}\n" if t[:1] == "|" else t for t in texts)):
        indent = " " * (marker.format(number=number).index(" ") + 1) * bool(number)
        for line in run.split("\n"):
            if is_code:
                lines.append(line and indent + line)
            elif line.startswith("- "):
                number += 1
                lines.append(marker.format(number=number) + line[2:])
            elif line.startswith("|") or (lines and lines[-1].startswith("|")):
                lines += [""] * (bool(lines) and not lines[-1].startswith("|")) + [line]
            elif line:
                lines.append(indent + line)
    return "\n".join(lines).strip("\n")
