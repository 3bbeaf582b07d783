"""The walk through a Markdown tree. Each markup language says how to write the parts."""

import re
import textwrap
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from thoughtls.strategies.expand.blocks import LineBlock

Lines = list[str]

GLUE = "\0"
"""A space at which no line is wrapped."""
FLUSH = "\1"
"""Starts a line that must not be indented."""

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")
_URL = r"(?:https?://|mailto:)[\w./?=&%#:@~+,;-]*[\w/]"
_BOX = re.compile(r"\[([ xX])\] +")
# Words that could be read as a bullet, a number or a directive at the start of a line.
_BEFORE_A_MARKER = re.compile(r" (?=[^\w\s]+(?: |$)|\(?\w{1,3}[.)](?: |$)|[A-Z]+:)")
_NARROWEST = 30


@dataclass(frozen=True)
class Item:
    box: str
    """Such as `[ ] `, if it is a task."""
    body: Lines


@dataclass(frozen=True)
class Place:
    level: int
    """Of the heading above."""
    width: int | None
    lists: tuple[str, ...] = ()
    """The markers of the list items that the text is inside, outermost first."""
    is_nested: bool = False
    """Inside an item or a quotation, where no heading can stand."""


class Converter(ABC):
    references: ClassVar[str]
    """Citations, cross-references and the like. One that the document has may be used again."""
    strong: ClassVar[str]
    emphasis: ClassVar[str]
    """Formats for one value."""

    def __init__(self, lines: Sequence[str], blocks: Sequence[LineBlock]) -> None:
        self.lines = lines
        self.headings = [block for block in blocks if block.kind == "heading"]
        self.bullets = [block.marker.strip() for block in blocks if block.kind == "item"]
        self.document = "\n".join(lines)
        known = frozenset(re.findall(self.references, self.document))
        self._references = {"pattern": re.compile(self.references), "known": known}

    def convert(self, markdown: str, place: Place, indent: str) -> Lines:
        tokens = _parser().parse(_CONTROLS.sub("", markdown), dict(self._references))
        lines = (line and indent + line for line in self._blocks(SyntaxTreeNode(tokens), place))
        return [line.replace(GLUE, " ").rpartition(FLUSH)[2] for line in lines]

    def sentence(self, markdown: str) -> str:
        tokens = _parser().parseInline(_CONTROLS.sub("", markdown), dict(self._references))
        return self._inline(SyntaxTreeNode(tokens).children[0]).replace(GLUE, " ")

    @abstractmethod
    def text(self, text: str) -> str:
        """Escaped, so that none of it is markup."""

    @abstractmethod
    def code(self, code: str) -> str: ...

    @abstractmethod
    def link(self, url: str, label: str) -> str:
        """The label is plain text, and empty for a bare address."""

    @abstractmethod
    def heading(self, level: int, title: str) -> Lines | None:
        """None if the language has no such level."""

    @abstractmethod
    def code_block(self, code: Lines, language: str) -> Lines: ...

    @abstractmethod
    def quote(self, body: Lines) -> Lines: ...

    @abstractmethod
    def table(self, rows: list[list[str]]) -> Lines:
        """The first row is the header."""

    def line(self, line: str) -> str:
        """A line of a paragraph, kept from being read as anything else."""
        return line

    def inside_a_word(self, marked: str, plain: str) -> str:
        """Most languages see inline markup only between spaces or punctuation."""
        return marked

    def top_level(self, above: int) -> int:
        """The level of a draft's outermost headings."""
        return above + 1

    def marker(self, is_numbered: bool, outer: Sequence[str]) -> str:
        return "1." if is_numbered else "-"

    def items(self, items: list[Item], marker: str, start: int) -> Lines:
        is_loose = any("" in item.body for item in items)
        lines: Lines = []
        for number, item in enumerate(items, start):
            lead = f"{number}. " if marker == "1." else f"{marker} "
            first, *rest = item.body or [""]
            lines += [""] * (is_loose and bool(lines))
            lines += [f"{lead}{item.box}{first}".rstrip(), *indented(rest, len(lead))]
        return lines

    def separator(self, place: Place, before_a_list: bool) -> Lines:
        """What goes between two blocks."""
        return [""]

    def _blocks(self, parent: SyntaxTreeNode, place: Place) -> Lines:
        ranks = sorted({node.tag for node in parent.children if node.type == "heading"})
        level = top = self.top_level(place.level)
        level -= 1
        lines: Lines = []
        for node in parent.children:
            if node.type == "heading":
                # reStructuredText refuses a heading that skips a level.
                level = min(level + 1, top + ranks.index(node.tag))
                written = self._heading(node, level, place)
            else:
                written = self._block(node, place)
            if lines and written:
                lines += self.separator(place, node.type.endswith("_list"))
            lines += written
        return lines

    def _heading(self, node: SyntaxTreeNode, level: int, place: Place) -> Lines:
        if not (title := self._inline(node.children[0])):
            return []
        heading = None if place.is_nested else self.heading(level, title)
        return heading or [self.line(self.strong.format(self.text(_plain(node).strip())))]

    def _block(self, node: SyntaxTreeNode, place: Place) -> Lines:
        match node.type:
            case "paragraph":
                return self._paragraph(self._inline(node.children[0]), place.width)
            case "fence" | "code_block" if node.content.strip():
                language = re.match(r"[A-Za-z][\w+-]*|", node.info.strip())
                code = [line.rstrip() for line in node.content.strip("\n").splitlines()]
                return self.code_block(code, language[0] if language else "")
            case "bullet_list" | "ordered_list":
                marker = self.marker(node.type == "ordered_list", place.lists)
                inner = _inside(place, len(marker) + 1, marker)
                items = [self._item(child, inner) for child in node.children]
                return self.items(items, marker, int(node.attrs.get("start", 1)))
            case "blockquote" if body := self._blocks(node, _inside(place, 3)):
                return self.quote(body)
            case "table":
                rows = [row.children for part in node.children for row in part.children]
                return self.table([[self._inline(cell.children[0]) for cell in r] for r in rows])
        return []

    def _item(self, node: SyntaxTreeNode, place: Place) -> Item:
        opening = next((each for each in node.walk() if not each.children), node)
        is_first_text = opening.type == "text" and node.children[0].type == "paragraph"
        box = _BOX.match(opening.content) if is_first_text else None
        if box and opening.token:
            opening.token.content = opening.content[box.end() :]
            place = _inside(place, box.end())
        body = self._blocks(node, place)
        if body and node.children[0].type != "paragraph":
            body = ["", *self.separator(place, node.children[0].type.endswith("_list")), *body]
        return Item(f"[{box[1]}] " if box else "", body)

    def _paragraph(self, text: str, width: int | None) -> Lines:
        lines = textwrap.wrap(
            _BEFORE_A_MARKER.sub(GLUE, text),
            max(width, _NARROWEST) if width else len(text) + 1,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [self.line(line.replace(GLUE, " ")) for line in lines]

    def _inline(self, parent: SyntaxTreeNode) -> str:
        written, nodes = "", parent.children
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            plain = _plain(node)
            if node.type == "reference":
                written += node.content.replace(" ", GLUE)
            elif not (marked := self._marked(node, plain.strip())):
                written += self._text_with_addresses(plain)
            else:
                after = " " if following is None else _plain(following)[:1]
                is_before_markup = following and following.type not in ("text", "softbreak")
                is_apart = re.fullmatch(r"[ (\"'-]?", written[-1:]) and after in " .,;:!?)\"'-"
                is_apart = is_apart and not is_before_markup
                written += marked if is_apart else self.inside_a_word(marked, self.text(plain))
        return written.strip()

    def _marked(self, node: SyntaxTreeNode, plain: str) -> str:
        """Empty for text. Markup is one deep, as reStructuredText's must be."""
        match node.type:
            case "code_inline" if plain:
                return self.code(plain).replace(" ", GLUE)
            case "strong" | "em" if plain:
                shape = self.strong if node.type == "strong" else self.emphasis
                is_all_text = all(child.type in ("text", "softbreak") for child in node.children)
                if is_all_text and not re.search(_URL, plain):
                    return shape.format(self.text(plain))
                return self._inline(node)
            case "link":
                url = str(node.attrs["href"])
                if re.fullmatch(_URL, url):
                    return self.link(url, "" if plain == url else plain).replace(" ", GLUE)
                return f"{self.text(plain)} ({self.code(url)})" if url and url != plain else ""
        return ""

    def _text_with_addresses(self, text: str) -> str:
        pieces = re.split(rf"(?<![^ (])({_URL})(?=[.,;:!?)]*(?: |$))", text)
        return "".join(
            self.link(piece, "") if index % 2 else self.text(piece)
            for index, piece in enumerate(pieces)
        )


def indented(lines: Lines, columns: int) -> Lines:
    return [line and " " * columns + line for line in lines]


def display_width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _inside(place: Place, columns: int, *markers: str) -> Place:
    width = place.width and place.width - columns
    return Place(place.level, width, (*place.lists, *markers), is_nested=True)


def _plain(node: SyntaxTreeNode) -> str:
    """On one line. An image leaves its description, and nothing to fetch."""
    if node.type.endswith("break"):
        return " "
    return re.sub(r"\s+", " ", "".join(map(_plain, node.children)) or _content(node))


def _content(node: SyntaxTreeNode) -> str:
    return _CONTROLS.sub("", node.token.content) if node.token else ""


def _reference(state: StateInline, silent: bool) -> bool:
    match = state.env["pattern"].match(state.src, state.pos, state.posMax)
    if not match or match[0] not in state.env["known"]:
        return False
    if not silent:
        state.push("reference", "", 0).content = match[0]
    state.pos = match.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
    parser.inline.ruler.before("text", "known_reference", _reference)
    return parser
