"""Periods, amounts, dates and places, each in one form however it is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from thoughtls.strategies.text.languages import Language
from thoughtls.strategies.text.numbers import NUMBER, plain_number
from thoughtls.strategies.text.spans import Span

_IN_SMALLER_UNITS = {"week": (7, "day"), "year": (12, "month")}
_SIGNS = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£"}
_SIGN = r"US\$|[$€£¥]|\b(?:USD|EUR|GBP|CHF)"
_ORDINAL = r"(?:(?:st|nd|rd|th|er|º)\b)?"


@dataclass(frozen=True)
class Value:
    kind: str
    """Values of one kind can answer one question."""
    amount: str
    span: Span


def values_in(text: str, language: Language) -> list[Value]:
    """In order, from a text whose number words are already digits."""
    return [_value(match, language) for match in _pattern(language).finditer(text)]


def places_in(text: str, language: Language) -> Iterator[Value]:
    """The first governing law and the first court that a sentence names."""
    for kind, patterns in language.places.items():
        matches = (match for pattern in patterns for match in pattern.finditer(text))
        for match in matches if language.questions[kind].search(text) else ():
            words = match["place"].lower().split()
            stops = [
                w in language.small_words or language.phrases["no_place"].match(w) for w in words
            ]
            if name := words[: [*map(bool, stops), True].index(True)]:
                yield Value(kind, " ".join(name), Span(*match.span("place")))
                break


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    units = "|".join(each.pattern for each in language.units.values()) or "(?!)"
    names = "|".join(each.pattern for each in language.currencies.values()) or "(?!)"
    month = "|".join(language.months) or "(?!)"
    number = rf"{NUMBER}(?: 1000(?:000){{0,2}}\b)?"
    return re.compile(
        rf"(?P<iso>\b\d{{4}}-\d\d-\d\d\b)"
        rf"|\b(?P<day>\d\d?){_ORDINAL}\.? (?:(?:day )?of |de )?(?P<month>{month})\b"
        rf"(?:,? (?:de )?(?P<year>\d{{4}}))?"
        rf"|\b(?P<month_first>{month}) (?P<day_after>\d\d?){_ORDINAL}, ?(?P<year_last>\d{{4}})"
        rf"|(?P<sign>{_SIGN}) ?(?P<signed>{number})(?![\w])"
        rf"|(?P<amount>{number}|{language.phrases['one'].pattern}(?= (?:{units}))){_ORDINAL}"
        rf"(?: ?\((?P=amount){_ORDINAL}\))?"
        rf"(?:[\"\]]{{0,2}}[ -]?(?P<unit>%|{units})(?: \((?P=amount) ?%\))?"
        rf"| ?(?P<currency>{_SIGN}|{names}))?",
        re.IGNORECASE,
    )


def _value(match: re.Match[str], language: Language) -> Value:
    span = Span(*match.span())
    if match["iso"]:
        return Value("date", "-".join(str(int(part)) for part in match["iso"].split("-")), span)
    if month := match["month"] or match["month_first"]:
        year, day = match["year"] or match["year_last"] or "", match["day"] or match["day_after"]
        return Value("date", f"{year}-{language.months.index(month.lower()) + 1}-{int(day)}", span)
    written, _, scale = (match["signed"] or match["amount"]).partition(" ")
    plain = "1" if written.isalpha() else plain_number(written, language.decimal_point)
    currency, unit = match["sign"] or match["currency"], match["unit"]
    if not plain or not (currency or unit):
        # As written, since version 3.10 is not 3.1.
        return Value("number", f"{plain} {scale}".strip() if plain else match[0], span)
    amount = Fraction(plain) * int(scale or 1)
    if currency:
        named = (sign for sign, name in language.currencies.items() if name.fullmatch(currency))
        return Value("money", f"{next(named, _SIGNS.get(currency, currency))}{amount}", span)
    unit = next((key for key, name in language.units.items() if name.fullmatch(unit)), "percent")
    factor, unit = _IN_SMALLER_UNITS.get(unit, (1, unit))
    return Value("percent" if unit == "percent" else "period", f"{amount * factor} {unit}", span)
