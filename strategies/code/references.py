"""The names that some lines use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from thoughtls.strategies.code import nodes
from thoughtls.strategies.code.outline import Definition, Outline

if TYPE_CHECKING:
    from tree_sitter import Node

UNNAMED = "?"
"""Stands for a receiver that is an expression."""

_RECEIVER = re.compile(rb"(?:(super)\(\)|\b(\w++)|[)\]'\"])\s*(?:[?!&]?\.|\??->|::)\Z")
_LUA_RECEIVER = re.compile(rb"(?:(super)\(\)|\b(\w++)|[)\]'\"])\s*[.:]\Z")
_LONGEST_RECEIVER = 60
_ASSIGNMENT = re.compile(rb" *=[^=>~]")
_TYPE_AFTER = re.compile(
    r"""(?: *:?=(?: new| await)? *&?|\??: *(?:[\w.]*Optional\[)?[&"']?| \*?)"""
    r"(?:[a-z]\w*\.)?(?:New)?([A-Z]\w+)"
)
_TYPE_BEFORE = re.compile(r"\b([A-Z]\w+)(?:<[^<>]*>)?\??[ *&]+[$_]?\Z")
_MOST_DECLARATIONS_TRIED = 40
_LONGEST_DECLARATION = 300
_BINDING_FIELDS = {"name", "left", "pattern", "declarator", "alias"}
_BINDING_PARENTS = {
    *nodes.BINDINGS,
    *nodes.FUNCTIONS,
    *("for_statement", "for_in_statement", "for_in_clause", "enhanced_for_statement"),
    *("init_declarator", "pointer_declarator", "foreach_statement"),
}
_PATTERNS = {"pattern_list", "variable_list", "as_pattern_target", "variable_declaration"}
_LABELS = {"keyword_argument": "name", "pair": "key", "field": "name"}


@dataclass(frozen=True)
class Reference:
    name: str
    receiver: str = ""
    """The `a` of `a.name`."""
    row: int = 0
    is_called: bool = False
    is_type: bool = False
    """It is only an annotation."""
    is_assigned: bool = False


@dataclass(frozen=True)
class Names:
    used: list[Reference]
    bound: dict[str, list[range]]
    """Parameters and local variables, with the lines that give each a value."""


@lru_cache(2000)
def names_in(outline: Outline, lines: range) -> Names:
    """In the order of the text. Comments and strings name nothing."""
    names = Names([], {})
    receiver_before = (_LUA_RECEIVER if outline.family == "lua" else _RECEIVER).search
    for node, parent, field, is_type in _name_nodes(outline, lines):
        name, start, row = outline.text_of(node), node.start_byte, node.start_point.row
        receiver = ""
        is_member = outline.source[start - 1 : start] in b".>:"
        earliest = max(0, start - _LONGEST_RECEIVER)
        if is_member and (found := receiver_before(outline.source, earliest, start)):
            receiver = (found[1] or found[2] or UNNAMED.encode()).decode()
        if node.type == "instance_variable":
            name, receiver = name.removeprefix("@"), "self"
        if _LABELS.get(parent.type, "") == field or (node.type == "word" and field != "name"):
            continue
        if not receiver and not is_type and _binds(parent, field):
            is_statement = parent.type in nodes.BINDINGS or parent.type in nodes.FUNCTIONS
            rows = nodes.lines_of(parent) if is_statement else range(row, row + 1)
            names.bound.setdefault(name, []).append(rows)
        else:
            is_called = outline.source.startswith(b"(", node.end_byte) or field == "method"
            is_called = is_called or node.type == "command_name"
            is_assigned = bool(_ASSIGNMENT.match(outline.source, node.end_byte)) and not is_type
            names.used.append(Reference(name, receiver, row, is_called, is_type, is_assigned))
    return names


@lru_cache(2000)
def declared_type(variable: str, outline: Outline, within: Definition) -> str:
    """The class that it is declared or made as, in the definition or else in the file."""
    rows = [*within.own_lines, *range(len(outline.lines))] if variable != UNNAMED else []
    lines = [
        outline.lines[row]
        for row in rows
        if variable in outline.lines[row] and row not in outline.comments
    ]
    for line in lines[:_MOST_DECLARATIONS_TRIED]:
        before, _, after = line[:_LONGEST_DECLARATION].partition(variable)
        if before[-1:].isalnum():
            continue
        if found := _TYPE_AFTER.match(after) or (
            not after[:1].isalnum() and _TYPE_BEFORE.search(before)
        ):
            return found[1]
    return ""


def _name_nodes(
    outline: Outline, lines: range
) -> Iterator[tuple["Node", "Node", str | None, bool]]:
    """Each with its parent, its field there, and whether it is part of an annotation."""
    if not outline.root:
        return
    cursor = outline.root.walk()
    parents = [(outline.root, False)]
    start = (lines.start, 0)
    has_next = cursor.goto_first_child_for_point(start) is not None
    while parents:
        if not has_next:
            parents.pop()
            has_next = cursor.goto_parent() and cursor.goto_next_sibling()
            continue
        node = cursor.node
        assert node
        if node.start_point.row >= lines.stop:
            return
        if node.is_named and node.end_point.row >= lines.start:
            parent, is_type = parents[-1]
            is_type = is_type or node.type in ("type", "type_annotation")
            if nodes.is_name(node):
                yield node, parent, cursor.field_name, is_type
            elif cursor.goto_first_child_for_point(start) is not None:
                parents.append((node, is_type))
                continue
        has_next = cursor.goto_next_sibling()


def _binds(parent: "Node", field: str | None) -> bool:
    if "parameter" in parent.type:
        return field is None or field in _BINDING_FIELDS
    return parent.type in _PATTERNS or (
        field in _BINDING_FIELDS and parent.type in _BINDING_PARENTS
    )
