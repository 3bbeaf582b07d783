"""Signs that a word problem's steps went astray, though each sum in them is right.

None is proof, so a doubt only warns the user and weakens a vote.
"""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from thoughtls.strategies.text.numbers import NUMBER, readings

_QUANTITY = re.compile(rf"(?<![\w.,:])(?:{NUMBER})(?!st\b|nd\b|rd\b|th\b|[\d:]|[.,]\d)")
_RESULT = re.compile(rf"= ?[$€£]?(?P<sign>-?)(?P<number>{NUMBER})(?! ?[-+*/\d]|[.,]\d)")
_COUNTING = re.compile(r"\bhow many\b|\bwie viele\b|\bquant[ie]\b|몇 ?[개명]", re.IGNORECASE)
_DIVISIBLE = re.compile(
    r"\b(?:average|per|times|percent|years|days|hours|minutes|seconds|ms|[kmgt]i?b|k?g|[kcm]?m|miles"
    r"|\w*(?:met|lit)(?:er|re)s?|\w*grams|stunden|minuten|sekunden|ore|minuti|secondi)\b",
    re.IGNORECASE,
)


def doubts(question: str, steps: Sequence[str], answer: str) -> Iterator[str]:
    """Each in words for the user."""
    if not (answered := _values(answer)):
        return
    worked = _values("\n".join(steps))
    unused = [each for each in _QUANTITY.findall(question) if not _forms(each) & worked]
    if steps and unused:
        yield f"the steps never use {unused[0]}"

    results = [
        (result, step[result.end() :], steps[place + 1 :])
        for place, step in enumerate(steps)
        for result in _RESULT.finditer(step)
    ]
    # The last result may be rounded or converted on its way to the answer.
    for result, rest, later in results[:-1]:
        if not _forms(result["number"]) & (_values("\n".join([rest, *later])) | answered):
            yield f"{result['number']} is worked out and then dropped"
            break
    if results and not any(abs(a - b) < 1 for a in answered for b in worked):
        yield "no step arrives at it"
    if any(result["sign"] for result, *_ in results) and not re.search(r"-\d", question + answer):
        yield "a step goes below zero"

    asked = _COUNTING.split(question)[1:]
    gives_fractions = re.search(r"\d[.,]\d", question)
    is_a_count = asked and not gives_fractions and not _DIVISIBLE.search(asked[-1])
    if is_a_count and all(value.denominator > 1 for value in answered):
        yield "a count should be a whole number"


def _values(text: str) -> set[Fraction]:
    return {value for number in re.findall(NUMBER, text) for value in readings(number)}


def _forms(number: str) -> set[Fraction]:
    """A percentage is used as 30, 0.3, 1.3 or 0.7."""
    return {
        form
        for value in readings(number)
        for form in (value, value / 100, 1 + value / 100, 1 - value / 100)
    }
