"""Nests a document's blocks: by heading, by indentation, and by a contract's own numbering."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from thoughtls.strategies.text.blocks import Block, read_blocks
from thoughtls.strategies.text.dialects import Dialect
from thoughtls.strategies.text.labels import Label
from thoughtls.strategies.text.spans import Span, trimmed
from thoughtls.strategies.text.titles import defined_term, is_title_case, run_in_title

_SIGNING = re.compile(
    r"\W*(?:in witness where|very truly|yours (?:truly|sincerely|faithfully)|sincerely"
    r"|(?:accepted|agreed|acknowledged)(?: and \w+| as of| to)|mit freundlichen|fait à|firmado en)",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(r"^\W*(?:By|Signature|Unterschrift|Firma) ?:|/s/|©", re.MULTILINE)
_ENDS_A_SENTENCE = re.compile(r"""[.!?:;。！？：]["'”’)\]*_]*$""")
_TIGHT = re.compile(r"[^\n]\n\Z")
_DEEPEST = 40
_LONGEST_SIGNATURES = 3000
_LONGEST_ENUMERATION = 1500
"""In characters. A longer numbered list is the document's clauses, whatever leads into it."""
_FEWEST_TITLES = 3


@dataclass(frozen=True, eq=False)
class Node:
    block: Block
    title: Span | None
    body: Span
    """Its own prose, after any title."""
    children: Sequence["Node"]
    span: Span
    """With its children."""

    @property
    def kind(self) -> str:
        return self.block.kind

    @property
    def label(self) -> Label | None:
        return self.block.label

    @property
    def is_clause(self) -> bool:
        return self.block.is_clause

    @property
    def is_apparatus(self) -> bool:
        """As signatures, link definitions and front matter are, which belong to no section."""
        return self.block.form in ("link", "closing", "front matter")

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(eq=False)
class _Branch:
    block: Block
    title: Span | None = None
    children: list["_Branch"] = field(default_factory=list)


def read_outline(text: str, dialect: Dialect) -> Node:
    """The root is a heading of level 0, with no title."""
    blocks, closing = _split_closing(text, read_blocks(text, dialect))
    root = _nest(text, blocks)
    _regroup(text, root)
    root.children += map(_Branch, closing)
    return _frozen(text, root)


def leads_in(prose: str) -> bool:
    return prose.rstrip("*_ ").endswith((":", "："))


