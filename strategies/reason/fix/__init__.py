"""The change that a reply holds, as an edit to the user's file."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from thoughtls.strategies.code import File, grammar_for
from thoughtls.strategies.code.grammars import family_of
from thoughtls.strategies.code.outline import outline_of
from thoughtls.strategies.reason.fix.faults import breaks_syntax, drops_code
from thoughtls.strategies.reason.fix.fitting import reindented, with_comments
from thoughtls.strategies.reason.fix.lines import Line, lines_in
from thoughtls.strategies.reason.fix.placing import place_of
from thoughtls.strategies.text.fences import Fence, fences, without_code

__all__ = ["Fix", "Unfit", "find_fix"]

_LINE_NUMBER = re.compile(r"^ *\d+\| ?", re.MULTILINE)


@dataclass(frozen=True)
class Fix:
    start: int
    end: int
    """Offsets in the file's text, as it was when the thread began."""
    code: str
    """What takes the place of that span."""


@dataclass(frozen=True)
class Unfit:
    """A change that is not offered."""

    reason: str
    """A clause, for the model and for the user."""


def find_fix(
    reply: str, question: str, file: File, span: tuple[int, int], is_asked: bool
) -> Fix | Unfit | None:
    """Nothing if the reply changes nothing in the span, and no change `is_asked` for."""
    said = f"{question}\n{without_code(reply)}"
    found = [
        change
        for fence in fences(reply)
        if _is_in_language(fence, file) and not fence.missing_closer
        if (change := _change(fence, said, file, span, is_asked))
    ]
    if len(set(found)) > 1:
        return Unfit("the change is in several pieces")
    if not found and is_asked:
        return Unfit("the reply holds no clear change to the code in question")
    return found[0] if found else None


def _change(
    fence: Fence, said: str, file: File, span: tuple[int, int], is_asked: bool
) -> Fix | Unfit | None:
    text, grammar = file.text, file.grammar
    lines, outline = lines_in(text, grammar), outline_of(text, grammar)
    selected = range(text.count("\n", 0, span[0]), text.count("\n", 0, span[1] - 1) + 1)
    code = _in_whole_lines(_code_of(fence), text, span)
    block = lines_in(code, grammar) if code.strip() else []
    rows = place_of(block, lines, selected, outline, is_asked)
    if not rows:
        return None

    block = _without_outer_comments(block, lines, rows)
    old = lines[rows.start : rows.stop]
    new = with_comments(reindented(block, old, lines), old)
    if drops_code(block, lines, rows, outline, said):
        return Unfit("the code leaves out lines that should stay")
    if [line.text for line in new if line.text] == [line.text for line in old if line.text.strip()]:
        return None
    fix = _as_fix(new, rows, lines, len(text))
    changed = text[: fix.start] + fix.code + text[fix.end :]
    new_rows = range(rows.start, rows.start + len(new))
    if grammar and breaks_syntax(text, changed, new_rows, grammar):
        return Unfit("the code does not parse")
    return fix


def _is_in_language(fence: Fence, file: File) -> bool:
    """A command to run or a sample of output is no change."""
    if not (fence.language and file.grammar) or fence.language == "diff":
        return True
    return family_of(grammar_for(fence.language)) == family_of(file.grammar)


def _code_of(fence: Fence) -> str:
    code = fence.code.strip("\n")
    if fence.language == "diff":
        rows = [row for row in code.split("\n") if not row.startswith(("-", "+++", "@@"))]
        code = "\n".join(row[1:] if row[:1] in "+ " else row for row in rows)
    return _LINE_NUMBER.sub("", code) if _LINE_NUMBER.match(code) else code


def _in_whole_lines(code: str, text: str, span: tuple[int, int]) -> str:
    """Adds the rest of a line that was selected in part, unless the model wrote that line whole."""
    start, end = span
    before = text[text.rfind("\n", 0, start) + 1 : start].lstrip()
    after = "" if text[end - 1] == "\n" else text[end:].partition("\n")[0]
    if before and before.rstrip() not in code:
        code = before + textwrap.dedent(code)
    if after.strip() and after.strip() not in code:
        code += after
    return code


def _without_outer_comments(block: Sequence[Line], file: Sequence[Line], rows: range) -> list[Line]:
    """Drops the comments at its ends that stand outside the rows, and so stay where they are."""
    outer = {line.comment for line in file} - {file[row].comment for row in rows} | {""}
    own = [place for place, line in enumerate(block) if line.code or line.comment not in outer]
    return list(block[own[0] : own[-1] + 1]) if own else []


def _as_fix(new: Sequence[Line], rows: range, file: Sequence[Line], size: int) -> Fix:
    start = sum(len(line.text) + 1 for line in file[: rows.start])
    end = start + sum(len(line.text) + 1 for line in file[rows.start : rows.stop])
    code = "".join(f"{line.text}\n" for line in new)
    return Fix(start, end, code) if end <= size else Fix(start, size, code.removesuffix("\n"))
