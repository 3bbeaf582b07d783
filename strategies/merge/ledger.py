"""What became of each clause of each source."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

from thoughtls.strategies.merge.patchwork import Origin
from thoughtls.strategies.tools import Source

FateName = Literal["kept", "folded", "conflict", "overruled", "replaced", "deleted"]


@dataclass(frozen=True)
class Fate:
    """Of some text of the sources."""

    name: FateName
    origins: Sequence[Origin]
    into: Origin | None = None
    """What stands for it."""
    partner: Origin | None = None
    """The clause with which it went into one draft."""
    is_reworded: bool = False
    change: str | None = None


@dataclass(frozen=True)
class Entry:
    source: str
    line: int
    text: str
    fate: FateName
    into: str | None
    """The clause that it was folded into or overruled by, as "source:line"."""
    change: str | None
    """Who changed the base here, as "edited by ours.md"."""
    origin: Origin = field(compare=False, repr=False)
    keeper: Origin | None = field(compare=False, repr=False)


class Lines:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._starts = [
            [0, *accumulate(len(line) + 1 for line in each.text.split("\n"))] for each in sources
        ]

    def number(self, origin: Origin) -> int:
        return bisect_right(self._starts[origin.source], origin.span.start)

    def name(self, origin: Origin) -> str:
        return f"{self._sources[origin.source].name}:{self.number(origin)}"


def entries(
    sources: Sequence[Source], clauses: Iterable[Origin], fates: Sequence[Fate]
) -> list[Entry]:
    """A clause that no fate names is kept."""
    lines, ordered = Lines(sources), sorted(clauses)
    found: dict[Origin, Fate] = {}
    for fate in fates:
        for source, span in fate.origins:
            index = max(
                0,
                bisect_right(
                    ordered, (source, span.start), key=lambda each: (each.source, each.span.start)
                )
                - 1,
            )
            while index < len(ordered) and (ordered[index].source, ordered[index].span.start) < (
                source,
                span.end,
            ):
                if ordered[index].source == source and ordered[index].span.end > span.start:
                    found[ordered[index]] = fate
                index += 1

    def entry(clause: Origin) -> Entry:
        source, fate = sources[clause.source], found.get(clause, Fate("kept", ()))
        keepers = (
            [fate.into] if fate.into else sorted([clause, fate.partner]) if fate.partner else []
        )
        into = " + ".join(map(lines.name, keepers)) or None
        text = clause.span.of(source.text)
        return Entry(
            source.name,
            lines.number(clause),
            text,
            fate.name,
            into,
            fate.change,
            clause,
            keepers[0] if keepers else None,
        )

    return [entry(clause) for clause in ordered]
