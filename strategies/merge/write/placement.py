"""Where each unit of a later source goes: into its topic, beside its neighbours, or at the end."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import mode

from rapidfuzz.distance import Indel

from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.write.remainder import Remainder
from thoughtls.strategies.merge.write.slots import Neighbours, Slot, Slots
from thoughtls.strategies.text.outline import Node
from thoughtls.strategies.text.spans import Span

_SURELY_ALIKE = 0.7
_RESEMBLING = 0.5


@dataclass(frozen=True)
class Landing:
    node: Node
    slot: Slot
    joins: bool = False
    """It becomes a paragraph of its host, and gives up its own number."""
    with_title: bool = True
    with_children: bool = True


@dataclass(frozen=True)
class Placement:
    remainder: Remainder
    title: Span | None = None
    """The source's own, if the spine's is another and the two are now one document."""
    landings: list[Landing] = field(default_factory=list)
    hosts: dict[Node, Node] = field(default_factory=dict)
    """The spine's node that now says what each absorbed or joined node said."""
    rest: list[Node] = field(default_factory=list)
    """What has no place in the spine's outline, and follows it under its own title."""
    apparatus: list[Node] = field(default_factory=list)
    """Signatures, link definitions and front matter, which go last."""


def place(alignment: Alignment, verdicts: Sequence[Verdict]) -> Placement:
    spine, other = alignment.spine.document, alignment.other.document
    placement = Placement(Remainder(other, verdicts))
    ours, theirs = spine.titles.get(spine.body), other.titles.get(other.body)
    if ours and theirs and ours.wording.stems == theirs.wording.stems:
        placement.hosts[other.body] = spine.body
    elif not _is_related(alignment, verdicts):
        left = [each for each in other.root.children if not placement.remainder.is_taken(each.span)]
        placement.apparatus.extend(each for each in left[:1] if each.block.form == "front matter")
        placement.rest.extend(left[len(placement.apparatus) :])
        return placement
    elif theirs:
        placement = replace(placement, title=theirs.span)
    top = [
        n for each in other.root.children for n in (each.children if each is other.body else [each])
    ]
    units = [node for node in top if not node.is_apparatus]
    # What follows a contract's last clause, untitled, is its closing.
    is_contract = any(node.is_clause for node in units)
    while is_contract and not (units[-1].title or units[-1].label or units[-1].kind == "item"):
        units.pop()
    placer, laid = _Placer(alignment, placement), set(units)
    placer.lay(units, spine.body)
    placement.apparatus.extend(n for n in top if n not in laid and not placer.absorb(n))
    return placement


def _is_related(alignment: Alignment, verdicts: Sequence[Verdict]) -> bool:
    """One topic that seems alike may be chance."""
    alike = [match for match in alignment.matches.values() if match.is_same_topic]
    return (
        len(alike) > 1
        or any(match.has_same_title or match.score >= _SURELY_ALIKE for match in alike)
        or any(not verdict.theirs.node.is_apparatus for verdict in verdicts)
    )


def _carried_on(nodes: Sequence[Node | None]) -> list[Node | None]:
    """With each gap filled by the node before it."""
    latest = None
    return [latest := each or latest for each in nodes]


