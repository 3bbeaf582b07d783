"""Chooses what the model sees of a project, and fits it to the window."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from thoughtls.strategies.code import File
from thoughtls.strategies.code.notebooks import as_script
from thoughtls.strategies.code.project import Project
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.model import Abilities, estimate_tokens
from thoughtls.strategies.reason.context import passages
from thoughtls.strategies.reason.context.excerpts import (
    Excerpts,
    describe_lines,
    focus_for_model,
    lines_of,
    runs,
)
from thoughtls.strategies.reason.context.mentions import (
    LINE_REFERENCE,
    first_line,
    names_in_question,
    places_in,
    without_places,
)
from thoughtls.strategies.reason.context.missing import not_found
from thoughtls.strategies.reason.context.ranking import Ranking
from thoughtls.strategies.reason.context.scope import Code, Diagnostic, Focus, Scope, focus_of
from thoughtls.strategies.reason.context.terms import Terms

__all__ = ["Code", "Context", "Diagnostic", "Focus", "Piece", "Scope", "gather"]

# For code that was not asked for, in estimated tokens, of which a real tokenizer counts about 70%.
# On a slow model, every token adds to the wait. Elsewhere, this is a cap on cost.
_ALLOWANCE_WHEN_SLOW = 1000
_ALLOWANCE = 3300
_LEAST_VALUE = 0.04
_LEAST_VALUE_IN_FOLLOW_UP = 0.3
_LEAST_VALUE_TO_REPORT = 1.0
_TOKENS_FOR_NOTES = 16
_LEAST_MATCH = 0.55
_LEAST_MATCH_WHEN_ASKED = 0.2
_ABOUT_THE_PROJECT = re.compile(
    r"\b(?:where|we|our|wo|dove|où|dónde|(?:which|what) (?:file|function|class|module|method)s?"
    r"|(?:this|the|my) (?:project|repo\w*|code\w*|app\w*|library|package))\b|어디",
    re.IGNORECASE,
)


class Piece(NamedTuple):
    file: File
    lines: range
    """Zero-based."""


@dataclass(frozen=True)
class Context:
    text: str
    """What goes before the question. In a follow-up, only what is new, which may be nothing."""
    focus: Focus | None
    rows: Mapping[File, frozenset[int]]
    """All that the conversation has sent, from the files as they were then."""
    diagnostics: Sequence[Diagnostic] = ()
    left_out: Sequence[str] = field(default=())
    """For room, in Markdown."""
    not_found: Sequence[str] = ()
    is_search_partial: bool = False

    @property
    def sent(self) -> list[Piece]:
        return [Piece(file, run) for file, rows in self.rows.items() for run in runs(file, rows)]

    @property
    def grammar(self) -> str | None:
        return self.focus.file.grammar if self.focus else None

    @property
    def span(self) -> tuple[int, int] | None:
        return self.focus.span if self.focus else None


def gather(
    scope: Scope, question: str, room: int, abilities: Abilities, earlier: Context | None = None
) -> Context | None:
    """The code in question whole, then diagnostics, sources and ranked code while `room` lasts.

    Nothing, if the question has no code and is not about the project.
    """
    # Line numbers add a quarter to the reading, so a slow model is shown quotations instead.
    numbered = not abilities.compute_bound
    focus = earlier.focus if earlier else focus_of(scope.code) if scope.code else None
    sent = dict(earlier.rows) if earlier else {}
    closing, left_out = list[str](), list[str]()
    diagnostics = list(earlier.diagnostics) if earlier else []
    room -= _TOKENS_FOR_NOTES
    if focus and scope.code and not earlier:
        sent[focus.file] = frozenset(focus.lines)
        closing.append(_whole(focus, numbered, room))
        room -= estimate_tokens(closing[0])
        for each in dict.fromkeys(scope.code.diagnostics):
            if each.line - 1 not in focus.lines:
                continue
            size = estimate_tokens(f"{each} {lines_of(focus.file)[each.line - 1]}")
            if size <= room:
                diagnostics.append(each)
                room -= size
            else:
                left_out.append(f"a diagnostic on line {each.line}")
    new_diagnostics = [] if earlier else diagnostics

    sources = [as_script(each) for each in scope.sources if each not in sent or not earlier]
    excerpts = Excerpts(sent, room, numbered)
    too_long = [each for each in sources if not excerpts.take(each, range(len(lines_of(each))))]
    left_out += [f"part of `{each.name}`" for each in too_long]
    if not too_long:
        allowance = _ALLOWANCE_WHEN_SLOW if abilities.compute_bound else _ALLOWANCE
        excerpts.room = min(excerpts.room, allowance)

    project = Project(list(dict.fromkeys([*sent, *sources])), scope.workspace)
    asked = "\n".join([question, *(each.message for each in new_diagnostics)])
    mentions, places = names_in_question(asked), places_in(asked, project)
    terms = Terms(without_places(asked), project)
    ranking = Ranking(asked, project, terms, focus)
    if not (sent or sources or places):
        is_named = any(each.is_code and ranking.definitions_of(each.reference) for each in mentions)
        is_asked = _ABOUT_THE_PROJECT.search(question)
        least = _LEAST_MATCH_WHEN_ASKED if is_asked else _LEAST_MATCH
        if not is_named and ranking.best_match * terms.known_share < least:
            return None

    if focus:
        if symbol := project.symbol_at(focus.file, focus.lines.start):
            excerpts.take(focus.file, passages.headers(symbol, focus.lines.start))
        numbers = [first_line(each) for each in LINE_REFERENCE.finditer(without_places(question))]
        numbers = [n for n in numbers if 0 < n <= len(lines_of(focus.file))]
        numbers = [n for n in numbers if excerpts.take(focus.file, [n - 1])]
        if not numbered:
            for number in dict.fromkeys([*numbers, *(each.line for each in new_diagnostics)]):
                closing.append(f"Line {number} is `{lines_of(focus.file)[number - 1].strip()}`")
    closing += [f"Reported on line {each.line}: {each.message}" for each in new_diagnostics]

    values = passages.valued(ranking.scores(mentions, places), terms, comments=numbered)
    least = _LEAST_VALUE_IN_FOLLOW_UP if earlier else _LEAST_VALUE
    for passage in passages.choose(values, least, excerpts.take):
        if values[passage] >= _LEAST_VALUE_TO_REPORT and (name := passage.symbol.definition.name):
            left_out.append(f"part of `{name}`")

    for file, rows in excerpts.rows.items():
        sent[file] = frozenset({*sent.get(file, ()), *rows})
    if scope.workspace:
        scope.workspace.will_send(list(excerpts.rows))
    return Context(
        "\n".join([*excerpts.for_model(focus.file if focus else None), *closing]),
        focus,
        sent,
        diagnostics,
        list(dict.fromkeys(left_out)),
        not_found(mentions, None if earlier else focus, project),
        bool(scope.workspace and not scope.workspace.is_complete()),
    )


def _whole(focus: Focus, numbered: bool, room: int) -> str:
    text = focus_for_model(focus, numbered)
    if (size := estimate_tokens(text)) > room:
        raise InputError(
            f"The code to read ({describe_lines(focus.lines)} of {focus.file.name}) is about "
            f"{size:,} tokens, and the model's window has room for {max(room, 0):,}. "
            "Select fewer lines, or use a model with a larger window."
        )
    return text
