"""Merges documents clause by clause. Models propose, guards veto, and a ledger accounts for all."""

from typing import TYPE_CHECKING

from thoughtls.strategies.merge.ledger import Entry, Provenance
from thoughtls.strategies.merge.marks import MarkedConflict, Version, find_conflicts
from thoughtls.strategies.merge.result import Merged

if TYPE_CHECKING:
    from thoughtls.strategies.merge.plan import merge

__all__ = ["Entry", "MarkedConflict", "Merged", "Provenance", "Version", "find_conflicts", "merge"]


def __getattr__(name: str) -> object:
    # The plan needs numpy, which a server that only looks for conflict marks should not load.
    if name != "merge":
        raise AttributeError(name)
    from thoughtls.strategies.merge.plan import merge

    return merge
