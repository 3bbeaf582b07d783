"""Checks the result against the sources themselves, so that a misreading cannot hide a loss."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from thoughtls.strategies.merge.ledger import Fate, Lines, entries
from thoughtls.strategies.merge.marks import find_conflicts
from thoughtls.strategies.merge.patchwork import Origin, Patchwork, Piece
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.text.pages import PAGE_NUMBER
from thoughtls.strategies.text.spans import Span
from thoughtls.strategies.tools import Source

_NUMBERING = r"(?:[^\W\d]+\.?\s)?\W*(?:\d+(?:\.\d+)*|[a-zA-Z一二三四五六七八九十]|[ivxlIVXL]+)"
_MARKUP = re.compile(
    rf"[\W_]*(?:\\\w+\*?\{{)?(?:{_NUMBERING})?[\W_]*(?:\[[ xX]\])?[\W_]*|\W*\\label\{{.*"
)


def audited(
    kind: Literal["versions", "separate"],
    sources: Sequence[Source],
    result: Patchwork,
    clauses: Sequence[Origin],
    fates: Sequence[Fate],
    problems: Sequence[str],
    notes: Sequence[str],
) -> Merged:
    """If any text is unaccounted for, the user gets the sources end to end."""
    if lost := next(_losses(sources, result, fates), None):
        place = Lines(sources).name(lost)
        problems = [
            *problems,
            f"The merge could not account for {place}, so the sources stand end to "
            "end. Please report it.",
        ]
        wholes = (Patchwork.of(n, each.text).pieces for n, each in enumerate(sources))
        result = Patchwork([piece for pieces in wholes for piece in (Piece("\n\n"), *pieces)][1:])
        fates, notes = (), ()
    return Merged(
        text=result.text,
        problems=problems,
        kind=kind,
        sources=sources,
        patchwork=result,
        conflicts=find_conflicts(result.text),
        clauses=entries(sources, clauses, fates),
        notes=notes,
        rewordings=sum(fate.is_reworded for fate in fates),
    )


def _losses(
    sources: Sequence[Source], result: Patchwork, fates: Sequence[Fate]
) -> Iterator[Origin]:
    """The spans of the sources that are not in the result, and for which nothing there stands."""
    shown = [bytearray(len(source.text)) for source in sources]

    def show(origin: Origin) -> None:
        start, end = origin.span
        shown[origin.source][start:end] = b"\1" * (end - start)

    for piece in result.pieces:
        if piece.origin and (
            piece.is_rewritten
            or piece.text == piece.origin.span.of(sources[piece.origin.source].text)
        ):
            show(piece.origin)

    def holds(fate: Fate) -> bool:
        keeper = fate.into or fate.partner
        return (
            bool(shown[keeper.source][keeper.span.start])
            if keeper
            else fate.name in ("deleted", "overruled")
        )

    # What stands for a clause may have been folded in its turn.
    while holding := [fate for fate in fates if holds(fate)]:
        fates = [fate for fate in fates if not holds(fate)]
        for origin in (origin for fate in holding for origin in fate.origins):
            show(origin)
    for number, source in enumerate(sources):
        for gap in re.finditer(b"\0+", shown[number]):
            if not _is_only_markup(source.text, Span(*gap.span())):
                yield Origin(number, Span(*gap.span()))


def _is_only_markup(text: str, gap: Span) -> bool:
    """Bullets, heading marks and clause numbers are restyled, and so have no origin."""
    return all(
        _MARKUP.fullmatch(line) or PAGE_NUMBER.match(line) for line in gap.of(text).split("\n")
    )
