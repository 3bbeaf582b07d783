"""Gives new code the indentation of its file, and the comments of the code that it replaces."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from thoughtls.strategies.reason.fix.lines import Line, counterparts, gaps

_INDENT_STEPS = ("\t", "  ", "   ", "    ", " " * 8)
_REWORDED_COMMENT = 75


def reindented(new: Sequence[Line], old: Sequence[Line], file: Sequence[Line]) -> list[Line]:
    theirs, ours = _indent_step(new), _indent_step(old) or _indent_step(file)
    margin, old_margin = _margin(new), _margin(old)

    def moved(line: Line) -> Line:
        if line.continues_string:
            return line
        if not line.text.strip():
            return replace(line, text="")
        indent = line.indent.removeprefix(margin)
        if theirs and ours:
            indent = re.sub(f"^(?:{theirs})*", lambda run: ours * run[0].count(theirs), indent)
        return replace(line, text=old_margin + indent + line.text.lstrip())

    lines = [moved(line) for line in new]
    # A model may have been shown a string's lines without their margin.
    shift = ""
    pairs = {place: row for row, place in counterparts(old, new).items()}
    for place, line in enumerate(lines):
        twin = old[pairs[place]] if place in pairs else None
        if not line.continues_string:
            shift = old_margin.removesuffix(margin) if twin else ""
        elif twin and twin.continues_string and twin.code == line.code:
            lines[place] = twin
        elif line.text.strip() and any(each.continues_string for each in old):
            lines[place] = replace(line, text=shift + line.text)
    return lines


def with_comments(new: Sequence[Line], old: Sequence[Line]) -> list[Line]:
    """Each comment that the model left out goes back beside its line, or where that line was."""
    from rapidfuzz import fuzz

    written = {line.comment for line in new} - {line.comment for line in old}
    if written and _code(new) == _code(old):
        return list(new)  # The comments are the change.
    pairs, lines = counterparts(old, new), list[Line]()
    for old_rows, new_rows in gaps(pairs, len(old), len(new)):
        before, after = [old[row] for row in old_rows], [new[row] for row in new_rows]
        twin = new[new_rows.stop] if new_rows.stop < len(new) else None
        lines += _with_comments_of(before, after, twin, new)
        if twin:
            was = old[old_rows.stop]
            is_kept = any(line.comment == was.comment for line in new)
            if not (is_kept or fuzz.ratio(was.comment, twin.comment) >= _REWORDED_COMMENT):
                twin = _with_closing_comment(twin, was)
            lines.append(twin)
    return lines


def _with_comments_of(
    before: Sequence[Line], after: Sequence[Line], following: Line | None, new: Sequence[Line]
) -> list[Line]:
    """The new lines between two that stay, with the comments that stood there."""
    from rapidfuzz import fuzz

    ours, theirs = ([line.comment for line in side if line.comment] for side in (before, after))
    is_reworded = len(theirs) >= len(ours) and all(
        any(fuzz.ratio(one, other) >= _REWORDED_COMMENT for other in theirs) for one in ours
    )
    if is_reworded or set(ours) <= {line.comment for line in new}:
        return list(after)
    has_docstring = any(line.is_docstring for line in before)
    after = [
        line
        for line in after
        if line.code or not (line.comment in ours or (has_docstring and line.is_docstring))
    ]
    docstring = [line for line in before if line.is_docstring]
    elsewhere = {line.comment for line in new if line.code}
    comments = [
        Line(before[0].indent + line.comment, "", line.comment) if line.code else line
        for line in before
        if line.comment and not line.is_docstring and line.comment not in elsewhere
    ]
    if any(line.code for line in before):
        top = next((line for line in [*after, following] if line and line.code), None)
        return [*docstring, *_level_with(top, comments), *after]
    return [*docstring, *after, *_level_with(following, comments)]


def _level_with(line: Line | None, comments: Sequence[Line]) -> list[Line]:
    if not (line and comments):
        return list(comments)
    margin = comments[0].indent
    return [
        replace(each, text=line.indent + each.text.removeprefix(margin))
        if each.text.startswith(margin)
        else replace(each, text=line.indent + each.text.lstrip())
        for each in comments
    ]


def _with_closing_comment(line: Line, was: Line) -> Line:
    if not was.comment:
        return line
    comment = was.text[len(was.indent) + len(was.code) :]
    return replace(line, text=line.indent + line.code + comment, comment=was.comment)


def _code(lines: Sequence[Line]) -> list[str]:
    return [line.code for line in lines if line.code]


def _margin(lines: Sequence[Line]) -> str:
    """The least indentation of their code."""
    own = [line for line in lines if not line.continues_string]
    indents = [line.indent for line in own if line.code] or [line.indent for line in own]
    return min(indents, key=len, default="")


def _indent_step(lines: Sequence[Line]) -> str:
    indents = [line.indent for line in lines if line.code and not line.continues_string]
    steps = Counter(
        inner.removeprefix(outer) for outer, inner in pairwise(indents) if inner > outer
    )
    return next((step for step, _ in steps.most_common() if step in _INDENT_STEPS), "")
