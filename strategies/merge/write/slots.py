"""Places in the spine where a unit can go without changing the sense of what is there."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from statistics import mode
from typing import NamedTuple

from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.text.outline import Node, leads_in

_LONGEST_STEP = 300
_NEARLY_SORTED = 0.9
_DEFINES_A_NAME = re.compile(r'\([^()]{0,12}["“]')


class Slot(NamedTuple):
    host: Node
    position: int
    """How many of the host's children stand before it."""
    model: Node | None = None
    """The sibling whose bullet, numbering or heading level a newcomer takes."""


class Neighbours(NamedTuple):
    """The spine's nodes that answer to a unit, and to the units before and after it."""

    counterpart: Node | None
    previous: Node | None
    following: Node | None
    related: Node | None


class Slots:
    def __init__(self, spine: Document, other: Document) -> None:
        self._spine, self._other = spine, other
        self._opening = set(_opening(other))
        self._positions = {
            child: n for node in spine.root.walk() for n, child in enumerate(node.children)
        }

    def inside(self, host: Node) -> Slot:
        """After the host's own text, and before its subsections."""
        return Slot(host, len([*takewhile(self._is_own_text, host.children)]))

    def find(self, node: Node, host: Node, near: Neighbours) -> Slot | None:
        """None if the spine's outline has no place for it."""
        is_top = host is self._spine.body
        if not near.counterpart and node in self._other.terms and self._glossary:
            return self._in_glossary(node)
        if not near.counterpart and node in self._opening:
            return self._settled(node, host, len(_opening(self._spine)))
        if is_top and near.related and near.related.is_clause and node.kind != "heading":
            section = self._spine.parents[near.related]
            host = section if section.is_clause else host
        clause = next((each for each in reversed(host.children) if each.is_clause), None)
        is_prose = node.is_clause or (is_top and node.kind == "paragraph")
        stands_beside = near.counterpart and not near.counterpart.is_clause and not node.title
        if (
            clause
            and not stands_beside
            and (node.title or (is_prose and clause.kind == "item" and not self._has_steps(host)))
        ):
            return Slot(host, self._positions[clause] + 1, clause)
        heading = next((each for each in reversed(host.children) if each.kind == "heading"), None)
        if node.kind == "heading" or (node.title and heading):
            return Slot(host, self._among_sections(host, near), heading)
        if is_top and node.kind != "item":
            near = near._replace(counterpart=near.counterpart or near.related)
            if heading and not near.counterpart:
                return None
        return self._among_units(node, host, near, bool(heading))

    def _among_sections(self, host: Node, near: Neighbours) -> int:
        counterpart, previous, following = (self._position_in(host, each) for each in near[:3])
        start, end = self.inside(host).position, _end(host)
        if counterpart is not None:
            return max(start, counterpart + 1)
        if following is None:
            return end
        return max(start, following if previous is None else max(following, previous + 1))

    def _among_units(
        self, node: Node, host: Node, near: Neighbours, has_headings: bool
    ) -> Slot | None:
        counterpart, previous, following, _ = near
        parents, is_top = self._spine.parents, host is self._spine.body
        goes_before = bool(following) and not counterpart
        if goes_before and previous and following:
            goes_before = previous.span < following.span and parents[previous] is parents[following]
        # A step follows the one before it. Other text with nothing after it closes the section.
        anchor = counterpart or (following if goes_before else previous)
        if not (counterpart or following or is_top or node.kind == "item"):
            anchor = None
        if anchor and is_top:
            host = next(each for each in self._spine.ancestry(anchor) if each.kind == "heading")
        position = self._position_in(host, anchor)
        if position is not None and (is_top or self._is_own_text(host.children[position])):
            return self._settled(node, host, position + (not goes_before))
        if is_top and has_headings and not anchor:
            return None
        is_flat = not (host.label or any(each.kind == "heading" for each in host.children))
        return self._settled(node, host, _end(host) if is_flat else self.inside(host).position)

    def _settled(self, node: Node, host: Node, position: int) -> Slot:
        """The nearest place that splits no list, and parts no lead-in from what follows it."""

        def item_at(at: int) -> Node | None:
            is_item = 0 <= at < len(host.children) and host.children[at].kind == "item"
            return host.children[at] if is_item else None

        model = (item_at(position - 1) or item_at(position)) if node.kind == "item" else None
        if model and model.label and not self._has_steps(host):
            model = [
                each for each in host.children if each.label and each.is_clause == model.is_clause
            ][-1]
            position = self._positions[model] + 1
        while not model and item_at(position - 1) and item_at(position):
            position += 1
        before = host.children[position - 1] if position and not model else None
        if before and before.kind == "paragraph" and leads_in(before.body.of(self._spine.text)):
            position -= node.kind == "item" or not before.children
        return Slot(host, position, model)

    def _in_glossary(self, node: Node) -> Slot:
        """In alphabetical order, where the spine's entries are and have no numbers."""
        entries, last = self._glossary, self._glossary[-1]
        host, model = self._spine.parents[last], last if last.kind == "item" else None
        names = [self._spine.terms[entry].casefold() for entry in entries]
        if last.label or sum(a <= b for a, b in pairwise(names)) < _NEARLY_SORTED * (
            len(names) - 1
        ):
            last = [each for each in host.children if each.label or each is last][-1]
            return Slot(host, self._positions[last] + 1, model)
        earlier = bisect_right(names, self._other.terms[node].casefold())
        return Slot(host, self._positions[entries[max(0, earlier - 1)]] + bool(earlier), model)

    @cached_property
    def _glossary(self) -> Sequence[Node]:
        parents, terms = self._spine.parents, self._spine.terms
        host = mode(parents[node] for node in terms) if terms else None
        entries = [node for node in terms if parents[node] is host]
        return entries if entries[1:] else ()

    def _has_steps(self, host: Node) -> bool:
        """A plain list of steps may be renumbered, since nothing cites it."""
        return not self._is_contract and not host.is_clause and host not in self._hosts_of_clauses

    @cached_property
    def _is_contract(self) -> bool:
        spine = self._spine
        return bool(spine.references or spine.terms or _DEFINES_A_NAME.search(spine.text))

    @cached_property
    def _hosts_of_clauses(self) -> set[Node]:
        spine = self._spine

        def is_step(node: Node) -> bool:
            wordings = [clause.wording for clause in spine.own[node]]
            names = {word for wording in wordings for word in wording.words.values()}
            binds = names & spine.language.common_names or any(each.subject for each in wordings)
            is_plain = node.label and node.label.is_markdown and not node.title
            return bool(is_plain) and not binds and len(node.body.of(spine.text)) <= _LONGEST_STEP

        def is_a_list_of_steps(nodes: list[Node]) -> bool:
            numbers = [node.label and node.label.values for node in nodes]
            return numbers == [(n + 1,) for n in range(len(nodes))] and all(map(is_step, nodes))

        lists = {host: [each for each in host.children if each.label] for host in spine.root.walk()}
        return {host for host, nodes in lists.items() if not is_a_list_of_steps(nodes)}

    def _is_own_text(self, node: Node) -> bool:
        parent = self._spine.parents[node]
        is_listed = self._has_steps(parent) or self._spine.leads_a_list(parent)
        return node.kind != "heading" and (is_listed or not node.is_clause)

    def _position_in(self, host: Node, node: Node | None) -> int | None:
        """Of the host's child that holds the node."""
        ancestry = self._spine.ancestry(node) if node else ()
        return next(
            (self._positions[n] for n in ancestry if self._spine.parents.get(n) is host), None
        )


def _opening(document: Document) -> list[Node]:
    """What precedes the first section or clause, or else the letterhead."""
    nodes = document.body.children
    sections = [n for n in nodes if n.is_clause or (n.title and (n.children or document.own[n]))]
    if sections:
        return [*takewhile(lambda node: node.kind != "item" and node is not sections[0], nodes)]
    return [*takewhile(lambda n: not any(each.is_statement for each in document.own[n]), nodes)]


def _end(host: Node) -> int:
    """Before any signatures and link definitions."""
    last = takewhile(lambda node: node.is_apparatus, reversed(host.children))
    return len(host.children) - len([*last])
