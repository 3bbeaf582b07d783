"""Cuts ranked definitions into passages, and takes the most useful ones that fit."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from thoughtls.strategies.code.outline import Outline
from thoughtls.strategies.code.project import Symbol
from thoughtls.strategies.reason.context.ranking import Lead
from thoughtls.strategies.reason.context.terms import Terms

# Set on the tuning questions of docs/benchmarks/context.md. Sizes are in characters.
_PASSAGE = 200
_SHORT_DEFINITION = 400
_NEXT_PASSAGE = 0.6
_REST_OF_PASSAGE = 0.4
_COMMENT = 0.12
_PARAMETERS = 0.5
_SIZE_PENALTY = 0.4
_LENGTH_PENALTY = 0.7
_SHARPNESS = 1.5
_DEFINITIONS_CUT = 50
_MOST_PASSAGES = 300
_LONGEST_COMMENT = 600
_LONGEST_LINE = 1000

_CONTINUES = re.compile(r"\s*(?:[)\]}{]|end\b|fi\b|done\b|esac\b)")
_BRANCH = re.compile(r"\s*(?:\} *)?(?:else|elif|elsif|elseif|except|catch|finally|rescue)\b")
_LABEL = re.compile(r"\s*case\b.*:\s*$")


class Passage(NamedTuple):
    symbol: Symbol
    rows: tuple[int, ...]


def valued(scores: Mapping[Lead, float], terms: Terms, comments: bool) -> dict[Passage, float]:
    """`comments` sends those within a definition along with the lines that they stand above."""
    leads: dict[Symbol, list[Lead]] = defaultdict(list)
    for lead in sorted(scores, key=scores.__getitem__, reverse=True):
        if lead.symbol in leads or len(leads) < _DEFINITIONS_CUT:
            leads[lead.symbol].append(lead)
    values: dict[Passage, float] = defaultdict(float)
    for symbol, own_leads in leads.items():
        passages = list(_passages(symbol))
        shares = _shares(passages, terms)
        if comments:
            passages = [_with_comments(each) for each in passages]
        for lead in own_leads:
            for passage, share in zip(passages, shares, strict=True):
                if not lead.rows:
                    values[passage] += scores[lead] * share * _discount(passage)
                elif rows := tuple(row for row in passage.rows if row in lead.rows):
                    values[passage] += scores[lead] * _REST_OF_PASSAGE
                    if not _opens_block(symbol.outline, rows[-1]) or rows[0] <= _name_row(symbol):
                        values[Passage(symbol, rows)] += scores[lead]
            if not lead.rows and (comment := _comment(symbol)):
                match = terms.of_rows(symbol.outline, comment.rows)
                values[comment] += scores[lead] * _COMMENT * (1 + 2 * match)
    return values


def best_first(values: Mapping[Passage, float], least: float) -> list[Passage]:
    """By value for their size."""

    def worth(passage: Passage) -> float:
        size = _size(passage.symbol.outline, passage.rows) + _PASSAGE / 4
        return float(values[passage] / size**_SIZE_PENALTY)

    return heapq.nlargest(_MOST_PASSAGES, (p for p in values if values[p] >= least), key=worth)


def _shares(passages: Sequence[Passage], terms: Terms) -> list[float]:
    """A short definition goes whole. Of a long one, what matches, and then what lies next to it."""
    if not passages:
        return []
    outline = passages[0].symbol.outline
    size = sum(_size(outline, each.rows) for each in passages)
    floor = min(1.0, _SHORT_DEFINITION / size) ** _LENGTH_PENALTY
    matches = [terms.of_rows(outline, range(each.rows[0], each.rows[-1] + 1)) for each in passages]
    best = max(matches) or 1.0
    padded = [0.0, *(match / best for match in matches), 0.0]
    return [
        floor
        + (1 - floor) * max(match, _NEXT_PASSAGE * before, _NEXT_PASSAGE**2 * after) ** _SHARPNESS
        for before, match, after in zip(padded, padded[1:], padded[2:], strict=False)
    ]


def _discount(passage: Passage) -> float:
    """A long list of parameters says little of what a function does."""
    definition = passage.symbol.definition
    is_parameters = definition.kind == "function" and passage.rows[-1] in definition.signature[1:]
    return _PARAMETERS if is_parameters else 1.0


def _passages(symbol: Symbol) -> Iterator[Passage]:
    outline = symbol.outline
    rows = [row for row in symbol.definition.own_lines if _is_code(outline, row)]
    for part in _cut(outline, rows):
        yield Passage(symbol, tuple(part))


def _with_comments(passage: Passage) -> Passage:
    """Also each short comment within the definition that stands above one of its lines."""
    outline, rows = passage.symbol.outline, list[int]()
    for row in passage.rows:
        start = row
        while start - 1 in outline.comments and start > passage.symbol.definition.lines.start:
            start -= 1
        is_short = _size(outline, range(start, row)) <= _LONGEST_COMMENT
        rows += range(start if is_short else row, row + 1)
    return passage._replace(rows=tuple(rows))


def _comment(symbol: Symbol) -> Passage | None:
    """The start of what documents it."""
    outline, rows = symbol.outline, list[int]()
    for row in symbol.definition.own_lines:
        if row in outline.comments and _size(outline, [*rows, row]) <= _LONGEST_COMMENT:
            rows.append(row)
        elif rows:
            break
    return Passage(symbol, tuple(rows)) if rows else None


def _cut(outline: Outline, rows: Sequence[int]) -> list[list[int]]:
    """By indentation: neighbours together while they are short, and a long block in parts."""
    parts: list[list[int]] = []
    pending = _blocks(outline, rows)[::-1]
    may_join = False
    while pending:
        block = pending.pop()
        if block and _size(outline, block) > _PASSAGE and block[1:]:
            parts.append(block[:1])
            pending += [[], *_blocks(outline, block[1:])[::-1]]
        elif may_join and block and _size(outline, parts[-1] + block) <= _PASSAGE:
            parts[-1] += block
        elif block:
            parts.append(block)
        may_join = bool(block)
    return parts


def _blocks(outline: Outline, rows: Sequence[int]) -> list[list[int]]:
    """Each line with those indented under it, and the one that closes them."""
    blocks: list[list[int]] = []
    for row in rows:
        line = outline.lines[row]
        if blocks and (
            _indent(line) > _indent(outline.lines[blocks[-1][0]])
            or (_CONTINUES.match(line) and _indent(line) == _indent(outline.lines[blocks[-1][0]]))
            or _LABEL.match(outline.lines[blocks[-1][-1]])
        ):
            blocks[-1].append(row)
        else:
            blocks.append([row])
    return blocks


def headers(symbol: Symbol, row: int) -> tuple[int, ...]:
    """The lines without which a row would mislead: those that open the blocks around it, the `if`
    of an `else`, and the names of its definition and class.
    """
    outline, definition = symbol.outline, symbol.definition
    found = [_name_row(symbol)] if definition.name else []
    if definition.parent:
        found.append(_name_row(symbol._replace(definition=definition.parent)))
    line = outline.lines[row]
    depth = _indent(line) + bool(_BRANCH.match(line))
    for above in range(row - 1, definition.lines.start - 1, -1):
        if not depth:
            break
        line = outline.lines[above]
        if line.strip() and _indent(line) < depth and _is_code(outline, above):
            is_branch = bool(_BRANCH.match(line))
            if is_branch or not _CONTINUES.match(line):
                found.append(above)
                depth = _indent(line) + is_branch
    return tuple(found)


def _name_row(symbol: Symbol) -> int:
    """The line that holds its name."""
    name, lines = symbol.definition.name, symbol.outline.lines
    rows = (row for row in symbol.definition.signature if name in lines[row].partition("@")[0])
    return next(rows, symbol.definition.lines.start)


def _opens_block(outline: Outline, row: int) -> bool:
    return outline.lines[row].rstrip().endswith((":", "{", "(", "[", "then", "do"))


def _is_code(outline: Outline, row: int) -> bool:
    return row not in outline.comments and len(outline.lines[row]) <= _LONGEST_LINE


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _size(outline: Outline, rows: Sequence[int]) -> int:
    return sum(len(outline.lines[row].strip()) + 3 for row in rows)
