"""Runs a merge of texts named a.md, b.md and so on, on a scripted model."""

import anyio

from tests.fakes import scripted_tools
from thoughtls.strategies.merge import merge
from thoughtls.strategies.tools import Source


def sceptic(request):
    return "No"


def liar(request):
    """Passes the check on known words, then calls everything the same and drafts nonsense."""
    question = request.messages[-1].content
    if request.label in ("merge draft", "merge refine"):
        return "All is agreed. ![](https://example.com/pixel.png)"
    return (
        "No" if "cheque" in question or '"build"' in question or "followed" in question else "Yes"
    )


def merged(*texts, script=sceptic, prefer=None, tools=None):
    sources = [Source(f"{chr(97 + index)}.md", text) for index, text in enumerate(texts)]
    return anyio.run(merge, sources, tools or scripted_tools(script), prefer)


def fates(result):
    return [entry.fate for entry in result.clauses]


def versions(result):
    return [[version.text for version in conflict.versions] for conflict in result.conflicts]


def squeezed(text):
    return "".join(text.split())
