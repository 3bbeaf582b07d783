"""Aligns one version's parts with a reference, in order as a diff does, and finds what moved."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, LCSseq

from thoughtls.strategies.merge.versions.parts import Part

_EDITED = 0.5
"""The share of their words that a part and its edited copy have in one order."""
_MOVED_AND_EDITED = 0.8
_CUT_DOWN = 0.8
_FEWEST_WORDS = 4
_REACH = 30
"""How many parts either way an edited copy is looked for."""
_NEAR, _SHORT = 6, 800
"""In parts, and in characters."""
_MOST_COMPARISONS = 40_000

Interval = tuple[int, int]
"""Both ends included. Part n of the reference is at 2n + 1, and the gap before it at 2n."""


@dataclass(frozen=True)
class Diff:
    reference: Sequence[Part]
    parts: Sequence[Part]
    pairs: dict[int, int]
    """For each part of the reference that the version keeps in its place, the version's."""
    moves: dict[int, int]

    def changes(self) -> Iterator[Interval]:
        """Where parts were added, removed or replaced."""
        for (left, own_left), (right, own_right) in pairwise(self._bounded):
            if own_right > own_left + 1:
                inset = self._inset(left, right)
                yield 2 * left + 2 + inset, 2 * right - inset
            elif right > left + 1:
                yield 2 * left + 3, 2 * right - 1

    def reordering(self, moved: int) -> Interval | None:
        """From a part's old place to its new one, if that passage is short enough to show twice."""
        start, end = sorted((2 * moved + 1, self.places[self.moves[moved]]))
        passage = self.reference[start // 2 : (end + 1) // 2]
        is_short = len(passage) <= _NEAR and sum(len(part.key) for part in passage) <= _SHORT
        return (start, end) if is_short else None

    def within(self, interval: Interval) -> Sequence[Part]:
        start, end = (bisect_left(self.places, at) for at in (interval[0], interval[1] + 1))
        return self.parts[start:end]

    @cached_property
    def places(self) -> list[int]:
        places = []
        for (left, own_left), (right, own_right) in pairwise(self._bounded):
            start = 2 * left + 2 + self._inset(left, right)
            places += [start] * (own_right - own_left - 1) + [2 * right + 1]
        return places[:-1]

    def _inset(self, left: int, right: int) -> int:
        """A replacement takes the gaps around it, except among words, where markup may go."""
        return int(right > left + 1 and self.reference[0].form == "word")

    @property
    def _bounded(self) -> list[tuple[int, int]]:
        return [(-1, -1), *sorted(self.pairs.items()), (len(self.reference), len(self.parts))]


def diff(reference: Sequence[Part], parts: Sequence[Part]) -> Diff:
    ours, theirs = ([part.key for part in each] for each in (reference, parts))
    pairs = dict(_in_order(ours, theirs))
    if len(pairs) == len(ours) == len(theirs) or (reference and reference[0].form == "word"):
        return Diff(reference, parts, pairs, {})
    left = [n for n in range(len(ours)) if n not in pairs]
    own_left = sorted(set(range(len(theirs))) - set(pairs.values()))
    counts = Counter([*(ours[n] for n in left), *(theirs[n] for n in own_left)])
    places = {
        theirs[n]: n
        for n in own_left
        if counts[theirs[n]] == 2 and any(map(str.isalnum, theirs[n]))
    }
    moves = {n: places[ours[n]] for n in left if ours[n] in places}
    moved = set(moves.values())
    bounded = [(-1, -1), *pairs.items(), (len(ours), len(theirs))]
    for (start, own_start), (end, own_end) in pairwise(bounded):
        old = [n for n in range(start + 1, end) if n not in moves]
        new = [n for n in range(own_start + 1, own_end) if n not in moved]
        # Text that is only parted differently has no pairs, and is compared as a whole.
        if " ".join(ours[n] for n in old) != " ".join(theirs[n] for n in new):
            edited = _edited([reference[n] for n in old], [parts[n] for n in new])
            pairs.update((old[one], new[other]) for one, other in edited)
    taken = moved | set(pairs.values())
    left = [n for n in left if n not in pairs and n not in moves]
    own_left = [n for n in own_left if n not in taken]
    for n in left if len(left) * len(own_left) <= _MOST_COMPARISONS else ():
        words = ours[n].split()
        found = (
            m
            for m in own_left
            if Indel.normalized_similarity(words, theirs[m].split()) >= _MOVED_AND_EDITED
        )
        if len(words) >= 2 * _FEWEST_WORDS and (place := next(found, None)) is not None:
            moves[n] = own_left.pop(own_left.index(place))
    return Diff(reference, parts, pairs, dict(sorted(moves.items())))


def regions(
    diffs: Sequence[Diff], more: Iterable[Interval], joins_reorderings: bool
) -> list[Interval]:
    """Each part of the reference alone, except where the versions' changes tie several together."""
    intervals = [(2 * n + 1, 2 * n + 1) for n in range(len(diffs[0].reference))] + [*more]
    for found in diffs:
        intervals += found.changes()
        intervals += filter(None, map(found.reordering, found.moves if joins_reorderings else ()))
    merged: list[Interval] = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _in_order(ours: Sequence[object], theirs: Sequence[object]) -> Iterator[tuple[int, int]]:
    numbers: dict[object, int] = {}
    one, other = (
        [numbers.setdefault(key, len(numbers)) for key in each] for each in (ours, theirs)
    )
    for run in Indel.opcodes(one, other).as_matching_blocks():
        yield from ((run.a + step, run.b + step) for step in range(run.size))


def _edited(old: Sequence[Part], new: Sequence[Part]) -> list[tuple[int, int]]:
    """The likeliest pairs first, each unless it would cross one that is taken."""
    if len(old) == len(new) == 1:
        return [(0, 0)] if old[0].form == new[0].form else []
    words = [part.key.split() for part in new]
    likeness = []
    for n, part in enumerate(old):
        middle, own = n * len(new) // len(old), part.key.split()
        for m in range(max(0, middle - _REACH), min(len(new), middle + _REACH)):
            if part.form == new[m].form and (alike := _likeness(own, words[m])) >= _EDITED:
                likeness.append((-alike, n, m))
    chosen: list[tuple[int, int]] = []
    for _, n, m in sorted(likeness):
        at = bisect_left(chosen, (n, -1))
        follows = not at or chosen[at - 1][1] < m
        if follows and (at == len(chosen) or (n < chosen[at][0] and m < chosen[at][1])):
            chosen.insert(at, (n, m))
    return chosen


def _likeness(one: list[str], other: list[str]) -> float:
    shorter = min(len(one), len(other))
    if shorter < _FEWEST_WORDS:
        return fuzz.ratio(" ".join(one), " ".join(other)) / 100
    shared = LCSseq.similarity(one, other)
    return max(2 * shared / (len(one) + len(other)), _EDITED * (shared >= _CUT_DOWN * shorter))
