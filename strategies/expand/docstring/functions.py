"""Finds the functions to document, and where each one's docstring goes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from thoughtls.strategies.code import Definition, definition_at, nodes
from thoughtls.strategies.code.outline import Outline, outline_of
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.text.spans import indentation

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME_FIELDS = ("name", "pattern", "declarator", "left")
_RETURNS_A_VALUE = re.compile(r"\b(?:return|yield)[ (]+(?!None\b|nil\b)[^\s;}]")


@dataclass(frozen=True)
class Function:
    """Or a class."""

    name: str
    code: list[str]
    parameters: list[str]
    returns: bool
    after: int
    indent: str
    existing: list[str]
    """The lines of its docstring, which follow `after`."""

    @property
    def is_documented(self) -> bool:
        return any(re.search(r"\w", line) for line in self.existing)


def functions_at(text: str, start: int, end: int, grammar: str) -> list[Function]:
    """Those that start in the selection, or else the one at the cursor."""
    outline = outline_of(text, grammar)
    first = text.count("\n", 0, start)
    rows = range(first, first + text[start:end].rstrip().count("\n") + 1)
    found = [
        each
        for each in outline.definitions
        if each.kind in ("function", "class") and each.lines.start in rows and len(rows) > 1
    ]
    found = found or list(filter(None, [definition_at(text, start, grammar)]))
    if not found:
        raise InputError("There is no function here to document. Put the cursor in one.")
    placed = {each.after: each for each in reversed(list(_placed(outline, found)))}
    if not placed:
        raise InputError(
            f"{found[0].name} has no line for a docstring. Put its body on a new line."
        )
    return sorted(placed.values(), key=lambda function: function.after)


def _placed(outline: Outline, definitions: list[Definition]) -> Iterator[Function]:
    for definition in definitions:
        scopes = outline.scopes_around(definition.lines)
        node = next(scopes, None)
        inside = outline.family == "python"
        if not (place := (_in_body if inside else _above)(outline, definition, node)):
            continue
        existing, indent = place
        code = [outline.lines[row] for row in definition.lines if row not in existing]
        is_function = definition.kind == "function"
        yield Function(
            definition.name,
            code,
            _parameters(outline, node) if node and is_function else [],
            is_function and bool(_RETURNS_A_VALUE.search("\n".join(code))),
            existing.start - 1,
            indent,
            outline.lines[existing.start : existing.stop],
        )


def _in_body(
    outline: Outline, definition: Definition, node: "Node | None"
) -> tuple[range, str] | None:
    body = node and nodes.body_of(node)
    statements = [each for each in body.named_children if each.type != "comment"] if body else []
    below = definition.signature.stop
    if not statements:
        line = outline.lines[below - 1]
        is_unwritten = line.rstrip().endswith(":")
        indent = indentation(outline.lines[definition.lines.start])
        return (
            (range(below, below), indent + ("\t" if "\t" in indent else "    "))
            if is_unwritten
            else None
        )
    first, rows = statements[0], nodes.lines_of(statements[0])
    if rows.start < below:
        return None
    indent = indentation(outline.lines[rows.start])
    parts = [first, *first.named_children[:1]] if first.type == "expression_statement" else [first]
    if not parts[-1].type.endswith("string"):
        return range(below, below), indent
    shares_a_line = len(statements) > 1 and statements[1].start_point.row in rows
    return None if shares_a_line else (rows, indent)


def _above(outline: Outline, definition: Definition, _: "Node | None") -> tuple[range, str]:
    """Above attributes and decorators. Any comment directly above counts as its docstring."""
    end = definition.lines.start
    while end and re.match(r"\s*(?:#\[|@\w|//go:)", outline.lines[end - 1]):
        end -= 1
    start = end
    while start - 1 in outline.comments and not outline.lines[start - 1].startswith("#!"):
        start -= 1
    return range(start, end), indentation(outline.lines[definition.lines.start])


def _parameters(outline: Outline, function: "Node") -> list[str]:
    pending = [function]
    while pending:
        node = pending.pop(0)
        if node.type.endswith(("parameters", "parameter_list")) and "type" not in node.type:
            names = (outline.text_of(_name(each)) for each in node.named_children)
            return [name for name in names if name not in ("", "self", "cls", "this")]
        pending += [child for child in node.named_children if child != nodes.body_of(node)]
    return []


def _name(node: "Node") -> "Node | None":
    if node.type in ("identifier", "simple_identifier", "variable_name"):
        return node
    if node.type in ("object_pattern", "array_pattern"):
        return None
    named = filter(None, map(node.child_by_field_name, _NAME_FIELDS))
    return next(filter(None, map(_name, [*named] or node.named_children)), None)
