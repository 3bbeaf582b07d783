"""The languages that can be parsed."""

import textwrap
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

# Each grammar's other names: LSP language ids, file extensions and labels of code fences.
_ALIASES = {
    "bash": "sh shell shellscript zsh",
    "c": "",
    "cpp": "cc cxx c++ h hh hpp hxx",
    "csharp": "cs c#",
    "go": "golang",
    "java": "",
    "javascript": "js mjs cjs jsx javascriptreact",
    "kotlin": "kt kts",
    "lua": "",
    "php": "",
    "python": "py pyi pyw python3",
    "ruby": "rb",
    "rust": "rs",
    "tsx": "typescriptreact",
    "typescript": "ts mts cts",
}
_GRAMMARS = {alias: name for name, others in _ALIASES.items() for alias in (name, *others.split())}
_LOADERS = {
    "csharp": ("c_sharp", "language"),
    "php": ("php", "language_php"),
    "tsx": ("typescript", "language_tsx"),
    "typescript": ("typescript", "language_typescript"),
}
"""The package and function, where they are not `tree_sitter_NAME.language`."""
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c", "kotlin": "java"}
_CHUNK_BYTES = 4096


def grammar_for(language: str, file_name: str = "") -> str | None:
    _, dot, extension = file_name.rpartition(".")
    return _GRAMMARS.get(language.lower()) or (_GRAMMARS.get(extension.lower()) if dot else None)


def family_of(grammar: str | None) -> str:
    """Languages of one family use each other's definitions."""
    return _FAMILIES.get(grammar or "", grammar or "")


def parses(code: str, grammar: str) -> bool:
    if grammar == "php" and "<?" not in code:
        code = f"<?php\n{code}"  # Without its tag, any text is a valid page.
    return not parse(f"{textwrap.dedent(code)}\n".encode(errors="replace"), grammar).has_error


def parse(source: bytes, grammar: str) -> "Node":
    from tree_sitter import Language, Parser

    package, loader = _LOADERS.get(grammar, (grammar, "language"))
    language = Language(getattr(import_module(f"tree_sitter_{package}"), loader)())
    # The parser holds the interpreter's lock. Each chunk that it asks for lets other threads run.
    return Parser(language).parse(lambda at, _: source[at : at + _CHUNK_BYTES]).root_node
