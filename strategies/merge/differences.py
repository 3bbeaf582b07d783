"""The words in which versions of a clause differ."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Indel

from thoughtls.strategies.text.inline import TYPOGRAPHY
from thoughtls.strategies.text.spans import Span

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+(?:[.,]\d+)*|\S")


def differing_words(text: str, others: Sequence[str]) -> list[Span]:
    """Runs of the text's words that some other version lacks in that place."""
    words = [*_WORD.finditer(text)]
    own = [word[0].translate(TYPOGRAPHY) for word in words]
    lacking = set[int]()
    for other in others:
        theirs = [word.translate(TYPOGRAPHY) for word in _WORD.findall(other)]
        lacking |= {each.src_pos for each in Indel.editops(own, theirs) if each.tag == "delete"}
    runs: list[Span] = []
    for index in sorted(lacking):
        start = runs.pop().start if index - 1 in lacking else words[index].start()
        runs.append(Span(start, words[index].end()))
    return runs
