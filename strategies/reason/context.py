"""Chooses what the model sees of a file, and fits it to the window."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from thoughtls.strategies.code.syntax import Definition, Outline, grammar_for, overlap
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import Abilities, estimate_tokens
from thoughtls.strategies.tools import Source

LINE_REFERENCE = re.compile(
    r"(?:\b(?:lines?|zeilen?|rig(?:a|he)|line[ae]|líneas?|lignes?) |\bL(?=\d+\b))"
    r"(?P<first>\d{1,7})(?: ?[-–] ?L?(?P<last>\d{1,7}))?\b"
    r"|\b(?P<counted>\d{1,7})(?:번째 ?|번 )?(?:줄|행|라인)",
    re.IGNORECASE,
)

_LINES_AROUND_CURSOR = 15
_TOKENS_AROUND_DEFINITIONS = 16
# Where every token adds to the wait, about ten seconds of reading. Elsewhere, a cap on cost.
_EXTRA_TOKENS_WHEN_SLOW = 600
_EXTRA_TOKENS = 12_000


@dataclass(frozen=True)
class Diagnostic:
    line: int
    """One-based."""
    message: str


@dataclass(frozen=True)
class Code:
    source: Source
    language: str = ""
    """An LSP language id, or empty to go by the name's extension."""
    start: int = 0
    end: int | None = None
    """Offsets of the selection: equal for a cursor, and no end for the whole file."""
    link: str = ""
    """The file's URI, for links to its lines."""
    diagnostics: Sequence[Diagnostic] = ()


@dataclass(frozen=True)
class Scope:
    """Where the answer may lie."""

    code: Code | None = None
    sources: Sequence[Source] = ()
    workspace: object = None


@dataclass(frozen=True)
class Excerpt:
    name: str
    lines: range
    """Zero-based."""
    text: str


@dataclass
class Context:
    file_name: str
    link: str
    grammar: str | None
    focus: Excerpt
    numbered: bool
    """Line numbers add a quarter to the reading, so a slow model is shown quotations instead."""
    definitions: list[Excerpt] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    text: str = ""
    """What goes before the question. In a follow-up, only what is new, which may be nothing."""

    def for_model(self) -> str:
        excerpts = sorted([*self.definitions, self.focus], key=lambda each: each.lines.start)
        if self.numbered:
            heading = f"{self.file_name}, asking about {describe_lines(self.focus.lines)}:\n"
            return heading + fenced("\n".join(map(_numbered, excerpts)), self.grammar or "")
        blocks = [[each for each in excerpts if each is not self.focus], [self.focus]]
        return "\nThe code in question:\n".join(
            fenced("\n".join(textwrap.dedent(each.text) for each in block), self.grammar or "")
            for block in blocks
            if block
        )

    def notes_for_model(self, question: str, with_diagnostics: bool) -> list[str]:
        """The diagnostics, and the lines that they or the question know by number."""
        diagnostics = self.diagnostics if with_diagnostics else []
        numbers = [first_line(match) for match in LINE_REFERENCE.finditer(question)]
        numbers += [diagnostic.line for diagnostic in diagnostics]
        lines = {} if self.numbered else self.sent_lines()
        quoted = [f"Line {n} is `{lines[n].strip()}`" for n in dict.fromkeys(numbers) if n in lines]
        return quoted + [f"Reported on line {each.line}: {each.message}" for each in diagnostics]

    def sent_lines(self) -> dict[int, str]:
        """By their one-based number."""
        return {
            number: line
            for excerpt in (self.focus, *self.definitions)
            for number, line in enumerate(excerpt.text.split("\n"), excerpt.lines.start + 1)
        }


def gather(
    scope: Scope | Code,
    question: str,
    room: int,
    abilities: Abilities,
    earlier: Context | None = None,
) -> Context | None:
    code = scope if isinstance(scope, Code) else scope.code
    if earlier:
        notes = earlier.notes_for_model(question, with_diagnostics=False)
        return replace(earlier, text="\n".join(notes))
    if not code:
        return None
    context = _gather(code, question, room, abilities)
    context.text = "\n".join([context.for_model(), *context.notes_for_model(question, True)])
    return context


