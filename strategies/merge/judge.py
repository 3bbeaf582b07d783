"""Judges each pair of counterparts: same or covered, conflicting, overlapping, or distinct."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rapidfuzz.fuzz import ratio

from thoughtls.strategies.merge.conflicts import amount_margin, conflict_margin
from thoughtls.strategies.merge.groups import Group, Groups
from thoughtls.strategies.merge.guards import Cover, cover, overlap
from thoughtls.strategies.merge.pairs import Pair, parallel_blocks, share_a_setting
from thoughtls.strategies.merge.sections import Sections

_RELATED = 0.45
"""The least mean of closeness and shared words at which a fold is considered."""
_UNRELATED = 0.55
"""Below this sum of the two, not even amounts are compared."""
_SUSPECT = 0.7
_OVERLAPPING = 0.85
_ADDITIONS = {"list item", "code", "link", "name", "party", "detail"}
"""The vetoes that a sentence which says more than either could lift."""


@dataclass(frozen=True)
class Fold:
    """A proposal, which no guard vetoes, that the keeper stand for the other."""

    keeper: Group
    other: Group
    cover: Cover
    closeness: float

    @property
    def doubt(self) -> tuple[int, float]:
        return len(self.cover.lacks), -self.closeness


@dataclass
class Judge:
    groups: Groups
    sections: Sections
    pairs: list[Pair]
    _covers: dict[tuple[Group, Group], Cover] = field(default_factory=dict)

    def fold_the_certain(self) -> None:
        """Folds where the keeper has every word, fact and condition, and narrows none."""
        for found in self._open_pairs():
            if fold := next((each for each in self._proposals(*found) if each.cover.certain), None):
                self.groups.fold(fold.other, fold.keeper)

    def doubtful_folds(self) -> list[Fold]:
        """Folds that the guards allow but cannot prove, the likeliest first."""
        best: dict[tuple[Group, Group], Fold] = {}
        for pair, one, other in self._open_pairs():
            if folds := list(self._proposals(pair, one, other)):
                best.setdefault((one, other), min(folds, key=lambda fold: fold.doubt))
        return sorted(best.values(), key=lambda fold: fold.doubt)

    def is_open(self, fold: Fold) -> bool:
        """Whether the decisions since it was proposed still allow it."""
        stands = all(self.groups[each.keeper] is each for each in (fold.keeper, fold.other))
        return stands and self._allows(fold.keeper, fold.other)

    def flag_conflicts(self) -> None:
        """Twice, since the items of two lists meet only once their lead-ins have."""
        for _ in range(2):
            self.fold_the_certain()
            margins = [
                (self._conflict_margin(pair, one, other), one, other)
                for pair, one, other in self._separate_pairs()
                if not one.sources & other.sources
            ]
            for margin, one, other in sorted(margins, key=lambda entry: -entry[0]):
                if (
                    margin > 0
                    and not one.sources & other.sources
                    and self._fit_one_list(one, other)
                ):
                    self.groups.oppose(one, other)
        self._judge_verbatim_blocks()

    def unsettled(self) -> list[tuple[Group, Group]]:
        """Close counterparts that are neither folded nor in conflict."""
        return list(self._counterparts(_SUSPECT))

    def overlapping(self) -> list[tuple[Group, Group]]:
        """Counterparts that say much the same, each with something of its own."""
        return [pair for pair in self._counterparts(_OVERLAPPING) if self._can_combine(*pair)]

    def _can_combine(self, one: Group, other: Group) -> bool:
        covers = self._cover(one, other), self._cover(other, one)
        return (
            overlap(one.reading, other.reading) >= 0.7
            and all(found.lacks and found.vetoes <= _ADDITIONS for found in covers)
            and not any(each.targets or "](#" in each.wording for each in (one, other))
            and self.sections.reaches(one.keeper.block, other.keeper.block)
        )

    def _counterparts(self, closeness: float) -> Iterator[tuple[Group, Group]]:
        taken: set[Group] = set()
        for pair, one, other in self._open_pairs():
            is_free = not (one.rivals or other.rivals or {one, other} & taken)
            is_close = pair.together and pair.closeness >= closeness
            if is_free and is_close and not one.sources & other.sources:
                taken |= {one, other}
                yield one, other

    def _judge_verbatim_blocks(self) -> None:
        for first, second in parallel_blocks(self.groups, self.sections):
            one, other = self.groups[first], self.groups[second]
            if one.sources & other.sources:
                continue
            likeness = ratio(one.wording[:2000], other.wording[:2000])
            if one.wording == other.wording and not other.rivals:
                self.groups.fold(other, one)
            elif likeness >= (50 if first.lead_in else 80):
                self.groups.oppose(one, other)

    def _separate_pairs(self) -> Iterator[tuple[Pair, Group, Group]]:
        groups = self.groups
        for pair in self.pairs:
            one, other = sorted((groups[pair.one], groups[pair.other]), key=groups.order)
            if one.slot is not other.slot:
                yield pair, one, other

    def _open_pairs(self) -> Iterator[tuple[Pair, Group, Group]]:
        for pair, one, other in self._separate_pairs():
            if share_a_setting(one.keeper, other.keeper, self.groups):
                yield pair, one, other

    def _fit_one_list(self, one: Group, other: Group) -> bool:
        """A conflict stands in one place, so it can complete only one lead-in."""
        clauses = [group.keeper for each in (one, other) for group in each.rivals or [each]]
        lead_ins = {self.groups[each.lead_in].slot for each in clauses if each.lead_in}
        is_nested = lead_ins and any(each.introduces and not each.lead_in for each in clauses)
        return len(lead_ins) <= 1 and not is_nested

    def _proposals(self, pair: Pair, one: Group, other: Group) -> Iterator[Fold]:
        if (pair.closeness + overlap(one.reading, other.reading)) / 2 >= _RELATED:
            for keeper, folded in ((one, other), (other, one)):
                if self._allows(keeper, folded):
                    yield Fold(keeper, folded, self._cover(keeper, folded), pair.closeness)

    def _allows(self, keeper: Group, other: Group) -> bool:
        if other.rivals or keeper.keeper.source in other.sources:
            return False
        # A source that says a thing twice, such as a step, means it twice.
        repeats = (
            self.groups.first_reading(each).keys
            for each in keeper.members
            if each.source in other.sources
        )
        if any(keys & other.reading.keys for keys in repeats):
            return False
        if keeper.keeper.antecedent and not other.keeper.antecedent:
            return False
        if self._cover(keeper, other).vetoes:
            return False
        is_same_target = self.groups.are_one_target
        return all(
            any(is_same_target(a, b) for a in keeper.targets) for b in other.targets
        ) and all(
            self.sections.reaches(keeper.keeper.block, member.block)
            and (
                member is other.keeper
                or not cover(keeper.reading, self.groups.first_reading(member)).vetoes
            )
            for member in other.members
        )

    def _cover(self, keeper: Group, other: Group) -> Cover:
        if (keeper, other) not in self._covers:
            context = self.sections.title_keys(keeper.keeper.block)
            self._covers[keeper, other] = cover(keeper.reading, other.reading, context)
        return self._covers[keeper, other]

    def _conflict_margin(self, pair: Pair, one: Group, other: Group) -> float:
        if pair.closeness + overlap(one.reading, other.reading) < _UNRELATED:
            return -1.0
        forward, backward = self._cover(one, other), self._cover(other, one)
        if not all(found.vetoes or found.lacks for found in (forward, backward)):
            return -1.0
        if not share_a_setting(one.keeper, other.keeper, self.groups):
            return amount_margin(one.reading, other.reading, forward, pair)
        if one.keeper.introduces and forward.vetoes & {"negation", "obligation", "opposite"}:
            return -1.0  # "You may:" and "You may not:" head different lists.
        return conflict_margin(one.reading, other.reading, forward, backward, pair)
