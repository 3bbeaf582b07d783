"""Judges each pair of counterparts: same or covered, conflicting, overlapping, or distinct."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rapidfuzz.fuzz import ratio

from thoughtls.strategies.merge.conflicts import conflict_margin
from thoughtls.strategies.merge.groups import Group, Groups
from thoughtls.strategies.merge.guards import Cover, cover, overlap
from thoughtls.strategies.merge.meaning import Meanings
from thoughtls.strategies.merge.pairs import Pair, parallel_blocks, share_a_setting
from thoughtls.strategies.merge.sections import Sections

_SAME_SUBJECT = 0.5
_OVERLAPPING = 0.85


@dataclass(frozen=True)
class Fold:
    """A proposal that the keeper stand for the other, which no guard vetoes."""

    keeper: Group
    other: Group
    cover: Cover
    pair: Pair


@dataclass
class Judge:
    groups: Groups
    sections: Sections
    meanings: Meanings
    pairs: list[Pair]
    _covers: dict[tuple[Group, Group], Cover] = field(default_factory=dict)

    def fold_the_certain(self) -> None:
        """Folds where the keeper has every word, fact and condition, and narrows none."""
        for pair, one, other in self._open_pairs():
            folds = (fold for fold in self._proposals(pair, one, other) if fold.cover.certain)
            if fold := next(folds, None):
                self.groups.fold(fold.other, fold.keeper)

    def doubtful_folds(self) -> list[Fold]:
        """Folds that the guards allow but cannot prove, since the words differ."""
        best = (
            min(self._proposals(*found), key=lambda fold: len(fold.cover.lacks), default=None)
            for found in self._open_pairs()
        )
        return list({(fold.keeper, fold.other): fold for fold in best if fold}.values())

    def is_open(self, fold: Fold) -> bool:
        """Whether the decisions since it was proposed still allow it."""
        stands = all(self.groups[each.keeper] is each for each in (fold.keeper, fold.other))
        return stands and self._allows(fold.keeper, fold.other)

    def flag_conflicts(self) -> None:
        margins = [
            (self._conflict_margin(pair, one, other), one, other)
            for pair, one, other in self._open_pairs()
            if not one.sources & other.sources
        ]
        for margin, one, other in sorted(margins, key=lambda entry: -entry[0]):
            if margin > 0 and not one.sources & other.sources:
                self.groups.oppose(one, other)

    def flag_conflicting_blocks(self) -> None:
        for one, other in parallel_blocks(self.groups, self.sections):
            if one.sources & other.sources:
                continue
            if one.wording == other.wording and not other.rivals:
                self.groups.fold(other, one)
            elif ratio(one.wording[:2000], other.wording[:2000]) >= (
                50 if one.keeper.lead_in else 80
            ):
                self.groups.oppose(one, other)

    def overlapping(self) -> list[tuple[Group, Group]]:
        """Disjoint pairs that say much the same, each with something of its own."""
        found, taken = [], set[Group]()
        for pair, one, other in self._open_pairs():
            is_free = not (one.rivals or other.rivals or {one, other} & taken)
            if is_free and pair.together and pair.closeness >= _OVERLAPPING:
                vetoes = self._cover(one, other).vetoes & self._cover(other, one).vetoes
                plain = all(each.comparable == each.wording for each in (one, other))
                if plain and vetoes <= {"list item"} and not one.sources & other.sources:
                    found.append((one, other))
                    taken |= {one, other}
        return found

    def _open_pairs(self) -> Iterator[tuple[Pair, Group, Group]]:
        for pair in self.pairs:
            one, other = sorted(
                (self.groups[pair.one], self.groups[pair.other]), key=self.groups.order
            )
            if one.slot is not other.slot and share_a_setting(
                one.keeper, other.keeper, self.groups, self.meanings
            ):
                yield pair, one, other

    def _proposals(self, pair: Pair, one: Group, other: Group) -> Iterator[Fold]:
        if pair.closeness < _SAME_SUBJECT and overlap(one.reading, other.reading) < 0.6:
            return
        for keeper, folded in ((one, other), (other, one)):
            if self._allows(keeper, folded):
                yield Fold(keeper, folded, self._cover(keeper, folded), pair)

    def _allows(self, keeper: Group, other: Group) -> bool:
        # A source that says a thing twice, such as a step, means it twice.
        if other.rivals or keeper.keeper.source in other.sources:
            return False
        shared = keeper.sources & other.sources
        if shared and len(keeper.reading.keys) < 2 * len(other.reading.keys):
            return False
        if keeper.keeper.antecedent and not other.keeper.antecedent:
            return False
        return not self._cover(keeper, other).vetoes and all(
            self.sections.reaches(keeper.keeper.block, member.block) for member in other.members
        )

    def _cover(self, keeper: Group, other: Group) -> Cover:
        if (keeper, other) not in self._covers:
            found = self._covers[keeper, other] = cover(keeper.reading, other.reading)
            said_by_title = self.sections.title_keys(keeper.keeper.block)
            found.lacks = [t for t in found.lacks if t.kind != "word" or t.key not in said_by_title]
        return self._covers[keeper, other]

    def _conflict_margin(self, pair: Pair, one: Group, other: Group) -> float:
        forward, backward = self._cover(one, other), self._cover(other, one)
        if not (forward.vetoes and backward.vetoes):
            return -1.0
        if one.keeper.introduces and forward.vetoes & {"negation", "obligation", "opposite"}:
            return -1.0  # "You may:" and "You may not:" head different lists.
        return conflict_margin(one.reading, other.reading, forward, backward, pair.closeness)
