"""The question's words, and how well a piece of code matches them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from thoughtls.strategies.code.outline import Outline
from thoughtls.strategies.code.project import Project, Symbol

_WORD = re.compile(r"[A-Z]{1,30}(?![a-z])|[A-Z]?[a-z]{1,30}|\d{3,30}")
_WORD_IN_CODE = re.compile(rb"[A-Z][a-z]+|(?<![A-Z])[A-Z]+(?![a-z])|(?<![A-Za-z])[a-z]+|(?<!\d)\d+")
# English function words, and what one says of any code.
_STOP_WORDS = frozenset(
    """a about actually after again all already also am an and another any anything are as at be
    because been before being both but by can cannot could did didn do does doesn doing don done
    each either else even ever every for from get gets give gives go goes had has have how if in
    into is isn it its just like may me might much many must my no nor not of on once one only or
    other our out over same should so some still such than that the their them then there these
    they this those to too under until up us very want was we were what when where whether which
    while who whose why will with without won would you your
    call called calls code codebase defined explain function handled happen happens here
    implemented line mean project use used uses work works""".split()  # noqa: SIM905
)
_MOST_TERMS = 30
_SHORTEST_ABBREVIATION = 3
_ABBREVIATION = 0.5
_IN_COMMENT = 0.6
_IN_OWNER = 0.6
_TELLING_WEIGHT = 5.0
# As in BM25.
_SATURATION = 1.0
_USUAL_LINES = 15


class Terms:
    def __init__(self, question: str, project: Project) -> None:
        self._project = project
        self.stems = _stems(question)
        self._files = {stem: project.with_part(stem) for stem in self.stems}
        for stem, word in self.stems.items():
            if not self._files[stem]:
                self._files[stem].update(*map(project.with_word, _abbreviations(word, stem)))
        total = len(project.paths)
        self._weights = {s: _rarity(len(paths), total) for s, paths in self._files.items() if paths}
        self._hits: dict[Outline, dict[int, dict[str, float]]] = {}
        self._names: dict[str, dict[str, float]] = {}
        self._relevance: dict[Symbol, float] = {}

    @property
    def known_share(self) -> float:
        """Of the question's words, those that the project holds at all."""
        return len(self._weights) / len(self.stems) if self.stems else 0.0

    def best_files(self, count: int, prior: Callable[[str], float]) -> list[str]:
        """By the words in each file, again by those in its name, and by `prior` (0 to 1)."""
        scores: dict[str, float] = defaultdict(float)
        for stem, weight in self._weights.items():
            for path in self._files[stem]:
                scores[path] += 2 * weight if stem in path[path.rfind("/") :].lower() else weight
        best: list[tuple[float, str]] = []
        for path in sorted(scores, key=scores.__getitem__, reverse=True):
            if len(best) == count and scores[path] < best[-1][0]:
                break
            best = sorted([*best, (scores[path] * prior(path), path)], reverse=True)[:count]
        return [path for _, path in best]

    def weigh_among(self, symbols: Sequence[Symbol]) -> None:
        """In a small project, every file holds most words, but few definitions do."""
        holding = Counter(
            stem
            for each in symbols
            for stem in self._counts(each.outline, each.definition.own_lines)
        )
        for stem, weight in self._weights.items():
            self._weights[stem] = (weight + 2 * _rarity(holding[stem], len(symbols))) / 3
        self._relevance.clear()

    def of_symbol(self, symbol: Symbol) -> float:
        """From 0 to 1. A word in its name counts most."""
        if symbol not in self._relevance:
            definition = symbol.definition
            counts = self._counts(symbol.outline, definition.own_lines)
            length = _SATURATION * (0.5 + 0.5 * len(definition.own_lines) / _USUAL_LINES)
            matches = {stem: count / (count + length) for stem, count in counts.items()}
            place = f"{definition.owner} {symbol.file.name.rpartition('/')[2].partition('.')[0]}"
            for text, share in ((definition.name, 1.0), (place, _IN_OWNER)):
                for stem, strength in self._in_name(text).items():
                    matches[stem] = 1 - (1 - matches.get(stem, 0)) * (1 - share * strength)
            self._relevance[symbol] = self._share(matches)
        return self._relevance[symbol]

    def of_rows(self, outline: Outline, rows: Iterable[int]) -> float:
        return self._share({s: min(1.0, count) for s, count in self._counts(outline, rows).items()})

    def telling(self, match: float) -> float:
        """From 0 to 1. Even a perfect match says little if the question has only one word."""
        weights = (min(weight, _TELLING_WEIGHT / 2) for weight in self._weights.values())
        return min(1.0, match * sum(weights) / _TELLING_WEIGHT)

    def of_name(self, name: str) -> float:
        return self._share(self._in_name(name))

    def _share(self, matches: dict[str, float]) -> float:
        total = sum(self._weights.values())
        return sum(self._weights[s] * match for s, match in matches.items()) / total if total else 0

    def _in_name(self, name: str) -> dict[str, float]:
        if name not in self._names:
            self._names[name] = {
                s: strength for _, s, strength in self._matches(name.encode(errors="replace"))
            }
        return self._names[name]

    def _counts(self, outline: Outline, rows: Iterable[int]) -> dict[str, float]:
        if outline not in self._hits:
            self._hits[outline] = self._find_hits(outline)
        hits, counts = self._hits[outline], defaultdict[str, float](float)
        for row in filter(hits.__contains__, rows):
            for stem, strength in hits[row].items():
                counts[stem] += strength
        return counts

    def _find_hits(self, outline: Outline) -> dict[int, dict[str, float]]:
        hits: dict[int, dict[str, float]] = defaultdict(dict)
        row = counted = 0
        for at, stem, strength in sorted(self._matches(outline.source)):
            row, counted = row + outline.source.count(b"\n", counted, at), at
            strength *= _IN_COMMENT if row in outline.comments else 1
            hits[row][stem] = max(strength, hits[row].get(stem, 0))
        return hits

    def _matches(self, code: bytes) -> Iterator[tuple[int, str, float]]:
        """Where a word of the code, or a part of a compound name, matches one of the question's."""
        lower = code.lower()
        for stem in self._weights:
            start = stem[:_SHORTEST_ABBREVIATION].encode()
            at = lower.find(start)
            while at >= 0:
                found = _WORD_IN_CODE.match(code, at)
                if found and (strength := _match(found[0], stem, self.stems[stem])):
                    yield at, stem, strength
                at = lower.find(start, at + len(start))


