"""How much of a diff or a function a model is given to read."""

from collections.abc import Sequence
from itertools import accumulate, takewhile

from thoughtls.strategies.model import Abilities, estimate_tokens

_MOST_TOKENS = 30_000
_MOST_TOKENS_ON_A_CPU = 1_500
"""Two cores read about 25 tokens a second, so this takes most of a minute."""


def room_for_code(abilities: Abilities) -> int:
    most = _MOST_TOKENS_ON_A_CPU if abilities.compute_bound else _MOST_TOKENS
    return min(most, abilities.context_tokens // 2)


def lines_that_fit(lines: Sequence[str], room: int) -> list[str]:
    sizes = takewhile(lambda size: size <= room, accumulate(map(estimate_tokens, lines)))
    return list(lines[: len(list(sizes))])
