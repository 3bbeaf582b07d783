"""How each moved node opens: its indentation, its heading level, and its bullet or number.

The spine's numbers never change. A newcomer takes the next free one where it lands.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from thoughtls.strategies.merge.patchwork import Patch
from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.merge.read.references import Citation
from thoughtls.strategies.merge.write.placement import Landing, Placement
from thoughtls.strategies.merge.write.slots import Slot
from thoughtls.strategies.text.blocks import Block
from thoughtls.strategies.text.dialects import PLAIN
from thoughtls.strategies.text.labels import Label
from thoughtls.strategies.text.outline import Node
from thoughtls.strategies.text.spans import Span


@dataclass(frozen=True)
class Head:
    block: Block
    """The node's own block, restyled. Its spans are still the source's."""
    citation: Citation
    """Of the node, or else of the clause that it now stands in."""
    children: Sequence[Node]
    """Those that go with it."""
    with_title: bool


def restyle(
    spine: Document, other: Document, placement: Placement
) -> tuple[Mapping[Node, Head], list[Patch]]:
    """Each node's head, and the new numbers of the spine's steps that a new step pushes on."""
    styler = _Styler(spine, other, placement)
    for landing in sorted(placement.landings, key=lambda each: each.slot.position):
        styler.land(landing)
    levels = [
        each.block.level for node in placement.rest for each in node.walk() if each.block.level
    ]
    level = top_level(spine) + bool(placement.title)
    shift = min(level - min(levels, default=0), 6 - max(levels, default=0))
    for node in (*placement.rest, *placement.apparatus):
        level = node.block.level and node.block.level + shift
        styler.carry(node, replace(node.block, level=level), Citation())
    return styler.heads, [*styler.pushed_steps()]


def top_level(spine: Document) -> int:
    levels = [child.block.level for child in spine.body.children if child.kind == "heading"]
    return min(levels, default=spine.body.block.level + 1)


class _Styler:
    def __init__(self, spine: Document, other: Document, placement: Placement) -> None:
        self.spine, self.other, self.remainder = spine, other, placement.remainder
        self.heads: dict[Node, Head] = {}
        self.cited = {reference.target for reference in other.references}
        self.departed = {*placement.hosts, *(each.node for each in placement.landings)}
        self.inserted: dict[tuple[Node, bool], list[int]] = defaultdict(list)
        """Where numbered and lettered newcomers stand among each host's children."""
        self.part_styles = {
            label.numbers_a_clause: label
            for node in reversed([*spine.citations])
            if (label := node.label)
            and not label.open_emphasis
            and spine.citation_of(spine.parents[node]).path
        }
        """How the spine numbers, and how it letters, the parts of a clause."""

    def land(self, landing: Landing) -> None:
        node, slot, own = landing.node, landing.slot, landing.node.block
        outer, column = self.spine.citation_of(slot.host), slot.host.block.content_column
        # Where the spine has no number to give it, a clause that is cited keeps its own.
        kept = own.label if node in self.cited and not outer.path else None
        if slot.model:
            model = slot.model.block
            label = self._next(slot, model.label) if model.label else None if model.bullet else kept
            box = own.box or ("[ ] " if model.box else "")
            block = replace(model, span=own.span, content=own.content, label=label, box=box)
        elif own.kind == "heading" == slot.host.kind:
            block = replace(
                own, level=max(slot.host.block.level + 1, min(2, own.level)), label=kept
            )
        elif own.kind == "container" or not (
            landing.joins or own.kind == "heading" or own.is_clause
        ):
            block = replace(own, column=column, label=own.label and self._next(slot, own.label))
        elif kept or (own.label and not (outer.path or landing.joins or node.title)):
            block = replace(own, kind="item", column=column, level=0)
        else:
            block = Block("paragraph", own.span, own.content, column)
        self.carry(node, block, outer, landing)

    def carry(
        self, node: Node, block: Block, outer: Citation, landing: Landing | None = None
    ) -> None:
        citation = (
            outer.of_part(block.label) if block.label and (outer.path or block.is_clause) else outer
        )
        children = [
            child
            for child in (node.children if not landing or landing.with_children else ())
            if child not in self.departed and not self.remainder.is_taken(child.span)
        ]
        self.heads[node] = Head(block, citation, children, not landing or landing.with_title)
        # A node that became part of the spine's clause adds its parts to that clause's.
        slot = landing.slot if landing and citation.path and not block.label else None
        is_whole, counts = len(children) == len(node.children), Counter[bool]()
        for child in children:
            moved, label = self._shifted(child.block, node.block, block), child.label
            counts[child.is_clause] += bool(label)
            if label and slot and child.is_clause and not (children[1:] or self.other.own[node]):
                moved = Block("paragraph", moved.span, moved.content, block.column)
            elif label and slot:
                moved = replace(
                    moved, label=self._next(slot, self.part_styles.get(child.is_clause, label))
                )
            elif label and (block.label != node.label or not (is_whole or child.is_clause)):
                style = self.part_styles.get(child.is_clause, label) if citation.path else label
                moved = replace(moved, label=_part(style, citation, counts[child.is_clause]))
            self.carry(child, moved, citation)

    def pushed_steps(self) -> Iterator[Patch]:
        for (host, kind), positions in self.inserted.items():
            for position, step in enumerate(host.children):
                pushed = sum(each <= position for each in positions)
                if pushed and step.label and step.label.is_markdown and step.is_clause == kind:
                    span = Span(step.span.start, step.span.start + len(step.label.number))
                    yield self.spine.patchwork.rewrite(span, str(step.label.values[0] + pushed))

    def _shifted(self, child: Block, old_parent: Block, parent: Block) -> Block:
        if child.kind == "heading" == parent.kind:
            return replace(child, level=child.level + parent.level - old_parent.level)
        if child.kind == "heading":
            return replace(child, kind="paragraph", level=0, column=parent.content_column)
        if (old_parent.kind, old_parent.content_column) == (parent.kind, parent.content_column):
            return child
        is_code = child.kind == "container" and self.other.dialect is not PLAIN
        excess = max(0, child.column - old_parent.content_column) * is_code
        return replace(child, column=parent.content_column + excess)

    def _next(self, slot: Slot, style: Label) -> Label:
        """In the host's own sequence of that kind, or as the first of one."""
        inserted = self.inserted[slot.host, style.numbers_a_clause]
        inserted.append(slot.position)
        earlier = (each.label for each in reversed(slot.host.children[: slot.position]))
        for label in earlier:
            if label and label.numbers_a_clause == style.numbers_a_clause:
                return label.with_values((*label.values[:-1], label.values[-1] + len(inserted)))
        return _part(style, self.spine.citation_of(slot.host), len(inserted))


def _part(style: Label, whole: Citation, count: int) -> Label:
    numbers = [each for each in whole.path if isinstance(each, int) and style.values[1:]]
    return style.with_values((*numbers, count))
