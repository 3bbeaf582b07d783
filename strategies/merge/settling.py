"""The edits that settle conflicts, and leave no trace of their marks."""

import re
from collections.abc import Iterable, Iterator, Sequence

from thoughtls.strategies.merge.marks import RUNS_ON, MarkedConflict
from thoughtls.strategies.text.spans import Span

Choice = tuple[MarkedConflict, int | None]
"""The version to take, or None to keep all."""
Edit = tuple[Span, str]

_SPACE = re.compile(r"\s*")


def taking(conflicts: Sequence[MarkedConflict], source: str) -> list[Choice]:
    """In each conflict in which that source has a version."""
    names = ([version.source for version in each.versions] for each in conflicts)
    return [
        (c, each.index(source)) for c, each in zip(conflicts, names, strict=True) if source in each
    ]


def settled(text: str, choices: Iterable[Choice]) -> str:
    pieces, position = [], 0
    for span, new in edits(text, choices):
        pieces += [text[position : span.start], new]
        position = span.end
    return "".join(pieces) + text[position:]


def edits(text: str, choices: Iterable[Choice]) -> list[Edit]:
    """In order. Where nothing takes a mark's place, the wider of the gaps around it stays."""
    found: list[Edit] = []
    removed_to = -1
    for span, new in sorted(each for choice in choices for each in _replacements(text, *choice)):
        if new:
            found.append((span, new))
            continue
        start = span.start
        while start > 0 and text[start - 1].isspace():
            start -= 1
        before, after = text[start : span.start], _SPACE.match(text, span.end)
        assert after
        if removed_to == span.start:
            (start, _), before = found.pop()
        elif found and found[-1][0].end > start:
            start, before = found[-1][0].end, text[found[-1][0].end : span.start]
        gap = (
            "" if not start else after[0] if after.end() == len(text) else _wider(before, after[0])
        )
        found.append((Span(start, removed_to := after.end()), gap))
    return found


def _replacements(text: str, conflict: MarkedConflict, index: int | None) -> Iterator[Edit]:
    new = conflict.keep_all() if index is None else conflict.take(index)
    source = None if index is None else conflict.versions[index].source
    goes_on = re.compile(rf"{RUNS_ON}{conflict.line_break}(?= |[^\x00-\u2e7f])|").match(
        text, conflict.end
    )
    assert goes_on
    place = next((anchor for name, anchor in conflict.anchors if name == source), None)
    yield Span(conflict.start, goes_on.end()), "" if place else new
    for _, anchor in conflict.anchors:
        yield anchor, conflict.line_break.lstrip("\r\n") + new if anchor is place and new else ""


def _wider(before: str, after: str) -> str:
    if "\n" not in before:
        return after if "\n" in after else before
    lines = max(before, after, key=lambda gap: gap.count("\n")).rpartition("\n")[0]
    return f"{lines}\n" + (after if "\n" in after else before).rpartition("\n")[2]
