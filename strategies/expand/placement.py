"""New text tied to a line of the user's, so that it can follow that line while they type."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Placement:
    after: int
    """The line that the text follows, or -1 at the top."""
    text: str
    gap: str | None = ""
    """The line that sets the text off from its neighbours, if one should."""
    replaces: int = 0
    """Lines below `after` that give way. Only a redo has any."""


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def edits_for(lines: Sequence[str], placements: Sequence[Placement]) -> list[Edit]:
    """Offsets into the lines joined by LF, in order."""
    ends = [end - 1 for end in accumulate(len(line) + 1 for line in lines)]
    edits = []
    for placement in sorted(placements, key=lambda placement: placement.after):
        last = placement.after + placement.replaces
        gap = "" if placement.gap is None else f"\n{placement.gap}"
        below = lines[last + 1].strip() if last + 1 < len(lines) else ""
        text = placement.text + (gap if below not in ("", gap.strip()) else "")
        if placement.after < 0:
            # Some editors report an empty buffer as one line end, which then serves.
            edits.append(Edit(0, 0, text if list(lines[:3]) == ["", ""] else f"{text}\n"))
        else:
            edits.append(Edit(ends[placement.after], ends[last], f"{gap}\n{text}"))
    return edits


def placed(lines: Sequence[str], placements: Sequence[Placement]) -> str:
    text, pieces, position = "\n".join(lines), [], 0
    for edit in edits_for(lines, placements):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]
