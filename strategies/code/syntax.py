"""What tree-sitter knows of a file: its functions, its definitions, and whether code parses."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

# Each grammar's other names: LSP language ids, file extensions and labels of code fences.
_ALIASES = {
    "python": "py pyi pyw python3",
    "javascript": "js mjs cjs jsx javascriptreact",
    "typescript": "ts mts cts",
    "tsx": "typescriptreact",
    "bash": "sh shell shellscript zsh",
    "c": "",
    "csharp": "cs c# c_sharp",
    "kotlin": "kt kts",
    "php": "",
    "cpp": "cc cxx c++ h hh hpp hxx",
    "go": "golang",
    "java": "",
    "lua": "",
    "ruby": "rb",
    "rust": "rs",
}
_GRAMMARS = {alias: name for name, others in _ALIASES.items() for alias in (name, *others.split())}

_SCOPES = {
    *("function_definition", "function_declaration", "generator_function_declaration"),
    *("function_item", "method", "singleton_method", "method_definition", "method_declaration"),
    *("constructor_declaration", "class", "class_definition", "class_declaration"),
    *("abstract_class_declaration", "class_specifier", "struct_specifier", "enum_specifier"),
    *("struct_item", "enum_item", "trait_item", "impl_item", "macro_definition", "type_spec"),
    *("interface_declaration", "enum_declaration", "record_declaration"),
}
_CLOSURES = {"arrow_function", "function_expression", "func_literal", "lambda"}
_BINDINGS = {
    *("assignment", "assignment_statement", "variable_declarator", "field_definition"),
    *("public_field_definition", "declaration", "type_definition", "type_alias_declaration"),
    *("preproc_def", "preproc_function_def", "const_spec", "var_spec", "short_var_declaration"),
    *("const_item", "static_item", "type_item", "let_declaration"),
}
_WRAPPERS = {"decorated_definition", "template_declaration"}
_NAME_FIELDS = ("name", "declarator", "left", "pattern", "property", "attribute", "field", "method")
_NAMED_BY_FIRST_CHILD = {
    *("variable_list", "expression_list", "assignment_statement"),
    *("reference_declarator", "parenthesized_declarator"),
}
_CHUNK_BYTES = 4096


@dataclass(frozen=True)
class Definition:
    name: str
    lines: range
    """Zero-based, as are all lines here."""
    signature: range
    """The lines that come before its body."""
    node: "Node"


class Outline:
    """A parsed file. Use it in the thread that made it."""

    def __init__(self, text: str, grammar: str) -> None:
        self._bytes = text.encode(errors="replace")
        self._root = _parse(self._bytes, grammar)

    def enclosing(self, lines: range) -> Definition | None:
        """The innermost named function or class that holds the lines."""
        holders = [
            self._definition(node)
            for node in self._walk(lambda node: _holds(_lines(node), lines))
            if _is_scope(node) and _holds(_lines(_wrapped(node)), lines)
        ]
        return min(holders, key=lambda holder: len(holder.lines), default=None)

    def visible_from(self, lines: range) -> list[Definition]:
        """What is defined at the top level, or in a class or function around the lines."""
        return [
            self._definition(node)
            for node in self._walk(lambda node: not _is_closed(node) or _holds(_lines(node), lines))
            if _is_scope(node) or node.type in _BINDINGS
        ]

    def names_in(self, lines: range, within: "Node | None" = None) -> list[str]:
        """In order of first use. Comments and strings name nothing."""
        names = (
            self._text(node)
            for node in self._walk(lambda node: overlap(_lines(node), lines), within)
            if _is_name(node) and node.start_point.row in lines
        )
        return list(dict.fromkeys(names))

    def _walk(self, enter: Callable[["Node"], bool], top: "Node | None" = None) -> Iterator["Node"]:
        pending = (top or self._root).named_children[::-1]
        while pending:
            node = pending.pop()
            yield node
            if enter(node):
                pending += node.named_children[::-1]

    def _definition(self, node: "Node") -> Definition:
        lines = _lines(_wrapped(node))
        body = node.child_by_field_name("body")
        before = body and body.prev_sibling
        while before and before.type == "comment":
            before = before.prev_sibling
        signature_end = before.end_point.row if before else node.start_point.row
        return Definition(self._name(node), lines, range(lines.start, signature_end + 1), node)

    def _name(self, node: "Node") -> str:
        part: Node | None = node
        while part and not _is_name(part):
            fields = ("type",) if part.type in ("impl_item", "generic_type") else _NAME_FIELDS
            named = next(filter(None, map(part.child_by_field_name, fields)), None)
            part = named or (part.named_child(0) if part.type in _NAMED_BY_FIRST_CHILD else None)
        return self._text(part) if part else ""

    def _text(self, node: "Node") -> str:
        return self._bytes[node.start_byte : node.end_byte].decode(errors="replace")


def grammar_for(language: str, file_name: str = "") -> str | None:
    extension = PurePath(file_name).suffix.removeprefix(".")
    return _GRAMMARS.get(language.lower()) or _GRAMMARS.get(extension.lower())


def definition_at(text: str, offset: int, grammar: str) -> Definition | None:
    """The function or class below the comment at the offset, or else the one around the offset."""
    outline = Outline(text, grammar)
    at = len(text[:offset].encode(errors="replace"))
    node = outline._root.descendant_for_byte_range(at, at)
    row = text.count("\n", 0, offset)
    while node and "comment" in node.type and (node := node.next_named_sibling):
        row = node.start_point.row
    return outline.enclosing(range(row, row + 1))


def parses(code: str, grammar: str) -> bool:
    return not _parse(f"{textwrap.dedent(code)}\n".encode(errors="replace"), grammar).has_error


def _parse(source: bytes, grammar: str) -> "Node":
    from tree_sitter import Language, Parser

    if grammar in ("typescript", "tsx"):
        language = getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")
    elif grammar == "php":
        language = import_module("tree_sitter_php").language_php
    else:
        language = import_module(f"tree_sitter_{grammar.replace('csharp', 'c_sharp')}").language
    # The parser holds the interpreter's lock. Each chunk that it asks for lets other threads run.
    tree = Parser(Language(language())).parse(lambda at, _: source[at : at + _CHUNK_BYTES])
    return tree.root_node


def _is_scope(node: "Node") -> bool:
    if node.type.endswith("_specifier"):  # C also writes `struct point` where it uses the type.
        return node.type in _SCOPES and node.child_by_field_name("body") is not None
    value = node.child_by_field_name("value") if node.type in _BINDINGS else None
    return node.type in _SCOPES or (value is not None and value.type in _CLOSURES)


def _is_closed(node: "Node") -> bool:
    """Whether what is defined inside it is hidden from the code outside."""
    return node.type in _SCOPES or node.type in _CLOSURES or node.type in _BINDINGS


def _is_name(node: "Node") -> bool:
    return node.type.endswith(("identifier", "constant")) and not node.named_child_count


def _wrapped(node: "Node") -> "Node":
    return node.parent if node.parent and node.parent.type in _WRAPPERS else node


def _lines(node: "Node") -> range:
    start, end = node.start_point, node.end_point
    return range(start.row, end.row + (end.column > 0 or end.row == start.row))


def _holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
