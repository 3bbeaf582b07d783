"""What the grammars' nodes mean, in the same terms for every language."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration"),
    *("function_item", "method", "singleton_method", "method_definition", "method_declaration"),
    *("constructor_declaration", "secondary_constructor", "macro_definition"),
}
CLASSES = {
    *("class", "class_definition", "class_declaration", "abstract_class_declaration", "module"),
    *("class_specifier", "struct_specifier", "enum_specifier", "struct_declaration", "type_spec"),
    *("struct_item", "enum_item", "trait_item", "impl_item", "trait_declaration"),
    *("interface_declaration", "enum_declaration", "record_declaration", "object_declaration"),
}
CLOSURES = {
    *("arrow_function", "function_expression", "generator_function", "func_literal", "lambda"),
    *("anonymous_function", "lambda_literal", "lambda_expression", "do_block"),
}
BINDINGS = {
    *("assignment", "assignment_statement", "assignment_expression", "variable_assignment"),
    *("variable_declarator", "field_definition", "public_field_definition", "declaration"),
    *("type_definition", "type_alias_declaration", "preproc_def", "preproc_function_def"),
    *("const_spec", "var_spec", "short_var_declaration", "const_item", "static_item", "type_item"),
    *("let_declaration", "property_declaration", "const_element", "pair", "field"),
}
TABLES = {"object", "table_constructor"}
"""Literals that may hold methods."""

_WRAPPERS = {"decorated_definition", "template_declaration"}
_NAME_FIELDS = ("name", "declarator", "left", "pattern", "property", "attribute", "field")
_NAME_HOLDERS = {
    *("variable_list", "expression_list", "assignment_statement", "variable_declaration"),
    *("reference_declarator", "parenthesized_declarator", "property_element", "variable_name"),
    *("const_element", "property_declaration", "function_declarator"),
}


def is_name(node: "Node") -> bool:
    kind = node.type
    is_named_so = kind.endswith(("identifier", "constant")) or kind in (
        *("name", "variable_name", "command_name", "instance_variable"),
    )
    return (is_named_so and not node.named_child_count) or kind in ("command_name", "word")


def name_node(node: "Node") -> "Node | None":
    """The last part of what a definition is called: `c` in `a.b.c = 1`."""
    part: Node | None = node
    while part and not is_name(part):
        fields: tuple[str, ...] = (*_NAME_FIELDS, "method", "key")
        if part.type in ("impl_item", "generic_type"):
            fields = ("type",)
        named = next(filter(None, map(part.child_by_field_name, fields)), None)
        if not named and part.type in _NAME_HOLDERS:
            children = part.named_children
            named = next((c for c in children if is_name(c) or c.type in _NAME_HOLDERS), None)
        part = named
    return part


def value_of(binding: "Node") -> "Node | None":
    value = binding.child_by_field_name("value") or binding.child_by_field_name("right")
    if not value and binding.type == "assignment_statement":
        value = binding.named_children[-1]
    return value.named_child(0) if value and value.type == "expression_list" else value


def is_class(node: "Node") -> bool:
    if node.type.endswith("_specifier"):  # C also writes `struct point` where it uses the type.
        return node.type in CLASSES and node.child_by_field_name("body") is not None
    return node.type in CLASSES and node.parent is not None  # Python's root is a "module".


def is_prototype(node: "Node") -> bool:
    """C's announcement of a function that is defined elsewhere."""
    part = node.child_by_field_name("declarator") if node.type == "declaration" else None
    while part and part.type == "pointer_declarator":
        part = part.child_by_field_name("declarator")
    return part is not None and part.type == "function_declarator"


def is_function(node: "Node") -> bool:
    """Also a closure that has a name, its own or a variable's."""
    if node.type in BINDINGS:
        value = value_of(node)
        return value is not None and value.type in (*CLOSURES, "function_definition")
    if node.type in CLOSURES or node.type == "function_definition":
        return name_node(node) is not None
    return node.type in FUNCTIONS


def body_of(node: "Node") -> "Node | None":
    if node.type in BINDINGS:
        node = value_of(node) or node
    bodies = (child for child in node.named_children if child.type.endswith("_body"))
    return node.child_by_field_name("body") or next(bodies, None)


def lines_of(node: "Node") -> range:
    """Zero-based, with its decorators."""
    if (parent := node.parent) and parent.type in _WRAPPERS:
        node = parent
    start, end = node.start_point, node.end_point
    return range(start.row, end.row + (end.column > 0 or end.row == start.row))
