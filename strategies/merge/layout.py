"""Gives the arranged tree one style: its headings, its list markers and its numbers."""

from dataclasses import dataclass, field

from thoughtls.strategies.merge.arrange import Node
from thoughtls.strategies.merge.document import Block, Form
from thoughtls.strategies.merge.numbering import label_of, renumbered, style_of


@dataclass(eq=False)
class Laid:
    node: Node
    form: Form = "part"
    marker: str = ""
    task: str = ""
    title_format: str = "{}"
    tail: str = ""
    inline: bool = False
    level: int = 1
    number: str = ""
    """How a cross-reference from anywhere cites it: "4", "4.1", "4(b)"."""
    prefix: str = ""
    """What its decimal subclauses start with: "4" under "Article IV"."""
    children: list["Laid"] = field(default_factory=list)


def lay_out(outer: Laid) -> Laid:
    nodes = [child for child in outer.node.ordered_children() if not is_empty(child)]
    outer.children = [_styled(node, model, outer) for node, model in _with_models(nodes)]
    # A heading would swallow whatever came after it.
    outer.children.sort(key=lambda child: child.form == "heading")
    _number(outer)
    _join_items(outer.children)
    for child in outer.children:
        lay_out(child)
    return outer


def is_empty(node: Node) -> bool:
    """True if everything in it is said elsewhere. A section that was always empty stays."""
    had_content = bool(node.block.children) or not node.block.title
    return had_content and not node.slots and all(map(is_empty, node.children))


def _with_models(nodes: list[Node]) -> list[tuple[Node, Block]]:
    """Each node with the block whose style it takes: the first source's nearest like it."""

    def kind(node: Node) -> str:
        return "section" if node.block.title else node.block.form

    ranks: dict[str, int] = {}
    nearest: dict[str, Node] = {}
    for node in sorted(nodes, key=lambda node: node.rank):
        ranks.setdefault(kind(node), node.rank)
        nearest.setdefault(kind(node), node)
    found = []
    for node in nodes:
        if node.rank == ranks[kind(node)]:
            nearest[kind(node)] = node
        model, section = nearest[kind(node)], nearest.get("section")
        in_list_of_sections = section and section.block.form == "item" and section.rank < model.rank
        if section and in_list_of_sections and kind(node) != "verbatim":
            model = section
        is_stray = model.block.form == "item" and not model.block.title and _is_astray(model)
        found.append((node, Block("paragraph") if is_stray else model.block))
    return found


def _is_astray(node: Node) -> bool:
    """Whether a numbered clause has left its source's numbering behind, and found no other."""
    source, outer = node.block.parent, node.parent
    was_top_level = source is not None and source.parent is None
    is_inside = outer is not None and outer.block is not source and outer.rank < node.rank
    has_company = outer is not None and outer.block.form == "part" and len(outer.children) > 4
    return was_top_level and is_inside and not has_company and style_of(node.block.marker) != "-"


def _styled(node: Node, model: Block, outer: Laid) -> Laid:
    laid = Laid(node, model.form, model.marker, node.block.task, model.title_format)
    laid.inline = model.inline if model.form == "item" else node.block.inline
    if model.task and not laid.task:
        laid.task = "[ ]"
    if model.form == "heading" and outer.form not in ("part", "heading"):
        laid.form, laid.marker, laid.title_format = "paragraph", "", "**{}.**"
    laid.level = outer.level + 1
    return laid


def _number(outer: Laid) -> None:
    model, position, previous = "", 0, None
    for laid in outer.children:
        if laid.marker:
            own = label_of(laid.node.block.marker) if laid.marker == laid.node.block.marker else ""
            is_first = previous is None or (not previous.marker and own in ("1", "a", "i"))
            same_class = style_of(laid.marker)[0].isalpha() == style_of(model)[0].isalpha()
            changes = not same_class or (style_of(laid.marker) == "-") != (style_of(model) == "-")
            if is_first or changes or not model:
                model = laid.marker
                starts_late = own.isdigit() and laid.node.block is _first_item(laid.node.block)
                position = int(own) - 1 if starts_late else 0
            position += 1
            laid.marker = renumbered(model, position, outer.prefix)
        label = label_of(laid.marker)
        is_whole = style_of(model) == "I" or (label[:1].isdigit() and "(" not in laid.marker)
        laid.number = (
            outer.number if not label else label if is_whole else f"{outer.number}({label})"
        )
        laid.prefix = label if label[:1].isdigit() else str(position) if label else outer.prefix
        previous = laid


def _first_item(block: Block) -> Block | None:
    return (
        next((each for each in block.parent.children if each.marker), None)
        if block.parent
        else None
    )


def _join_items(children: list[Laid]) -> None:
    """A list that is one sentence gets its conjunction before the last item again."""
    items = [laid for laid in children if laid.form == "item"]
    tails = [laid.node.block.tail for laid in items]
    if not any(tails):
        return
    source = items[0].node.block.parent
    if source and [laid.node.block for laid in items] == [b for b in source.children if b.marker]:
        joined = tails
    else:
        tails = [laid.node.block.tail for laid in sorted(items, key=lambda laid: laid.node.rank)]
        separator = next((tail[0] for tail in tails if tail[:1] in (",", ";")), ",")
        conjunction = next((tail for tail in tails if tail[-1:].isalpha()), separator)
        joined = [*[separator] * len(items), conjunction, "."][-len(items) :]
    for laid, tail in zip(items, joined, strict=True):
        laid.tail = tail
