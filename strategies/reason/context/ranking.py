"""Which code a question needs: what its code leads to, weighed by how well that matches its words.

Weight starts at the code in question, at what the question names and at the best matches of a
search. It flows along references, and weakens at each hop, less so through code that matches.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from thoughtls.strategies.code.classes import members_of
from thoughtls.strategies.code.modules import distance
from thoughtls.strategies.code.project import Project, Symbol, Target
from thoughtls.strategies.code.references import Reference, names_in
from thoughtls.strategies.code.resolving import resolve
from thoughtls.strategies.code.uses import callers_of, overrides_of, sharing_keys
from thoughtls.strategies.reason.context.mentions import Mention, Place
from thoughtls.strategies.reason.context.scope import Focus
from thoughtls.strategies.reason.context.terms import Terms

# The share of weight that each kind of step passes on. They were set on the tuning questions of
# docs/benchmarks/context.md, whose recall barely moved when one was changed.
_HOP = 0.7
_SEARCH_BESIDE_CODE = 0.3
_PLAIN_WORD = 0.3
_OUTER_FRAME = 0.7
_CALLER = 0.3
_SHARED_KEY = 0.7
_LOCAL = 0.7
_ANNOTATION = 0.3
_NOT_CALLED = 0.8
_OVERRIDE = 0.5
_CONSTRUCTOR = 0.9
_FIELD = 0.5
_METHOD = 0.3
_REST_OF_DEFINITION = 0.35
_TEST = 0.3
# A factor for code that matches none of the question, and what the best match adds to it.
_UNMATCHED_DEFINITION, _MATCHED_DEFINITION = 0.5, 1.0
_UNMATCHED_LINE, _MATCHED_LINE = 0.8, 0.6
# How fast weight falls: with more siblings, with a poorer match, and for each folder away.
_USUAL_REFERENCES = 5
_CROWDING = 0.3
_SHARPNESS = 3.0
_STEP_AWAY = 0.5

# Limits on the work.
_LEAST_FOLLOWED = 0.06
_STEPS = 70
_FILES_SEARCHED, _FILES_SEARCHED_BESIDE_CODE = 8, 5
_CALLING_FILES, _CALLING_FILES_UNASKED = 12, 2
_MATCHES_KEPT = 12
_PARTS_FOLLOWED = 30

_ABOUT_CALLERS = re.compile(
    r"\b(?:callers?|(?:who|what|where|which)\b.{0,60}\b(?:calls?|called|uses|used|invoke[sd]|"
    r"pass(?:es|ed))|usages?|unused|comes? from)\b",
    re.IGNORECASE,
)


class Lead(NamedTuple):
    symbol: Symbol
    rows: tuple[int, ...] = ()
    """The lines that matter, if not the whole definition."""


class Ranking:
    def __init__(self, question: str, project: Project, terms: Terms, focus: Focus | None) -> None:
        self._project = project
        self._terms = terms
        self._focus = focus
        self._about_callers = bool(_ABOUT_CALLERS.search(question))
        self._about_tests = bool(re.search(r"\b(?:tests?|examples?)\b", question, re.IGNORECASE))
        self._weights: dict[Lead, list[float]] = defaultdict(list)
        self._pending: list[tuple[float, int, Callable[[], None]]] = []
        self._followed: set[Lead] = set()
        self._order = count()
        self._matches = self._search()
        self.best_match = max(map(terms.of_symbol, self._matches), default=0.0)

    def scores(self, mentions: Sequence[Mention], places: Sequence[Place]) -> dict[Lead, float]:
        self._start_at_matches(bool(self._focus or places))
        self._start_at_places(places)
        self._start_at_mentions(mentions)
        if self._focus:
            self._start_at_focus(self._focus)
        for _ in range(_STEPS):
            if self._pending:
                heapq.heappop(self._pending)[2]()
        return {lead: self._score(lead) for lead in self._weights}

    def definitions_of(self, reference: Reference) -> list[Target]:
        """Of a name in the question, as the code in question would mean it if it can."""
        file = self._focus.file if self._focus else None
        named = self._project.named(reference.name, file)
        if owned := [s for s in named if s.definition.owner == reference.receiver != ""]:
            return [Target(each) for each in owned]
        for symbol, _ in self._parts(self._focus)[:1] if self._focus else ():
            if found := resolve(reference, symbol, self._project):
                return found
        weights = [self._discount(each.file.path) * self._matched(each) for each in named]
        return [Target(s, w / sum(weights)) for s, w in zip(named, weights, strict=True)]

    def _search(self) -> list[Symbol]:
        project, terms = self._project, self._terms
        most = _FILES_SEARCHED_BESIDE_CODE if self._focus else _FILES_SEARCHED
        paths = terms.best_files(most, self._prior)
        files = project.files(dict.fromkeys([*project.at_hand, *paths]))
        symbols = [symbol for file in files for symbol in project.symbols(file)]
        terms.weigh_among(symbols)
        return heapq.nlargest(
            _MATCHES_KEPT, symbols, key=lambda s: terms.of_symbol(s) * self._prior(s.file.path)
        )

    def _prior(self, path: str) -> float:
        """That a file holds the answer, by where it lies."""
        if not self._focus or path in self._project.imported_by(self._focus.file):
            return self._discount(path)
        return self._discount(path) / (1 + _STEP_AWAY * distance(self._focus.file.path, path))

    def _start_at_matches(self, beside_code: bool) -> None:
        share = _SEARCH_BESIDE_CODE * self._terms.telling(self.best_match) if beside_code else 1.0
        for symbol in self._matches if self.best_match else ():
            match = self._terms.of_symbol(symbol) / self.best_match
            self._add(Lead(symbol), share * match**_SHARPNESS * self._prior(symbol.file.path))

    def _start_at_places(self, places: Sequence[Place]) -> None:
        for depth, (file, row) in enumerate(places):
            if row is None:
                symbols = self._project.symbols(file)
                for symbol in symbols:
                    self._add(Lead(symbol), 1 / _crowding(_USUAL_REFERENCES * len(symbols)))
            elif frame := self._project.symbol_at(file, row):
                weight = 2 * _OUTER_FRAME**depth
                self._add(Lead(frame, (row,)), weight)
                self._add(Lead(frame), weight * _REST_OF_DEFINITION)

    def _start_at_mentions(self, mentions: Sequence[Mention]) -> None:
        for reference, is_code in mentions:
            # An ordinary word names code only if it is capitalised, or is the question's subject.
            is_term = self._terms.of_name(reference.name) > 0
            if is_code or (is_term and (reference.name[0].isupper() or not self._focus)):
                weight = 1.0 if is_code else _PLAIN_WORD
                for target in self.definitions_of(reference):
                    self._reach(target, weight, reference)
                    if is_code and self._about_callers:
                        callers = callers_of(target.symbol, self._project, _CALLING_FILES)
                        self._queue_all(callers, target.likelihood)

    def _start_at_focus(self, focus: Focus) -> None:
        parts = self._parts(focus)
        for symbol, rows in parts:
            self._follow(
                Lead(symbol, rows), 1 / _crowding(_USUAL_REFERENCES * len(parts)), is_focus=True
            )
            if len(rows) < len(symbol.definition.own_lines):
                self._add(Lead(symbol), _REST_OF_DEFINITION, follow=False)
        functions = [symbol for symbol, _ in parts if symbol.definition.name]
        if self._about_callers:
            for symbol in functions:
                self._queue_all(
                    callers_of(symbol, self._project, _CALLING_FILES), 1 / len(functions)
                )
        elif len(functions) == 1:
            callers = callers_of(functions[0], self._project, _CALLING_FILES_UNASKED)
            self._queue_all(callers, _CALLER)

    def _parts(self, focus: Focus) -> list[Lead]:
        """The definitions that the code in question lies in, the best matches first."""
        rows: dict[Symbol, list[int]] = defaultdict(list)
        for row in focus.lines:
            if symbol := self._project.symbol_at(focus.file, row):
                rows[symbol].append(row)
        best = heapq.nlargest(_PARTS_FOLLOWED, rows, key=self._terms.of_symbol)
        return [Lead(symbol, tuple(rows[symbol])) for symbol in best]

    def _follow(self, lead: Lead, weight: float, is_focus: bool = False) -> None:
        symbol, outline = lead.symbol, lead.symbol.outline
        rows = set(lead.rows or symbol.definition.own_lines)
        names = names_in(outline, symbol.definition.lines)
        locals_ = names.bound if symbol.definition.kind in ("function", "statements") else {}
        shares: dict[Reference, float] = {}
        for reference in names.used:
            is_local = not reference.receiver and reference.name in locals_
            is_wanted = is_focus or not reference.is_assigned
            if reference.row in rows and (lead.rows or not is_local) and is_wanted:
                same = Reference(reference.name, reference.receiver, 0, reference.is_called)
                shares[same] = max(shares.get(same, 0), self._share(reference, symbol))
        # An alias or a thin wrapper passes on nearly all of its weight.
        weight /= _crowding(max(len(shares), _USUAL_REFERENCES if is_focus else 1))
        for reference, share in shares.items():
            reached = weight * share
            if reference.receiver or reference.name not in locals_:
                self._queue(reached, partial(self._resolve, reference, symbol, reached))
                continue
            for lines in locals_[reference.name]:
                if lines.start < min(rows):
                    self._add(Lead(symbol, tuple(lines)), reached * _LOCAL)
        self._queue_all(sharing_keys(symbol, rows, self._project), weight * _SHARED_KEY)

    def _follow_once(self, lead: Lead) -> None:
        if lead not in self._followed:
            self._followed.add(lead)
            self._follow(lead, _HOP * min(1.0, self._score(lead)))

    def _resolve(self, reference: Reference, within: Symbol, weight: float) -> None:
        for target in resolve(reference, within, self._project):
            self._reach(target, weight, reference)

    def _queue_all(self, targets: Iterator[Target], weight: float) -> None:
        self._queue(weight, partial(self._add_all, targets, weight))

    def _queue(self, weight: float, step: Callable[[], None]) -> None:
        """Looking costs time, so only the most promising steps are ever taken."""
        if weight >= _LEAST_FOLLOWED:
            heapq.heappush(self._pending, (-weight, next(self._order), step))

    def _share(self, reference: Reference, within: Symbol) -> float:
        """More for a reference that stands among the question's words."""
        nearby = range(reference.row - 1, reference.row + 1)
        match = self._terms.of_rows(within.outline, nearby) / (self.best_match or 1)
        kind = _ANNOTATION if reference.is_type else 1.0 if reference.is_called else _NOT_CALLED
        return kind * (_UNMATCHED_LINE + _MATCHED_LINE * min(1.0, match))

    def _reach(self, target: Target, weight: float, reference: Reference) -> None:
        symbol, weight = target.symbol, weight * target.likelihood
        self._add(Lead(symbol, tuple(target.rows)), weight)
        if target.rows:
            return
        if reference.receiver and symbol.definition.kind == "function":
            self._queue_all(overrides_of(symbol, self._project), weight * _OVERRIDE)
        if symbol.definition.name in symbol.outline.owners or symbol.definition.bases:
            self._queue(weight, partial(self._add_members, symbol, weight, reference.is_called))

    def _add_members(self, symbol: Symbol, weight: float, is_made: bool) -> None:
        members = members_of(symbol, self._project)
        crowding = _crowding(max(len(members), _USUAL_REFERENCES))
        for member in members:
            share = (_FIELD if member.definition.kind == "value" else _METHOD) / crowding
            if member.definition.is_constructor:
                share = _CONSTRUCTOR if is_made else _METHOD
            self._add(Lead(member), weight * share)

    def _add_all(self, targets: Iterable[Target], weight: float) -> None:
        """The more there are, the less each one tells."""
        found = list(targets)
        for symbol, likelihood, rows in found:
            share = weight * likelihood * self._discount(symbol.file.path) / math.sqrt(len(found))
            self._add(Lead(symbol, tuple(rows)), share)
            if rows:
                self._add(Lead(symbol), share * _REST_OF_DEFINITION, follow=False)

    def _add(self, lead: Lead, weight: float, follow: bool = True) -> None:
        self._weights[lead].append(weight)
        if follow and lead not in self._followed:
            self._queue(self._score(lead) * _HOP, partial(self._follow_once, lead))

    def _score(self, lead: Lead) -> float:
        """A second way to the same code counts for half, and further ones for nothing."""
        first, second, *_ = *sorted(self._weights[lead], reverse=True), 0.0
        return (first + second / 2) * self._matched(lead.symbol, lead.rows)

    def _matched(self, symbol: Symbol, rows: Sequence[int] = ()) -> float:
        match = self._terms.of_symbol(symbol)
        if rows:
            match = (match + 2 * self._terms.of_rows(symbol.outline, rows)) / 2
        return _UNMATCHED_DEFINITION + _MATCHED_DEFINITION * min(
            1.0, match / (self.best_match or 1)
        )

    def _discount(self, path: str) -> float:
        """Tests and examples repeat the project's words, and seldom hold the answer."""
        is_wanted = self._about_tests or path in self._project.at_hand
        return _TEST if self._project.is_test(path) and not is_wanted else 1.0


def _crowding(count: int) -> float:
    return float((count / _USUAL_REFERENCES) ** _CROWDING)
