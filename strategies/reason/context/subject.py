"""Whether a question that comes without code is about the project at all."""

import re
from collections.abc import Sequence

from thoughtls.strategies.code.project import Project
from thoughtls.strategies.reason.context.mentions import Mention
from thoughtls.strategies.reason.context.ranking import Ranking
from thoughtls.strategies.reason.context.terms import Terms
from thoughtls.strategies.reason.router import is_word_problem

_THE_PROJECT = re.compile(
    r"\b(?:our|(?:do|are) we|(?:which|what) (?:file|function|class|module|method)s?"
    r"|(?:this|the|my) (?:project|repo\w*|code\w*|app\w*|library|package))\b",
    re.IGNORECASE,
)
_WHERE = re.compile(r"\b(?:where|wo|dove|où|dónde)\b|어디", re.IGNORECASE)
_GENERAL = re.compile(
    r"\b(?:how (?:do|can|should|would) (?:i|you|one)|how to|what(?: is|'s) an?|should (?:i|we)"
    r"|differences? between|in general)\b",
    re.IGNORECASE,
)
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]\w+")
# How much of the question one definition must match.
_LEAST_MATCH = 0.28
_LEAST_MATCH_WITH_CUE = 0.15


def is_about_project(
    question: str, mentions: Sequence[Mention], project: Project, terms: Terms, ranking: Ranking
) -> bool:
    if any(each.is_code and ranking.definitions_of(each.reference) for each in mentions):
        return True
    match = ranking.best_match * terms.known_share
    if _THE_PROJECT.search(question):
        return match >= _LEAST_MATCH_WITH_CUE
    # Such as Postgres or Linux, where the project never mentions it.
    names = _PROPER_NAME.findall(question)
    is_foreign = any(not project.with_word(name) for name in names)
    if is_foreign or _GENERAL.search(question) or is_word_problem(question):
        return False
    return match >= (_LEAST_MATCH_WITH_CUE if _WHERE.search(question) else _LEAST_MATCH)
