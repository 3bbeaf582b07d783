"""The one reader of source code, on tree-sitter."""

from thoughtls.strategies.code.syntax import Definition, definition_at, grammar_for, parses

__all__ = ["Definition", "definition_at", "grammar_for", "parses"]