def _gather(code: Code, question: str, room: int, abilities: Abilities) -> Context:
    """The code in question whole, then diagnostics and definitions while `room` tokens last."""
    lines = code.source.text.removesuffix("\n").split("\n")
    grammar = grammar_for(code.language, code.source.name)
    # Parsed only if needed, so that too large a selection is refused at once.
    outline = cache(lambda: Outline(code.source.text, grammar) if grammar else None)
    focus = _focus(code, lines, outline)
    context = Context(code.source.name, code.link, grammar, focus, not abilities.compute_bound)

    size = estimate_tokens(context.for_model()) + _TOKENS_AROUND_DEFINITIONS
    if size > room:
        raise InputError(
            f"The code to read ({describe_lines(focus.lines)} of {code.source.name}) is about "
            f"{size:,} tokens, and the model's window has room for {max(room, 0):,}. "
            "Select fewer lines, or use a model with a larger window."
        )
    room -= size

    for diagnostic in dict.fromkeys(code.diagnostics):
        if diagnostic.line - 1 in focus.lines:
            size = estimate_tokens(f"{diagnostic} {lines[diagnostic.line - 1]}")
            if size <= room:
                context.diagnostics.append(diagnostic)
                room -= size
            else:
                context.left_out.append(f"a diagnostic on line {diagnostic.line}")

    if len(focus.lines) < len(lines) and (parsed := outline()):
        allowance = _EXTRA_TOKENS_WHEN_SLOW if abilities.compute_bound else _EXTRA_TOKENS
        _add_definitions(
            context,
            _used(parsed, focus.lines, question, not abilities.compute_bound),
            lines,
            min(room, allowance),
        )
    return context


def describe_lines(lines: range) -> str:
    return f"line {lines.stop}" if len(lines) == 1 else f"lines {lines.start + 1}–{lines.stop}"


def first_line(reference: re.Match[str]) -> int:
    return int(reference["first"] or reference["counted"])


def _focus(code: Code, lines: list[str], outline: Callable[[], Outline | None]) -> Excerpt:
    text = code.source.text
    if not text.strip():
        raise InputError(f"{code.source.name} is empty, so there is no code to ask about.")
    if code.end is None:
        return _excerpt("", range(len(lines)), lines)
    row = min(text.count("\n", 0, code.start), len(lines) - 1)
    if code.start == code.end:
        if (parsed := outline()) and (scope := parsed.enclosing(range(row, row + 1))):
            return _excerpt(scope.name, scope.lines, lines)
        around = range(len(lines))[max(0, row - _LINES_AROUND_CURSOR) : row + _LINES_AROUND_CURSOR]
        return _excerpt("", around, lines)
    selected = text[code.start : code.end].removesuffix("\n")
    if not selected.strip():
        raise InputError("The selection is blank. Select some code, or put the cursor inside it.")
    before = text[text.rfind("\n", 0, code.start) + 1 : code.start]
    indent = before if before.isspace() else ""
    return Excerpt("", range(row, row + selected.count("\n") + 1), indent + selected)


def _used(outline: Outline, focus: range, question: str, in_turn: bool) -> Iterator[Definition]:
    """Most needed first: what the question and the code name, then what those name `in_turn`."""
    by_name = defaultdict(list)
    for definition in outline.visible_from(focus):
        if not overlap(definition.lines, focus):
            by_name[definition.name].append(definition)
    if (scope := outline.enclosing(focus)) and not overlap(scope.signature, focus):
        yield replace(scope, lines=scope.signature)
    names = [*re.findall(r"\w+", question), *outline.names_in(focus)]
    direct = [definition for name in names for definition in by_name.pop(name, ())]
    yield from direct
    for definition in direct if in_turn else ():
        for name in outline.names_in(definition.lines, definition.node):
            yield from by_name.pop(name, ())


def _add_definitions(
    context: Context, definitions: Iterator[Definition], lines: list[str], room: int
) -> None:
    sent: set[int] = set()
    for definition in definitions:
        if sent.issuperset(definition.lines):
            continue
        whole, signature = (
            _excerpt(definition.name, part, lines)
            for part in (definition.lines, definition.signature)
        )
        excerpt = whole if _size(whole) <= room else signature
        if _size(excerpt) > room:
            context.left_out.append(f"`{definition.name}`")
            continue
        if excerpt is signature:
            context.left_out.append(f"the body of `{definition.name}`")
        context.definitions.append(excerpt)
        sent.update(excerpt.lines)
        room -= _size(excerpt)


def _size(excerpt: Excerpt) -> int:
    return estimate_tokens(_numbered(excerpt))


def _excerpt(name: str, span: range, lines: list[str]) -> Excerpt:
    return Excerpt(name, span, "\n".join(lines[span.start : span.stop]))


def _numbered(excerpt: Excerpt) -> str:
    lines = enumerate(excerpt.text.split("\n"), excerpt.lines.start + 1)
    return "\n".join(f"{number}| {line}" for number, line in lines)
