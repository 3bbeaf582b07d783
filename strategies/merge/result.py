"""What a merge hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from thoughtls.strategies.merge.ledger import Entry
from thoughtls.strategies.merge.marks import MarkedConflict
from thoughtls.strategies.merge.patchwork import Patchwork
from thoughtls.strategies.merge.provenance import Index, Provenance
from thoughtls.strategies.tools import Outcome, Source


@dataclass(frozen=True, kw_only=True)
class Merged(Outcome):
    kind: Literal["versions", "separate"]
    sources: Sequence[Source] = field(repr=False)
    """The spine first, and any base last."""
    patchwork: Patchwork = field(repr=False)
    """The text, with where each piece came from."""
    conflicts: Sequence[MarkedConflict]
    """Those that are open."""
    clauses: Sequence[Entry]
    """The ledger."""
    notes: Sequence[str]
    """What the user should check."""
    rewordings: int
    """How many clauses were folded into other words."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    graph: str = ""
    """The thought graph, in Mermaid."""

    def provenance(self, line: str, column: int) -> Provenance | None:
        """What lies behind a column, in code points, of a line of the merged document."""
        return self._index.look_up(line, column)

    @cached_property
    def _index(self) -> Index:
        return Index(self.patchwork, self.clauses)
