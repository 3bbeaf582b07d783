"""Numbers in digits, whose commas and points may mark thousands or decimals, and in words."""

import re
from fractions import Fraction
from functools import cache

NUMBER = r"(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"

_LONGEST = 60
_LARGEST_SPELT = 400
_LARGEST_ORDINAL = 31
_MOST_WORDS = 5
_WORD = re.compile(r"[^\W\d_]+")
_CODES = {
    "English": "en",
    "German": "de",
    "French": "fr",
    "Spanish": "es",
    "Italian": "it",
    "Portuguese": "pt",
    "Dutch": "nl",
}


def plain_number(number: str, point: str = ".") -> str | None:
    """As Python writes it, or None if it is no number where `point` marks decimals."""
    thousands = "," if point == "." else "."
    shape = rf"[1-9]\d{{0,2}}(?:\{thousands}\d{{3}})+(?:\{point}\d+)?|\d*\{point}?\d+"
    if len(number) > _LONGEST or not re.fullmatch(shape, number):
        return None
    return number.replace(thousands, "").replace(point, ".")


def readings(number: str) -> set[Fraction]:
    """Its value under either convention."""
    return {Fraction(plain) for point in ".," if (plain := plain_number(number, point))}


def in_digits(text: str, language: str) -> str:
    """The text with "twenty-four" as 24, "second" as 2th and "five thousand" as 5 1000."""
    spellings, first_words = _spellings(language)
    words, pieces, position = list(_WORD.finditer(text)), [], 0
    for index, word in enumerate(words):
        if word.start() < position or word[0].lower() not in first_words:
            continue
        for last in reversed(words[index : index + _MOST_WORDS]):
            if digits := spellings.get(_key(text[word.start() : last.end()])):
                pieces += [text[position : word.start()], digits]
                position = last.end()
                break
    return "".join(pieces) + text[position:]


@cache
def _spellings(language: str) -> tuple[dict[str, str], set[str]]:
    from unicode_rbnf import FormatPurpose, RbnfEngine

    if language not in _CODES:
        return {}, set()
    engine = RbnfEngine.for_language(_CODES[language])

    def spelt(number: int, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> set[str]:
        return set(map(_key, engine.format_number(number, purpose).text_by_ruleset.values()))

    ordinals, cardinals = range(1, _LARGEST_ORDINAL + 1), range(_LARGEST_SPELT + 1)
    spellings = {
        **{words: f"{n}th" for n in ordinals for words in spelt(n, FormatPurpose.ORDINAL)},
        **{words: str(n) for n in cardinals for words in spelt(n)},
        **{words.split()[-1]: str(n) for n in (10**3, 10**6, 10**9) for words in spelt(n)},
    }
    return spellings, {words.split()[0] for words in spellings}


def _key(words: str) -> str:
    return " ".join(words.lower().replace("-", " ").replace("hundred and", "hundred").split())
