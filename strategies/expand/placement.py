"""New text tied to a line of the user's, so that it can follow that line while they type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from os.path import commonprefix

_MARGIN = re.compile(r"\s*(?:#+|//+[!/]?|--+|;+|%+|>+)?")
_HEADING = re.compile(r"(?:#+|=+)\s|\\(?:part|chapter|(?:sub)*section)\b|([^\w\s])\1{2,}\s*$")
_ITEM = re.compile(r"(?:[-+•]|\*+|\.+|\(?\w{1,3}[.)])(?:\s|$)|\\(?:item|begin|end)\b|```|~~~|#")


@dataclass(frozen=True)
class Placement:
    after: int
    """The line that the text follows, or -1 at the top."""
    text: str
    gap: str | None = ""
    """The line that sets the text off from its neighbours, if one should."""
    replaces: int = 0
    """Lines below `after` that give way. Only a redo has any."""
    in_code: bool = False
    """The line is code, so the text stays right below it whatever is typed there."""


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def edits_for(lines: Sequence[str], placements: Sequence[Placement]) -> list[Edit]:
    """Offsets into the lines joined by LF, in order.

    Where it can, an edit starts on the line below the user's, since one at the end of their line
    would take a cursor there along with it.
    """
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
        elif last + 1 < len(lines):
            whole_lines = f"{gap}\n{text}\n".removeprefix("\n")
            edits.append(Edit(ends[placement.after] + 1, ends[last] + 1, whole_lines))
        else:
            edits.append(Edit(ends[placement.after], ends[last], f"{gap}\n{text}"))
    return edits


def continues(line: str, below: str, placement: Placement) -> bool:
    """Whether `below`, newly typed, carries on the paragraph of the line that the text follows."""
    if placement.in_code:
        return False
    # In a comment or a quotation, every line of the text has the margin that the user's line has.
    shared = _MARGIN.match(commonprefix([line, *placement.text.split("\n")]))
    margin = shared[0].strip() if shared and placement.gap != "" else ""
    if not below.lstrip().startswith(margin):
        return False
    line, below = (each.lstrip().removeprefix(margin).strip() for each in (line, below))
    is_prose = line and not _HEADING.match(line)
    return bool(is_prose and below and not _HEADING.match(below) and not _ITEM.match(below))


def placed(lines: Sequence[str], placements: Sequence[Placement]) -> str:
    text, pieces, position = "\n".join(lines), [], 0
    for edit in edits_for(lines, placements):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]
