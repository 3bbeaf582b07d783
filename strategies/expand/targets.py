"""Tells what kind of text a buffer holds. Code actions ask too, so it imports nothing heavy."""

from pathlib import PurePath

from thoughtls.strategies.code import grammar_for
from thoughtls.strategies.text.dialects import (
    ASCIIDOC,
    LATEX,
    LATEX_OUTLINE,
    MARKDOWN,
    ORG,
    PLAIN,
    RST,
    Dialect,
    dialect_of,
)

_BY_LANGUAGE = {
    **dict.fromkeys(("markdown", "gfm", "mdx"), MARKDOWN),
    **dict.fromkeys(("rst", "restructuredtext"), RST),
    **dict.fromkeys(("asciidoc", "asciidoctor"), ASCIIDOC),
    **dict.fromkeys(("latex", "tex", "plaintex"), LATEX),
    "org": ORG,
}
_COMMIT_LANGUAGES = ("gitcommit", "git-commit")
_COMMIT_FILES = ("COMMIT_EDITMSG", "MERGE_MSG", "SQUASH_MSG")


def dialect_for(language: str, name: str, text: str) -> Dialect:
    """The markup that a draft is written in. Plain text gets Markdown."""
    dialect = _BY_LANGUAGE.get(language) or dialect_of(name, text)
    return LATEX_OUTLINE if dialect is LATEX else MARKDOWN if dialect is PLAIN else dialect


def is_commit_message(language: str, name: str) -> bool:
    return language in _COMMIT_LANGUAGES or PurePath(name).name in _COMMIT_FILES


def takes_docstrings(language: str, name: str) -> bool:
    return grammar_for(language, name) is not None
