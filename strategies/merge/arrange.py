"""Arranges the groups into one tree: the first source gives the outline, the others fill it in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from thoughtls.strategies.merge.document import Block, Clause, Document
from thoughtls.strategies.merge.groups import Group, Groups
from thoughtls.strategies.merge.sections import Sections

Position = tuple[int, ...]
"""Sorts among siblings. To put something after a sibling, extend that sibling's position."""

_START: Position = (0,)
_END: Position = (1,)


@dataclass(eq=False)
class Node:
    block: Block
    """The first block that was put here, whose style it has."""
    rank: int
    """Of that block's source."""
    position: Position = ()
    parent: "Node | None" = field(default=None, repr=False)
    slots: dict[Group, Position] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)

    def ordered_slots(self) -> list[Group]:
        return sorted(self.slots, key=lambda slot: (slot.keeper.introduces, self.slots[slot]))

    def ordered_children(self) -> list["Node"]:
        return sorted(self.children, key=lambda child: child.position)

    @property
    def section(self) -> "Node":
        return self if self.block.title or self.parent is None else self.parent.section


class Arrangement:
    def __init__(self, documents: Sequence[Document], sections: Sections, groups: Groups) -> None:
        self._sections, self._groups = sections, groups
        self._ticks = count()
        self._rank = 0
        self._holders: dict[Group, Node] = {}
        self.parts = [Node(part, 0) for part in documents[0].parts]
        self.nodes: dict[Block, Node] = {}
        """Where each block went. Later, if all its clauses were said elsewhere: where they were."""
        for self._rank, document in enumerate(documents):
            for part, node in zip(document.parts, self.parts, strict=True):
                self._place_children(part, node)

    def holder(self, clause: Clause) -> Node:
        return self._holders[self._groups[clause].slot]

    def _place_children(self, outer: Block, home: Node) -> None:
        matches = [self._match(block, home) for block in outer.children]
        has_anchor = any(match and _child_holding(home, match) for match in matches)
        after = {home: _START if has_anchor else _END}
        for block, node in zip(outer.children, matches, strict=True):
            room = (
                self.nodes[self._sections.homes[block]] if block in self._sections.homes else home
            )
            node = self._place(block, node, room, after.get(room, _END))
            for each in (room, home):
                child = node and _child_holding(each, node)
                if child and child.rank < self._rank:
                    after[each] = child.position

    def _match(self, block: Block, home: Node) -> Node | None:
        """The node of an earlier source that a block joins."""
        if block.title:
            return self.nodes.get(self._sections.host(block))
        for clause in block.clauses:
            holder = self._holders.get(self._groups[clause].slot)
            is_near = holder and (holder.section is home.section or home.parent is None)
            if holder and is_near and holder.rank < self._rank and self._belongs_here(clause):
                return holder
        return None

    def _place(self, block: Block, node: Node | None, room: Node, after: Position) -> Node | None:
        def new_node() -> Node:
            room.children.append(Node(block, self._rank, self._next(after), room))
            return room.children[-1]

        if block.title:
            node = node or new_node()
        position = _START
        for index, clause in enumerate(block.clauses):
            slot = self._groups[clause].slot
            if holder := self._holders.get(slot):
                following = block.clauses[index + 1 : index + 2]
                is_needed = clause.introduces or any(each.antecedent for each in following)
                if is_needed or (
                    node and holder.section is node.section and holder.rank < self._rank
                ):
                    node, position = holder, holder.slots[slot]
            elif self._belongs_here(clause):
                if node is None or (clause.introduces and node.children):
                    node = new_node()
                node.slots[slot] = self._next(position)
                self._holders[slot] = node
        if block.children and node is None:
            node = new_node()
        if node:
            self.nodes[block] = node
            self._place_children(block, node)
        return node

    def _belongs_here(self, clause: Clause) -> bool:
        """A wording stays in its own section, where its title gives it its sense."""
        group = self._groups[clause]
        own = group.keeper.block.section
        is_bound = bool(group.rivals or clause.introduces or clause.lead_in)
        return is_bound or not own.title or self._sections.are_together(own, clause.block)

    def _next(self, after: Position) -> Position:
        return (*after, -self._rank if after == _START else self._rank, next(self._ticks))


def _child_holding(outer: Node, node: Node) -> Node | None:
    while node.parent and node.parent is not outer:
        node = node.parent
    return node if node.parent else None
