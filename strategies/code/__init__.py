"""The one reader of source code, on tree-sitter."""

from thoughtls.strategies.code.files import File, Workspace
from thoughtls.strategies.code.grammars import grammar_for, parses
from thoughtls.strategies.code.outline import Definition, definition_at

__all__ = ["Definition", "File", "Workspace", "definition_at", "grammar_for", "parses"]
