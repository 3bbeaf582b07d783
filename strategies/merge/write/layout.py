"""Turns what no verdict takes into patches to the spine. Nothing else of the spine changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.patchwork import Patch
from thoughtls.strategies.merge.write.citing import Followed, follow_references
from thoughtls.strategies.merge.write.heads import restyle
from thoughtls.strategies.merge.write.inserting import insertions
from thoughtls.strategies.merge.write.moving import Mover
from thoughtls.strategies.merge.write.placement import Placement, place


@dataclass(frozen=True)
class Layout:
    patches: Sequence[Patch]
    mover: Mover
    titles: Sequence[Verdict]
    """Those that the spine now stands for."""
    references: Sequence[Followed]


def lay_out(alignment: Alignment, verdicts: Sequence[Verdict]) -> Layout:
    spine, other = alignment.spine.document, alignment.other.document
    placement = place(alignment, verdicts)
    heads, renumbering = restyle(spine, other, placement)
    references = [*follow_references(spine, other, placement.hosts, heads)]
    mover = Mover(
        spine, other, heads, placement.remainder, [r.patch for r in references if r.patch]
    )
    patches = [*insertions(spine, placement, mover), *renumbering]
    return Layout(patches, mover, [*_folded_titles(placement, mover)], references)


def _folded_titles(placement: Placement, mover: Mover) -> Iterator[Verdict]:
    spine = mover.spine
    for node, title in mover.other.titles.items():
        head, host = mover.heads.get(node), placement.hosts.get(node)
        if host and not (head and head.with_title) and not placement.remainder.is_taken(title.span):
            inside = (clause for each in host.walk() for clause in spine.own[each])
            yield Verdict("same", spine.titles.get(host) or next(inside), title)
