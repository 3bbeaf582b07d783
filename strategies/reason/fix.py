"""The change that an answer holds, as an edit to the user's file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fix:
    start: int
    end: int
    """Offsets in the file's text, as it was when the thread began."""
    code: str
    """What takes the place of that span."""
