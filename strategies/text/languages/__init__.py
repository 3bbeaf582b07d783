"""Each language's words, as data. They find values and veto folds, and never prove one.

An entry in the files beside this one is a regular expression for whole words, in any case.
"""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import snowballstemmer

Patterns = Mapping[str, re.Pattern[str]]


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    stem: Callable[[str], str]
    decimal_point: str
    conjunction: str
    articles: frozenset[str]
    small_words: frozenset[str]
    """They say nothing about a clause's topic."""
    equivalents: Patterns
    """What may differ between two sentences that are the same, by the form that stands for it."""
    logic: Patterns
    """Words of duty, denial, condition and limit, by their kind."""
    units: Patterns
    currencies: Patterns
    months: Sequence[str]
    places: Mapping[str, Sequence[re.Pattern[str]]]
    questions: Patterns
    """What nearly every contract settles once, wherever it does so."""
    parties: Sequence[Sequence[str]]
    """Names that documents define for one party, or for themselves."""
    phrases: Patterns

    @cached_property
    def common_names(self) -> frozenset[str]:
        """Words that contracts capitalise, though they name nobody in particular."""
        return frozenset(
            word.lower() for names in self.parties for name in names for word in name.split()
        )


@cache
def language_named(name: str) -> Language:
    """A language with no file has no words, so that only what is equal folds."""
    file = Path(__file__).with_name(f"{name.lower()}.toml")
    data = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
    has_stemmer = name.lower() in snowballstemmer.algorithms()

    def stem(word: str) -> str:
        # A stemmer keeps state, and merges run in several threads.
        return str(snowballstemmer.stemmer(name.lower()).stemWord(word)) if has_stemmer else word

    def patterns(table: str) -> dict[str, re.Pattern[str]]:
        return {key: _any_of(entries) for key, entries in data.get(table, {}).items()}

    articles = frozenset(data.get("articles", "").split())
    phrases = dict.fromkeys(("leaning", "one", "elsewhere", "joining", "no_place"), _any_of([]))
    return Language(
        name,
        lru_cache(100_000)(stem),
        data.get("decimal_point", "."),
        data.get("conjunction", "&"),
        articles,
        articles | frozenset(data.get("small_words", "").split()),
        patterns("equivalents"),
        patterns("logic"),
        patterns("units"),
        patterns("currencies"),
        data.get("months", "").split(),
        {kind: [*map(re.compile, each)] for kind, each in data.get("places", {}).items()},
        patterns("questions"),
        data.get("parties", []),
        phrases | patterns("phrases"),
    )


def _any_of(entries: Sequence[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(entries) or '(?!)'})(?!\w)", re.IGNORECASE)
