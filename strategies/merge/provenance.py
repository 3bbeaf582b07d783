"""The look-up from a place in the merged document to the source clauses behind it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from thoughtls.strategies.merge.ledger import Entry
from thoughtls.strategies.merge.patchwork import Origin, Patchwork
from thoughtls.strategies.text.spans import Span, line_start

_PREFIX = 16
_REACH = 3000


@dataclass(frozen=True)
class Provenance:
    clauses: Sequence[Entry]
    start: int
    end: int
    restorable: Sequence[tuple[Entry, str]] = ()
    """Each clause whose own words are not shown, with the text that restores them at `end`."""


def grouped(result: Patchwork, entries: Sequence[Entry]) -> dict[Span, list[Entry]]:
    """Each clause that the result shows, by its place there, with those that it stands for."""
    places, groups = _Places(result), defaultdict(list)
    starts = [(entry.origin.source, entry.origin.span.start) for entry in entries]
    for entry in entries:
        keeper = entry
        # A fold's keeper may have been folded in its turn, by a later source.
        while not (span := places.of(keeper.origin)) and keeper.keeper:
            keeper = entries[
                bisect_right(starts, (keeper.keeper.source, keeper.keeper.span.start)) - 1
            ]
        if span:
            groups[span].append(entry)
    return groups


class Index:
    """Finds clauses by their words, so it outlasts saving and any edit that leaves those alone."""

    def __init__(self, result: Patchwork, entries: Sequence[Entry]) -> None:
        self._lines: dict[str, list[Provenance]] = {}
        self._pieces: dict[str, dict[str, Provenance]] = {}
        for span, group in grouped(result, entries).items():
            self._add(result.text, span, group)

    def look_up(self, line: str, column: int) -> Provenance | None:
        spans = self._lines.get(line.rstrip("\r\n"), [])
        if here := [found for found in spans if found.start <= column < found.end]:
            # Equal lines cannot be told apart, so each shows the sources of all.
            return replace(here[0], clauses=[entry for found in here for entry in found.clauses])
        for start in range(min(column, len(line)), max(column - _REACH, 0) - 1, -1):
            for words, found in self._pieces.get(line[start : start + _PREFIX], {}).items():
                if column < start + len(words) and line.startswith(words, start):
                    absent = [each for each in found.restorable if each[1].strip() not in line]
                    return Provenance(found.clauses, start, start + len(words), absent)
        return None

    def _add(self, text: str, span: Span, group: Sequence[Entry]) -> None:
        shown = " ".join(span.of(text).split())
        restorable = [
            (entry, f"\n\n{entry.text}" if "```" in entry.text else f" {words}")
            for entry in group
            if entry.into and (words := " ".join(entry.text.split())) != shown
        ]
        for part in re.compile(r"\S[^\n]*").finditer(text, *span):
            start, end = line_start(text, part.start()), text.find("\n", part.end())
            is_last = part.end() == span.end
            found = Provenance(
                group, part.start() - start, part.end() - start, restorable if is_last else ()
            )
            self._lines.setdefault(text[start : end if end >= 0 else None], []).append(found)
            if len(part[0]) >= _PREFIX:
                self._pieces.setdefault(part[0][:_PREFIX], {}).setdefault(part[0], found)


class _Places:
    def __init__(self, result: Patchwork) -> None:
        self._shown = sorted(
            (piece.origin, Span(start, start + len(piece.text)), piece.is_rewritten)
            for piece, start in zip(result.pieces, result.starts, strict=False)
            if piece.origin
        )

    def of(self, origin: Origin) -> Span | None:
        """Where some text of a source stands in the result."""
        source, (start, end) = origin
        index = bisect_right(
            self._shown, (source, start), key=lambda each: (each[0].source, each[0].span.end)
        )
        spans = []
        while index < len(self._shown) and self._shown[index][0] < (source, (end, 0)):
            (_, was), now, is_rewritten = self._shown[index]
            cut = (0, 0) if is_rewritten else (max(0, start - was.start), max(0, was.end - end))
            spans.append(Span(now.start + cut[0], now.end - cut[1]))
            index += 1
        return Span(min(spans).start, max(spans).end) if spans else None
