"""Which of the user's lines a block of code takes the place of.

A model may write one line, the whole selection, or the function around it. In doubt, lines stay.
"""

from collections.abc import Iterable, Sequence

from thoughtls.strategies.code.outline import Outline
from thoughtls.strategies.reason.fix.lines import Line, counterparts

# Of the words in two runs of lines, the share in both that makes one a rewrite of the other.
_REWRITE = 0.4
_MOST_LINES_REWRITTEN = 30
_FEW_LINES = 3


def place_of(
    block: Sequence[Line], file: Sequence[Line], selected: range, outline: Outline, is_asked: bool
) -> range | None:
    """Nothing if the block is other code, such as an example of use, or would fit two places."""
    region = _region(block, file, selected, outline)
    pairs = counterparts(file[region.start : region.stop], block)
    pairs = {region.start + row: place for row, place in pairs.items()}
    if not pairs:
        if is_asked and sum(bool(file[row].words) for row in selected) <= _FEW_LINES:
            return selected
        runs = [selected, *(range(row, row + 1) for row in selected)]
        return _most_alike(runs, block, file)

    first, last = min(pairs), max(pairs)
    if _occurs_twice(file[first : last + 1], file[selected.start : selected.stop]):
        return None
    head, tail = block[: pairs[first]], block[pairs[last] + 1 :]
    before = range(first, max(region.start, first - _MOST_LINES_REWRITTEN) - 1, -1)
    after = range(last + 1, min(region.stop, last + 1 + _MOST_LINES_REWRITTEN) + 1)
    start = _edge([range(row, first) for row in before], head, file).start
    stop = _edge([range(last + 1, row) for row in after], tail, file).stop
    if any(line.code for line in tail):
        # A function that is written anew ends where the old one did.
        for definition in outline.definitions:
            if definition.kind == "function" and definition.signature.start in pairs:
                stop = max(stop, min(definition.lines.stop, region.stop))
    rows = range(start, stop)
    is_related = is_asked or 2 * len(pairs) >= sum(bool(line.words) for line in block)
    is_related = is_related or _likeness(block, file[start:stop]) >= _REWRITE
    return rows if is_related and start < selected.stop and selected.start < stop else None


def _region(
    block: Sequence[Line], file: Sequence[Line], selected: range, outline: Outline
) -> range:
    """The selection, with as much around it as the block repeats."""
    own = {file[row].code for row in selected}
    repeated = {line.code for line in block if line.words} - own
    near = range(max(0, selected.start - len(block)), min(len(file), selected.stop + len(block)))
    if around := outline.enclosing(selected):
        near = range(min(near.start, around.lines.start), max(near.stop, around.lines.stop))
        signature = [file[row] for row in around.signature]
        if around.signature.stop <= selected.start and counterparts(signature, block[:1]):
            return around.lines
    rows = [*selected, *(row for row in near if file[row].code in repeated)]
    stop = max(rows) + 1
    while stop > selected.stop and stop < near.stop and not file[stop].words:
        stop += 1
    return range(min(rows), stop)


def _occurs_twice(run: Sequence[Line], among: Sequence[Line]) -> bool:
    run_code, all_code = ("".join(f"\n{line.code}\n" for line in side) for side in (run, among))
    return all_code.count(run_code) > 1


def _edge(runs: Sequence[range], edge: Sequence[Line], file: Sequence[Line]) -> range:
    """The run of old lines that the block's first or last lines stand for. The first is empty."""
    fitting = [run for run in runs if _depth(file[run.start : run.stop]) == _depth(edge)] or runs
    return _most_alike(fitting, edge, file) or fitting[0]


def _most_alike(runs: Iterable[range], new: Sequence[Line], file: Sequence[Line]) -> range | None:
    scored = {run: _likeness(new, file[run.start : run.stop]) for run in runs}
    best = max(scored, key=lambda run: (scored[run], sum(bool(file[row].words) for row in run)))
    return best if scored[best] >= _REWRITE else None


def _likeness(one: Sequence[Line], other: Sequence[Line]) -> float:
    ours, theirs = (
        {word for line in side for word in line.words if not word.isdigit()}
        for side in (one, other)
    )
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _depth(lines: Sequence[Line]) -> int:
    """How many brackets they leave open."""
    code = "".join(line.code for line in lines)
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
