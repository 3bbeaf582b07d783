"""Reasons why one sentence cannot stand for another. No model can overrule them."""

from collections.abc import Iterator

from thoughtls.strategies.merge.read.document import Clause

_LIMITS = frozenset({"if", "unless", "despite", "least", "most"})
"""A rule with one of these says less than the rule without it."""
_ORDER = frozenset({"before", "after"})
_WEAK = frozenset({"may", "should", "past"})


def objections(keeping: Clause, folding: Clause) -> Iterator[str]:
    keeper, folded = keeping.wording, folding.wording
    ours, theirs = keeper.logic | keeping.stance, folded.logic | folding.stance
    if ours & _ORDER and theirs & _ORDER and not ours & theirs & _ORDER:
        yield "the order differs"
    if theirs - ours - _ORDER - {"must"} or ("must" in theirs - ours and ours & _WEAK):
        yield "a duty, denial or limit is missing"
    if (ours - theirs) & _LIMITS or (ours & _WEAK and not theirs & _WEAK and "must" not in ours):
        yield "the keeper holds under a condition, or less firmly"
    if "not" in ours - theirs and len(keeper.words) < 2 * len(folded.words):
        yield "the keeper denies it"
    for kind in {value.kind for value in (*keeper.values, *folded.values)}:
        kept, lost = keeper.amounts(kind), folded.amounts(kind)
        if lost - kept or (kept - lost and kind not in ("literal", "number", "date")):
            yield f"a {kind} differs"
    if keeper.symbols != folded.symbols:
        yield "a sign or symbol differs"
    is_passive = (keeper.subject in folded.words) != (folded.subject in keeper.words)
    if keeper.subject and folded.subject and keeper.subject != folded.subject and not is_passive:
        yield "another party acts"
    if set(folded.names) - set(keeper.words):
        yield "a name is missing"
