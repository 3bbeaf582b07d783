"""The merged text with the other side taken in each conflict, and who proposes each part."""

from bisect import bisect_right
from dataclasses import dataclass

from thoughtls.strategies.merge.marks import MarkedConflict
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.merge.settling import edits, settled
from thoughtls.strategies.text.spans import Span

MERGE_AUTHOR = "thought-ls"


@dataclass(frozen=True)
class Dispute:
    conflict: MarkedConflict
    author: str
    places: list[Span]
    """In the proposed text: where the mark was, and the other places of a move."""

    def holds(self, words: str) -> bool:
        return any(words.strip() in " ".join(v.text.split()) for v in self.conflict.versions)

    def touches(self, span: Span) -> bool:
        return any(span.start <= place.end and place.start <= span.end for place in self.places)


class Proposal:
    def __init__(self, merged: Merged) -> None:
        self._merged = merged
        self._spine = merged.sources[0].name
        choices = [(each, self._theirs(each)) for each in merged.conflicts]
        self.text = settled(merged.text, choices)
        self._old: list[Span] = [Span(0, 0)]
        self._new: list[Span] = [Span(0, 0)]
        for span, words in edits(merged.text, choices):
            start = span.start + self._new[-1].end - self._old[-1].end
            self._old.append(span)
            self._new.append(Span(start, start + len(words)))
        starts = [span.start for span in self._old]
        self.disputes = [
            Dispute(
                conflict,
                conflict.versions[index].source,
                [
                    self._new[bisect_right(starts, start) - 1]
                    for start in (conflict.start, *(span.start for _, span in conflict.anchors))
                ],
            )
            for conflict, index in choices
        ]

    def with_ours(self) -> str:
        """The merged text with the spine's side of each conflict."""
        choices = [(each, self._ours(each)) for each in self._merged.conflicts]
        return settled(self._merged.text, choices)

    def author(self, span: Span, deleted: str) -> str:
        """Of a change that gives this span of the proposed text, and removes these words."""
        if touched := [each for each in self.disputes if each.touches(span)]:
            return next((each for each in touched if each.holds(deleted)), touched[0]).author
        names = [source.name for source in self._merged.sources]
        index = bisect_right(self._new, span.start, key=lambda each: each.start) - 1
        shift = self._old[index].end - self._new[index].end
        for origin in self._merged.patchwork.origins(Span(span.start + shift, span.end + shift)):
            if origin.source and not deleted:
                return names[origin.source]
        for entry in self._merged.clauses if deleted.strip() else ():
            if entry.change and (deleted.strip() in entry.text or entry.text in deleted):
                by = entry.change.partition(" by ")[2]
                if by in names[1:]:
                    return by
        origins = self._merged.patchwork.origins(Span(span.start + shift, span.end + shift))
        others = (names[origin.source] for origin in origins if origin.source)
        return next(others, names[1] if len(names) == 2 else MERGE_AUTHOR)

    def _ours(self, conflict: MarkedConflict) -> int:
        return next((i for i, v in enumerate(conflict.versions) if v.source == self._spine), 0)

    def _theirs(self, conflict: MarkedConflict) -> int:
        """The first version that differs from ours, if only in its place."""
        ours = self._ours(conflict)
        others = [i for i in range(len(conflict.versions)) if i != ours]
        differing = [i for i in others if conflict.versions[i].text != conflict.versions[ours].text]
        moved = [i for i in others if conflict.versions[i].source in dict(conflict.anchors)]
        return [*differing, *moved, *others, ours][0]
