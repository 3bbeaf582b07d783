"""Which paragraphs, and which words in them, correspond."""

import re
from collections.abc import Callable, Iterator, Sequence

from rapidfuzz.distance import Indel

from thoughtls.server.formats.word.labels import uncounted
from thoughtls.strategies.text.spans import Span

_TOKEN = re.compile(r"\[\^\d+\]|[\u3040-\u30ff\u3400-\u9fff]|\w+(?:[.,]\d+)*|\s+|.")
_ALIKE = 0.4
"""The share of words in common below which a replaced paragraph reads better than an edited one."""
_LOOK_AHEAD = 40


def paired(
    old: Sequence[str], new: Sequence[str], fits: Callable[[int, int], bool]
) -> Iterator[tuple[int | None, int | None]]:
    """Every index of both, in order, with its counterpart if it has one."""
    i = j = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        pairs = [*_alike(old, new, range(i, block.a), range(j, block.b), fits)]
        pairs += [(block.a + n, block.b + n) for n in range(block.size)]
        for a, b in (pair for pair in pairs if fits(*pair)):
            yield from ((each, None) for each in range(i, a))
            yield from ((None, each) for each in range(j, b))
            yield a, b
            i, j = a + 1, b + 1
    yield from ((each, None) for each in range(i, len(old)))
    yield from ((None, each) for each in range(j, len(new)))


def changed_words(old: str, new: str) -> list[tuple[Span, Span]]:
    """Each span of the old text that differs, with the span of the new that replaces it."""
    (ours, our_starts), (theirs, their_starts) = _tokens(old), _tokens(new)
    changes: list[tuple[Span, Span]] = []
    for step in Indel.opcodes(ours, theirs):
        if step.tag != "equal":
            gone = Span(our_starts[step.src_start], our_starts[step.src_end])
            added = Span(their_starts[step.dest_start], their_starts[step.dest_end])
            if changes and old[changes[-1][0].end : gone.start] in ("", " "):
                earlier = changes.pop()
                gone, added = Span(earlier[0].start, gone.end), Span(earlier[1].start, added.end)
            changes.append((gone, added))
    return changes


def _alike(
    old: Sequence[str],
    new: Sequence[str],
    ours: range,
    theirs: range,
    fits: Callable[[int, int], bool],
) -> Iterator[tuple[int, int]]:
    if len(ours) == len(theirs) == 1:
        yield ours[0], theirs[0]
        return
    words = {b: re.findall(r"\w+", new[b].rpartition("\0")[2]) for b in theirs}
    start = theirs.start
    for a in ours:
        own = re.findall(r"\w+", old[a].rpartition("\0")[2])
        candidates = [b for b in range(start, theirs.stop)[:_LOOK_AHEAD] if fits(a, b)]
        scores = {b: Indel.normalized_similarity(own, words[b]) for b in candidates}
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= _ALIKE:
            yield a, best
            start = best + 1


def _tokens(text: str) -> tuple[list[str], list[int]]:
    end = len(text.rstrip())
    found = list(_TOKEN.finditer(text, min(end, len(text) - len(text.lstrip())), end))
    keys = [uncounted(each[0]).strip() for each in found]
    return keys, [*(each.start() for each in found), end]
