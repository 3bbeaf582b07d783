"""Whether two clauses give different answers to one question."""

from thoughtls.strategies.merge.guards import Cover, overlap
from thoughtls.strategies.merge.lexicon import FOREIGN_NEGATIONS
from thoughtls.strategies.merge.terms import DIMENSIONS, Reading, Term

_LIKENESS_NEEDED = {
    "value": 0.42,
    "one-sided value": 0.62,
    "literal": 0.66,
    "logic": 0.68,
    "exception": 0.7,
    "name": 0.78,
    "bare number": 0.7,
    "foreign": 0.85,
}
"""How alike the rest of two clauses must be for each kind of difference to be a disagreement."""

_LOGIC = {"negation", "obligation", "opposite", "order", "conjunction"}


def conflict_margin(
    one: Reading, other: Reading, forward: Cover, backward: Cover, closeness: float
) -> float:
    """Above zero for a conflict, and higher for a clearer one."""
    likeness = (closeness + overlap(one, other)) / 2
    kinds = _differences(one, other, forward, backward)
    return max((likeness - _LIKENESS_NEEDED[kind] for kind in kinds), default=-1.0)


def _differences(one: Reading, other: Reading, forward: Cover, backward: Cover) -> set[str]:
    mine, theirs = forward.adds, forward.lacks
    in_both = _kinds(mine) & _kinds(theirs)
    in_either = _kinds(mine) | _kinds(theirs)
    measured = set(DIMENSIONS) - {"number"}
    found = {
        "value": in_both & measured,
        "bare number": "number" in in_both,
        "literal": in_both & {"code", "link", "quotation"},
    }
    if not (one.english and other.english):
        negates = any(term.text.lower() in FOREIGN_NEGATIONS for term in mine + theirs)
        found["foreign"] = negates
    else:
        narrowed = _kinds(forward.narrows) | _kinds(backward.narrows)
        found |= {
            "one-sided value": narrowed & measured,
            "logic": forward.vetoes & backward.vetoes & _LOGIC or "limit" in in_both,
            "exception": any(term.key in ("unless", "without") for term in mine + theirs)
            and in_either,
            "name": in_both & {"name", "party"},
        }
    return {kind for kind, present in found.items() if present}


def _kinds(terms: list[Term]) -> set[str]:
    return {term.kind for term in terms}