def _stems(question: str) -> dict[str, str]:
    """Each with a word that it is the stem of."""
    from snowballstemmer import stemmer

    stem_of = stemmer("english").stemWord
    words = dict.fromkeys(word.lower() for word in _WORD.findall(question))
    kept = [word for word in words if len(word) > 1 and word not in _STOP_WORDS][:_MOST_TERMS]
    # The stem of "proxy" is "proxi", which does not begin the word.
    return {re.sub(r"(?<=...)i$", "", stem_of(word)): word for word in kept}


def _abbreviations(word: str, stem: str) -> Collection[str]:
    return [word[:end] for end in range(_SHORTEST_ABBREVIATION, len(stem))]


@lru_cache(10_000)
def _match(written: bytes, stem: str, word: str) -> float:
    in_code = written.decode().lower()
    if in_code.startswith(stem):
        is_inflection = len(stem) > 3 or in_code[len(stem) :] in ("", "s", "ed", "ing")
        return 1.0 if is_inflection or in_code == word else 0.0
    is_abbreviation = _SHORTEST_ABBREVIATION <= len(in_code) < len(word) - 1 and word.startswith(
        in_code
    )
    return _ABBREVIATION if is_abbreviation and in_code not in _STOP_WORDS else 0.0


def _rarity(holding: int, total: int) -> float:
    return math.log(1 + (max(0, total - holding) + 0.5) / (holding + 0.5))
