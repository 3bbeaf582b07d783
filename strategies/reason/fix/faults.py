"""Why a change must not be offered: it leaves code out, or it does not parse."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence

from thoughtls.strategies.code.outline import Outline
from thoughtls.strategies.reason.fix.lines import Line, counterparts, gaps, tree_of

_ELLIPSIS = re.compile(r"\W*(?:\.\.\.|…)\W*")
_SAYS_OMITTED = re.compile(
    r"\.\.\.|…|\b(?:rest of|unchanged|existing|as before|omitted|remain\w*|goes here)\b",
    re.IGNORECASE,
)
_SAYS_REMOVED = re.compile(
    r"\b(?:remov|delet|drop|unused|unreachable|redundant|entfern|lösch|rimuov|elimin|supprim)"
    r"|제거|삭제",
    re.IGNORECASE,
)
_MOST_LINES_MERGED = 1


def drops_code(
    new: Sequence[Line], file: Sequence[Line], rows: range, outline: Outline, said: str
) -> bool:
    """Whether a placeholder stands for code, or lines go although nobody `said` that they would."""
    old = file[rows.start : rows.stop]
    own = {text for line in old for text in (line.code, line.comment)}
    for line in new:
        if line.code not in own and _ELLIPSIS.fullmatch(line.code):
            return True
        if line.comment not in own and _SAYS_OMITTED.search(line.comment):
            return True

    pairs = counterparts(old, new)
    moved = {line.code for line in new}
    for old_rows, new_rows in gaps(pairs, len(old), len(new)):
        lost = [old[row] for row in old_rows if old[row].words and old[row].code not in moved]
        instead = [new[row] for row in new_rows if new[row].words or new[row].comment]
        instead = [line for line in instead if (line.code or line.comment) not in own]
        if len(lost) > len(instead) > 0 and not instead[-1].code:
            return True  # A new comment with no code under it, in whatever language.
        if lost and not instead and not _SAYS_REMOVED.search(said):
            kept_words = {word for line in new for word in line.words}
            is_merged = len(lost) <= _MOST_LINES_MERGED and lost[0].words <= kept_words
            if not is_merged:
                return True

    named = {word for line in new for word in line.words} | set(re.findall(r"\w+", said))
    return any(
        each.kind in ("function", "class")
        and each.signature.start in rows
        and each.signature.start - rows.start not in pairs
        and each.name not in named
        for each in outline.definitions
    )


def breaks_syntax(before: str, after: str, rows: range, grammar: str) -> bool:
    """Whether the new `rows` hold an error, or make one. A file may have had errors elsewhere."""
    if grammar == "python" and _is_python(before):
        return not _is_python(after)  # tree-sitter forgives wrong indentation.
    errors = list(_error_rows(after, grammar))
    is_inside = any(row in rows for row in errors)
    return is_inside or len(errors) > len(list(_error_rows(before, grammar)))


def _is_python(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _error_rows(text: str, grammar: str) -> Iterator[int]:
    pending = [tree_of(text, grammar)]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node.start_point.row
        elif node.has_error:
            pending += node.children
            if not any(child.has_error for child in node.children):
                yield node.start_point.row
