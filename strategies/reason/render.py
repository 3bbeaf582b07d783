"""An answer as Markdown: the answer, the steps, then how it was reached and what was sent."""

import re
from collections.abc import Sequence
from itertools import groupby

from thoughtls.strategies.markup import defuse
from thoughtls.strategies.reason.context import Context
from thoughtls.strategies.reason.links import footer, linked
from thoughtls.strategies.reason.reading import Reading
from thoughtls.strategies.text.fences import opens_fence

_CODE = re.compile(
    r"(```.*?(?:```|\Z)|(?m:^ *~~~).*?(?:\n *~~~+|\Z)|`[^`\n]+`|\[[^\[\]\n]*\]\([^()\n]*\))",
    re.DOTALL,
)
_VALUE = re.compile(r"[\[{(].*[\]})]|b?(['\"]).*\1|(?=\S*[_*<\\])[^\s`]+")
# What Markdown would take for emphasis or a tag, as in `2*3*4`, `__init__` and `List<T>`.
_MARKUP = re.compile(r"(?<=[\w)\]%])\*(?=[\w(]|[-.$€£]\d)|(?<!\w)__(?=\w+__)|<(?=[a-zA-Z/])")


def render(reading: Reading, context: Context | None, notes: Sequence[str] = ()) -> str:
    """Without a context, it has no links and does not say what was sent."""
    steps = [
        f"\n{step}\n"
        if opens_fence(step.partition("\n")[0])
        else f"- {linked(_escaped(step), context)}"
        for step, _ in groupby(reading.steps)
    ]
    clauses = [*map(_escaped, notes), *footer(context)]
    parts = [
        _headline(reading.answer, context),
        "\n".join(steps).strip(),
        " ".join(f"{clause[0].upper()}{clause[1:]}." for clause in clauses),
    ]
    return defuse("\n\n".join(filter(None, parts))) + "\n"


def _escaped(text: str) -> str:
    pieces = _CODE.split(text)
    pieces[::2] = [
        _MARKUP.sub(lambda mark: "".join(f"\\{each}" for each in mark[0]), prose)
        for prose in pieces[::2]
    ]
    return "".join(pieces)


def _headline(answer: str, context: Context | None) -> str:
    if _VALUE.fullmatch(answer):
        return f"**{_code_span(answer)}**"
    first, newline, rest = linked(_escaped(answer), context, quotations=False).partition("\n")
    if not first or "**" in first or opens_fence(first):
        return first + newline + rest
    return f"**{first.strip()}**" + (f"\n\n{rest.lstrip()}" if rest else "")


def _code_span(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
