"""Chooses what the model sees of a project, and fits it to the window."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from thoughtls.strategies.code import File
from thoughtls.strategies.code.notebooks import as_script
from thoughtls.strategies.code.outline import outline_of
from thoughtls.strategies.code.project import Project, Symbol
from thoughtls.strategies.model import Abilities
from thoughtls.strategies.reason.context import passages
from thoughtls.strategies.reason.context.mentions import (
    LINE_REFERENCE,
    Place,
    first_line,
    names_in_question,
    places_in,
    without_places,
)
from thoughtls.strategies.reason.context.missing import not_found
from thoughtls.strategies.reason.context.prompt import Prompt, runs
from thoughtls.strategies.reason.context.ranking import Ranking
from thoughtls.strategies.reason.context.scope import Code, Diagnostic, Focus, Scope, focus_of
from thoughtls.strategies.reason.context.subject import is_about_project
from thoughtls.strategies.reason.context.terms import Terms

__all__ = ["Code", "Context", "Diagnostic", "Focus", "Piece", "Scope", "gather"]

# For all the code, in estimated tokens, of which a real tokenizer counts about 70%. On a slow
# model, every token adds to the wait. Elsewhere, this is a cap on cost.
_ALLOWANCE_WHEN_SLOW = 1160
_ALLOWANCE = 3700
_LEAST_SHARE_FOR_OTHER_CODE = 0.6
_LEAST_VALUE = 0.04
_LEAST_VALUE_IN_FOLLOW_UP = 0.3
_LEAST_VALUE_TO_REPORT = 1.0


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
    left_out: Sequence[str] = ()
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
    prompt = Prompt(earlier.rows if earlier else {}, room, numbered=not abilities.compute_bound)
    focus = earlier.focus if earlier else None
    diagnostics: list[Diagnostic] = []
    if scope.code and not earlier and (focus := focus_of(scope.code)):
        prompt.add_focus(focus)
        reported = dict.fromkeys(d for d in scope.code.diagnostics if d.line - 1 in focus.lines)
        diagnostics = [each for each in reported if prompt.add_diagnostic(focus.file, each)]
    allowance = _ALLOWANCE_WHEN_SLOW if abilities.compute_bound else _ALLOWANCE
    allowance = max(allowance - (room - prompt.room), int(allowance * _LEAST_SHARE_FOR_OTHER_CODE))
    if focus:
        _add_place(prompt, focus, question)
    sources = [as_script(each) for each in scope.sources if each not in prompt.rows]
    # The rest of the window goes to the best parts of a source that is too long for it.
    too_long = [Place(each, None) for each in sources if not prompt.add_source(each)]
    if not too_long:
        prompt.room = min(prompt.room, allowance)

    project = Project(list(dict.fromkeys([*prompt.rows, *sources])), scope.workspace)
    asked = "\n".join([question, *(each.message for each in diagnostics)])
    mentions, places = names_in_question(asked), places_in(asked, project) + too_long
    terms = Terms(without_places(asked), project)
    ranking = Ranking(asked, project, terms, focus)
    has_code = project.at_hand or places
    if not has_code and not is_about_project(question, mentions, project, terms, ranking):
        return None

    values = passages.valued(ranking.scores(mentions, places), terms, comments=prompt.numbered)
    for passage in passages.best_first(
        values, _LEAST_VALUE_IN_FOLLOW_UP if earlier else _LEAST_VALUE
    ):
        file, _, definition = passage.symbol
        is_added = prompt.add_lines(
            file, (*passages.headers(passage.symbol, passage.rows[0]), *passage.rows)
        )
        if not is_added and definition.name and values[passage] >= _LEAST_VALUE_TO_REPORT:
            prompt.left_out.append(f"part of `{definition.name}`")

    if scope.workspace:
        scope.workspace.will_send(list(prompt.rows))
    return Context(
        prompt.text(),
        focus,
        prompt.rows,
        earlier.diagnostics if earlier else diagnostics,
        list(dict.fromkeys(prompt.left_out)),
        not_found(mentions, None if earlier else focus, project),
        is_search_partial=bool(scope.workspace and not scope.workspace.is_complete()),
    )


def _add_place(prompt: Prompt, focus: Focus, question: str) -> None:
    """The lines that the question knows by number, and those that the code in question is under."""
    for reference in LINE_REFERENCE.finditer(without_places(question)):
        prompt.add_quotation(focus.file, first_line(reference))
    outline = outline_of(focus.file.text, focus.file.grammar)
    if definition := outline.holders.get(focus.lines.start):
        symbol = Symbol(focus.file, outline, definition)
        prompt.add_lines(focus.file, passages.headers(symbol, focus.lines.start))
