"""Merges documents into one that loses nothing. Models propose, and guards veto."""

from importlib import import_module
from typing import TYPE_CHECKING

from thoughtls.strategies.merge.ledger import Entry
from thoughtls.strategies.merge.marks import MarkedConflict, Version, find_conflicts
from thoughtls.strategies.merge.provenance import Provenance
from thoughtls.strategies.merge.result import Merged

if TYPE_CHECKING:
    from thoughtls.strategies.merge.kinds import merge

__all__ = ["Entry", "MarkedConflict", "Merged", "Provenance", "Version", "find_conflicts", "merge"]


def __getattr__(name: str) -> object:
    # A server that only looks for conflict marks should not load the rest.
    if name != "merge":
        raise AttributeError(name)
    return import_module(f"{__name__}.kinds").merge
