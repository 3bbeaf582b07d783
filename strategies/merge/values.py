"""Reads amounts and dates, so that "two (2) years" equals "24 months" and nothing else does."""

import re
from decimal import Decimal

from thoughtls.strategies.merge.lexicon import UNITS

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_MONTHS = "january february march april may june july august september october november december"
_UNITS = {
    name: (dimension, base, Decimal(factor))
    for dimension, bases in UNITS.items()
    for base, units in bases.items()
    for name, factor in (unit.rsplit(" ", 1) for unit in units.split(", "))
}


def _any_of(words: list[str]) -> str:
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


_WORD = f"(?:{_any_of([*_NUMBERS, *_SCALES])})"
_UNIT = _any_of(list(_UNITS))
_CURRENCY = _any_of([name for name, unit in _UNITS.items() if unit[0] == "money"])
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS.split())
_DAY = r"\d\d?(?!\d)(?:st|nd|rd|th)?"
_DIGITS = r"\d+(?:[.,:/]\d+)*"

VALUE = (
    rf"(?P<date>\b(?:(?:{_MONTH})\.? {_DAY}|{_DAY} (?:of )?(?:{_MONTH})\b)(?:,? \d{{4}})?"
    rf"|\b(?:{_MONTH}) \d{{4}}|\b\d{{4}}-\d\d-\d\d)"
    rf"|(?P<amount>(?:(?P<currency>(?<![a-z])(?:{_CURRENCY})) ?)?"
    rf"(?P<number>(?:(?<![\w)])[-−])?{_DIGITS}(?: (?:{_any_of(list(_SCALES))}))?"
    rf"|\b{_WORD}(?:[ -]{_WORD}){{0,8}}\b|\b(?:half an?|an?)(?= (?:year|month|week|day|hour)\b))"
    rf"(?: \((?P<repeated>{_DIGITS})\))?"
    rf"(?:[\"”\]]{{0,2}}[ -]?(?P<unit>{_UNIT})s?(?![a-z])|(?P<suffix>(?<=\d)[a-z]\w*))?)"
)
"""To be matched without regard to case."""


def read_value(match: re.Match[str]) -> tuple[str, str]:
    """The dimension of a match of `VALUE`, and a key that only equal values share."""
    if match["date"]:
        return "date", _date(match["date"].lower())
    unit = (match["currency"] or match["unit"] or "").lower()
    dimension, base, factor = _UNITS.get(unit, ("number", "", Decimal(1)))
    number = _number(match["number"].lower())
    if number is None or (match["repeated"] and _number(match["repeated"]) != number):
        return dimension, match[0].lower()
    per = match["unit"] if match["currency"] else None
    return dimension, f"{(number * factor).normalize():f} {base}{per or match['suffix'] or ''}"


def _number(text: str) -> Decimal | None:
    """None for what is no plain number, or could be read two ways: "1.2.3", "1.000", "3.10"."""
    if text.startswith("half"):
        return Decimal("0.5")
    total, group = Decimal(0), Decimal(text in ("a", "an"))
    for word in [] if group else re.split(r"(?<=\w)[ -]", text):
        if word in _NUMBERS:
            group += _NUMBERS[word]
        elif word == "hundred":
            group = (group or 1) * Decimal(100)
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], Decimal(0)
        elif re.fullmatch(
            r"(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.00|\.\d?[1-9])?", word
        ):
            group += Decimal(word.replace(",", ""))
        else:
            return None
    return total + group


def _date(text: str) -> str:
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if name := re.search(_MONTH, text):
        month = [each[:3] for each in _MONTHS.split()].index(name[0][:3]) + 1
        day = next((number for number in numbers if number < 100), 0)
        numbers = [next((number for number in numbers if number >= 100), 0), month, day]
    return "-".join(map(str, numbers))
