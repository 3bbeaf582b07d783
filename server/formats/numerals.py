"""Roman numerals, with which lists and pages are counted."""

from itertools import pairwise

_ROMAN = {
    **{"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40},
    **{"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1},
}


def in_roman(count: int) -> str:
    text = ""
    for letters, worth in _ROMAN.items():
        times, count = divmod(count, worth)
        text += letters * times
    return text


def from_roman(numeral: str) -> int:
    digits = [_ROMAN.get(letter, 1) for letter in numeral.lower()]
    return sum(-digit if digit < after else digit for digit, after in pairwise([*digits, 0]))
