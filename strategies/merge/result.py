"""What a merge hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from thoughtls.strategies.merge.ledger import Entry
from thoughtls.strategies.merge.marks import MarkedConflict
from thoughtls.strategies.merge.provenance import Index, Provenance
from thoughtls.strategies.tools import Outcome


@dataclass(frozen=True, kw_only=True)
class Merged(Outcome):
    kind: Literal["separate"]
    conflicts: Sequence[MarkedConflict]
    """Those that are open."""
    clauses: Sequence[Entry]
    """The ledger."""
    notes: Sequence[str]
    """What the user should check."""
    rewordings: int
    """How many clauses were folded into other words."""
    renamed: Mapping[str, str]
    graph: str
    """The thought graph, in Mermaid."""
    index: Index = field(repr=False)

    def provenance(self, line: str, column: int) -> Provenance | None:
        """What lies behind a column, in code points, of a line of the merged document."""
        return self.index.look_up(line, column)
