"""Merges the versions level by level, so that each conflict is as small as it can be."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from thoughtls.strategies.merge.ledger import Fate
from thoughtls.strategies.merge.patchwork import Patchwork, Piece
from thoughtls.strategies.merge.versions import accounting
from thoughtls.strategies.merge.versions.diff import Diff, diff, regions
from thoughtls.strategies.merge.versions.marking import Strand, anchor, as_written, joined, marked
from thoughtls.strategies.merge.versions.moves import Move, Ordered
from thoughtls.strategies.merge.versions.parts import Part, Passage
from thoughtls.strategies.merge.versions.sameness import Sameness, contains


class Woven(NamedTuple):
    strands: Sequence[Strand]
    fates: Sequence[Fate] = ()
    conflicts: int = 0


@dataclass(frozen=True)
class Weaver:
    """Without a base, the first version is the reference, and every difference is a conflict."""

    names: Sequence[str]
    order: Ordered
    sameness: Sameness
    has_base: bool
    first_wins: bool

    def document(self) -> Woven:
        return self._sequence(self.order.diffs, self.order.disputed)

    def spacing(self, old: Piece, pieces: Iterable[Piece]) -> Piece:
        """Of text that says nothing: the first version's, unless only another changed it."""
        first, *rest = pieces
        changed = (each for each in (first, *rest) if self.has_base and each.text != old.text)
        return next(changed, first)

    def _sequence(self, diffs: Sequence[Diff], moves: Sequence[Move] = ()) -> Woven:
        reference = diffs[0].reference
        places = {part: 2 * n + 1 for n, part in enumerate(reference)}
        spans = [(places[move.parts[0]], places[move.parts[-1]]) for move in moves]
        found = regions(diffs, spans, joins_reorderings=not self.has_base)
        indexes = [bisect_right(found, first, key=lambda each: each[0]) - 1 for first, _ in spans]
        numbers = {index: number for number, index in enumerate(sorted(set(indexes)), 1)}
        placed = [
            (
                places.get(move.after, -1) + 0.5 if move.after else -1,
                Woven([anchor(numbers[index], move.source)]),
            )
            for move, index in zip(moves, indexes, strict=True)
            if not self.first_wins
        ]
        for index, (start, end) in enumerate(found):
            old, sides = (
                reference[start // 2 : (end + 1) // 2],
                [d.within((start, end)) for d in diffs],
            )
            if index in numbers:
                placed.append((start, self._conflict(old, sides, numbers[index])))
            elif start == end and old and all(len(side) == 1 for side in sides):
                placed.append((start, self._part(old[0], [side[0] for side in sides])))
            else:
                placed.append((start, self._passage(old, sides)))
        wovens = [woven for _, woven in sorted(placed, key=lambda each: each[0])]
        return Woven(
            [strand for each in wovens for strand in each.strands],
            [fate for each in wovens for fate in each.fates],
            sum(each.conflicts for each in wovens),
        )

    def _passage(self, old: Passage, sides: Sequence[Passage]) -> Woven:
        """Where some version added, removed or replaced whole parts."""
        changed = [side for side in sides if not self.sameness.are_same(old, side)]
        if not changed:
            respaced = (side for side in sides if [p.text for p in side] != [p.text for p in old])
            return self._taken(old, sides, next(respaced, sides[0]) if self.has_base else sides[0])
        if not self.has_base:
            return self._conflict(old, sides)
        for side in changed:
            if all(
                self.sameness.are_same(side, each) or (not old and _holds(side, each))
                for each in changed
            ):
                return self._taken(old, sides, side)
        if all(_holds(old, side) for side in sides):
            kept = [part for part in sides[0] if all(_holds(side, [part]) for side in sides)]
            return self._taken(old, sides, kept)
        return self._conflict(old, sides)

    def _part(self, old: Part, parts: Passage) -> Woven:
        """One that every version has, perhaps edited."""
        sides = [[part] for part in parts]
        changed = [part for part in parts if part.text != old.text]
        if not self.has_base:
            changed = [part for part in changed if not self.sameness.are_same([old], [part])]
        woven = self._inside(old, parts) if changed else self._taken([old], sides, sides[0])
        woven = woven or (self._combined(old, parts, changed) if self.has_base else None)
        if not woven:
            return self._conflict([old], sides)
        gap = self.spacing(old.edition.piece(old.gap), (p.edition.piece(p.gap) for p in parts))
        return woven._replace(strands=[woven.strands[0]._replace(gap=gap)])

    def _inside(self, old: Part, parts: Passage) -> Woven | None:
        """Sentence by sentence, or row by row, if a mark can stand between those."""
        # The first version's marker stands for all, which it cannot if only some have one.
        states = {(part.is_ticked, bool(part.block.label)) for part in parts}
        has_one_state = self.has_base or len(states) == 1
        if (
            old.clauses == [old]
            or any(part.form != old.form for part in parts)
            or not has_one_state
        ):
            return None
        inner = self._inner(old, parts)
        return inner._replace(
            strands=[as_written(parts[:1])._replace(pieces=inner.strands[0].pieces)]
        )

    def _inner(self, old: Part, parts: Passage) -> Woven:
        inner = self._sequence([diff(old.parts, part.parts) for part in parts])
        ticked = [part for part in parts if part.is_ticked != old.is_ticked] or parts
        marker = self.spacing(
            old.edition.piece(old.marker), (p.edition.piece(p.marker) for p in ticked)
        )
        return inner._replace(strands=[Strand(Piece(""), [marker, *joined(inner.strands)[1:]])])

    def _combined(self, old: Part, parts: Passage, changed: Passage) -> Woven | None:
        """Edits to one sentence, row or piece of code, unless one would undo or alter another."""
        sides = [[part] for part in parts]
        if len({part.text for part in changed}) == 1:
            return self._taken([old], sides, sides[parts.index(changed[0])])
        edits = [part for part in changed if not self.sameness.touches_only_markup(old, part)]
        can_divide = old.form != "word" and all(part.form == old.form for part in parts)
        if can_divide and (old.form in ("code", "row") or len({part.key for part in edits}) <= 1):
            # Words and lines of code can hold no mark, and the first version must not win there.
            inner = Weaver(self.names, self.order, self.sameness, True, False)._inner(old, parts)
            if not inner.conflicts:
                text = Patchwork(inner.strands[0].pieces).text
                taken = self._taken([old], sides, sides[parts.index(changed[0])], changed)
                piece = changed[0].edition.rewritten(changed[0].span, text)
                return taken._replace(strands=[taken.strands[0]._replace(pieces=[piece])])
        edits = [part for part in changed if not self.sameness.are_same([old], [part])]
        has_words = can_divide and old.form not in ("code", "row")
        for edit in edits or changed:
            if all(
                each.key == edit.key or (has_words and contains(old, edit, each)) for each in edits
            ):
                return self._taken([old], sides, sides[parts.index(edit)])
        return None

    def _taken(
        self, old: Passage, sides: Sequence[Passage], winner: Passage, editors: Passage = ()
    ) -> Woven:
        """One version's text stands for the passage."""
        others: list[Passage] = [
            [part for part in side if part not in winner] for side in sides if side is not winner
        ]
        if self.has_base and (editors or not self.sameness.are_same(old, winner)):
            names = [each.edition.name for each in editors] or [
                name
                for name, side in zip(self.names, sides, strict=True)
                if not self.sameness.are_same(old, side)
            ]
            fates = accounting.of_a_change(old, winner, others, " and ".join(names))
        else:
            mover = self.order.applied.get(old[0]) if old else None
            others += [old] if self.has_base else []
            fates = accounting.of_copies(winner, others, mover and f"moved by {mover}")
        return Woven([as_written(winner)] if winner else [], [*fates])

    def _conflict(self, old: Passage, sides: Sequence[Passage], move: int | None = None) -> Woven:
        base = [old] if self.has_base else []
        if self.first_wins:
            overruled = accounting.of_all("overruled", [*sides[1:], *base], sides[0])
            return Woven([as_written(sides[0])] if sides[0] else [], [*overruled])
        fates = [
            *accounting.of_all("conflict", sides),
            *accounting.of_all("replaced", base, [*chain(*sides)]),
        ]
        return Woven([marked(dict(zip(self.names, sides, strict=True)), move)], fates, 1)


def _holds(passage: Passage, parts: Passage) -> bool:
    """Whether it has those parts, in their order."""
    keys = (part.key for part in passage)
    return all(part.key in keys for part in parts)
