"""The text of the result: passages as written, and the versions of a passage as a conflict."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from thoughtls.strategies.merge.marks import RUNS_ON, conflict_lines, move_anchor
from thoughtls.strategies.merge.patchwork import Patchwork, Piece, lines_of, reindented
from thoughtls.strategies.merge.versions.parts import Part, Passage
from thoughtls.strategies.text.spans import indentation, width

_SEPARATORS = {"sentence": " ", "word": "", "row": "\n", "line": "\n"}


class Strand(NamedTuple):
    """Some of the result, and the space before it."""

    gap: Piece
    pieces: Sequence[Piece]
    separator: str = ""
    """Stands for its gap if it opened its paragraph or document, and no longer does."""
    next_gap: str = ""
    margin: int | None = None
    """Of a mark inside a paragraph, after which the text goes on in a new line."""


def joined(strands: Sequence[Strand]) -> list[Piece]:
    pieces = [*(strands[0].gap, *strands[0].pieces)] if strands else []
    for before, strand in pairwise(strands):
        gap = strand.gap if strand.gap.text else Piece(strand.separator)
        if before.next_gap and not gap.text.strip():
            gap = Piece(before.next_gap)
        if before.margin is not None and "\n" not in gap.text:
            pieces.append(Piece(f"{RUNS_ON}\n" + " " * before.margin))
        pieces += [gap, *strand.pieces]
    return pieces


def as_written(passage: Passage) -> Strand:
    first = passage[0]
    gap, *pieces = (each.edition.piece(span) for each in passage for span in (each.gap, each.span))
    is_first = first.gap.start in (0, first.block.content.start)
    return Strand(gap, pieces, _SEPARATORS.get(first.form, "\n\n") if is_first else "")


def anchor(move: int, source: str) -> Strand:
    return Strand(Piece(""), [Piece(move_anchor(move, source))], "\n\n", "\n\n")


def marked(versions: Mapping[str, Passage], move: int | None = None) -> Strand:
    present = {name: passage for name, passage in versions.items() if passage}
    leading = next(iter(present.values()))
    strand, is_block = as_written(leading), leading[0].form != "sentence"
    texts = {
        name: [_indent(each[0], is_block), *as_written(each).pieces]
        for name, each in present.items()
    }
    if is_block:
        lines = (line for text in texts.values() for line in Patchwork(text).text.split("\n"))
        margin = min(width(indentation(line)) for line in lines if line.strip())
        margins = dict.fromkeys(texts, margin)
        gap = (
            re.sub(r"(?m)^[ \t]*\Z", " " * margin, strand.gap.text)
            if _indent(leading[0], True).text
            else None
        )
        strand = (
            strand
            if gap is None
            else strand._replace(gap=leading[0].edition.rewritten(leading[0].gap, gap))
        )
    else:
        margin, margins = (
            leading[0].margin,
            {name: each[0].margin for name, each in present.items()},
        )
    dedented = {
        name: reindented([Piece("\n"), *text], margins[name], 0) for name, text in texts.items()
    }
    written = conflict_lines(
        [(name, lines_of(dedented.get(name, ()))[1:], is_block) for name in versions], move
    )
    pieces = [each for own, line in written for each in (Piece("\n"), Piece(own), *(line or ()))]
    # A version that adds text also decides the space after it.
    after = re.compile(r"\s+(?=\S)|").match(leading[-1].edition.text, leading[-1].span.end)
    is_added = not next(iter(versions.values()))
    next_gap = after[0] if after and is_added else ""
    return strand._replace(
        pieces=reindented(pieces[1:], 0, margin),
        next_gap=next_gap,
        margin=None if is_block else margin,
    )


def _indent(part: Part, is_block: bool) -> Piece:
    before = part.gap.of(part.edition.text)
    if not is_block:
        return Piece("")
    if "\n" in before or not part.gap.start:
        return Piece(indentation(before.rpartition("\n")[2]))
    return Piece(" " * part.block.column)
