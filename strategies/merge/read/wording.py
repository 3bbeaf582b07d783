"""What a clause says, in the forms in which two clauses are compared."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from thoughtls.strategies.text.inline import TYPOGRAPHY, visible
from thoughtls.strategies.text.labels import CLAUSE_WORDS
from thoughtls.strategies.text.languages import Language
from thoughtls.strategies.text.numbers import in_digits
from thoughtls.strategies.text.spans import Span
from thoughtls.strategies.text.values import Value, places_in, values_in

_LITERAL = re.compile(r"`[^`]*`|\bhttps?://[^\s`]*[^\s`.,)]")
_ENUMERATOR = re.compile(
    rf"(?i:\b(?:{CLAUSE_WORDS}|part)s? )\(\w+\)|(?<!\S)(\((?:[a-z]|[ivx]{{2,4}})\))"
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+|\S")
_JOINING_HYPHEN = re.compile(r"(?<=[^\W\d]{2})-\s?(?=[^\W\d]{2})")
_SEPARATORS = frozenset(",.:!-/&\"'()[]。，、")
_SHORTEST_SHOUT = 4
_LONGEST_TITLE = 60


@dataclass(frozen=True)
class Wording:
    text: str
    """For models: one line, without markup."""
    tokens: tuple[str, ...]
    """Equal in two clauses that are the same. Case, signs and symbols count."""
    stems: tuple[str, ...]
    """Of every word and value, in order."""
    words: Mapping[str, str] = field(default_factory=dict)
    """The words of substance, by their stems."""
    values: Sequence[Value] = ()
    names_near: Mapping[Value, Sequence[str]] = field(default_factory=dict)
    """The stems of the names in each value's part of the sentence, and then of those after it."""
    logic: frozenset[str] = frozenset()
    names: tuple[str, ...] = ()
    """The stems of its capitalised words."""
    subject: str = ""
    """The name that stands before its first "must" or "may"."""
    question: str = ""
    """The kind of its value, if that settles a question that nearly every contract settles."""
    leans: bool = False
    """Whether it makes sense only after the sentence before it."""
    is_shouted: bool = False
    language: str = ""

    @property
    def symbols(self) -> set[str]:
        return {each for each in self.tokens if len(each) == 1 and not each.isalnum()} - _SEPARATORS

    def amounts(self, kind: str) -> set[str]:
        return {value.amount for value in self.values if value.kind == kind}


def verbatim_wording(text: str, is_code: bool) -> Wording:
    """Of a container. Indentation counts in code, and the width of a table's rules does not."""
    spaced = text if is_code else re.sub(r"([-=])\1+", r"\1", text).translate(TYPOGRAPHY)
    tokens = tuple(re.findall(r"\n[ \t]*|\w+|\S" if is_code else r"\w+|\S", spaced))
    words = {token.lower(): token for token in tokens if token.isalnum()}
    return Wording(" ".join(text.split()), tokens, tuple(filter(str.isalnum, tokens)), words)


@lru_cache(50_000)
def wording_of(prose: str, language: Language) -> Wording:
    text = visible(prose)
    is_shouted = text.isupper() and len(text.split()) >= _SHORTEST_SHOUT
    literals = [each.strip("`") for each in _LITERAL.findall(text)]
    plain = _standardised(_LITERAL.sub("\0", text.replace("\0", "")), language, is_shouted)
    values = values_in(plain, language)
    tokens = [*_tokens(plain, values, iter(literals), language)]
    stems = [each if each[0] == "⟨" else language.stem(each.lower()) for each in tokens]
    words = {
        stem: token.lower()
        for token, stem in zip(tokens, stems, strict=True)
        if token[0].isalpha() and token.lower() not in language.small_words
    }
    for word in re.findall(
        r"[^\W\d_]{2,}", " ".join(each for each in literals if "/" not in each).lower()
    ):
        words.setdefault(language.stem(word), word)
    places = [*places_in(plain.title() if is_shouted else plain, language)]
    ends = _end_dates(plain, values, language)
    subject = _subject(plain, language)
    named = [stem for token, stem in zip(tokens[1:], stems[1:], strict=True) if token[0].isupper()]
    return Wording(
        text.capitalize() if is_shouted and len(text) > _LONGEST_TITLE else text,
        (
            *(each.lower() if each.istitle() and each[1:] else each for each in tokens[:1]),
            *tokens[1:],
        ),
        tuple(stem for stem in stems if stem[0] == "⟨" or stem[0].isalnum()),
        words,
        [
            *(_counted(each, plain, language) for each in values),
            *places,
            *ends,
            *_literals(literals),
        ],
        {value: _names_near(plain, value, language) for value in values},
        frozenset(kind for kind, pattern in language.logic.items() if pattern.search(plain)),
        tuple(name for name in named if name in words and words[name] not in language.common_names),
        subject,
        [*places, *ends][0].kind if places or ends else _question(plain, values, language),
        bool(language.phrases["leaning"].match(text)),
        is_shouted,
        language.name,
    )


