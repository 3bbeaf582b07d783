"""Gives new code the indentation of its file, and the comments of the code that it replaces."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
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
    comments = {line.comment for line in new}
    if comments - {line.comment for line in old} - {""} and _code(new) == _code(old):
        return list(new)  # The comments are the change.
    lines = list[Line]()
    for old_rows, new_rows in gaps(_with_brackets_paired(old, new), len(old), len(new)):
        before, after = [old[row] for row in old_rows], [new[row] for row in new_rows]
        if not _is_reworded(before, after):
            if docstring := [line for line in before if line.is_docstring]:
                lines += docstring
                after = [line for line in after if not line.is_docstring]
            lost = [each for each in before if not each.is_docstring]
            lost = [each for each in lost if each.comment and each.comment not in comments]
            lines += _above(lost, old[old_rows.start :], new[new_rows.start :])
        lines += after
        if new_rows.stop < len(new):
            was, line = old[old_rows.stop], new[new_rows.stop]
            is_kept = was.comment in comments or _is_reworded([was], [line])
            lines.append(line if is_kept else _with_closing_comment(line, was))
    return lines


def _with_brackets_paired(old: Sequence[Line], new: Sequence[Line]) -> dict[int, int]:
    """The counterparts, and between them the brackets, comments and blank lines that stay."""

    def keys(lines: Sequence[Line], rows: range) -> list[object]:
        return [
            object() if lines[n].is_docstring else lines[n].code or lines[n].comment for n in rows
        ]

    pairs = counterparts(old, new)
    for old_rows, new_rows in list(gaps(pairs, len(old), len(new))):
        matcher = SequenceMatcher(None, keys(old, old_rows), keys(new, new_rows), autojunk=False)
        for start, new_start, size in matcher.get_matching_blocks():
            pairs |= {old_rows[start + n]: new_rows[new_start + n] for n in range(size)}
    return dict(sorted(pairs.items()))


def _is_reworded(before: Sequence[Line], after: Sequence[Line]) -> bool:
    """Whether each comment is still there, if with a word or two changed."""
    from rapidfuzz import fuzz

    ours, theirs = ([line.comment for line in side if line.comment] for side in (before, after))
    return len(theirs) >= len(ours) and all(
        any(fuzz.ratio(one, other) >= _REWORDED_COMMENT for other in theirs) for one in ours
    )


def _above(commented: Sequence[Line], old: Sequence[Line], new: Sequence[Line]) -> Iterator[Line]:
    """Their comments on lines of their own, shifted as the code below them was."""
    was, now = (next((line.indent for line in side if line.code), "") for side in (old, new))
    is_rewritten = any(line.code for line in commented)
    for line in commented:
        indent = now if is_rewritten else now + line.indent.removeprefix(was)
        yield Line(indent + line.comment, "", line.comment)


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
