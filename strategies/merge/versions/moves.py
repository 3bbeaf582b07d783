"""Puts moved blocks in one place in every version, so that an edit can follow them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thoughtls.strategies.merge.versions.diff import Diff, diff
from thoughtls.strategies.merge.versions.parts import Part, Passage


class Move(NamedTuple):
    parts: Passage
    """The reference's."""
    source: str
    after: Part | None
    """The part of the reference after which that source has them."""


class Ordered(NamedTuple):
    diffs: Sequence[Diff]
    disputed: Sequence[Move]
    """Those that the user must decide on."""
    applied: dict[Part, str]
    """Who moved each part of the base."""


def in_one_order(reference: Passage, sides: Sequence[Passage], has_base: bool) -> Ordered:
    """A move applies if there is a base, and no earlier version moved those blocks elsewhere."""
    diffs = [diff(reference, side) for side in sides]
    disputed: list[Move] = []
    applied: dict[Part, str] = {}
    for number in range(len(sides)):
        for move in [*_moves(diffs[number], has_base)]:
            if has_base and applied.keys().isdisjoint(move.parts):
                applied |= dict.fromkeys(move.parts, move.source)
                reference = _relocated(reference, move.parts, move.after)
                diffs = [
                    _reordered(each, reference, move, n == number) for n, each in enumerate(diffs)
                ]
            elif any(diffs[number].reference[n] in move.parts for n in diffs[number].moves):
                disputed.append(move)
                diffs[number] = _reordered(diffs[number], reference, move, True)
    return Ordered(diffs, disputed, applied)


def _moves(found: Diff, has_base: bool) -> Iterator[Move]:
    """Each is a run of parts that moved together. They come in their new order."""
    runs: list[tuple[list[int], int]] = []
    previous = -1
    for new, old in sorted((new, old) for old, new in (found.pairs | found.moves).items()):
        if old in found.moves and found.moves.get(old - 1) == new - 1:
            runs[-1][0].append(old)
        elif old in found.moves:
            runs.append(([old], previous))
        previous = old
    settled = {-1, *found.pairs.values(), len(found.parts)}
    for run, after in runs:
        # Among text that was added, an anchor could not say where the run stands.
        is_alone = {found.moves[run[0]] - 1, found.moves[run[-1]] + 1} <= settled
        if has_base or (is_alone and not all(map(found.reordering, run))):
            parts, source = found.reference[run[0] : run[-1] + 1], found.parts[0].edition.name
            yield Move(parts, source, found.reference[after] if after >= 0 else None)


def _reordered(found: Diff, reference: Passage, move: Move, is_the_mover: bool) -> Diff:
    """With the version's copy of the moved parts where the reference has them now."""
    kept, moved = (
        {found.reference[old]: found.parts[new] for old, new in each.items()}
        for each in (found.pairs, found.moves)
    )
    copies = [kept[part] for part in move.parts if part in kept]
    own = [moved[part] for part in move.parts if part in moved]
    earlier = reference[: reference.index(move.parts[0])]
    after = next((kept[part] for part in reversed(earlier) if part in kept), None)
    parts = found.parts
    if copies:
        # Whatever the version added among them goes along.
        parts = _relocated(
            parts, parts[parts.index(copies[0]) : parts.index(copies[-1]) + 1], after
        )
    elif own and _stands_after(found, after, own[0]):
        kept |= {part: moved.pop(part) for part in move.parts if part in moved}
    elif own and is_the_mover:
        parts = _relocated(parts, own, after)
        kept |= {part: moved.pop(part) for part in move.parts if part in moved}
    olds, news = ({part: n for n, part in enumerate(each)} for each in (reference, parts))
    pairs, moves = ({olds[old]: news[new] for old, new in each.items()} for each in (kept, moved))
    in_order = [new for _, new in sorted(pairs.items())]
    return (
        Diff(reference, parts, pairs, moves)
        if in_order == sorted(in_order)
        else diff(reference, parts)
    )


def _stands_after(found: Diff, after: Part | None, part: Part) -> bool:
    """With nothing between them that the version keeps in its place."""
    start, end = found.parts.index(after) if after else -1, found.parts.index(part)
    return start < end and not any(start < each < end for each in found.pairs.values())


def _relocated(parts: Passage, moving: Passage, after: Part | None) -> list[Part]:
    taken = set(moving)
    rest = [part for part in parts if part not in taken]
    at = rest.index(after) + 1 if after in rest else 0
    return [*rest[:at], *moving, *rest[at:]]
