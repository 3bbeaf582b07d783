"""Checks the result against the sources themselves, so that a misreading cannot hide a loss."""

import re
from collections.abc import Iterator, Sequence

from thoughtls.strategies.merge.ledger import Fate
from thoughtls.strategies.merge.patchwork import Origin, Patchwork
from thoughtls.strategies.text.spans import Span
from thoughtls.strategies.tools import Source

_NUMBERING = r"(?:[^\W\d]+\.?\s)?\W*(?:\d+(?:\.\d+)*|[a-zA-Z一二三四五六七八九十]|[ivxlIVXL]+)"
_MARKUP = re.compile(
    rf"[\W_]*(?:\\\w+\*?\{{)?(?:{_NUMBERING})?[\W_]*(?:\[[ xX]\])?[\W_]*|\W*\\label\{{.*"
)


def losses(sources: Sequence[Source], result: Patchwork, fates: Sequence[Fate]) -> Iterator[Origin]:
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
    # A later fate accounts for what an earlier one points to.
    for fate in reversed(fates):
        keeper = fate.into or fate.partner
        if keeper and shown[keeper.source][keeper.span.start]:
            for origin in fate.origins:
                show(origin)
    for number, source in enumerate(sources):
        for gap in re.finditer(b"\0+", shown[number]):
            if not _is_only_markup(source.text, Span(*gap.span())):
                yield Origin(number, Span(*gap.span()))


def _is_only_markup(text: str, gap: Span) -> bool:
    """Bullets, heading marks and clause numbers are restyled, and so have no origin."""
    return all(_MARKUP.fullmatch(line) for line in gap.of(text).split("\n"))