def _split_closing(text: str, blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """Signatures, a copyright notice and link definitions belong to no section."""
    end = len(blocks)
    while (
        end and blocks[end - 1].kind == "container" and blocks[end - 1].form in ("link", "closing")
    ):
        end -= 1
    first = end
    for index in range(end - 1, 0, -1):
        block, prose = blocks[index], blocks[index].span.of(text)
        if block.kind != "paragraph" or len(text) - block.span.start > _LONGEST_SIGNATURES:
            break
        is_a_name = (
            first == index + 1 < end
            and len(prose) < 200
            and is_title_case(prose.rpartition("\n")[2])
        )
        if _SIGNING.match(prose) or is_a_name or (_SIGNATURE.search(prose) and len(prose) < 800):
            first = index
    if first == end:
        return blocks[:end], blocks[end:]
    span = Span(blocks[first].span.start, blocks[end - 1].span.end)
    signatures = replace(blocks[first], kind="container", span=span, content=span, form="closing")
    return blocks[:first], [signatures, *blocks[end:]]


def _nest(text: str, blocks: Sequence[Block]) -> _Branch:
    root = _Branch(Block("heading", Span(0, 0), Span(0, 0)))
    stack, continued = [root], _continued(blocks)
    for block in blocks:
        if block.kind == "heading":
            while stack[-1].block.kind != "heading" or stack[-1].block.level >= block.level:
                stack.pop()
        else:
            del stack[min(_DEEPEST, _depth(text, stack, block, continued)) :]
        branch = _Branch(block, block.content if block.kind == "heading" else None)
        if block.label and block.kind == "item":
            branch.title = run_in_title(text, block)
        stack[-1].children.append(branch)
        if block.kind in ("heading", "item"):
            stack.append(branch)
    return root


def _continued(blocks: Sequence[Block]) -> set[int]:
    """The starts of the labelled blocks whose sequence goes on after them."""
    latest: dict[object, Block] = {}
    found = set()
    for block in blocks:
        if block.kind == "heading":
            latest.clear()
        elif label := block.label:
            before = latest.get(label.family)
            if before and before.label and before.label.values < label.values:
                found.add(before.span.start)
            latest[label.family] = block
    return found


def _depth(text: str, stack: list[_Branch], block: Block, continued: set[int]) -> int:
    """How many of the open headings and items hold the block."""
    for depth in range(len(stack), 0, -1):
        branch = stack[depth - 1]
        outer, label = branch.block, block.label
        if outer.kind == "heading":
            return depth
        if label and outer.label and _are_peers(outer, block):
            return depth - 1
        if label and any(_are_peers(each.block, block) for each in stack[: depth - 1]):
            continue
        above = next(
            (
                each.block
                for each in reversed(stack[depth - 2].children[-30:])
                if each.block.kind == "paragraph"
            ),
            None,
        )
        # Some plain texts indent their paragraphs further than their lists.
        is_indented = block.column >= outer.column + 2 and not (
            above and above.column == block.column
        )
        is_its_code = (
            block.kind == "container" and not branch.children and leads_in(outer.span.of(text))
        )
        if is_indented or is_its_code or (outer.label and _holds(text, branch, block, continued)):
            return depth
    return 1


def _are_peers(one: Block, other: Block) -> bool:
    if not (one.label and other.label) or one.kind == "heading":
        return False
    is_nested = other.column >= one.column + 2 and other.label.values <= one.label.values
    is_outdented = (
        other.column + 2 <= one.column
        and one.label.is_markdown
        and (other.label.values[-1] != one.label.values[-1] + 1 or other.column + 3 <= one.column)
    )
    in_one_part = one.label.values[:-1] == other.label.values[:-1]
    return (
        one.label.family == other.label.family and in_one_part and not (is_nested or is_outdented)
    )


def _holds(text: str, branch: _Branch, block: Block, continued: set[int]) -> bool:
    """Contracts seldom indent, so a clause holds what follows it until its sequence goes on."""
    outer, label = branch.block.label, block.label
    assert outer
    if label and label.family == outer.family:
        return False
    if label and len(label.values) > 1:
        return label.values[: len(outer.values)] == outer.values and outer.numbers_a_clause
    if label:
        return not label.numbers_a_clause or bool(outer.word)
    body = text[(branch.title or Span(0, branch.block.content.start)).end : branch.block.span.end]
    start = branch.block.span.start
    has_parts = any(child.block.kind == "item" for child in branch.children[-1:])
    is_in_a_tight_list = outer.is_markdown and _TIGHT.search(text, max(0, start - 2), start)
    is_a_bare_title = not body.strip() and not is_in_a_tight_list
    is_open = (is_a_bare_title or leads_in(body)) and not has_parts
    if outer.numbers_a_clause:
        return is_open or start in continued or _defines(text, block)
    return start in continued or (is_open and not branch.children)


def _defines(text: str, block: Block) -> bool:
    return block.kind == "paragraph" and bool(defined_term(block.content.of(text)))


def _regroup(text: str, parent: _Branch) -> None:
    """A lead-in takes its list or code, and a titled paragraph takes the paragraphs after it."""
    _find_paragraph_titles(text, parent.children)
    grouped: list[_Branch] = []
    led: list[_Branch] = []
    for index, child in enumerate(parent.children):
        _regroup(text, child)
        if child in led[:1]:
            del led[0]
            continue
        if child.block.kind == "paragraph" and leads_in(child.block.span.of(text)):
            led = _led_by(parent.children, index)
            child.children += led
        owner = grouped[-1] if grouped and grouped[-1].block.kind == "paragraph" else None
        is_its_own = child.title or child.block.is_clause
        (owner.children if owner and owner.title and not is_its_own else grouped).append(child)
    parent.children = grouped


def _led_by(siblings: list[_Branch], index: int) -> list[_Branch]:
    end = index + 1
    while end < len(siblings) and siblings[end].block.kind == "item":
        end += 1
    items = siblings[index + 1 : end]
    if not items:
        return [each for each in siblings[end : end + 1] if each.block.kind == "container"]
    are_clauses = any(each.block.is_clause for each in items) and (
        items[-1].block.span.end - items[0].block.span.start > _LONGEST_ENUMERATION
        or any(each.title for each in items)
    )
    return [] if are_clauses else items


def _find_paragraph_titles(text: str, siblings: Sequence[_Branch]) -> None:
    """One "Note:" is part of its sentence. Several different titles are the outline."""
    found = {}
    for branch, following in zip(siblings, [*siblings[1:], None], strict=False):
        if branch.block.kind == "paragraph" and (title := run_in_title(text, branch.block)):
            is_bare = title.end == branch.block.span.end
            prose = following.block if is_bare and following else branch.block
            is_followed = prose.kind == "item" or _ENDS_A_SENTENCE.search(prose.span.of(text)[-9:])
            is_a_sentence = (
                is_bare and title.of(text).endswith(".") and not title.of(text).isupper()
            )
            if is_followed and (following or not is_bare) and not is_a_sentence:
                found[branch] = title
    if len({title.of(text) for title in found.values()}) >= _FEWEST_TITLES:
        for branch, title in found.items():
            branch.title = title


def _frozen(text: str, branch: _Branch) -> Node:
    block, children = branch.block, [_frozen(text, child) for child in branch.children]
    body = trimmed(text, (branch.title or Span(0, block.content.start)).end, block.content.end)
    end = children[-1].span.end if children else block.span.end
    return Node(block, branch.title, body, children, Span(block.span.start, end))
