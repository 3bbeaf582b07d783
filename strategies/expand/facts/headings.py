"""Names the groups of facts that have no heading, in one call, so that the names differ."""

import re
from collections.abc import Sequence

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.expand import grammars
from thoughtls.strategies.expand.facts.check import Checker
from thoughtls.strategies.expand.facts.fact import Fact
from thoughtls.strategies.expand.facts.plan import Group
from thoughtls.strategies.expand.facts.statements import Statement
from thoughtls.strategies.expand.writer import ask
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tools import Tools

_FACTS_SHOWN = 7
_START = re.compile(r"\W*((?:\S{1,20} ?){1,5})")
"""A fact's first words, which mostly say what it is about."""
_TOKENS_A_HEADING = 25


async def with_headings(
    groups: Sequence[Group], style: Sequence[str], checker: Checker, tools: Tools
) -> list[Group]:
    unnamed = [group for group in groups if not group.title]
    replies = await _asked(unnamed, style, tools) if unnamed else {}
    named = {}
    for number, group in enumerate(unnamed, 1):
        title = replies.get(number, "")
        is_sound = title and checker.with_blanks(Statement("\n## ", title), group.facts) == title
        title = title if is_sound else _start(group.facts[0])
        named[id(group)] = Group(title[:1].upper() + title[1:], group.facts)
    return [named.get(id(group), group) for group in groups]


async def _asked(groups: Sequence[Group], style: Sequence[str], tools: Tools) -> dict[int, str]:
    listed = "\n".join(
        f"{number}. {'; '.join(map(_start, group.facts[:_FACTS_SHOWN]))}"
        for number, group in enumerate(groups, 1)
    )
    request = Request(
        [
            Message("system", tools.prompt("expand/facts-headings")),
            Message("user", "\n\n".join([listed, *style])),
        ],
        max_tokens=_TOKENS_A_HEADING * len(groups),
        label="headings",
        shared=1,
        shared_is_public=True,
        grammar=grammars.headings(len(groups)),
    )
    try:
        reply = await ask(tools, request)
    except ModelError:
        # The sections are worth having under their first words.
        return {}
    lines = re.findall(r"(?m)^\W*(\d{1,3})\. +(.+)\n", reply.text + "\n" * reply.complete)
    return {int(number): title.strip('*. "') for number, title in lines}


def _start(fact: Fact) -> str:
    start = _START.match(fact.in_context.replace("`", "").replace("|", ""))
    return start[1].strip(" .,:;") if start else ""
