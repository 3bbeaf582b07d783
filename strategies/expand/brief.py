"""What outline-expand is asked for, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from thoughtls.strategies.choices import Length, Revision, Route
from thoughtls.strategies.expand.placement import Placement
from thoughtls.strategies.tools import Outcome, Source


@dataclass(frozen=True, kw_only=True)
class Brief:
    document: Source
    language: str = ""
    """An LSP language id. Empty goes by the document's name."""
    start: int = 0
    end: int = 0
    """The selection. Equal to `start` for a cursor."""
    topic: str = ""
    """With an outline selected, says what the outline is about."""
    checklist: bool = False
    route: Route = "auto"
    polish: bool = False
    length: Length = "normal"
    points: int = 10
    """The most that a skeleton may have."""
    skeleton_only: bool = False
    docstring: bool = False
    revise: Revision | None = None
    sources: Sequence[Source] = ()
    is_private: Callable[[str], bool] = lambda _: False
    """Whether a file that a diff names must be kept from the model."""


@dataclass(frozen=True, kw_only=True)
class Draft(Outcome):
    """`text` is the part of the document that was worked on, with the placements made."""

    route: Literal["skeleton", "direct"]
    placements: Sequence[Placement]
    unused: Sequence[str] = ()
    """Facts of the sources that the draft leaves out."""
    unsupported: Sequence[str] = ()
    """Sentences of the draft, as they stand in it, for which the sources give no support."""
    remarks: Sequence[str] = ()
