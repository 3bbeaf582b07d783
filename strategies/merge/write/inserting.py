"""The patches that put a later source's units between the spine's lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from thoughtls.strategies.merge.patchwork import Patch, Piece
from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.merge.write.heads import top_level
from thoughtls.strategies.merge.write.moving import Mover
from thoughtls.strategies.merge.write.placement import Landing, Placement
from thoughtls.strategies.merge.write.slots import Slot
from thoughtls.strategies.text.dialects import LATEX, MARKDOWN, PLAIN
from thoughtls.strategies.text.fences import fences
from thoughtls.strategies.text.outline import Node
from thoughtls.strategies.text.spans import Span, line_end

_LINE, _PARAGRAPH = Piece("\n"), Piece("\n\n")


def insertions(spine: Document, placement: Placement, mover: Mover) -> Iterator[Patch]:
    def order(landing: Landing) -> tuple[int, int, int, bool]:
        """At one place, what belongs to the innermost clause comes first."""
        slot, block = landing.slot, mover.heads[landing.node].block
        depth = len([*spine.ancestry(slot.host)])
        return (
            _offset(spine, slot),
            -depth,
            slot.position,
            block.kind == "heading" or block.is_clause,
        )

    if placement.title and not placement.rest:
        front = [each for each in spine.body.children[:1] if each.block.form == "front matter"]
        line = [_PARAGRAPH, Piece("Merged with: "), *mover.excerpt(placement.title)]
        yield _inserted(spine, _offset(spine, Slot(spine.body, len(front))), line)
    for offset, group in groupby(
        sorted(placement.landings, key=order), lambda each: order(each)[0]
    ):
        landings, pieces = [*group], []
        in_a_list = _node_before(landings[0].slot).kind == "item"
        for previous, landing in zip([None, *landings], landings, strict=False):
            is_tight = _joins_a_tight_list(spine, landing)
            stays_tight = (
                previous and not landing.slot.model and mover.follows(previous.node, landing.node)
            )
            if unit := mover.unit(landing.node):
                pieces += [_LINE if (is_tight and in_a_list) or stays_tight else _PARAGRAPH, *unit]
                in_a_list = is_tight
        yield _inserted(spine, offset, pieces, in_a_list)
    yield from _ending(spine, placement, mover)


def _ending(spine: Document, placement: Placement, mover: Mover) -> Iterator[Patch]:
    """An amendment goes above the spine's signatures, and another document below them."""
    rest, last = placement.rest, spine.body.children[-1:]
    pieces = []
    if rest and placement.title:
        pieces = [_PARAGRAPH, *mover.titled(mover.excerpt(placement.title), top_level(spine))]
    elif rest and rest[0].kind != "heading" and spine.dialect in (MARKDOWN, PLAIN):
        # Without a rule, the text would read as part of the spine's last section or list.
        is_prose = all(each.kind == "paragraph" for each in (rest[0], *last))
        pieces = [] if is_prose else [_PARAGRAPH, Piece("---")]
    forms = [*(node.block.form for node in spine.root.children), "closing"]
    above, below = (
        _offset(spine, Slot(spine.root, n)) for n in (forms.index("closing"), len(forms) - 1)
    )
    is_latex, is_amended = spine.dialect is LATEX, placement.landings or placement.hosts
    pieces += _in_a_row(rest, spine, mover)
    apparatus = _in_a_row(placement.apparatus, spine, mover)
    if is_amended and above != below and not is_latex:
        yield from (_inserted(spine, above, pieces), _inserted(spine, below, apparatus))
    else:
        yield _inserted(spine, above if is_latex else below, pieces + apparatus)


def _in_a_row(nodes: Sequence[Node], spine: Document, mover: Mover) -> list[Piece]:
    """A document has one front matter, so another is shown as code."""
    pieces = []
    for previous, node in zip([None, *nodes], nodes, strict=False):
        unit = mover.unit(node)
        if node.block.form == "front matter":
            ticks = re.findall("`+", "``" + " ".join(piece.text for piece in unit))
            fence = max(ticks) + "`"
            ends = (
                (r"\begin{verbatim}", r"\end{verbatim}")
                if spine.dialect is LATEX
                else (fence, fence)
            )
            unit = [Piece(ends[0]), _LINE, *unit, _LINE, Piece(ends[1])]
        pieces += [_LINE if previous and mover.follows(previous, node) else _PARAGRAPH, *unit]
    return pieces


def _node_before(slot: Slot) -> Node:
    return slot.host.children[slot.position - 1] if slot.position else slot.host


def _offset(spine: Document, slot: Slot) -> int:
    end = _node_before(slot).span.end if slot.position else slot.host.block.span.end
    return line_end(spine.text, end) if end else 0


def _joins_a_tight_list(spine: Document, landing: Landing) -> bool:
    host, position, model = landing.slot
    if landing.joins:
        return bool(host.block.bullet) and not position and not landing.with_title
    if not model or model.kind != "item":
        return False
    near = pairwise(host.children[max(0, position - 2) : position + 2])
    gaps = [
        spine.text.count("\n", a.span.end, b.span.start)
        for a, b in near
        if a.kind == b.kind == "item"
    ]
    return min(gaps) == 1 if gaps else bool(model.block.bullet)


def _inserted(spine: Document, offset: int, pieces: list[Piece], is_tight: bool = False) -> Patch:
    """With as many line ends after it as part it from what follows."""
    following = re.compile(r"\s*").match(spine.text, offset)
    assert following
    if pieces and following.end() < len(spine.text):
        pieces = [*pieces, Piece("\n" * (2 - is_tight - following[0].count("\n")))]
    elif pieces:
        closers = (each.missing_closer for each in fences(spine.text) if each.missing_closer)
        pieces = [*(Piece(f"\n{closer}") for closer in closers), *pieces]
    return Patch(Span(offset, offset), pieces[not offset :])
