"""Works out, from the cursor or selection, what is to be written and where it goes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.expand.blocks import LineBlock
from thoughtls.strategies.expand.brief import Brief
from thoughtls.strategies.expand.comments import Comment, comment_at
from thoughtls.strategies.expand.document import read_document
from thoughtls.strategies.expand.layout import Layout, Spot
from thoughtls.strategies.expand.placement import Placement, placed
from thoughtls.strategies.expand.targets import dialect_for
from thoughtls.strategies.text.dialects import MARKDOWN

_LONGEST_OUTLINE_ITEM = 10
_NOWHERE = Spot(-1, 0)


@dataclass(frozen=True)
class Point:
    title: str
    parent: str = ""
    checklist: bool = False
    spot: Spot = _NOWHERE
    """Only the user's own points have one. A new skeleton is placed as a whole."""
    existing: str = ""
    """The text that is being redone or deepened."""


@dataclass(frozen=True)
class Site:
    lines: Sequence[str]
    prose: Sequence[str]
    """The same lines; in source code, only what the comment at hand says."""
    layout: Layout
    first: int
    last: int
    topic: str
    spot: Spot
    """Where a draft of the topic goes, if there are no points."""
    points: Sequence[Point] = ()
    beside: LineBlock | None = None
    """The list item whose marker a new skeleton takes."""
    headings: Sequence[str] = ()
    """The titles of all the document's headings."""

    def place(self, spot: Spot, markdown: str) -> Placement:
        return self.layout.place(spot, markdown)

    def show(self, placements: Sequence[Placement]) -> str:
        moved = [replace(each, after=each.after - self.first) for each in placements]
        return placed(self.lines[self.first : self.last + 1] or [""], moved).strip("\n") + "\n"


def survey(brief: Brief) -> Site:
    text = brief.document.text
    lines = text.split("\n")
    selected = text[brief.start : brief.end].strip()
    first = text.count("\n", 0, brief.start)
    last = first + text[brief.start : brief.end].rstrip().count("\n")
    comment = comment_at(brief.language, brief.document.name, lines, first)
    prose = _comment_text(lines, first, last, comment) if comment else lines
    dialect = MARKDOWN if comment else dialect_for(brief.language, brief.document.name, text)
    document = read_document(prose, dialect)
    blocks = [block for block in document.blocks if block.kind not in ("comment", "setting")]
    inside = [block for block in blocks if block.last >= first and block.first <= last]
    if brief.revise:
        inside = _section_around(blocks, first)
    elif inside and not selected and not brief.topic:
        inside = _outline_around(blocks, inside[0])
    elif not inside:
        # A note to oneself, such as `% related work`, is a topic too.
        inside = [b for b in document.blocks if b.kind == "comment" and b.first <= first <= b.last]
    above = [block for block in blocks if block.first <= (inside[-1].first if inside else first)]
    headings = _enclosing(above)
    after = max([document.front_matter_end, *(block.last for block in above[-1:] + inside[-1:])])
    if comment and not inside:
        after = last if lines[last].strip() and comment.holds(lines[last]) else first - 1
    shown = (first, last) if selected and not comment else (after + 1, after)
    site = Site(
        lines,
        prose,
        Layout.like(prose, blocks, comment, dialect),
        min(first, inside[0].first) if inside else min(shown[0], after + 1),
        max(last, inside[-1].last) if inside else max(shown[1], after),
        brief.topic.strip() or ("" if blocks or inside else document.title),
        Spot(after, headings[-1].depth if headings else 0),
        headings=[block.title for block in blocks if block.kind == "heading"],
    )
    lacks_the_title = bool(inside) and inside[0].title not in selected
    part_of_a_line = first == last and lacks_the_title and selected != lines[first].strip()
    if selected and part_of_a_line and not brief.revise:
        inside, site = [], replace(site, topic=site.topic or selected)
    if brief.revise:
        points = [_revised(brief, site, inside, document.blocks)]
    else:
        points = _empty_points(blocks, inside) if selected or not brief.topic else []
    if len(points) > limits.OUTLINE_POINTS:
        raise InputError(
            f"The outline has {len(points)} empty points, and the limit is "
            f"{limits.OUTLINE_POINTS}. Select a part of it."
        )
    if points:
        over = _enclosing([block for block in blocks if block.first <= site.first])
        names = [block.title for block in over if block.last != points[0].spot.after]
        names = [*filter(None, [document.title]), *names]
        return replace(site, points=points, topic=site.topic or ": ".join(names))
    if not site.topic and _is_already_written(blocks, inside):
        raise InputError(
            "Every section here already has text. Add a heading, or redo or deepen a section."
        )
    return _for_a_topic(site, inside, above, at_cursor=not selected)


