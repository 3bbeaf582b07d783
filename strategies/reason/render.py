"""An answer as Markdown: the answer, the steps, then how it was reached and what was sent."""

import re
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from thoughtls.strategies.markup import defuse
from thoughtls.strategies.reason.context import (
    LINE_REFERENCE,
    Context,
    describe_lines,
    first_line,
)
from thoughtls.strategies.reason.reading import Reading
from thoughtls.strategies.text.fences import opens_fence

_CODE = re.compile(
    r"(```.*?(?:```|\Z)|(?m:^ *~~~).*?(?:\n *~~~+|\Z)|`[^`\n]+`|\[[^\[\]\n]*\]\([^()\n]*\))",
    re.DOTALL,
)
_VALUE = re.compile(r"[\[{(].*[\]})]|b?(['\"]).*\1|(?=\S*[_*<\\])[^\s`]+")
# What Markdown would take for emphasis or a tag, as in `2*3*4`, `__init__` and `List<T>`.
_MARKUP = re.compile(r"(?<=[\w)\]%])\*(?=[\w(]|[-.$€£]\d)|(?<!\w)__(?=\w+__)|<(?=[a-zA-Z/])")
_MOST_NAMED = 8


def render(reading: Reading, context: Context | None, notes: Sequence[str] = ()) -> str:
    sent = context.sent_lines() if context else {}
    link = quote(context.link, safe="%/:?=&@+,;~") if context else ""
    steps = [
        f"\n{step}\n" if opens_fence(step.partition("\n")[0]) else f"- {_shown(step, sent, link)}"
        for step, _ in groupby(reading.steps)
    ]
    footer = [*notes, *(_what_was_sent(context, link) if context else ())]
    parts = [
        _headline(reading.answer, sent, link),
        "\n".join(steps).strip(),
        " ".join(f"{note[0].upper()}{note[1:]}." for note in footer),
    ]
    return defuse("\n\n".join(filter(None, parts))) + "\n"


def escaped(text: str) -> str:
    return _MARKUP.sub(lambda mark: "".join(f"\\{each}" for each in mark[0]), text)


def _headline(answer: str, sent: dict[int, str], link: str) -> str:
    if _VALUE.fullmatch(answer):
        return f"**{_code_span(answer)}**"
    first, newline, rest = _shown(answer, sent, link, quotations=False).partition("\n")
    if not first or "**" in first or opens_fence(first):
        return first + newline + rest
    return f"**{first.strip()}**" + (f"\n\n{rest.lstrip()}" if rest else "")


def _shown(text: str, sent: dict[int, str], link: str, quotations: bool = True) -> str:
    """Points references at their lines: those by number, and else the first quotation."""

    def linked(reference: re.Match[str]) -> str:
        number = first_line(reference)
        return _link(reference[0], number, link) if number in sent else reference[0]

    pieces = _CODE.split(text)
    pieces[::2] = [LINE_REFERENCE.sub(linked, escaped(prose)) for prose in pieces[::2]]
    if quotations and not LINE_REFERENCE.search(text):
        for index in range(1, len(pieces), 2):
            if number := _line_of(pieces[index], sent):
                pieces[index] += f" ({_link(f'line {number}', number, link)})"
                break
    return "".join(pieces)


def _line_of(span: str, sent: dict[int, str]) -> int | None:
    """The only line that holds a quotation. A bare name is no quotation."""
    quoted = span.strip("`")
    if not re.search(r"\w.*[^\w.]|[^\w.].*\w", quoted) or "\n" in quoted:
        return None
    pattern = re.compile(rf"(?<!\w){re.escape(quoted)}(?!\w)")
    numbers = [number for number, line in sent.items() if pattern.search(line)]
    return numbers[0] if len(numbers) == 1 else None


def _what_was_sent(context: Context, link: str) -> list[str]:
    def place(lines: range) -> str:
        return _link(describe_lines(lines), lines.start + 1, link)

    sent = [f"{place(context.focus.lines)} of {_code_span(context.file_name)}"]
    sent += [f"`{each.name or '…'}` ({place(each.lines)})" for each in context.definitions]
    if count := len(context.diagnostics):
        sent.append("1 diagnostic" if count == 1 else f"{count} diagnostics")
    notes = [f"sent: {', '.join(sent)}"]
    if left_out := context.left_out:
        more = f" and {len(left_out) - _MOST_NAMED} more" if len(left_out) > _MOST_NAMED else ""
        notes.append(f"left out for room: {', '.join(left_out[:_MOST_NAMED])}{more}")
    return notes


def _link(text: str, line: int, link: str) -> str:
    return f"[{text}]({link}#L{line})" if link else text


def _code_span(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
