"""What a sentence holds that can be compared without a model: words, numbers, names and code."""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from thoughtls.strategies.text.inline import TYPOGRAPHY
from thoughtls.strategies.text.languages import Language
from thoughtls.strategies.text.numbers import NUMBER, in_digits, plain_number, readings
from thoughtls.strategies.text.spans import Span

BLANK = re.compile(r"\[[^\W\d][^\[\]\d]{1,60}\](?!\()")

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_LITERAL = re.compile(
    r"`[^`]+`|\bhttps?://[^\s`)>]*[^\s`.,;:)>]|(?<![\w.+-])[\w.+-]+@\w[\w.-]*\w"
    r"|(?<![\w-])(?:--|#)[a-z][\w-]+|(?<![\w/.])[.~]{0,2}/[a-z][\w./-]*\w"
    r"|\b[A-Za-z]\d+(?:\.\d+)*\b|\b[A-Za-z]\w*_\w+|\b[a-z][\w-]+(?:\.[a-z]{2,})+\b"
)
_QUANTITY = re.compile(
    rf"(?P<sign>[$€£¥] ?)?(?:(?P<hour>\d\d?):(?P<minute>\d\d)\b|(?P<digits>{NUMBER})"
    r"(?P<thousands>[kK]\b)?|(?<![\w-])(?P<word>[^\W\d_]{3,}(?:-[^\W\d_]{3,})?))"
)
_AFTER_A_NUMBER = re.compile(
    r" ?(?:(?P<time>[ap]m\b|[ap]\.m\.|Uhr\b)|(?P<percentage>%)|(?P<amount>[$€£¥]))", re.IGNORECASE
)
_CLAUSE_END = re.compile(r"[,;] |\band\b|\bbut\b")
_LETTERS = re.compile(r"[^\W\d_]+")
_STARTS_A_SENTENCE = re.compile(r"(?:^|[.!?:|] )\W*$")
_MORE_LOGIC = {
    "most": r"[<≤]|\bmax\b",
    "least": r"(?<![-=])>|≥|\bmin\.? \d",
    "if": r"\bwhether\b",
    "without": r"\b(?:w/o|instead of|rather than)\b",
}
_SHORTEST_ABBREVIATION = 3
_LONGEST_OPENING = 8
"""The marks that may stand between a full stop and the next word."""


@dataclass(frozen=True)
class Quantity:
    span: Span
    """With its sign and unit."""
    values: frozenset[Fraction | str]
    """Each way to read it: 15:00 is also 3."""
    kind: str
    """One of number, period, time, amount and percentage."""
    units: frozenset[str]
    """Those of time that its unit may be. "6 m" has two, and a bare number has none."""
    is_spelt: bool

    def is_same(self, other: "Quantity") -> bool:
        units_agree = not (self.units and other.units) or bool(self.units & other.units)
        return units_agree and bool(self.values & other.values)

    @property
    def may_be_a_word(self) -> bool:
        """As "one" is in "no one", and "first" in "stop it first"."""
        return self.is_spelt and self.kind == "number" and self.values <= {1, 2}


@dataclass(frozen=True)
class Terms:
    text: str
    words: frozenset[str]
    stems: frozenset[str]
    """Of the words of substance."""
    quantities: Sequence[Quantity]
    names: Sequence[Span]
    """Runs of capitalised words."""
    literals: Sequence[Span]
    """Code, addresses and identifiers."""
    logic: frozenset[str]
    """The kinds of its words of denial, condition and limit."""

    def has_quantity(self, quantity: Quantity) -> bool:
        return any(map(quantity.is_same, self.quantities))

    def gives(self, quantity: Quantity) -> bool:
        """Also inside a command."""
        code = " ".join(span.of(self.text) for span in self.literals)
        in_code = map(Fraction, re.findall(r"\d{1,30}", code))
        return self.has_quantity(quantity) or not quantity.values.isdisjoint(in_code)

    def has_word(self, word: str) -> bool:
        """Also in short, as "Fri" is for "Friday", or with an ending."""
        word = word.casefold()
        starts = (word[:end] for end in range(_SHORTEST_ABBREVIATION, len(word)))
        return (
            bool({word, word.removesuffix("s"), f"{word}s"} & self.words)
            or any(each in self.words and each in self.stems for each in starts)
            or (len(word) >= _SHORTEST_ABBREVIATION and any(w.startswith(word) for w in self.words))
        )

    def has_name(self, name: str) -> bool:
        """Also by its initials."""
        words = words_of(name)
        return all(map(self.has_word, words)) or (len(words) > 1 and initials(name) in self.words)

    def has_literal(self, literal: str) -> bool:
        plain = re.escape(" ".join(literal.strip("`").split()).casefold())
        return bool(re.search(rf"(?<!\w){plain}(?!\w)", " ".join(self.text.split()).casefold()))


