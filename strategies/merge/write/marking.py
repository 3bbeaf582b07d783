"""The patches that mark a conflict in the spine."""

from collections.abc import Sequence

from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.marks import CLOSING, RUNS_ON, conflict_lines
from thoughtls.strategies.merge.patchwork import (
    Patch,
    Patchwork,
    Piece,
    lines_of,
    reindented,
    substituted,
)
from thoughtls.strategies.merge.read.document import Clause
from thoughtls.strategies.merge.write.moving import Mover
from thoughtls.strategies.text.spans import Span, indentation, trimmed, width


def marked(verdict: Verdict, mover: Mover, names: tuple[str, str]) -> Patch:
    """A conflict with a version that is marked already gets one more."""
    ours, span = verdict.ours, verdict.span(verdict.ours)
    own, theirs = mover.spine.patchwork.cut(span), mover.excerpt(verdict.span(verdict.theirs))
    versions = [
        (name, _lines(clause, text), _is_a_block(clause))
        for name, clause, text in zip(names, (ours, verdict.theirs), (own, theirs), strict=True)
    ]
    lines = conflict_lines(versions[1:] if ours.mark else versions)
    pieces = [
        each for prefix, line in lines for each in (Piece("\n"), Piece(prefix), *(line or ()))
    ]
    if ours.mark:
        # The mark has its opening and its closing line already.
        closing, margin = ours.mark.end - len(CLOSING), width(ours.mark.line_break[1:])
        return Patch(Span(closing, closing), reindented(pieces[3:], 0, margin)[:-1])
    margin = _margin(ours, own)
    pieces = reindented(pieces[1:], 0, margin)
    # After a comment, text on its line is raw HTML to a renderer, and deeper indentation is code.
    if span.end < ours.node.body.end:
        following = trimmed(mover.spine.text, span.end, ours.node.body.end).start
        if "\n" in mover.spine.text[span.end : following]:
            return Patch(Span(span.start, following), [*pieces, Piece("\n" + " " * margin)])
        pieces.append(Piece(f"{RUNS_ON}\n" + " " * margin))
    return Patch(span, pieces)


def unwrapped(pieces: Sequence[Piece]) -> list[Piece]:
    return substituted(pieces, r"[ \t]*\n\s*", lambda _: " ")


def _is_a_block(clause: Clause) -> bool:
    return clause.role == "container" or max(clause.span.end, clause.led_to) > clause.node.body.end


def _lines(clause: Clause, pieces: Sequence[Piece]) -> list[list[Piece]]:
    if not _is_a_block(clause):
        return [unwrapped(pieces)]
    return lines_of(reindented(pieces, _margin(clause, pieces), 0))


def _margin(clause: Clause, pieces: Sequence[Piece]) -> int:
    """The indentation at which the clause's text goes on."""
    below = Patchwork(pieces).text.split("\n")[1:] if _is_a_block(clause) else ()
    margins = (width(indentation(line)) for line in below if line.strip())
    return min([clause.node.block.content_column, *margins])
