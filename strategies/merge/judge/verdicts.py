"""What is decided about a clause of a later source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.read.document import Clause
from thoughtls.strategies.text.spans import Span


@dataclass(frozen=True)
class Verdict:
    kind: Literal["same", "covered", "conflict", "combined"]
    ours: Clause
    theirs: Clause
    draft: str = ""
    """What replaces our sentence when they are combined. Without one, their sentence does."""

    def span(self, clause: Clause) -> Span:
        """A lead-in is in conflict together with what it leads into."""
        led_to = clause.led_to if self.kind == "conflict" else 0
        return Span(clause.span.start, max(clause.span.end, led_to))


def one_to_one(pairs: Iterable[Pair]) -> list[Pair]:
    """Each clause keeps its first pair."""
    taken: set[Clause] = set()
    chosen = []
    for pair in pairs:
        if pair.ours not in taken and pair.theirs not in taken:
            taken |= {pair.ours, pair.theirs}
            chosen.append(pair)
    return chosen


def still_open(pairs: Iterable[Pair], verdicts: Sequence[Verdict]) -> list[Pair]:
    judged = {clause for verdict in verdicts for clause in (verdict.ours, verdict.theirs)}
    return [pair for pair in pairs if pair.ours not in judged and pair.theirs not in judged]
