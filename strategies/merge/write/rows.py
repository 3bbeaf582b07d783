"""The merge as a table: a row for each topic, with each source's clauses on it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from thoughtls.strategies.merge.ledger import Entry
from thoughtls.strategies.merge.marks import masked
from thoughtls.strategies.merge.provenance import grouped
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.text.dialects import dialect_of
from thoughtls.strategies.text.inline import visible
from thoughtls.strategies.text.outline import read_outline
from thoughtls.strategies.text.titles import defined_term

Kind = Literal["conflict", "fold", "one-sided", "change"]


@dataclass(frozen=True)
class Shown:
    entry: Entry
    kind: Kind
    others: Sequence[Entry]
    """What the other sources have in its place."""


@dataclass(frozen=True)
class Row:
    title: str
    clauses: Sequence[Shown]

    @property
    def kinds(self) -> set[Kind]:
        """Text that one source has is one-sided even where that makes it a conflict."""
        lone = any(not each.others for each in self.clauses)
        return {each.kind for each in self.clauses} | ({"one-sided"} if lone else set())


def rows(merged: Merged) -> list[Row]:
    starts, titles = zip(*_topics(merged), strict=True)
    marks = [conflict.start for conflict in merged.conflicts]
    groups: dict[int, list[Entry]] = defaultdict(list)
    for span, entries in grouped(merged.patchwork, merged.clauses).items():
        mark = merged.conflicts[bisect_right(marks, span.start) - 1] if marks else None
        groups[mark.start if mark and mark.start <= span.start < mark.end else span.start] += (
            entries
        )
    places = {entry.origin: place for place, entries in groups.items() for entry in entries}
    found: dict[int, list[Shown]] = defaultdict(list)
    place = 0
    for entry in merged.clauses:
        # Deleted text has no place in the result, and is shown after the clause that it followed.
        place = places.get(entry.origin, place if entry.line > 1 else 0)
        group = groups[place] if entry.origin in places else [entry]
        others = [each for each in group if each.source != entry.source]
        found[bisect_right(starts, place) - 1].append(Shown(entry, _kind(group, others), others))
    return [Row(titles[index], found[index]) for index in sorted(found)]


def _kind(group: Sequence[Entry], others: Sequence[Entry]) -> Kind:
    if any(entry.fate in ("conflict", "overruled") for entry in group):
        return "conflict"
    if any(entry.change for entry in group):
        return "change"
    return "fold" if others else "one-sided"


def _topics(merged: Merged) -> Iterator[tuple[int, str]]:
    """Where each titled section, numbered clause and definition starts in the result."""
    text = masked(merged.text, merged.conflicts)
    root = read_outline(text, dialect_of(merged.sources[0].name, merged.sources[0].text))
    top = set(root.children)
    yield 0, ""
    for node in root.walk():
        number, term = node.label.number if node.label else "", defined_term(node.body.of(text))
        title = visible(node.title.of(text)).strip("*_.: ") if node.title else term
        if node.is_clause or title:
            yield node.span.start, f"{number} {title}".strip()
        elif node in top:
            yield node.span.start, ""