@lru_cache(5000)
def terms_of(text: str, language: Language) -> Terms:
    literals = [Span(*match.span()) for match in _LITERAL.finditer(text)]
    prose = BLANK.sub(_blotted, _LITERAL.sub(_blotted, text))
    words = frozenset(words_of(text))
    plain = prose.translate(TYPOGRAPHY)
    for standard, pattern in language.equivalents.items():
        plain = pattern.sub(standard, plain)
    logic = {kind for kind, pattern in language.logic.items() if pattern.search(plain)}
    logic |= {kind for kind, symbol in _MORE_LOGIC.items() if re.search(symbol, plain)}
    return Terms(
        text,
        words,
        frozenset(map(language.stem, words - language.small_words)),
        list(_quantities(prose, language)),
        list(_names(prose, language)),
        literals,
        frozenset(logic),
    )


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).casefold())


def initials(name: str) -> str:
    return "".join(word[0] for word in words_of(name))


def blanked_out(text: str, spans: Sequence[tuple[Span, str]]) -> str:
    pieces, position = [], 0
    for span, kind in sorted(spans):
        if span.start >= position:
            pieces += [text[position : span.start], f"[{kind}]"]
        position = max(position, span.end)
    return "".join(pieces) + text[position:]


def moves_a_number(statement: Terms, facts: Sequence[Terms], language: Language) -> bool:
    """Whether a number has left the words that it stood with, for those of another number."""
    given = [each for fact in facts for each in _numbers_with_words(fact, language)]
    for quantity, words in _numbers_with_words(statement, language):
        own = set[str]().union(*(near for each, near in given if each.is_same(quantity)))
        other = set[str]().union(*(near for each, near in given if not each.is_same(quantity)))
        if own and len(words & (other - own)) > len(words & (own - other)):
            return True
    return False


def _numbers_with_words(terms: Terms, language: Language) -> Iterator[tuple[Quantity, Set[str]]]:
    """Each with the words of its clause."""
    text = terms.text
    ends = [0, *(match.start() for match in _CLAUSE_END.finditer(text)), len(text)]
    for start, end in pairwise(ends):
        if inside := [each for each in terms.quantities if start <= each.span.start < end]:
            around = text[start : inside[0].span.start] + text[inside[-1].span.end : end]
            words = terms_of(around, language).stems
            yield from ((each, words) for each in inside if not each.may_be_a_word)


def _blotted(match: re.Match[str]) -> str:
    return "\0" * len(match[0])


def _quantities(text: str, language: Language) -> Iterator[Quantity]:
    for match in _QUANTITY.finditer(text):
        if not (values := _values(match, language)):
            continue
        end, kind, units = match.end(), "time" if match["hour"] else "number", set()
        at = end + (text[end : end + 1] in (" ", "-", "\xa0"))
        if after := _AFTER_A_NUMBER.match(text, end):
            end, kind = after.end(), str(after.lastgroup)
        elif match["sign"]:
            kind = "amount"
        else:
            for unit, pattern in language.units.items():
                if found := pattern.match(text, at):
                    end, kind = found.end(), "percentage" if unit == "percent" else "period"
                    units = {unit}
                    break
            else:
                word = _LETTERS.match(text, at)
                units = {each for each in language.units if word and _is_short_for(word[0], each)}
        is_spelt = bool(match["word"])
        yield Quantity(
            Span(match.start(), end), frozenset(values), kind, frozenset(units), is_spelt
        )


def _values(match: re.Match[str], language: Language) -> set[Fraction | str]:
    if match["hour"]:
        hour, minute = int(match["hour"]), match["minute"]
        hours = (hour, hour % 12 or 12)
        return {Fraction(each) if minute == "00" else f"{each}:{minute}" for each in hours}
    digits = match["digits"]
    if not digits:
        spelt = re.match(r"\d+(?=th|$|-)", in_digits(match["word"], language.name))
        return {Fraction(spelt[0])} if spelt else set()
    plain = plain_number(digits, language.decimal_point)
    values = {Fraction(plain)} if plain else readings(digits)
    return {*values, *(each * 1000 for each in values if match["thousands"])} or {digits}


def _is_short_for(word: str, unit: str) -> bool:
    """As "yrs" is for "year": its first letter, and others in their order."""
    letters = iter(f"{unit}s")
    is_one_word = " " not in unit
    return is_one_word and word[0] == unit[0] and all(letter in letters for letter in word)


def _names(text: str, language: Language) -> Iterator[Span]:
    """A sentence's first word counts if it has more capitals, or if a name follows it."""
    runs: list[list[re.Match[str]]] = []
    for word in _LETTERS.finditer(text):
        # German capitalises every noun.
        has_capital = not word[0][language.name == "German" :].islower() and word[0][1:]
        is_cased = word[0].lower() != word[0]
        if has_capital and is_cased and word[0].lower() not in language.small_words:
            if runs and text[runs[-1][-1].end() : word.start()] == " ":
                runs[-1].append(word)
            else:
                runs.append([word])
    for run in runs:
        start, end = run[0].start(), run[-1].end()
        is_first = _STARTS_A_SENTENCE.search(text, max(0, start - _LONGEST_OPENING), start)
        if is_first and run[0][0].istitle():
            run = run[1:]
        if run and run[0][0].lower() not in ("am", "pm"):
            yield Span(run[0].start(), end)
