"""The ledger's entries, and the look-up from a place in the merged document to its entries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

_PREFIX = 16
_REACH = 3000


@dataclass(frozen=True)
class Entry:
    source: str
    line: int
    text: str
    fate: str
    """One of "kept", "folded", "conflict" and "overruled"."""
    into: str | None = None
    """The clause that it was folded into or overruled by, as "source:line"."""


@dataclass(frozen=True)
class Provenance:
    clauses: Sequence[Entry]
    start: int
    end: int
    restorable: Sequence[tuple[Entry, str]] = ()
    """Each clause whose own words are not shown, with the text that restores them at `end`."""


class Index:
    """Finds clauses by their words, so it outlasts saving and any edit that leaves those alone."""

    def __init__(self) -> None:
        self._lines: dict[str, list[Provenance]] = {}
        self._pieces: dict[str, dict[str, Provenance]] = {}

    def add(self, line: str, found: Provenance) -> None:
        self._lines.setdefault(line, []).append(found)
        words = line[found.start : found.end]
        if len(words) >= _PREFIX:
            self._pieces.setdefault(words[:_PREFIX], {}).setdefault(words, found)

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
