"""What a merge hands back, and its report."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from thoughtls.strategies.markup import fenced
from thoughtls.strategies.merge.ledger import Entry, Index, Provenance
from thoughtls.strategies.merge.marks import MarkedConflict, Version
from thoughtls.strategies.tools import Outcome

if TYPE_CHECKING:
    from thoughtls.strategies.budget import Usage


@dataclass(frozen=True)
class Settled:
    winner: Version
    overruled: Sequence[Version]


@dataclass(frozen=True, kw_only=True)
class Merged(Outcome):
    conflicts: Sequence[MarkedConflict]
    """Those that are open."""
    clauses: Sequence[Entry]
    """The ledger."""
    settled: Sequence[Settled] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)
    graph: str = ""
    """The thought graph, in Mermaid."""
    index: Index = field(default_factory=Index, repr=False)

    def provenance(self, line: str, column: int) -> Provenance | None:
        """What lies behind a column, in code points, of a line of the merged document."""
        return self.index.look_up(line, column)

    def report(self, usage: "Usage") -> str:
        return "\n\n".join(self._report(usage)) + "\n"

    def _report(self, usage: "Usage") -> Iterator[str]:
        fates = Counter(entry.fate for entry in self.clauses)
        counts = ", ".join(f"{count} {fate}" for fate, count in fates.most_common())
        yield f"# Merge report\n\n{len(self.clauses)} source clauses: {counts}.\n\nCost: {usage}."
        yield from (f"**Incomplete:** {_as_text(problem)}" for problem in self.problems)
        yield "## Conflicts"
        for number, conflict in enumerate(self.conflicts, 1):
            yield f"### Open conflict {number}\n\n" + _listed(conflict.versions)
        for each in self.settled:
            yield f"### Settled by precedence of {_as_text(each.winner.source)}"
            yield f"Kept:\n\n{_listed([each.winner])}\n\nOverruled:\n\n{_listed(each.overruled)}"
        if not self.conflicts and not self.settled:
            yield "None was found."
        if self.renamed:
            yield "## Names"
            yield "\n".join(f"- {old} is now {new}." for old, new in self.renamed.items())
        rows = (
            " | ".join(map(_as_text, (e.source, str(e.line), e.fate, e.into or "", e.text)))
            for e in self.clauses
        )
        yield "## Ledger\n\n| Source | Line | Fate | Into | Clause |\n|---|---|---|---|---|\n" + (
            "\n".join(f"| {row} |" for row in rows)
        )
        yield "## Thought graph\n\n" + fenced(self.graph, "mermaid")


def _listed(versions: Sequence[Version]) -> str:
    return "\n".join(f"- **{_as_text(each.source)}:** {_as_text(each.text)}" for each in versions)


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(text.split()))
