"""Text that knows which source each of its characters came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from thoughtls.strategies.text.spans import Span, width


class Origin(NamedTuple):
    source: int
    span: Span


@dataclass(frozen=True)
class Piece:
    text: str
    origin: Origin | None = None
    """None for the merge's own text: spacing, numbers, marks and drafts."""
    is_rewritten: bool = False
    """It stands for its origin in other words, as a new name or clause number does."""

    def part(self, start: int, end: int) -> "Piece":
        origin = self.origin
        if origin and not self.is_rewritten:
            origin = Origin(origin.source, Span(origin.span.start + start, origin.span.start + end))
        return Piece(self.text[start:end], origin, self.is_rewritten)


@dataclass(frozen=True)
class Patch:
    span: Span
    pieces: Sequence[Piece]


class Patchwork:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = tuple(piece for piece in pieces if piece.text)
        self.starts = (0, *accumulate(len(piece.text) for piece in self.pieces))
        self.text = "".join(piece.text for piece in self.pieces)

    @classmethod
    def of(cls, source: int, text: str) -> "Patchwork":
        return cls([Piece(text, Origin(source, Span(0, len(text))))])

    def cut(self, span: Span, patches: Iterable[Patch] = ()) -> list[Piece]:
        """The span, with these patches to it. Insertions at one place keep their order."""
        pieces, position = [], span.start
        for patch in sorted(patches, key=lambda each: each.span):
            pieces += [*self._between(position, patch.span.start), *patch.pieces]
            position = max(position, patch.span.end)
        return pieces + self._between(position, span.end)

    def patched(self, patches: Iterable[Patch]) -> "Patchwork":
        return Patchwork(self.cut(Span(0, len(self.text)), patches))

    def rewrite(self, span: Span, text: str) -> Patch:
        origins = self.origins(span)
        whole = origins and Origin(
            origins[0].source, Span(origins[0].span.start, origins[-1].span.end)
        )
        return Patch(span, [Piece(text, whole or None, is_rewritten=True)])

    def origins(self, span: Span) -> list[Origin]:
        return [piece.origin for piece in self._between(*span) if piece.origin]

    def _between(self, start: int, end: int) -> list[Piece]:
        pieces, index = [], bisect_right(self.starts, start) - 1
        while start < end and index < len(self.pieces):
            offset, following = self.starts[index], self.starts[index + 1]
            pieces.append(self.pieces[index].part(start - offset, min(end, following) - offset))
            start, index = following, index + 1
        return pieces


def substituted(pieces: Iterable[Piece], pattern: str, new: Callable[[str], str]) -> list[Piece]:
    """For spacing, which needs no origin."""
    whole = Patchwork(pieces)
    matches = re.finditer(pattern, whole.text)
    return [*whole.patched(Patch(Span(*m.span()), [Piece(new(m[0]))]) for m in matches).pieces]


def reindented(pieces: Sequence[Piece], remove: int, add: int) -> list[Piece]:
    """Every line but the first."""
    pattern = r"(?<=\n)[ \t]*(?=[^\n \t])" if remove != add else "(?!)"

    def shifted(old: str) -> str:
        """Tabs after the margin stay, since they may be a Makefile's."""
        is_spaced = old.startswith(" " * remove)
        return " " * add + (old[remove:] if is_spaced else " " * max(0, width(old) - remove))

    return substituted(pieces, pattern, shifted)


def lines_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    whole = Patchwork(pieces)
    return [whole.cut(Span(*line.span())) for line in re.finditer(r"(?m)^.*$", whole.text)]
