"""The lines chosen from each file, and how a model is shown them."""

import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from thoughtls.strategies.code import File
from thoughtls.strategies.code.outline import outline_of
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import estimate_tokens
from thoughtls.strategies.reason.context.scope import Focus

_GAP = "..."
_TOKENS_FOR_A_LINE_NUMBER = 2
_TOKENS_AROUND_A_FILE = 10


class Excerpts:
    """Takes lines while there is room for them."""

    def __init__(self, already: Mapping[File, Collection[int]], room: int, numbered: bool) -> None:
        self.rows: dict[File, set[int]] = {}
        self.room = room
        self._already = already
        self._numbered = numbered

    def take(self, file: File, rows: Iterable[int]) -> bool:
        """All of them or none."""
        lines, taken = lines_of(file), self.rows.get(file, set())
        already = self._already.get(file, ())
        new = {r for r in rows if r not in taken and r not in already and lines[r].strip()}
        if not new:
            return True
        size = sum(estimate_tokens(lines[row]) for row in new)
        size += sum(row - 1 not in new and row - 1 not in taken for row in new) * len(_GAP)
        size += len(new) * _TOKENS_FOR_A_LINE_NUMBER if self._numbered else 0
        size += 0 if taken else estimate_tokens(file.name) + _TOKENS_AROUND_A_FILE
        if size > self.room:
            return False
        self.rows[file] = taken | new
        self.room -= size
        return True

    def for_model(self, last: File | None) -> list[str]:
        """The best file last, nearest the question, but for `last`."""
        files = sorted(self.rows, key=lambda file: file != last)[::-1]
        return [f"{file.name}:\n{self._block(file)}" for file in files]

    def _block(self, file: File) -> str:
        lines, shown = lines_of(file), list[str]()
        comments, end = outline_of(file.text, file.grammar).comments, 0
        for run in runs(file, self.rows[file]):
            rows = [row for row in run if lines[row].strip()]
            if self._numbered:
                shown += [f"{row + 1}| {lines[row]}" for row in rows]
                continue
            if shown and not all(
                row in comments or not lines[row].strip() for row in range(end, run.start)
            ):
                first = lines[run.start]
                shown.append(first[: len(first) - len(first.lstrip())] + _GAP)
            shown += [lines[row] for row in rows]
            end = run.stop
        return fenced(textwrap.dedent("\n".join(shown)), file.grammar or "")


def focus_for_model(focus: Focus, numbered: bool) -> str:
    rows: Iterable[tuple[int, str]] = enumerate(focus.text.split("\n"), focus.lines.start + 1)
    if not focus.span:
        rows = [(number, line) for number, line in rows if line.strip()]
    if numbered:
        heading = f"{focus.file.name}, asking about {describe_lines(focus.lines)}:"
        text = "\n".join(f"{number}| {line}" for number, line in rows)
    else:
        heading = f"The code in question, from {focus.file.name}:"
        text = textwrap.dedent("\n".join(line for _, line in rows))
    return f"{heading}\n{fenced(text, focus.file.grammar or '')}"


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
