"""The fates of a passage's clauses, and who changed them."""

from collections.abc import Iterator, Sequence

from thoughtls.strategies.merge.ledger import Fate, FateName
from thoughtls.strategies.merge.versions.parts import Part, Passage


def of_copies(winner: Passage, others: Sequence[Passage], change: str | None) -> Iterator[Fate]:
    """Every other version says the same."""
    shown = _clauses(winner)
    yield from (Fate("kept", [each.origin], change=change) for each in shown if change)
    for clauses in map(_clauses, others):
        keepers = shown if len(shown) == len(clauses) else shown[:1] * len(clauses)
        for clause, keeper in zip(clauses, keepers, strict=False):
            yield Fate("folded", [clause.origin], keeper.origin)


def of_a_change(
    base: Passage, winner: Passage, others: Sequence[Passage], by: str
) -> Iterator[Fate]:
    shown = {clause.key: clause for clause in _clauses(winner)}
    old = {clause.key for clause in _clauses(base)}
    new = [clause for clause in _clauses(winner) if clause.key not in old]
    change = f"{'edited' if old - shown.keys() else 'added'} by {by}"
    yield from (Fate("kept", [clause.origin], change=change) for clause in new)
    for clause in (clause for passage in (*others, base) for clause in _clauses(passage)):
        if clause.key in shown:
            yield Fate("folded", [clause.origin], shown[clause.key].origin)
        elif new:
            yield Fate("replaced", [clause.origin], new[0].origin, change=change)
        else:
            yield Fate("deleted", [clause.origin], change=f"deleted by {by}")


def of_all(name: FateName, passages: Sequence[Passage], into: Passage = ()) -> Iterator[Fate]:
    keeper = next((clause.origin for clause in _clauses(into)), None)
    return (Fate(name, [part.origin for part in each], keeper) for each in passages if each)


def _clauses(passage: Passage) -> list[Part]:
    return [clause for part in passage for clause in part.clauses]
