"""What a file defines, and on which lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

from thoughtls.strategies.code import nodes
from thoughtls.strategies.code.grammars import family_of, parse
from thoughtls.strategies.code.imports import Import, imports_in

if TYPE_CHECKING:
    from tree_sitter import Node

Kind = Literal["function", "class", "value", "statements"]

_HASH_COMMENT = re.compile(r"\s*#")
_SLASH_COMMENT = re.compile(r"\s*(?://|/\*|\*(?:\s|/|$))")
_COMMENTS = {
    **dict.fromkeys(("python", "ruby", "bash"), _HASH_COMMENT),
    "lua": re.compile(r"\s*--"),
}
_ATTRIBUTE = re.compile(r"\s*#\[")
_OWNER = re.compile(rb"(\w+)(?:\.prototype)?(?:\.|::?)\Z")
_RECEIVER = re.compile(r"(\w+)(?:\[.*\])?\)\Z")
_MIXIN = re.compile(r"^\s*(?:include|extend|prepend|use) +([A-Z][\w:\\, ]*);?$", re.MULTILINE)
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__construct", "constructor", "initialize")
_DECORATOR_LINES = 100
_OUTLINES_KEPT = 200


@dataclass(eq=False)
class Definition:
    name: str
    """Empty for statements that define nothing."""
    kind: Kind
    lines: range
    """Zero-based, as are all lines here."""
    signature: range
    """The lines that come before its body."""
    owner: str = ""
    """The class or object that it is a member of."""
    parent: "Definition | None" = None
    bases: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """The `b` of `a = b = function`."""
    own_lines: list[int] = field(default_factory=list)
    """With the comment above it, and without blank lines and its members."""

    @property
    def is_constructor(self) -> bool:
        return self.kind == "function" and self.name in (*_CONSTRUCTORS, self.owner)


class Outline:
    """A parsed file. Without a grammar, it is all statements."""

    def __init__(self, text: str, grammar: str | None) -> None:
        self.text = text
        self.lines = text.removesuffix("\n").split("\n")
        self.family = family_of(grammar)
        self.source = text.encode(errors="replace")
        self.root = parse(self.source, grammar) if grammar else None
        self._docstrings: set[int] = set()
        self._named = list(self._find_definitions(self.root)) if self.root else []

    @cached_property
    def imports(self) -> list[Import]:
        return imports_in(self.text, self.family)

    @cached_property
    def by_name(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for definition in self.definitions:
            for name in (definition.name, *definition.aliases):
                found[name].append(definition)
        return dict(found)

    @cached_property
    def owners(self) -> set[str]:
        """The names that have members."""
        return {each.owner for each in self.definitions} - {""}

    @cached_property
    def comments(self) -> set[int]:
        """The lines that hold only a comment or a docstring."""
        is_comment = _COMMENTS.get(self.family, _SLASH_COMMENT).match
        return self._docstrings | {row for row, line in enumerate(self.lines) if is_comment(line)}

    @cached_property
    def definitions(self) -> list[Definition]:
        """Each before its members. What lies between them is added as nameless statements."""
        imported = {row for each in self.imports for row in each.lines}
        named = [e for e in self._named if e.kind != "value" or e.lines.start not in imported]
        holders: list[Definition | None] = [None] * len(self.lines)
        for definition in named:
            start, stop = self._with_comment(definition.lines.start), definition.lines.stop
            holders[start:stop] = [definition] * len(holders[start:stop])
        statements: list[Definition] = []
        for row, (line, holder) in enumerate(zip(self.lines, holders, strict=True)):
            if not line.strip() or (row in imported and not holder):
                continue
            if not holder:
                after_gap = not statements or statements[-1].lines.stop < row
                if not statements or (after_gap and not line[0].isspace()):
                    statements.append(Definition("", "statements", range(row, row), range(0)))
                holder = statements[-1]
                holder.lines = range(holder.lines.start, row + 1)
            holder.own_lines.append(row)
        return named + statements

    @cached_property
    def holders(self) -> dict[int, Definition]:
        """The innermost definition of each line that is neither blank nor an import."""
        return {row: each for each in self.definitions for row in each.own_lines}

    def enclosing(self, lines: range) -> Definition | None:
        """The innermost named function or class that holds the lines, however deep it lies."""
        return next(map(self._definition, self.scopes_around(lines)), None)

    def scopes_around(self, lines: range) -> Iterator["Node"]:
        """Innermost first."""
        found, pending = [], [self.root] if self.root else []
        while pending:
            node = pending.pop()
            if (nodes.is_function(node) or nodes.is_class(node)) and _holds(node, lines):
                found.append(node)
            pending += [child for child in node.named_children if _holds(child, lines)]
        return reversed(found)

    def text_of(self, node: "Node | None") -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def _find_definitions(self, root: "Node") -> Iterator[Definition]:
        """Those that other code can name, so none from inside a function."""
        self._note_docstring(root)
        pending: list[tuple[Node, Definition | None, bool]] = [(root, None, False)]
        while pending:
            node, parent, is_local = pending.pop()
            children = node.named_children
            if nodes.is_function(node):
                yield self._definition(node, parent)
                continue
            if nodes.is_class(node):
                parent = self._definition(node, parent)
                yield parent
            elif node.type in nodes.BINDINGS:
                if is_local or nodes.is_prototype(node):
                    continue
                definition, value = self._definition(node, parent), nodes.value_of(node)
                while value and value.type in nodes.BINDINGS:
                    definition.aliases += (self.text_of(nodes.name_node(value)),)
                    definition.kind = "function" if nodes.is_function(value) else "value"
                    value = nodes.value_of(value)
                if definition.name:
                    yield definition
                if not value or not (_has_methods(value) or nodes.is_class(value)):
                    continue
                children, parent = [value], parent if nodes.is_class(value) else definition
            elif node.type in nodes.CLOSURES:
                # One that wraps most of the file is a module, and its variables are the file's.
                is_local = is_local or 2 * (node.end_byte - node.start_byte) < len(self.source)
            pending += [(child, parent, is_local) for child in reversed(children)]

    def _definition(self, node: "Node", parent: Definition | None = None) -> Definition:
        lines, body, name = nodes.lines_of(node), nodes.body_of(node), nodes.name_node(node)
        before = body and body.prev_sibling
        while before and before.type == "comment":
            before = before.prev_sibling
        signature = range(lines.start, (before.end_point if before else node.start_point).row + 1)
        self._note_docstring(body)
        owner = parent.name if parent else ""
        if name and (prefix := _OWNER.search(self.source, node.start_byte, name.start_byte)):
            owner = owner if prefix[1] == b"self" else prefix[1].decode()
        elif receiver := _RECEIVER.search(self.text_of(node.child_by_field_name("receiver"))):
            owner = receiver[1]
        kind: Kind = "function" if nodes.is_function(node) else "value"
        bases: tuple[str, ...] = ()
        if nodes.is_class(node):
            kind, bases = "class", self._bases(node, name, body)
            if not name and node.parent:  # As in `const A = class {}`.
                name = nodes.name_node(node.parent)
        return Definition(self.text_of(name), kind, lines, signature, owner, parent, bases)

    def _bases(self, node: "Node", name: "Node | None", body: "Node | None") -> tuple[str, ...]:
        """The capitalised names in a class's header, and what it mixes in."""
        if not name or not body:
            return ()
        header = self.source[name.end_byte : body.start_byte].decode(errors="replace")
        header += " " + self.text_of(node.child_by_field_name("trait"))
        if self.family in ("ruby", "php"):
            header = " ".join([*_MIXIN.findall(self.text_of(body)), header])
        return tuple(dict.fromkeys(re.findall(r"\b_*[A-Z]\w*", header)))

    def _note_docstring(self, body: "Node | None") -> None:
        if self.family == "python" and body and body.named_child_count:
            first = body.named_children[0]
            if self.source.startswith((b'"""', b"'''", b'r"""'), first.start_byte):
                rows = range(first.start_point.row, first.end_point.row + 1)
                if self.lines[rows.start].lstrip().startswith(('"', "'", "r")):
                    self._docstrings.update(rows)

    def _with_comment(self, row: int) -> int:
        """Up past the comment and attributes above, which JSDoc may set apart by a blank line."""
        if row > 1 and not self.lines[row - 1].strip() and self.lines[row - 2].endswith("*/"):
            row -= 1
        while row and (
            (row - 1 in self.comments and row - 1 not in self._docstrings)
            or _ATTRIBUTE.match(self.lines[row - 1])
        ):
            row -= 1
        return row


@lru_cache(_OUTLINES_KEPT)
def outline_of(text: str, grammar: str | None) -> Outline:
    outline = Outline(text, grammar)
    outline.holders  # noqa: B018 (It is filled in before another thread can see it.)
    return outline


def definition_at(text: str, offset: int, grammar: str) -> Definition | None:
    """The function or class below the comment at the offset, or else the one around the offset."""
    outline = outline_of(text, grammar)
    at = len(text[:offset].encode(errors="replace"))
    node = outline.root and outline.root.descendant_for_byte_range(at, at)
    while node and node.parent and "comment" in node.parent.type:
        node = node.parent
    row = text.count("\n", 0, offset)
    while node and node.type.endswith(("comment", "attribute_item")):
        if node := node.next_named_sibling:
            row = node.start_point.row
    return outline.enclosing(range(row, row + 1))


def _has_methods(value: "Node") -> bool:
    return value.type in nodes.TABLES and any(map(nodes.is_function, value.named_children))


def _holds(node: "Node", lines: range) -> bool:
    if node.end_point.row + 1 < lines.stop or node.start_point.row > lines.start + _DECORATOR_LINES:
        return False
    own = nodes.lines_of(node)
    return own.start <= lines.start and lines.stop <= own.stop
