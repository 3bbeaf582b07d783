"""Pairs the clauses that may be counterparts, and says whether their settings let them meet."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from thoughtls.strategies.merge.document import Clause
from thoughtls.strategies.merge.groups import Group, Groups, is_ticked, list_kind
from thoughtls.strategies.merge.meaning import Meanings
from thoughtls.strategies.merge.neighbours import similar_pairs
from thoughtls.strategies.merge.sections import Sections

_NEIGHBOURS = 6
_UNRELATED = 0.3
_SAME_SECTION_BONUS = 0.1
_LONGEST = 2500
"""A longer clause is folded only into its exact copy."""


@dataclass(frozen=True)
class Pair:
    one: Clause
    other: Clause
    cosine: float
    together: bool
    """Whether the two end up in one section."""

    @property
    def closeness(self) -> float:
        return self.cosine + _SAME_SECTION_BONUS * self.together


def candidate_pairs(groups: Groups, sections: Sections, meanings: Meanings) -> list[Pair]:
    """Lead-ins come before their items, and the closest first."""
    clauses = [group.keeper for group in groups if is_prose(group.keeper)]
    owners = {name: n for n, name in enumerate(dict.fromkeys(each.source for each in clauses))}
    vectors = np.array([meanings.of(clause.wording) for clause in clauses])
    near = similar_pairs(
        vectors, [owners[each.source] for each in clauses], _NEIGHBOURS, _UNRELATED
    )
    pairs = []
    for (first, second), cosine in near.items():
        one, other = clauses[first], clauses[second]
        if sections.may_meet(one.block, other.block):
            pairs.append(Pair(one, other, cosine, sections.are_together(one.block, other.block)))
    return sorted(pairs, key=lambda pair: (_depth(pair.one), -pair.closeness))


def is_prose(clause: Clause) -> bool:
    block = clause.block
    is_short = len(clause.text) <= _LONGEST and "\n\n" not in clause.text
    return block.form != "verbatim" and clause is not block.title and is_short


def share_a_setting(one: Clause, other: Clause, groups: Groups, meanings: Meanings) -> bool:
    """Whether two clauses complete the same lead-in, and "this" means the same in both."""
    if list_kind(one) != list_kind(other) or is_ticked(one) != is_ticked(other):
        return False
    if one.lead_in or other.lead_in:
        return bool(one.lead_in and other.lead_in) and _slot(one.lead_in, groups) is _slot(
            other.lead_in, groups
        )
    if one.antecedent and other.antecedent:
        return _slot(one.antecedent, groups) is _slot(other.antecedent, groups)
    return True


def parallel_blocks(groups: Groups, sections: Sections) -> list[tuple[Group, Group]]:
    """Code blocks, tables and quotations that follow the same words in different sources."""
    places: dict[object, list[Group]] = {}
    for group in groups:
        clause = group.keeper
        if clause.block.form == "verbatim" and clause.block.parent:
            place = (
                sections.host(clause.block.section),
                _slot(clause.lead_in or clause.antecedent, groups),
            )
            places.setdefault(place, []).append(group)
    return [pair for found in places.values() for pair in combinations(found[:50], 2)]


def _slot(clause: Clause | None, groups: Groups) -> Group | None:
    return groups[clause].slot if clause else None


def _depth(clause: Clause) -> int:
    return 1 + _depth(clause.lead_in) if clause.lead_in else int(clause.antecedent is not None)
