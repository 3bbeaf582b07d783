"""Finds where lines have gone, after whatever the user has done to the buffer."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Indel, LCSseq

from thoughtls.strategies.expand.placement import Placement, continues

_MOSTLY = 0.75
_LINES_ABOVE = 30
"""How far to look for a line that is left, above one that is gone."""


def rebased(
    old: Sequence[str], new: Sequence[str], placements: Sequence[Placement]
) -> dict[Placement, Placement]:
    """Each placement as it applies now, unless its line is gone or what it replaces has changed."""
    moved = {}
    known = set(old)
    lines = follow(old, new, [placement.after for placement in placements])
    for placement, line in zip(placements, lines, strict=True):
        if line is None:
            continue
        first, count = placement.after + 1, placement.replaces
        if new[line + 1 : line + 1 + count] != old[first : first + count]:
            continue
        # The user may have typed on past the line's end, and their sentence must stay whole.
        last = line + count
        while 0 <= last < len(new) - 1 and new[last + 1] not in known:
            if not continues(new[line + count], new[last + 1], placement):
                break
            last += 1
        if not count or last == line + count:
            moved[placement] = replace(placement, after=last - count)
    return moved


def follow(old: Sequence[str], new: Sequence[str], lines: Sequence[int]) -> list[int | None]:
    """Each line's number now, or None if it is gone. -1, the top, stays the top."""
    if old == new:
        return list(lines)
    # Blank lines all look alike, and would mislead the comparison.
    was = [number for number, line in enumerate(old) if line.strip()]
    now = [number for number, line in enumerate(new) if line.strip()]
    codes: dict[str, int] = {}
    blocks = Indel.opcodes(
        [codes.setdefault(old[number], len(codes)) for number in was],
        [codes.setdefault(new[number], len(codes)) for number in now],
    ).as_matching_blocks()
    moved: dict[int, int] = {-1: -1}
    gaps: list[tuple[list[int], list[int]]] = []
    a = b = 0
    for block in blocks:
        gaps.append((was[a : block.a], now[b : block.b]))
        a, b = block.a + block.size, block.b + block.size
        moved |= zip(was[block.a : a], now[block.b : b], strict=True)

    def written(line: int) -> int:
        return next((number for number in range(line, -1, -1) if old[number].strip()), -1)

    wanted = set(map(written, lines))
    unmatched = {new[number]: number for _, added in gaps for number in added}
    for removed, added in gaps:
        for line in sorted(wanted.intersection(removed)):
            # Cut and pasted elsewhere, or else typed in.
            found = unmatched.pop(old[line], None)
            if found is None:
                rivals = [old[number] for number in removed if number != line][:200]
                found = _typed_in(old[line], rivals, {n: new[n] for n in added})
            if found is not None:
                moved[line] = found

    def number_now(line: int) -> int | None:
        found = moved.get(written(line))
        if found is None:
            return None
        blanks = line - written(line)
        below = new[found + 1 : found + 1 + blanks]
        return found + next((n for n, text in enumerate(below) if text.strip()), len(below))

    return [number_now(line) for line in lines]


def nearest(old: Sequence[str], new: Sequence[str], line: int) -> int:
    """The line's number now. If it is gone, that of the line which took its place."""
    line = min(line, len(old) - 1)
    found, *above = follow(old, new, range(line, max(line - _LINES_ABOVE, -2), -1))
    if found is None:
        found = next((number + 1 for number in above if number is not None), line)
    return max(0, min(found, len(new) - 1))


def _typed_in(line: str, rivals: list[str], candidates: dict[int, str]) -> int | None:
    """The candidate that keeps most of the line, unless it looks more like another lost line."""

    def likeness(original: str, text: str) -> tuple[float, bool, int]:
        kept = LCSseq.similarity(original, text) / len(original)
        return kept, text.startswith(original), -abs(len(text) - len(original))

    for number in sorted(candidates, key=lambda n: likeness(line, candidates[n]), reverse=True)[:3]:
        text = candidates[number]
        score = likeness(line, text)
        is_trimmed = len(text) > len(line) / 2 and text in line
        if (score[0] >= _MOSTLY or is_trimmed) and all(likeness(r, text) <= score for r in rivals):
            return number
    return None
