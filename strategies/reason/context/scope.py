"""What a question is about: the code in question, and where else its answer may lie."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtls.strategies.code import File, Workspace
from thoughtls.strategies.code.notebooks import as_script
from thoughtls.strategies.code.outline import outline_of
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.tools import Source

_LINES_AROUND_CURSOR = 15


@dataclass(frozen=True)
class Diagnostic:
    line: int
    """One-based."""
    message: str


@dataclass(frozen=True)
class Code:
    source: Source
    language: str = ""
    """An LSP language id, or empty to go by the name's extension."""
    start: int = 0
    end: int | None = None
    """Offsets of the selection: equal for a cursor, and no end for the whole file."""
    link: str = ""
    """The file's URI, for links to its lines."""
    diagnostics: Sequence[Diagnostic] = ()
    path: str = ""
    """As the workspace knows it."""


@dataclass(frozen=True)
class Scope:
    code: Code | None = None
    sources: Sequence[File] = ()
    """Files that the user added."""
    workspace: Workspace | None = None


@dataclass(frozen=True)
class Focus:
    """The code in question."""

    file: File
    lines: range
    """Zero-based."""
    text: str
    span: tuple[int, int] | None
    """Its offsets in the file. None in a notebook, whose text is not the file's."""


def focus_of(code: Code) -> Focus | None:
    """The selection; else the function or class at the cursor; else the lines around it."""
    name, text = code.source.name, code.source.text
    given = File(code.path or f"/{name}", name, text, code.link, code.language)
    file = as_script(given)
    if not file.text.strip():
        return None
    lines = file.text.removesuffix("\n").split("\n")
    row = min(text.count("\n", 0, code.start), len(lines) - 1)
    rows = range(len(lines))
    if code.start == code.end:
        scope = outline_of(file.text, file.grammar).enclosing(range(row, row + 1))
        if scope:
            rows = rows[scope.lines.start : scope.lines.stop]
        elif file is given:
            rows = rows[max(0, row - _LINES_AROUND_CURSOR) : row + _LINES_AROUND_CURSOR]
    elif code.end is not None:
        selected = text[code.start : code.end].removesuffix("\n")
        if not selected.strip():
            raise InputError(
                "The selection is blank. Select some code, or put the cursor inside it."
            )
        rows = rows[row : row + selected.count("\n") + 1]
        if file is given:
            before = text[text.rfind("\n", 0, code.start) + 1 : code.start]
            indent = before if before.isspace() else ""
            return Focus(file, rows, indent + selected, (code.start, code.start + len(selected)))
    shown = "\n".join(lines[rows.start : rows.stop])
    start = sum(map(len, lines[: rows.start])) + rows.start
    return Focus(file, rows, shown, (start, start + len(shown)) if file is given else None)
