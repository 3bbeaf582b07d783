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
_ASSIGNED = re.compile(r"(?:\w+ )*(\w+)(?:: [^=]+?)? ?:?= ")


def drops_code(
    new: Sequence[Line], file: Sequence[Line], rows: range, outline: Outline, said: str
) -> bool:
    """Whether code would go that should stay. `said` is the question, and the reply's words."""
    old = file[rows.start : rows.stop]
    pairs = counterparts(old, new)
    named = _words(new) | set(re.findall(r"\w+", said))
    loses_definition = any(
        each.kind in ("function", "class")
        and each.signature.start in rows
        and each.signature.start - rows.start not in pairs
        and each.name not in named
        for each in outline.definitions
    )
    # A line that only served a variable which is gone, such as `return result`, may go with it.
    spare = _words(new) | _assigned(old)
    return (
        loses_definition
        or _has_placeholder(new, old)
        or any(
            _is_left_out([old[row] for row in old_rows], new, new_rows, spare, said)
            for old_rows, new_rows in gaps(pairs, len(old), len(new))
        )
    )


def breaks_syntax(before: str, after: str, rows: range, grammar: str) -> bool:
    """Whether the new `rows` hold an error, or make one. A file may have had errors elsewhere."""
    if grammar == "python" and _is_python(before):
        return not _is_python(after)  # tree-sitter forgives wrong indentation.
    errors = list(_error_rows(after, grammar))
    is_inside = any(row in rows for row in errors)
    return is_inside or len(errors) > len(list(_error_rows(before, grammar)))


def _has_placeholder(new: Sequence[Line], old: Sequence[Line]) -> bool:
    own = {text for line in old for text in (line.code, line.comment)}
    return any(
        (line.code not in own and _ELLIPSIS.fullmatch(line.code))
        or (line.comment not in own and _SAYS_OMITTED.search(line.comment))
        for line in new
    )


def _is_left_out(
    old: Sequence[Line], new: Sequence[Line], instead: range, spare: set[str], said: str
) -> bool:
    """Whether old lines were skipped, and not rewritten as the rows `instead` of the new ones."""
    moved = {line.code for line in new}
    lost = [line for line in old if line.words and line.code not in moved]
    comments = {line.comment for line in old} | {""}
    written = [new[row] for row in instead if new[row].words or new[row].comment not in comments]
    if len(lost) > sum(bool(line.code) for line in written) and written and not written[-1].code:
        return True  # A comment with no code under it is a placeholder, in whatever language.
    if (
        _assigned(lost) & _words(new[instead.stop :]) - _words(new[: instead.stop])
        and len(lost) > 1
    ):
        return True  # A variable is still used, and nothing sets it.
    is_merged = len(lost) == 1 and lost[0].words <= spare
    return bool(lost) and not (written or is_merged or _SAYS_REMOVED.search(said))


def _assigned(lines: Sequence[Line]) -> set[str]:
    return {match[1] for line in lines if (match := _ASSIGNED.match(line.code))}


def _words(lines: Sequence[Line]) -> set[str]:
    return {word for line in lines for word in line.words}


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