def _is_already_written(blocks: list[LineBlock], inside: list[LineBlock]) -> bool:
    outline = [block for block in inside if block.kind in ("heading", "item")]
    if len(inside) != 1 or not outline:
        return bool(outline)
    following = blocks[blocks.index(inside[0]) + 1 :][:1]
    return any(_contains(inside[0], block) for block in following)


def _for_a_topic(
    site: Site, inside: list[LineBlock], above: list[LineBlock], at_cursor: bool
) -> Site:
    wording = [
        block.title if block.kind != "text" else " ".join(site.prose[block.first : block.last + 1])
        for block in inside
    ]
    topic = site.topic or " ".join(" ".join(wording).split())
    if not topic:
        raise InputError(
            "There is nothing to expand. Give a topic, or select a topic, a heading or an outline."
        )
    site = replace(site, topic=topic)
    if above and (item := above[-1]).kind == "item":
        lists = _markers_around(above, item)
        if site.first <= item.last:
            spot = replace(site.spot, indent=_content_indent(item), lists=lists)
            return replace(site, spot=spot, beside=item)
        if at_cursor and item.indent:
            spot = replace(site.spot, indent=item.indent, lists=lists)
            return replace(site, spot=spot, beside=item)
    return site


def _comment_text(lines: Sequence[str], first: int, last: int, comment: Comment) -> list[str]:
    def continues(number: int) -> bool:
        return bool(lines[number].strip()) and comment.holds(lines[number])

    top = min(takewhile(continues, range(first, -1, -1)), default=first)
    bottom = max(takewhile(continues, range(last, len(lines))), default=last)
    if not comment.opener:
        top, bottom = first, last
    return [comment.uncomment(line) if top <= n <= bottom else "" for n, line in enumerate(lines)]


def _enclosing(blocks: list[LineBlock]) -> list[LineBlock]:
    """The headings that are still open after these blocks, outermost first."""
    open_headings: list[LineBlock] = []
    for block in blocks:
        if block.kind == "heading":
            open_headings = [*(h for h in open_headings if h.depth < block.depth), block]
    return open_headings


def _outline_around(blocks: list[LineBlock], block: LineBlock) -> list[LineBlock]:
    """A heading's whole section, or an item's whole list."""
    at = blocks.index(block)
    if block.kind == "heading":
        below = blocks[at + 1 :]
        return [block, *takewhile(lambda b: b.kind != "heading" or b.depth > block.depth, below)]
    if block.kind != "item":
        return [block]

    def in_list(other: LineBlock) -> bool:
        return other.kind == "item" or (other.kind != "heading" and other.depth > 0)

    before = list(takewhile(in_list, reversed(blocks[:at])))
    return [*reversed(before), *takewhile(in_list, blocks[at:])]


def _section_around(blocks: list[LineBlock], line: int) -> list[LineBlock]:
    """The nearest heading, or the list item that owns the line, and its own text."""
    at = max((n for n, block in enumerate(blocks) if block.first <= line), default=-1)
    owner = next(
        (n for n in range(at, -1, -1) if blocks[n].kind != "text" or not blocks[n].depth), -1
    )
    if owner >= 0 and (item := blocks[owner]).kind == "item":
        below = blocks[owner + 1 :]
        if body := list(takewhile(lambda b: b.kind != "heading" and b.depth > item.depth, below)):
            return [item, *body]
    owner = next((n for n in range(at, -1, -1) if blocks[n].kind == "heading"), -1)
    if owner < 0:
        raise InputError("There is no section here. Put the cursor under a heading.")
    return [blocks[owner], *takewhile(lambda b: b.kind != "heading", blocks[owner + 1 :])]


