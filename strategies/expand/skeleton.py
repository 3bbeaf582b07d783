"""The skeleton: reading it from a reply, and judging it."""

import re
from collections.abc import Sequence

from thoughtls.strategies.expand.blocks import read_blocks
from thoughtls.strategies.expand.cleaning import unwrapped

_LONGEST_TITLE = 14


def read_titles(reply: str, most: int, fewest: int = 2) -> list[str]:
    """The outermost list or, failing that, the headings. Empty if there are too few."""
    blocks = read_blocks(unwrapped(reply).split("\n"))
    headings = [block for block in blocks if block.kind == "heading"]
    headings = (
        headings[1:] if sum(h.depth == headings[0].depth for h in headings) == 1 else headings
    )
    chosen = headings or [block for block in blocks if block.kind == "item"]
    outermost = min((block.depth for block in chosen), default=0)
    titles: dict[str, str] = {}
    for block in chosen:
        title = re.split(r":(?: |$)| [-–—] ", block.title.replace("**", ""))[0]
        title = re.sub(r"^\d+[.)] +", "", title).strip(' .,"')
        if block.depth == outermost and 0 < len(title.split()) <= _LONGEST_TITLE:
            titles.setdefault(title.casefold(), title)
    return list(titles.values())[:most] if len(titles) >= min(fewest, most) else []


def merit(titles: Sequence[str]) -> float:
    """Higher when the points say different things and none is mere framing."""
    framing = {"introduction", "conclusion", "overview", "summary"}
    stems = [
        {
            word[:5]
            for word in re.findall(r"\w+", title.lower())
            if len(word) > 3 or not word.isascii()
        }
        for title in titles
        if title.lower() not in framing
    ]
    distinct = len(set[str]().union(*stems)) / max(1, sum(map(len, stems)))
    return distinct * len(stems) / (len(titles) + 1)
