"""Tells a commit message and a docstring from a document, which is outlined and expanded."""

import re

from thoughtls.strategies.expand import method
from thoughtls.strategies.expand.brief import Brief, Draft
from thoughtls.strategies.expand.comments import comment_at
from thoughtls.strategies.expand.commit.message import write_commit_message
from thoughtls.strategies.expand.docstring.writing import write_docstrings
from thoughtls.strategies.expand.targets import is_commit_message, takes_docstrings
from thoughtls.strategies.tools import Tools

_NAMES_A_DOCSTRING = re.compile(
    r"(?i)\b(?:doc[ -]?(?:string|comment|block)s?|(?:js|ts|java|k|go|rust|php)doc|doxygen)\b"
    r"|^document (?:this|the)\b"
)


async def expand(brief: Brief, tools: Tools) -> Draft:
    if _wants_docstrings(brief):
        return await write_docstrings(brief, tools)
    document = brief.document
    if is_commit_message(brief.language, document.name) or document.text.startswith("diff --git "):
        return await write_commit_message(brief, tools)
    return await method.expand(brief, tools)


def _wants_docstrings(brief: Brief) -> bool:
    """By the option, by the topic, or because there is only code to expand."""
    name, text = brief.document.name, brief.document.text
    if brief.docstring or not takes_docstrings(brief.language, name):
        return brief.docstring
    if brief.topic.strip():
        return bool(_NAMES_A_DOCSTRING.search(brief.topic))
    lines = text.split("\n")
    first = text.count("\n", 0, brief.start)
    last = first + text[brief.start : brief.end].rstrip().count("\n")
    comment = comment_at(brief.language, name, lines, first)
    return not comment or not any(
        re.search(r"\w", comment.uncomment(line)) for line in lines[first : last + 1]
    )