def _revised(brief: Brief, site: Site, section: list[LineBlock], blocks: list[LineBlock]) -> Point:
    head, end = section[0], section[-1].last
    point = _point(head, "", site.spot.level, _markers_around(blocks, head))
    content = [block for block in section[1:] if block.kind != "list end"]
    point = replace(point, checklist=bool(content) and all(block.box for block in content))
    body = range(head.last + 1, end + 1)
    if brief.revise == "deepen":
        return replace(point, spot=replace(point.spot, after=end), existing=_text(site, body))
    kept = []
    if site.layout.converter:
        # Labels, figures and directives cannot be written in Markdown, so a redo leaves them.
        prose = [block for block in section[1:] if block.kind != "code"]
        body = range(body.start, prose[-1].last + 1 if prose else body.start)
        others = ("code", "comment", "setting")
        kept = [range(b.first, b.last + 1) for b in blocks if b.kind in others and b.first in body]
    spot = replace(
        point.spot, replaces=len(body), kept="\n\n".join(_text(site, each) for each in kept)
    )
    return replace(point, spot=spot, existing=_text(site, sorted(set(body).difference(*kept))))


def _text(site: Site, numbers: Sequence[int]) -> str:
    return "\n".join(site.prose[number] for number in numbers).strip("\n")


def _markers_around(blocks: list[LineBlock], item: LineBlock) -> tuple[str, ...]:
    """Those of an item and of the items that it is inside, outermost first."""
    markers: list[str] = []
    depth = item.depth + 1
    for block in reversed([block for block in blocks if block.first <= item.first]):
        if block.kind == "heading" or not depth:
            break
        if block.kind == "item" and block.depth < depth:
            markers, depth = [block.marker.strip(), *markers], block.depth
    return tuple(markers)


def _empty_points(blocks: list[LineBlock], inside: list[LineBlock]) -> list[Point]:
    if not inside or inside[0].kind == "comment":
        return []
    start = blocks.index(inside[0])
    empty: list[tuple[LineBlock, Point]] = []
    ancestors = _enclosing(blocks[:start])
    for block, following in zip(inside, [*blocks[start + 1 :], None], strict=False):
        if block.kind not in ("heading", "item"):
            continue
        while ancestors and not _contains(ancestors[-1], block):
            ancestors.pop()
        has_content = following is not None and _contains(block, following)
        # Whole sentences under an item are its text, as a draft of it leaves them.
        is_text = bool(ancestors) and ancestors[-1].kind == "item" and block.title.endswith(".")
        if block.title and not (has_content or is_text or block.is_done):
            level = max((each.depth for each in ancestors if each.kind == "heading"), default=0)
            parent = ancestors[-1].title if ancestors else ""
            lists = _markers_around([*ancestors, block], block)
            empty.append((block, _point(block, parent, level, lists)))
        ancestors.append(block)
    if len(inside) == 1 and _is_title(inside[0], blocks):
        return []
    # In a half-written document a list is content, and only a bare outline's items are points.
    is_written = any(_reads_as_prose(block) for block in inside)
    if is_written and any(block.kind == "heading" for block, _ in empty):
        return [point for block, point in empty if block.kind == "heading"]
    return [point for _, point in empty]


def _contains(outer: LineBlock, inner: LineBlock) -> bool:
    if outer.kind == "heading":
        return inner.kind != "heading" or inner.depth > outer.depth
    return inner.kind != "heading" and inner.depth > outer.depth


def _is_title(block: LineBlock, blocks: list[LineBlock]) -> bool:
    """A heading with no peers is a topic to outline, not one section to fill."""
    peers = sum(other.kind == "heading" and other.depth == block.depth for other in blocks)
    return block.kind == "heading" and peers == 1


def _reads_as_prose(block: LineBlock) -> bool:
    is_sentence = block.title.endswith(".") or len(block.title.split()) > _LONGEST_OUTLINE_ITEM
    return block.kind in ("text", "code") or (block.kind == "item" and is_sentence)


def _point(block: LineBlock, parent: str, level: int, lists: tuple[str, ...]) -> Point:
    if block.kind == "heading":
        return Point(block.title, parent, spot=Spot(block.last, block.depth))
    spot = Spot(block.last, level, _content_indent(block), lists=lists)
    return Point(block.title, parent, bool(block.box), spot)


def _content_indent(item: LineBlock) -> str:
    by_tab = "\t" in item.indent + item.marker
    return item.indent + ("\t" if by_tab else " " * len(item.marker))
