"""A source as the merge sees it: a tree of blocks that hold clauses."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Form = Literal["part", "heading", "item", "paragraph", "verbatim"]
"""A part is a document's opening, body or closing. Code, tables and quotes are verbatim."""


@dataclass(eq=False)
class Clause:
    """A sentence, a list item, a title or a verbatim block: the unit of the ledger."""

    source: str
    line: int
    text: str
    wording: str
    """The text as the merged document would have it, with one name for each party and link."""
    block: "Block" = field(repr=False)
    lead_in: "Clause | None" = field(default=None, repr=False)
    """The clause, ending in a colon, that this one completes."""
    antecedent: "Clause | None" = field(default=None, repr=False)
    """The clause before, if this one means nothing without it."""
    marked_as: str = ""
    """For a version in a conflict mark that the source already holds: the name on that version."""
    rival: "Clause | None" = field(default=None, repr=False)
    """The first version of that mark."""

    @property
    def name(self) -> str:
        return f"{self.source}:{self.line}"

    @property
    def introduces(self) -> bool:
        block = self.block
        last = block.clauses[-1] if block.clauses else None
        is_last = last is self or (last is not None and last.rival is (self.rival or self))
        return is_last and bool(block.children) and self.text.rstrip("*_ ").endswith((":", "："))


@dataclass(eq=False)
class Block:
    """A block with a title is a section. It holds no clauses itself, only other blocks."""

    form: Form
    marker: str = ""
    """A bullet or a number, as written: "-", "2.", "(a)", "Article IV"."""
    task: str = ""
    """A task's box: "[ ]" or "[x]"."""
    level: int = 0
    """Of a heading."""
    title: Clause | None = None
    title_format: str = "{}"
    """The emphasis and punctuation around a run-in title."""
    clauses: list[Clause] = field(default_factory=list)
    tail: str = ""
    """What joins an item to the next in a list that is one sentence: ";", "; and", "."."""
    inline: bool = False
    """An item that was written inside its lead-in's paragraph."""
    children: list["Block"] = field(default_factory=list, repr=False)
    parent: "Block | None" = field(default=None, repr=False)

    def add(self, child: "Block") -> "Block":
        child.parent = self
        self.children.append(child)
        return child

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def all_clauses(self) -> Iterator[Clause]:
        for block in self.walk():
            yield from [block.title] if block.title else block.clauses

    @property
    def section(self) -> "Block":
        """The nearest block, this one included, that is a section or a part."""
        return self if self.title or self.parent is None else self.parent.section


@dataclass(eq=False)
class Document:
    name: str
    text: str
    opening: Block = field(default_factory=lambda: Block("part"))
    body: Block = field(default_factory=lambda: Block("part"))
    closing: Block = field(default_factory=lambda: Block("part"))
    front_matter: Clause | None = None
    title: Clause | None = None
    definitions: list[Clause] = field(default_factory=list)
    """Of links and footnotes."""

    @property
    def parts(self) -> tuple[Block, Block, Block]:
        return self.opening, self.body, self.closing

    def blocks(self) -> Iterator[Block]:
        for part in self.parts:
            yield from part.walk()

    def clauses(self) -> Iterator[Clause]:
        yield from filter(None, (self.front_matter, self.title))
        for part in self.parts:
            yield from part.all_clauses()
        yield from self.definitions