def _standardised(text: str, language: Language, is_shouted: bool) -> str:
    text = (
        unicodedata.normalize("NFC", text).translate(TYPOGRAPHY).replace(";", ",").rstrip(".,!。 ")
    )
    text = _ENUMERATOR.sub(lambda match: "" if match[1] else match[0], text)
    text = in_digits(text.lower() if is_shouted else text, language.name)
    for standard, pattern in language.equivalents.items():
        text = pattern.sub(standard, text)
    return " ".join(_JOINING_HYPHEN.sub(" ", text).split())


def _tokens(
    text: str, values: Sequence[Value], literals: Iterator[str], language: Language
) -> Iterator[str]:
    position = 0
    for value in [*values, None]:
        found = _TOKEN.findall(text, position, value.span.start if value else len(text))
        for index, (token, following) in enumerate(zip(found, [*found[1:], ""], strict=False)):
            # "Annex A" has no article.
            is_article = token in language.articles or (
                not position + index and token.lower() in language.articles and following.isalpha()
            )
            is_serial_comma = token == "," and language.phrases["joining"].fullmatch(following)
            if token == "\0":
                yield f"⟨literal {next(literals, '')}⟩"
            elif not (is_article or is_serial_comma):
                yield token
        if value:
            yield f"⟨{value.kind} {value.amount}⟩"
            position = value.span.end


def _literals(literals: Sequence[str]) -> list[Value]:
    return [Value("literal", literal, Span(0, 0)) for literal in literals]


def _counted(value: Value, text: str, language: Language) -> Value:
    """In "50 miles", the word after a bare number is its kind."""
    noun = re.match(r" ([^\W\d]{2,})", text[value.span.end : value.span.end + 30])
    is_cardinal = text[value.span.end - 1] in "0123456789)"
    if (
        value.kind == "number"
        and is_cardinal
        and noun
        and noun[1].lower() not in language.small_words
    ):
        return replace(value, kind=f"count of {language.stem(noun[1].lower())}")
    return value


def _subject(text: str, language: Language) -> str:
    modals = [
        language.logic[kind].search(text) for kind in ("must", "may") if kind in language.logic
    ]
    before = text[: min((match.start() for match in modals if match), default=0)].split()[-1:]
    is_a_name = before and before[0].istitle() and before[0].lower() not in language.small_words
    return language.stem(before[0].lower()) if is_a_name else ""


def _names_near(text: str, value: Value, language: Language) -> list[str]:
    start = text.rfind(",", 0, value.span.start) + 1
    names = re.findall(r"\b[A-Z][a-z]+", text[start : value.span.end + 200])
    return [language.stem(name.lower()) for name in names]


def _question(text: str, values: Sequence[Value], language: Language) -> str:
    """A contract runs for months or years. Days are for notices."""
    terms = [value for value in values if value.kind == "period" and value.amount.endswith("month")]
    if not terms or "period" not in language.questions:
        return ""
    before = text[max(0, terms[0].span.start - 400) : terms[0].span.start]
    return "period" if language.questions["period"].search(f"{before}⟨term⟩") else ""


def _end_dates(text: str, values: Sequence[Value], language: Language) -> list[Value]:
    """The day on which a contract ends answers the same question as its term."""
    return [
        Value("period", f"{value.amount} at the latest", value.span)
        for value in values
        if value.kind == "date"
        and "end" in language.questions
        and language.questions["end"].search(f"{text[: value.span.start][-400:]}⟨date⟩")
    ]