class _Placer:
    def __init__(self, alignment: Alignment, placement: Placement) -> None:
        self.alignment, self.placement, self.remainder = alignment, placement, placement.remainder
        self.other, self.topics = alignment.other.document, alignment.other.clauses
        self.slots = Slots(alignment.spine.document, self.other)
        self.resembling = {
            pair.theirs.node: pair.ours.node
            for pair in reversed(alignment.pairs)
            if pair.similarity >= _RESEMBLING and pair.shares_topic
        }

    def lay(self, nodes: Sequence[Node], host: Node) -> None:
        """Places siblings whose parent has become the host."""
        found = self._counterparts(nodes, host)
        before, after = _carried_on(found), _carried_on(found[::-1])[::-1]
        for node, counterpart, previous, following in zip(nodes, found, before, after, strict=True):
            if counterpart and self._joins(node, counterpart):
                self._join(node, counterpart)
            elif not self.absorb(node, counterpart):
                match = self.alignment.matches.get(node)
                neighbours = Neighbours(
                    counterpart, previous, following, match.node if match else None
                )
                if slot := self.slots.find(node, host, neighbours):
                    self.placement.landings.append(Landing(node, slot))
                else:
                    self.placement.rest.append(node)

    def absorb(self, node: Node, counterpart: Node | None = None) -> bool:
        """Sends each part that the spine has a place for there. True if nothing is left."""
        hosts, is_empty = self.placement.hosts, not self.remainder.prose(node)
        for child in node.children:
            # An unnumbered heading may say when its text applies, so that text stays under it.
            may_leave = child.label or node.label or node.kind != "heading"
            is_free = (child in self.topics and may_leave) or self.remainder.shared_lead_in(child)
            other = (
                self._counterpart(child, self.alignment.spine.document.root) if is_free else None
            )
            if other and self._joins(child, other):
                self._join(child, other)
            elif not self.absorb(child):
                is_empty = False
        keepers = [counterpart, *self.remainder.keepers(node), *map(hosts.get, node.children)]
        if is_empty and (keeper := next(filter(None, keepers), None)):
            hosts[node] = keeper
        is_a_bare_title = node in self.other.titles and node not in hosts
        return self.remainder.is_taken(node.span) or (is_empty and not is_a_bare_title)

    def _join(self, node: Node, host: Node) -> None:
        """What is left of the node's own text stays together, at the end of the host's."""
        self.placement.hosts[node] = host
        prose, lead_in = self.remainder.prose(node), self.remainder.shared_lead_in(node)
        staying = [child for child in node.children if child not in self.topics]
        has_text = bool(prose) or (not lead_in and any(map(self.remainder.has_text, staying)))
        match = self.alignment.matches.get(node)
        # Without their title, its items would seem to go on from the spine's lead-in.
        needs_title = not (match and match.has_same_title) or (
            not prose and self.alignment.spine.document.leads_a_list(host)
        )
        with_title = has_text and node in self.other.titles and needs_title
        with_children = not lead_in and bool(prose or with_title)
        if prose or with_title:
            landing = Landing(node, self.slots.inside(host), True, with_title, with_children)
            self.placement.landings.append(landing)
        for child in staying if with_children else ():
            self.absorb(child)
        moving = [each for each in node.children if not with_children or each in self.topics]
        self.lay(moving, lead_in.node if lead_in else host)

    def _counterparts(self, nodes: Sequence[Node], host: Node) -> list[Node | None]:
        """Steps keep their order: one follows a step that it resembles only if that fits."""
        found = [self._counterpart(node, host) for node in nodes]
        places = [(each.span.start, index) for index, each in enumerate(found) if each]
        runs = Indel.opcodes(places, sorted(places)).as_matching_blocks()
        fitting = {index for run in runs for _, index in places[run.a : run.a + run.size]}
        return [
            each
            if index in fitting or node in self.topics or self.remainder.keepers(node)
            else None
            for index, (node, each) in enumerate(zip(nodes, found, strict=True))
        ]

    def _counterpart(self, node: Node, host: Node) -> Node | None:
        keepers, match = self.remainder.keepers(node), self.alignment.matches.get(node)
        if match and (match.is_same_topic or self.alignment.other.parts(node)):
            may_leave = node.kind != "heading" or node.label or host.span.holds(match.node.span)
            return match.node if may_leave else None
        if lead_in := self.remainder.shared_lead_in(node):
            return lead_in.node
        if node in self.topics:
            is_half_said = keepers and 2 * len(keepers) >= len(self.topics[node])
            return self.alignment.spine.of[mode(keepers)] if is_half_said else None
        keeper = mode(keepers) if keepers else self.resembling.get(node)
        return keeper if keeper and host.span.holds(keeper.span) else None

    def _joins(self, node: Node, counterpart: Node) -> bool:
        """Whether what is left of the node becomes part of its counterpart, or stands beside it."""
        if self.remainder.shared_lead_in(node):
            return True
        if node not in self.topics:
            return bool(self.remainder.keepers(node)) and counterpart.kind == "item" == node.kind
        if node in self.other.terms:
            return bool(counterpart.label)
        match = self.alignment.matches.get(node)
        if match and match.has_same_title and match.node is counterpart:
            return True
        are_headings = node.kind == "heading" == counterpart.kind
        return bool(counterpart.label or (counterpart.title and not are_headings))
