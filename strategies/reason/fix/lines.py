"""Code as lines, each with what it holds apart from its comment."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from thoughtls.strategies.code.grammars import parse

if TYPE_CHECKING:
    from tree_sitter import Node

_COMMENT_IN_ANY_LANGUAGE = re.compile(r"(?:^|(?<=\s))(?:#|//|--|/\*|<!--)(?:\s.*)?$")
_MULTILINE_STRING = re.compile(r"string|heredoc|text_block")
# Out of 100. `i <= n` for `i < n` scores over 90, and `return sum(xs)` for `return total` about 50.
_EDITED_LINE = 75


@dataclass(frozen=True)
class Line:
    text: str
    code: str
    """Without its indentation and its closing comment. A docstring counts as a comment."""
    comment: str = ""
    is_docstring: bool = False
    continues_string: bool = False
    """Its indentation is part of a string's value."""

    @property
    def indent(self) -> str:
        return self.text[: len(self.text) - len(self.text.lstrip())]

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.code))


def lines_in(text: str, grammar: str | None) -> list[Line]:
    rows = text.removesuffix("\n").split("\n")
    if not grammar:
        marks = [_COMMENT_IN_ANY_LANGUAGE.search(row) for row in rows]
        return [
            Line(row, row[: mark.start()].strip(), mark[0]) if mark else Line(row, row.strip())
            for row, mark in zip(rows, marks, strict=True)
        ]
    encoded = [row.encode(errors="replace") for row in rows]
    comment_starts, docstrings, in_strings = dict[int, int](), set[int](), set[int]()
    for node in _comments_and_strings(tree_of(text, grammar)):
        first, last = node.start_point.row, min(node.end_point.row, len(rows) - 1)
        last -= last > first and not node.end_point.column
        is_docstring = grammar == "python" and _is_docstring(node)
        if "comment" not in node.type and not is_docstring:
            in_strings.update(range(first + 1, last + 1))
        elif last < node.end_point.row or not encoded[last][node.end_point.column :].strip():
            comment_starts |= dict.fromkeys(range(first + 1, last + 1), 0)
            comment_starts.setdefault(first, node.start_point.column)
            docstrings.update(range(first, last + 1) if is_docstring else ())
    lines = []
    for number, (row, raw) in enumerate(zip(rows, encoded, strict=True)):
        at = len(raw[: comment_starts.get(number)].decode(errors="replace"))
        code, comment = row[:at].strip(), row[at:].strip()
        lines.append(Line(row, code, comment, number in docstrings, number in in_strings))
    return lines


def tree_of(text: str, grammar: str) -> "Node":
    # Without its tag, any text is a valid page of PHP. The line break is left out to keep the rows.
    tag = "<?php " if grammar == "php" and "<?" not in text else ""
    return parse(f"{tag}{text}\n".encode(errors="replace"), grammar)


def counterparts(old: Sequence[Line], new: Sequence[Line]) -> dict[int, int]:
    """For each old line of code that stays, as it is or edited, its place among the new."""
    from rapidfuzz import fuzz, process

    # A bracket alone matches anywhere, so it proves nothing.
    old_rows, new_rows = ([n for n, line in enumerate(side) if line.words] for side in (old, new))
    old_code = ["".join(old[row].code.split()) for row in old_rows]
    new_code = ["".join(new[row].code.split()) for row in new_rows]
    pairs = {}
    for _, start, stop, new_start, new_stop in SequenceMatcher(
        None, old_code, new_code, autojunk=False
    ).get_opcodes():
        for place in range(new_start, new_stop):
            best = process.extractOne(
                new_code[place], old_code[start:stop], scorer=fuzz.ratio, score_cutoff=_EDITED_LINE
            )
            if best:
                start += best[2] + 1
                pairs[old_rows[start - 1]] = new_rows[place]
    return pairs


def gaps(pairs: dict[int, int], old_size: int, new_size: int) -> Iterator[tuple[range, range]]:
    """The old rows and the new rows before, between and after the counterparts."""
    old_start = new_start = 0
    for old_row, new_row in [*pairs.items(), (old_size, new_size)]:
        yield range(old_start, old_row), range(new_start, new_row)
        old_start, new_start = old_row + 1, new_row + 1


def _comments_and_strings(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        node = pending.pop()
        if "comment" in node.type or _MULTILINE_STRING.search(node.type):
            yield node
        else:
            pending += node.named_children[::-1]


def _is_docstring(node: "Node") -> bool:
    parent = node.parent
    return (
        node.type == "string"
        and parent is not None
        and parent.type == "expression_statement"
        and parent.child_count == 1
    )
