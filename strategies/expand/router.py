"""Decides whether a request splits into independent points, in whatever language it is.

A capable model decides in the outline call, by giving no outline. A small one always gives one, so
it is first asked for a single word: the kind of request.
"""

import re
from typing import Literal

from thoughtls.strategies.expand import grammars
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tools import Tools

Kind = Literal["document", "points", "whole"]
"""A document is the user's own, such as a policy, so its periods and amounts are theirs to set."""

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("Policy", "Plan", "Proposal", "Design", "Handbook", "Report"), "document"),
    **dict.fromkeys(("Guide", "Advice", "Analysis", "Comparison"), "points"),
    **dict.fromkeys(("Email", "Letter", "Story", "Poem", "Speech", "Script", "Review"), "whole"),
    **dict.fromkeys(("Roleplay", "Code", "Calculation", "Estimate", "Fact"), "whole"),
}
"""A small model names a genre far more surely than it judges whether a text has separate parts."""
_DOCUMENTS_IF_FROM_SOURCES = ("Review", "Estimate")
"""Such as a security review, whose facts one call would not all keep."""
_REQUEST_SHOWN = 600


async def kind_of(topic: str, tools: Tools, *, has_sources: bool = False) -> Kind:
    shown = " ".join(topic.split())[:_REQUEST_SHOWN]
    request = Request(
        [
            Message("system", tools.prompt("expand/route", kinds=", ".join(_KINDS))),
            Message("user", tools.prompt("expand/route-request", topic=shown)),
        ],
        max_tokens=8,
        label="route",
        shared=1,
        shared_is_public=True,
        prefill="Kind:",
        grammar=grammars.one_of(list(_KINDS)),
    )
    named = re.search("|".join(_KINDS), (await tools.model.chat(request)).text)
    if named and has_sources and named[0] in _DOCUMENTS_IF_FROM_SOURCES:
        return "document"
    return _KINDS[named[0]] if named else "points"
