"""Asks what each function does, and places the answers as docstrings."""

import re
import textwrap

from thoughtls.strategies import limits
from thoughtls.strategies.code import grammar_for, parses
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.expand.brief import Brief, Draft
from thoughtls.strategies.expand.cleaning import unwrapped
from thoughtls.strategies.expand.docstring.conventions import (
    Convention,
    Description,
    convention_for,
    docstring,
)
from thoughtls.strategies.expand.docstring.functions import Function, functions_at
from thoughtls.strategies.expand.fitting import lines_that_fit, room_for_code
from thoughtls.strategies.expand.placement import Placement, placed
from thoughtls.strategies.expand.writer import ask
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tasks import concurrently, in_thread
from thoughtls.strategies.tools import Tools

_TOKENS_PER_LINE = 80
_SUMMARY, _RETURNS = "Summary", "Returns"


async def write_docstrings(brief: Brief, tools: Tools) -> Draft:
    name, text = brief.document.name, brief.document.text
    if not (grammar := grammar_for(brief.language, name)):
        raise InputError(f"{name} is not in a language whose functions can be found.")
    functions = _to_document(
        await in_thread(functions_at, text, brief.start, brief.end, grammar), brief
    )
    convention = convention_for(grammar, text)
    lines = text.split("\n")
    placements: list[Placement] = []
    problems: list[str] = []
    remarks: list[str] = []

    async def write(function: Function) -> None:
        code = lines_that_fit(function.code, room_for_code(tools.model.abilities))
        if len(code) < len(function.code):
            remarks.append(f"The model read the first {len(code):,} lines of {function.name}.")
        try:
            description = await _describe(function, code, convention, brief, tools)
        except ModelError as error:
            problems.append(f"Not written: {function.name}. {error}")
            return
        written = docstring(description, function, convention)
        replaces = len(function.existing)
        placements.append(Placement(function.after, written, None, replaces, in_code=True))
        tools.progress.preview(lambda: "\n\n".join(each.text for each in placements))

    tools.progress.status("Writing a docstring" if len(functions) == 1 else "Writing docstrings")
    await concurrently(write, functions)
    if not placements:
        raise ModelError(problems[0])
    result = placed(lines, placements)
    if await in_thread(lambda: parses(text, grammar) and not parses(result, grammar)):
        raise ModelError(
            f"With the docstring {name} would no longer parse, so nothing was written."
        )
    placements.sort(key=lambda placement: placement.after)
    return Draft(
        text=result, route="direct", placements=placements, problems=problems, remarks=remarks
    )


def _to_document(functions: list[Function], brief: Brief) -> list[Function]:
    wanted = [each for each in functions if brief.revise == "redo" or not each.is_documented]
    if not wanted:
        which = functions[0].name if len(functions) == 1 else "Every function here"
        raise InputError(f"{which} already has a docstring. Delete it to have a new one.")
    if len(wanted) > limits.OUTLINE_POINTS:
        raise InputError(
            f"{len(wanted)} functions have no docstring, and the limit is "
            f"{limits.OUTLINE_POINTS}. Select some of them."
        )
    return wanted


async def _describe(
    function: Function, code: list[str], convention: Convention, brief: Brief, tools: Tools
) -> Description:
    """The model fills in a form, so it can name no parameter that the function lacks."""
    parameters = function.parameters if convention.parameter else []
    labels = [_SUMMARY, *parameters, *[_RETURNS] * bool(function.returns and convention.returns)]
    parts = [fenced(textwrap.dedent("\n".join(code))), brief.topic.strip()]
    if tools.style_notes:
        parts.append(tools.prompt("expand/style", notes=tools.style_notes))
    form = "\n".join(f"{label}: ..." for label in labels)
    parts.append(tools.prompt("expand/docstring-form", name=function.name, form=form))
    request = Request(
        [
            Message("system", tools.prompt("expand/docstring")),
            Message("user", tools.prompt("expand/docstring-example")),
            Message("assistant", tools.prompt("expand/docstring-example-reply")),
            Message("user", "\n\n".join(filter(None, parts))),
        ],
        max_tokens=_TOKENS_PER_LINE * (len(labels) + 1),
        label="docstring",
        temperature=0.7 if brief.revise else 0.0,
        shared=3,
        shared_is_public=True,
        grammar="root ::= " + ' "\\n" '.join(f'"{label}: " [^\\n]+' for label in labels),
    )
    reply = await ask(tools, request)
    if not reply.complete:
        raise ModelError("The reply was cut off.")
    answers = _read_form(reply.text, labels)
    if not answers.get(_SUMMARY):
        raise ModelError("The model wrote nothing.")
    described = {name: answers[name] for name in parameters if answers.get(name)}
    return Description(answers[_SUMMARY], described, answers.get(_RETURNS, ""))


def _read_form(reply: str, labels: list[str]) -> dict[str, str]:
    """Text before any label is the summary. A line with another label is dropped."""
    answers: dict[str, str] = {}
    label = _SUMMARY
    for line in unwrapped(reply).splitlines():
        line = "".join(filter(str.isprintable, line.expandtabs(1))).strip()
        if labelled := re.match(r"[-*` ]*([$\w]+)[*`]*:(?:\*\*)?(?: |$)", line):
            label, line = labelled[1], line[labelled.end() :]
        if label in labels and not line.startswith(("```", "~~~")):
            answers[label] = " ".join([*answers.get(label, "").split(), *line.split()])
    return answers
