"""What is left of a later source once its verdicts are applied."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.read.document import Clause, Document
from thoughtls.strategies.text.outline import Node
from thoughtls.strategies.text.spans import Span


class Remainder:
    def __init__(self, other: Document, verdicts: Sequence[Verdict]) -> None:
        self._other = other
        self._taken = sorted(verdict.span(verdict.theirs) for verdict in verdicts)
        self._verdicts: dict[Node, list[Verdict]] = defaultdict(list)
        for verdict in verdicts:
            self._verdicts[verdict.theirs.node].append(verdict)

    def is_taken(self, span: Span) -> bool:
        index = bisect_right(self._taken, span.start, key=lambda each: each.start) - 1
        return index >= 0 and self._taken[index].holds(span)

    def prose(self, node: Node) -> list[Span]:
        """The node's own sentences that stay."""
        own = (clause.span for clause in self._other.own[node])
        spans = [Span(start, min(end, node.body.end)) for start, end in own] or [node.body]
        return [span for span in spans if span.start < span.end and not self.is_taken(span)]

    def has_text(self, node: Node) -> bool:
        return any(map(self.prose, node.walk()))

    def keepers(self, node: Node) -> list[Node]:
        """The spine's node for each of this one's clauses that was taken."""
        return [verdict.ours.node for verdict in self._verdicts[node]]

    def shared_lead_in(self, node: Node) -> Clause | None:
        """The spine's sentence that now leads into this node's list."""
        return next((each.ours for each in self._verdicts[node] if each.theirs.led_to), None)
