"""Pairs the clauses that may be counterparts, and says whether their settings let them meet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from thoughtls.strategies.merge.document import Block, Clause, Document
from thoughtls.strategies.merge.groups import Group, Groups, is_ticked, list_kind
from thoughtls.strategies.merge.meaning import Meanings
from thoughtls.strategies.merge.neighbours import similar_pairs
from thoughtls.strategies.merge.sections import Sections

_UNRELATED = 0.4
_UNRELATED_IN_SECTION = 0.15
_READ_TOGETHER = 0.72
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

    @cached_property
    def closeness(self) -> float:
        """Two short sections on one topic say much about their clauses."""
        sections = (clause.block.section for clause in (self.one, self.other))
        are_short = all(each.title and not [*islice(each.all_clauses(), 3, 4)] for each in sections)
        return self.cosine + _SAME_SECTION_BONUS * self.together * (2 if are_short else 1)


def texts_to_embed(documents: Sequence[Document]) -> list[str]:
    clauses = (clause for each in documents for part in each.parts for clause in part.all_clauses())
    return [clause.wording for clause in clauses if clause.block.form != "verbatim"]


def candidate_pairs(groups: Groups, sections: Sections, meanings: Meanings) -> list[Pair]:
    """Each clause's nearest, overall and in its section. Lead-ins first, then the closest."""
    clauses = [group.keeper for group in groups if is_prose(group.keeper)]
    by_section: dict[Block, list[Clause]] = {}
    for clause in clauses:
        by_section.setdefault(sections.destination(clause.block), []).append(clause)
    near = _nearest(clauses, meanings, 4, _UNRELATED)
    for neighbours in by_section.values():
        near |= _nearest(neighbours, meanings, 4, _UNRELATED_IN_SECTION)
    pairs = [
        Pair(one, other, cosine, sections.are_together(one.block, other.block))
        for (one, other), cosine in near.items()
        if sections.may_meet(one.block, other.block)
    ]
    return sorted(pairs, key=lambda pair: (_depth(pair.one), -pair.closeness))


def _nearest(
    clauses: list[Clause], meanings: Meanings, count: int, floor: float
) -> dict[tuple[Clause, Clause], float]:
    owners = {name: n for n, name in enumerate(dict.fromkeys(each.source for each in clauses))}
    if len(owners) < 2:
        return {}
    vectors = np.array([meanings.of(clause.wording) for clause in clauses])
    near = similar_pairs(vectors, [owners[each.source] for each in clauses], count, floor)
    return {(clauses[one], clauses[other]): cosine for (one, other), cosine in near.items()}


def counterparts(pairs: Sequence[Pair]) -> dict[Clause, Clause]:
    """For a clause, the closest of an earlier source in its section, to be read beside it."""
    close = (pair for pair in reversed(pairs) if pair.together and pair.closeness >= _READ_TOGETHER)
    return {pair.other: pair.one for pair in close}


def is_prose(clause: Clause) -> bool:
    block = clause.block
    is_short = len(clause.text) <= _LONGEST and "\n\n" not in clause.text
    return block.form != "verbatim" and clause is not block.title and is_short


def share_a_setting(one: Clause, other: Clause, groups: Groups) -> bool:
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


def parallel_blocks(groups: Groups, sections: Sections) -> list[tuple[Clause, Clause]]:
    """Code blocks, tables and quotations that follow the same words in different sources."""
    places: dict[object, list[Clause]] = {}
    for group in groups:
        clause = group.keeper
        if clause.block.form == "verbatim" and clause.block.parent:
            section = None if clause.lead_in else sections.host(clause.block.section)
            place = section, _slot(clause.lead_in or clause.antecedent, groups)
            places.setdefault(place, []).append(clause)
    return [pair for found in places.values() for pair in combinations(found[:50], 2)]


def _slot(clause: Clause | None, groups: Groups) -> Group | None:
    return groups[clause].slot if clause else None


def _depth(clause: Clause) -> int:
    return 1 + _depth(clause.lead_in) if clause.lead_in else int(clause.antecedent is not None)
