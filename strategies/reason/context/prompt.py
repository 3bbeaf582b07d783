"""The code that goes before a question: what fits, and how a model is shown it."""

import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from thoughtls.strategies.code import File
from thoughtls.strategies.code.outline import Outline, outline_of
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import estimate_tokens
from thoughtls.strategies.reason.context.scope import Diagnostic, Focus

_GAP = "..."
_TOKENS_FOR_A_GAP = 3
_TOKENS_FOR_A_LINE_NUMBER = 2
_TOKENS_AROUND_A_FILE = 12


class Prompt:
    """Each `add_` method adds all or nothing, and says which."""

    def __init__(self, earlier: Mapping[File, frozenset[int]], room: int, numbered: bool) -> None:
        self.rows = dict(earlier)
        """With those of earlier turns, which are not sent again."""
        self.room = room
        self.numbered = numbered
        self.left_out: list[str] = []
        self._excerpts: dict[File, set[int]] = {}
        self._closing: list[str] = []
        self._last: File | None = None

    def text(self) -> str:
        """The best file comes last but for the code in question, nearest to the question."""
        files = sorted(self._excerpts, key=lambda file: file != self._last)[::-1]
        return "\n".join([*map(self._excerpt, files), *self._closing])

    def add_focus(self, focus: Focus) -> None:
        file, lines = focus.file, describe_lines(focus.lines)
        rows = list(enumerate(focus.text.split("\n"), focus.lines.start))
        rows = [(row, line) for row, line in rows if focus.span or line.strip()]
        heading = f"The code in question, from {file.name}:"
        heading = f"{file.name}, asking about {lines}:" if self.numbered else heading
        text = self._block(heading, file, [self._line(row, line) for row, line in rows])
        if not self._add_note(text):
            raise InputError(
                f"The code to read ({lines} of {file.name}) is about {estimate_tokens(text):,} "
                f"tokens, and the model's window has room for {max(self.room, 0):,}. "
                "Select fewer lines, or use a model with a larger window."
            )
        self.rows[file], self._last = frozenset(focus.lines), file

    def add_diagnostic(self, file: File, diagnostic: Diagnostic) -> bool:
        if not self._add_note(f"Reported on line {diagnostic.line}: {diagnostic.message}"):
            self.left_out.append(f"a diagnostic on line {diagnostic.line}")
            return False
        self.add_quotation(file, diagnostic.line)
        return True

    def add_quotation(self, file: File, number: int) -> None:
        lines = lines_of(file)
        if 0 < number <= len(lines) and self.add_lines(file, [number - 1]) and not self.numbered:
            self._add_note(f"Line {number} is `{lines[number - 1].strip()}`")

    def add_source(self, file: File) -> bool:
        if not (fits := self.add_lines(file, range(len(lines_of(file))))):
            self.left_out.append(f"part of `{file.name}`")
        return fits

    def add_lines(self, file: File, rows: Iterable[int]) -> bool:
        lines, sent = lines_of(file), self.rows.get(file, frozenset())
        if not (new := {row for row in rows if row not in sent and lines[row].strip()}):
            return True
        size = sum(estimate_tokens(lines[row]) for row in new)
        if self.numbered:
            size += len(new) * _TOKENS_FOR_A_LINE_NUMBER
        else:
            size += len(list(runs(file, new))) * _TOKENS_FOR_A_GAP
        if file not in self._excerpts:
            size += estimate_tokens(file.name) + _TOKENS_AROUND_A_FILE
        if size > self.room:
            return False
        self._excerpts.setdefault(file, set()).update(new)
        self.rows[file] = sent | new
        self.room -= size
        return True

    def _add_note(self, note: str) -> bool:
        if note not in self._closing:
            if (size := estimate_tokens(note) + 1) > self.room:
                return False
            self._closing.append(note)
            self.room -= size
        return True

    def _excerpt(self, file: File) -> str:
        """Without line numbers, dots show where part of a definition is left out."""
        outline, rows = outline_of(file.text, file.grammar), self._excerpts[file]
        shown = []
        for row in sorted(rows):
            shown.append(self._line(row, outline.lines[row]))
            following = None if self.numbered else _next_in_definition(outline, row)
            if following is not None and following not in rows:
                line = outline.lines[following]
                shown.append(line[: len(line) - len(line.lstrip())] + _GAP)
        return self._block(f"{file.name}:", file, shown)

    def _line(self, row: int, line: str) -> str:
        return f"{row + 1}| {line}" if self.numbered else line

    def _block(self, heading: str, file: File, lines: Sequence[str]) -> str:
        code = textwrap.dedent("\n".join(lines))
        return f"{heading}\n{fenced(code, file.grammar or '')}"


def _next_in_definition(outline: Outline, row: int) -> int | None:
    """The next line of code, if it belongs to the same definition or to a member of it."""
    holder = outline.holders.get(row)
    rows = range(row + 1, holder.lines.stop if holder else 0)
    return next((r for r in rows if r not in outline.comments and outline.lines[r].strip()), None)


def describe_lines(lines: range) -> str:
    return f"line {lines.stop}" if len(lines) == 1 else f"lines {lines.start + 1}–{lines.stop}"


def runs(file: File, rows: Collection[int]) -> Iterator[range]:
    """Lines that only blank ones part are one run."""
    lines, ordered = lines_of(file), sorted(rows)
    start = ordered[0]
    for row, following in zip(ordered, [*ordered[1:], None], strict=True):
        if following is None or any(line.strip() for line in lines[row + 1 : following]):
            yield range(start, row + 1)
            start = following or 0


def lines_of(file: File) -> Sequence[str]:
    return _lines(file.text)


@lru_cache(64)
def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")
