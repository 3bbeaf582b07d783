"""The merge's decisions so far: which clauses one wording stands for, and which are in conflict."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from thoughtls.strategies.merge.document import Block, Clause, Document
from thoughtls.strategies.merge.marks import Version
from thoughtls.strategies.merge.references import References
from thoughtls.strategies.merge.sections import Sections
from thoughtls.strategies.merge.terms import Reading, fingerprint, is_english, is_foreign, read


@dataclass(eq=False)
class Group:
    """Clauses that the merged document says once, in the keeper's words or in a draft of both."""

    keeper: Clause
    members: list[Clause]
    comparable: str
    """The wording, without the numbers of its cross-references."""
    english: bool
    targets: Sequence[Block] = ()
    """What those point to."""
    draft: str = ""
    rivals: list["Group"] = field(default_factory=list, repr=False)
    """Every version of its conflict, this one included. The versions share the list."""
    winner: "Group | None" = field(default=None, repr=False)
    """The version that precedence chose."""

    @cached_property
    def reading(self) -> Reading:
        return read(self.comparable, self.english)

    @property
    def wording(self) -> str:
        return self.draft or self.keeper.wording

    @property
    def version(self) -> Version:
        return Version(self.keeper.marked_as or self.keeper.source, self.wording)

    @property
    def sources(self) -> set[str]:
        return {clause.source for group in self.rivals or [self] for clause in group.members}

    @property
    def slot(self) -> "Group":
        """Stands for a place in the merged document, which the versions of a conflict share."""
        return self.rivals[0] if self.rivals else self


class Groups:
    """Starts with the clauses that are word for word the same, in the same setting, folded."""

    def __init__(
        self, documents: Sequence[Document], sections: Sections, references: References
    ) -> None:
        self._sections = sections
        self._of: dict[Clause, Group] = {}
        self._first: dict[Clause, Group] = {}
        self._order: dict[Clause, int] = {}
        first: dict[Hashable, Group] = {}
        for document in documents:
            english = is_english(document.text)
            seen: Counter[Hashable] = Counter()
            for clause in document.clauses():
                self._order[clause] = len(self._order)
                comparable, targets = references.abstract(clause)
                names = tuple(map(self._name_target, targets))
                identity = self._identity(document, clause, comparable), names
                seen[identity] += 1
                new = Group(
                    clause, [], comparable, english and not is_foreign(clause.text), targets
                )
                group = self._of[clause] = first.setdefault((identity, seen[identity]), new)
                self._first[clause] = group
                group.members.append(clause)
                if clause.rival and self._of[clause.rival].slot is not group.slot:
                    self.oppose(self._of[clause.rival], group)

    def __getitem__(self, clause: Clause) -> Group:
        return self._of[clause]

    def __iter__(self) -> Iterator[Group]:
        return iter(dict.fromkeys(self._of.values()))

    def first_reading(self, clause: Clause) -> Reading:
        """What a clause itself says, whatever it has been folded into since."""
        return self._first[clause].reading

    def order(self, group: Group) -> int:
        return self._order[group.members[0]]

    def fold(self, other: Group, into: Group) -> None:
        into.members = sorted(into.members + other.members, key=self._order.__getitem__)
        self._of.update(dict.fromkeys(other.members, into))

    def redraft(self, one: Group, other: Group, draft: str) -> None:
        drafted = Group(one.keeper, [], draft, english=True, draft=draft)
        self.fold(one, drafted)
        self.fold(other, drafted)

    def oppose(self, one: Group, other: Group) -> None:
        rivals = sorted((one.rivals or [one]) + (other.rivals or [other]), key=self.order)
        for group in rivals:
            group.rivals = rivals

    def settle(self, prefer: str) -> None:
        """Settles each conflict in which the preferred source has just one version."""
        for group in self:
            if group.rivals and group.slot is group:
                own = [g for g in group.rivals if any(c.source == prefer for c in g.members)]
                for rival in group.rivals if len(own) == 1 else ():
                    rival.winner = own[0]

    def _identity(self, document: Document, clause: Clause, comparable: str) -> Hashable:
        block = clause.block
        if clause is block.title:
            is_section = clause is not document.title
            return self._sections.host(block) if is_section else fingerprint(comparable)
        if block.parent is None:
            return comparable  # Front matter, or the definition of a link.
        context = clause.lead_in or clause.antecedent
        return (
            self._sections.host(block.section),
            context and self._of[context].slot,
            bool(clause.lead_in),
            list_kind(clause),
            is_ticked(clause),
            comparable if block.form == "verbatim" else fingerprint(comparable),
        )

    def _name_target(self, target: Block) -> Hashable:
        if target.title:
            return self._sections.host(target)
        return tuple(fingerprint(clause.wording) for clause in target.clauses)

    def are_one_target(self, one: Block, other: Block) -> bool:
        if one.title or other.title:
            return self._sections.host(one) is self._sections.host(other)
        slots = ({self._of[clause].slot for clause in block.clauses} for block in (one, other))
        return bool(set.intersection(*slots))


def list_kind(clause: Clause) -> str:
    """What a clause introduces: nothing, alternatives, or things that all hold."""
    if not clause.introduces:
        return ""
    return "any" if any(item.tail.endswith("or") for item in clause.block.children) else "all"


def is_ticked(clause: Clause) -> bool:
    return clause.block.task.lower() == "[x]"
