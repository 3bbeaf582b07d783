"""Arranges the groups into one tree: the first source gives the outline, the others fill it in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest

from thoughtls.strategies.merge.document import Block, Clause, Document
from thoughtls.strategies.merge.groups import Group, Groups
from thoughtls.strategies.merge.sections import Sections

Position = tuple[int, ...]
"""Sorts among siblings. To put something after a sibling, extend that sibling's position."""

_START: Position = (0,)
_END: Position = (1,)
_LAST: Position = (2,)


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
        def introduces(slot: Group) -> bool:
            return any(each.keeper.introduces for each in slot.rivals or [slot])

        return sorted(self.slots, key=lambda slot: (introduces(slot), self.slots[slot]))

    def ordered_children(self) -> list["Node"]:
        return sorted(self.children, key=lambda child: child.position)

    @property
    def section(self) -> "Node":
        return self if self.block.title or self.parent is None else self.parent.section


class Arrangement:
    def __init__(
        self,
        documents: Sequence[Document],
        sections: Sections,
        groups: Groups,
        counterparts: Mapping[Clause, Clause],
    ) -> None:
        self._sections, self._groups, self._counterparts = sections, groups, counterparts
        self._ticks = count()
        self._rank = 0
        self._holders: dict[Group, Node] = {}
        self.parts = [Node(part, 0) for part in documents[0].parts]
        self.nodes: dict[Block, Node] = {}
        """Where each block went, unless all its clauses were said elsewhere."""
        for rank, document in enumerate(documents):
            self._rank = rank
            for part, node in zip(document.parts, self.parts, strict=True):
                self._place_children(part, node)

    def holder(self, clause: Clause) -> Node | None:
        return self._holders.get(self._groups[clause].slot)

    def _place_children(self, outer: Block, home: Node) -> None:
        """A new block follows the block that it followed in its source, wherever that went."""
        homes = self._sections.homes
        rooms = [self.nodes[homes[block]] if block in homes else home for block in outer.children]
        matches = list(map(self._match, outer.children, rooms))
        after: dict[Node, Position] = {}
        for room, match in zip(rooms, matches, strict=True):
            for each in (room, home):
                if each not in after and (anchor := _child_holding(each, match or room)):
                    places = (child.position for child in each.children)
                    after[each] = max((at for at in places if at < anchor.position), default=_START)
        for block, room, match in zip(outer.children, rooms, matches, strict=True):
            if not match and (beside := self._beside(block, room)):
                after[room] = beside.position
            node = self._place(block, match, room, self._fixed(block) or after.get(room, _END))
            for each in (room, home):
                child = node and _child_holding(each, node)
                if child and child.rank < self._rank:
                    after[each] = child.position

    def _fixed(self, block: Block) -> Position | None:
        """An introduction stays first, and "Miscellaneous" last, whatever comes between."""
        siblings = block.parent.children if block.parent and block.title else []
        if siblings[-1:] == [block] and self._sections.is_catch_all(block):
            return _LAST
        return _START if siblings[:1] == [block] and self._sections.is_preface(block) else None

    def _match(self, block: Block, room: Node) -> Node | None:
        """The node of an earlier source that a block joins."""
        if block.title:
            return self.nodes.get(self._sections.host(block))
        for clause in block.clauses:
            holder = self.holder(clause)
            is_near = holder and (holder.section is room.section or room.parent is None)
            if holder and is_near and holder.rank < self._rank and self._belongs_here(clause):
                return holder
        beside = self._beside(block, room)
        is_run_on = beside and beside.block.form == "paragraph" and not beside.children
        return beside if is_run_on and len(block.clauses) == 1 and not block.children else None

    def _beside(self, block: Block, room: Node) -> Node | None:
        """The sibling that says something much like a block's first clause."""
        counterpart = self._counterparts.get(block.clauses[0]) if block.clauses else None
        holder = counterpart and self.holder(counterpart)
        return holder if holder and holder.parent is room and holder.rank < self._rank else None

    def _place(self, block: Block, node: Node | None, room: Node, after: Position) -> Node | None:
        def new_node() -> Node:
            room.children.append(Node(block, self._rank, self._next(after), room))
            return room.children[-1]

        if block.title:
            node = node or new_node()
        position = _START
        for clause, following in zip_longest(block.clauses, block.clauses[1:]):
            slot = self._groups[clause].slot
            if holder := self._holders.get(slot):
                is_needed = clause.introduces or (following and following.antecedent)
                is_near = node and holder.section is node.section and holder.rank < self._rank
                if is_needed or is_near:
                    node, position = holder, holder.slots[slot]
            elif self._belongs_here(clause):
                if node is None or (clause.introduces and node.children):
                    node = new_node()
                if (counterpart := self._counterparts.get(clause)) and not clause.antecedent:
                    position = node.slots.get(self._groups[counterpart].slot, position)
                node.slots[slot] = self._next(position)
                self._holders[slot] = node
        if block.children and node is None:
            node = new_node()
        if node:
            self.nodes[block] = node
            self._place_children(block, node)
        return node

    def _belongs_here(self, clause: Clause) -> bool:
        """A wording stays under the title or the lead-in that gives it its sense."""
        group = self._groups[clause]
        own = group.keeper.block.section
        if group.rivals:
            return bool(clause.lead_in) or not any(each.keeper.lead_in for each in group.rivals)
        is_bound = clause.introduces or clause.lead_in is not None
        return is_bound or not own.title or self._sections.are_together(own, clause.block)

    def _next(self, after: Position) -> Position:
        """Later sources go after earlier ones, but at the start they go before."""
        return (*after, -self._rank if after == _START else self._rank, next(self._ticks))


def _child_holding(outer: Node, node: Node) -> Node | None:
    while node.parent and node.parent is not outer:
        node = node.parent
    return node if node.parent else None
