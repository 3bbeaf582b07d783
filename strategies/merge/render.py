"""Writes the merged document as Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from thoughtls.strategies.markup import fenced
from thoughtls.strategies.merge.arrange import Arrangement, Node
from thoughtls.strategies.merge.document import Block, Clause, Document
from thoughtls.strategies.merge.groups import Group, Groups
from thoughtls.strategies.merge.judge import Judge
from thoughtls.strategies.merge.layout import Laid, lay_out
from thoughtls.strategies.merge.marks import Version, write_conflict
from thoughtls.strategies.merge.numbering import label_of
from thoughtls.strategies.merge.pairs import counterparts
from thoughtls.strategies.merge.references import References, slug


@dataclass(frozen=True)
class Rendering:
    text: str
    written: Sequence[tuple[Group, str]]
    """Each group that the text says, in order, with the words that say it."""
    reword: Callable[[Clause], str] = lambda clause: clause.wording
    """How any clause would read in this text, whose numbering its references must follow."""


def render(documents: Sequence[Document], references: References, judge: Judge) -> Rendering:
    groups = judge.groups
    if unchanged := _first_source_alone(documents[0], groups):
        return unchanged
    arrangement = Arrangement(documents, judge.sections, groups, counterparts(judge.pairs))
    writer = _Writer(arrangement, groups, references)
    blocks = list(writer.document(documents))
    return Rendering("\n\n".join(filter(None, blocks)) + "\n", writer.written, writer.reword)


def _first_source_alone(first: Document, groups: Groups) -> Rendering | None:
    """If the others add nothing, the first source is the merge, byte for byte."""
    for group in groups:
        keeper = group.keeper
        is_reworded = group.wording != keeper.text and keeper.block.form != "verbatim"
        is_disputed = group.winner or (group.rivals and not keeper.rival)
        if keeper.source != first.name or is_reworded or is_disputed:
            return None
    clauses = sorted(first.clauses(), key=lambda clause: clause.line)
    return Rendering(first.text, [(groups[clause], clause.text) for clause in clauses])


class _Writer:
    def __init__(self, arrangement: Arrangement, groups: Groups, references: References) -> None:
        self._arrangement, self._groups, self._references = arrangement, groups, references
        self._parts = [lay_out(Laid(part)) for part in arrangement.parts]
        self._laid = {laid.node: laid for part in self._parts for laid in _walk(part)}
        self.written: list[tuple[Group, str]] = []

    def document(self, documents: Sequence[Document]) -> Iterator[str]:
        fronts = self._distinct([each.front_matter for each in documents])
        titles = self._distinct([each.title for each in documents])
        yield from map(self._say, fronts[:1])
        yield from (f"# {self._say(title)}" for title in titles[:1])
        if titles[1:]:
            yield "Merged with: " + "; ".join(map(self._say, titles[1:]))
        yield from map(self._children, self._parts)
        for other in fronts[1:]:
            yield "Further front matter:\n\n" + fenced(self._say(other))
        definitions = [clause for each in documents for clause in each.definitions]
        yield from map(self._say, self._distinct(definitions))

    def _distinct(self, clauses: Sequence[Clause | None]) -> list[Group]:
        return list(dict.fromkeys(self._groups[clause] for clause in clauses if clause))

    def _children(self, outer: Laid, start: str = "") -> str:
        """The blocks inside another, the first of them on the line that `start` begins."""
        pieces, previous = [start], outer
        items = [child for child in outer.children if child.form == "item"]
        is_prose = not start.endswith("-->") and all(map(_is_plain, items))
        is_loose = any(child.node.block.title for child in outer.children)
        for child in outer.children:
            if child.form == "item" and child.inline and is_prose and start:
                pieces += [" ", child.marker, " ", self._sentences(child)]
            else:
                is_tight = child.form == previous.form == "item" and (
                    previous is outer or not is_loose
                )
                gap = " " if _runs_on(child, previous, pieces[-1]) else "\n" if is_tight else "\n\n"
                pieces += [gap if pieces[-1] else "", self._block(child)]
            previous = child
        return "".join(pieces)

    def _block(self, laid: Laid) -> str:
        title = laid.node.block.title
        own = laid.title_format.replace("{}", self._say(self._groups[title])) if title else ""
        if laid.form == "heading":
            line = " ".join(filter(None, ["#" * min(laid.level, 6), laid.marker, own]))
            return self._children(laid, line)
        text = self._children(laid, own or self._sentences(laid))
        if laid.form != "item":
            return text
        # Markdown knows only bullets and plain numbers, so other labels go after a bullet.
        is_native = re.fullmatch(r"-|\d+[.)]", laid.marker)
        bullet, label = (laid.marker, "") if is_native else ("-", laid.marker)
        first, *rest = text.split("\n")
        lines = [" ".join(filter(None, [bullet, label, laid.task, first]))]
        return "\n".join(lines + [line and " " * (len(bullet) + 1) + line for line in rest])

    def _sentences(self, laid: Laid) -> str:
        said = [self._slot(slot) for slot in laid.node.ordered_slots()]
        pieces = said[:1]
        for before, sentence in pairwise(said):
            if before.endswith("-->"):
                pieces.append("\n")
            elif not before.endswith(("。", "！", "？")):
                pieces.append(" " if re.search(r"[.!?:;؟।][^\w\s]*$|\]$", before[-9:]) else ". ")
            pieces.append(sentence)
        text = "".join(pieces)
        return text if text.endswith((".", ":", ";")) else text + laid.tail

    def _slot(self, slot: Group) -> str:
        if not slot.rivals or slot.winner:
            return self._say(slot.winner or slot)
        return write_conflict(
            [Version(each.version.source, self._say(each)) for each in slot.rivals]
        )

    def _say(self, group: Group) -> str:
        words = group.draft or self.reword(group.keeper)
        self.written.append((group, words))
        return words

    def reword(self, clause: Clause) -> str:
        def number(target: Block, as_written: str) -> str:
            laid = self._find(target)
            label = label_of(laid.marker) if laid else ""
            if laid and label:
                return f"({label})" if as_written[0] == "(" and "(" in laid.number else laid.number
            title = laid.node.block.title if laid else None
            return f"“{title.wording}”" if title else f"{as_written} of {clause.source}"

        return self._references.rewrite(clause, number, self._anchor)

    def _anchor(self, target: Block) -> str | None:
        laid = self._find(target)
        title = laid and laid.form == "heading" and laid.node.block.title
        return slug(f"{laid.marker} {self._groups[title].wording}") if laid and title else None

    def _find(self, block: Block) -> Laid | None:
        """Where a block's words went."""
        node: Node | None = self._arrangement.nodes.get(block)
        if node not in self._laid:
            clause = next((c for c in block.all_clauses() if c is not c.block.title), None)
            node = self._arrangement.holder(clause) if clause else None
        while node and node.parent and not (node.block.title or self._laid[node].marker):
            node = node.parent
        return self._laid.get(node) if node else None


def _runs_on(laid: Laid, previous: Laid, text: str) -> bool:
    """Whether a paragraph shares a line with a run-in title, or with a list inside a sentence."""
    if laid.form != "paragraph" or laid.node.block.title:
        return False
    if previous.node is laid.node.parent and previous.node.block.title:
        return previous.title_format.rstrip("*_").endswith((".", ":"))
    return laid.inline and text.endswith(".") and "\n" not in text


def _is_plain(item: Laid) -> bool:
    return not item.children and not any(slot.rivals for slot in item.node.slots)


def _walk(laid: Laid) -> Iterator[Laid]:
    yield laid
    for child in laid.children:
        yield from _walk(child)
