"""Which sketches give the same answer."""

import math
import re
from collections.abc import Sequence

from thoughtls.strategies.reason.sketch import Sketch
from thoughtls.strategies.text.numbers import NUMBER, plain_number

_NUMBER = re.compile(rf"-?{NUMBER}")
_WITH_UNIT = re.compile(rf"[$€£]?(-?)({NUMBER}) ?(?:%|€|[^\W\d]+)?\.?")
_DENIAL = re.compile(r"\b(?:no|not|never|none|cannot|nein|nicht|kein\w*|non)\b|n['’]t\b|않|없|아니")
_SAME_WORDING = 72
_WORDS_IN_PROSE = 4
_LEFT_AFTER_A_DOUBT = 0.3


def camps(sketches: Sequence[Sketch]) -> list[list[Sketch]]:
    """Sound sketches grouped by answer: the weightiest first, and the earliest among equals."""
    groups: list[list[Sketch]] = []
    for sketch in filter(lambda each: each.sound, sketches):
        if group := next((each for each in groups if agree(each[0].answer, sketch.answer)), None):
            group.append(sketch)
        else:
            groups.append([sketch])
    ordered = [sorted(group, key=lambda sketch: len(sketch.doubts)) for group in groups]
    return sorted(ordered, key=_weight, reverse=True)


def votes_to_settle(sketches: Sequence[Sketch], voters: int) -> int:
    """The fewest further votes after which no other answer could catch up with the leader."""
    first, second, *_ = [*map(_weight, camps(sketches)), 0, 0]
    remaining = voters - len(sketches)
    return max(0, min(remaining, math.floor((second + remaining - first) / 2) + 1))


def agree(one: str, other: str) -> bool:
    """Values must be equal. Sentences need similar words, and the same numbers and polarity."""
    from rapidfuzz import fuzz, utils

    if _value(one) == _value(other):
        return True
    if not (_is_prose(one) and _is_prose(other)):
        return False
    one, other = one.lower(), other.lower()
    return (
        set(_NUMBER.findall(one)) == set(_NUMBER.findall(other))
        and bool(_DENIAL.search(one)) == bool(_DENIAL.search(other))
        and fuzz.token_set_ratio(one, other, processor=utils.default_process) >= _SAME_WORDING
    )


def _weight(camp: Sequence[Sketch]) -> float:
    return sum(_LEFT_AFTER_A_DOUBT ** len(sketch.doubts) for sketch in camp)


def _value(answer: str) -> str:
    if (number := _WITH_UNIT.fullmatch(answer)) and (digits := plain_number(number[2])):
        return number[1] + re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", digits)
    answer = answer.replace('"', "'")
    if "'" in answer:
        return re.sub(r"('[^']*')|\s+", r"\1", answer)
    return "".join(answer.lower().split()).removesuffix(".")


def _is_prose(answer: str) -> bool:
    return answer[0] not in "[{('\"" and len(answer.split()) >= _WORDS_IN_PROSE
