"""Groups the sources' sections by meaning, and says which clauses may meet across them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from thoughtls.strategies.merge import lexicon
from thoughtls.strategies.merge.document import Block, Document
from thoughtls.strategies.merge.guards import are_opposites
from thoughtls.strategies.merge.meaning import Meanings
from thoughtls.strategies.merge.neighbours import similar_pairs
from thoughtls.strategies.merge.terms import SOFT, Reading, fingerprint, read

_TOPICS = [[read(name).keys for name in row] for row in lexicon.TOPICS]
_CATCH_ALL = read("general, other").keys
_PREFACE = read("introduction, overview, background, parties, definitions, agreement").keys
_ROOMS = 200
_AT_HOME = 0.45
_STEP_BACK = 0.35


@dataclass(frozen=True)
class _Title:
    reading: Reading
    topics: frozenset[int]


class Sections:
    def __init__(self, documents: Sequence[Document], meanings: Meanings) -> None:
        self._meanings = meanings
        self._hosts: dict[Block, Block] = {}
        self._titles = {
            block: _read_title(block.title.wording)
            for document in documents
            for block in document.blocks()
            if block.title
        }
        self._vectors = {block: meanings.of_all(block.all_clauses()) for block in self._titles}
        self._group_by_title(documents)
        self._group_by_meaning(documents)
        self.homes: dict[Block, Block] = {}
        """For a block outside any section, the section of another source that suits it."""
        for document in documents[1:]:
            self._find_homes(document, documents)

    def host(self, section: Block) -> Block:
        """The first of the sections that this one is grouped with."""
        while (host := self._hosts.get(section, section)) is not section:
            section = host
        return section

    def are_together(self, one: Block, other: Block) -> bool:
        return self.destination(one) is self.destination(other)

    def may_meet(self, one: Block, other: Block) -> bool:
        """False where the sections that hold two blocks name different cases."""
        mine, theirs = self._own_path(one, other), self._own_path(other, one)
        return not any(_contrast(a, b) for a in mine for b in theirs)

    def reaches(self, keeper: Block, other: Block) -> bool:
        """Whether what is said in the keeper's section also holds in the other's."""
        mine, theirs = self._own_path(keeper, other), self._own_path(other, keeper)
        said = {key for title in theirs for key in title.reading.keys}
        is_general = all(title.topics or title.reading.keys & said for title in mine)
        # A lone subsection is no case among others, so it holds for the section around it.
        outer = keeper.section.parent
        is_lone = outer and outer.title and sum(bool(each.title) for each in outer.children) == 1
        is_general |= bool(is_lone and len(mine) == 1 and not theirs)
        return self.may_meet(keeper, other) and (is_general or other.section.title is None)

    def is_catch_all(self, section: Block) -> bool:
        return bool(self._titles[section].reading.keys & _CATCH_ALL)

    def is_preface(self, section: Block) -> bool:
        return bool(self._titles[section].reading.keys & _PREFACE)

    def title_keys(self, block: Block) -> frozenset[str]:
        title = self._titles.get(block.section)
        return title.reading.keys if title else frozenset()

    def destination(self, block: Block) -> Block:
        """The section that a block is bound for."""
        outermost = block
        while outermost.parent and outermost.parent.parent:
            outermost = outermost.parent
        return self.host(self.homes.get(outermost, block.section))

    def _own_path(self, block: Block, other: Block) -> list[_Title]:
        """The titles above a block that are not above the other too."""
        shared = {self.host(section) for section in _path(other)}
        return [self._titles[each] for each in _path(block) if self.host(each) not in shared]

    def _group_by_title(self, documents: Sequence[Document]) -> None:
        first: dict[tuple[Block, str, int], Block] = {}
        for document in documents:
            self._hosts.update(zip(document.parts, documents[0].parts, strict=True))
            seen: Counter[tuple[Block, str]] = Counter()
            for block in document.blocks():
                if block.title and block.parent:
                    name = self.host(block.parent.section), fingerprint(block.title.wording)
                    seen[name] += 1
                    self._hosts[block] = first.setdefault((*name, seen[name]), block)

    def _group_by_meaning(self, documents: Sequence[Document]) -> None:
        rank = {document.name: index for index, document in enumerate(documents)}
        sources: dict[Block, set[int]] = {}
        for block in self._titles:
            if block.title:
                sources.setdefault(self.host(block), set()).add(rank[block.title.source])
        hosts = list(sources)
        vectors = [
            np.concatenate([self._vectors[host], self._meanings.of(host.title.wording)]) / 2**0.5
            for host in hosts
            if host.title
        ]
        owners = [min(sources[host]) for host in hosts]
        pairs = similar_pairs(np.array(vectors, np.float32), owners, 8, 0.25)
        scored = [
            (cosine - needed, hosts[a], hosts[b])
            for (a, b), cosine in pairs.items()
            if cosine >= (needed := self._closeness_needed(hosts[a], hosts[b]))
        ]
        for _, *pair in sorted(scored, key=lambda entry: -entry[0]):
            one, other = sorted(map(self.host, pair), key=lambda host: min(sources[host]))
            if not sources[one] & sources[other] and self.may_meet(one, other):
                self._hosts[other] = one
                sources[one] |= sources[other]

    def _closeness_needed(self, one: Block, other: Block) -> float:
        mine, theirs = self._titles[one], self._titles[other]
        if mine.reading.keys == theirs.reading.keys:
            return 0.3
        if len(mine.reading.keys ^ theirs.reading.keys) > 5:
            return 2.0  # Only one title stays, so it must say nearly all that the other does.
        if mine.topics & theirs.topics:
            return 0.4
        return 0.66 if mine.reading.keys & theirs.reading.keys else 2.0

    def _find_homes(self, document: Document, documents: Sequence[Document]) -> None:
        """Steps keep their order unless going back suits them much better: a Viterbi search."""
        loose = [block for block in document.body.children if not block.title]
        is_procedure = all(block.form == "item" for block in loose) and any(
            block.form == "heading" for block in documents[0].body.children
        )
        earlier = documents[: 1 if is_procedure else documents.index(document)]
        rooms = [block for each in earlier for block in each.body.walk() if block.title][:_ROOMS]
        if not loose or not rooms:
            return
        fits = np.array([self._meanings.of_all(block.all_clauses()) for block in loose])
        fits = fits @ np.array([self._vectors[room] for room in rooms]).T
        order = np.arange(len(rooms))
        penalty = (order[:, None] > order[None, :]) * _STEP_BACK * is_procedure
        best, came_from = np.zeros(len(rooms)), []
        for fit in fits:
            routes = best[:, None] - penalty
            came_from.append(routes.argmax(axis=0))
            best = routes.max(axis=0) + fit
        room = int(best.argmax())
        for block, fit, steps in zip(loose[::-1], fits[::-1], came_from[::-1], strict=True):
            if fit[room] >= _AT_HOME or rooms[room].form == "heading":
                self.homes[block] = rooms[room]
            room = int(steps[room])


def _path(block: Block) -> list[Block]:
    section = block.section
    return [*_path(section.parent), section] if section.parent else []


def _read_title(text: str) -> _Title:
    reading = read(text.lower())
    topics = (n for n, names in enumerate(_TOPICS) if any(keys <= reading.keys for keys in names))
    return _Title(reading, frozenset(topics))


def _contrast(one: _Title, other: _Title) -> bool:
    """As between "Free plan" and "Team plan", or "Setup" and "Setup on Windows"."""
    mine = [term for term in one.reading.content if term.key not in other.reading.keys]
    theirs = [term for term in other.reading.content if term.key not in one.reading.keys]
    if any(are_opposites(a.key, b.key) for a in mine for b in theirs):
        return True
    if all(any(term.kind == "party" for term in own) for own in (mine, theirs)):
        return True
    has_own_fact = any(term.kind not in (*SOFT, "party") for term in mine + theirs)
    if has_own_fact or len(one.reading.negations) != len(other.reading.negations):
        return True
    first, second = ([term.key for term in title.reading.terms] for title in (one, other))
    start = len(commonprefix([first, second]))
    if start and (mine or theirs):
        turns = {*first[start - 1 : start + 1], *second[start - 1 : start + 1]}
        if turns & {"on", "for", "in", "with", "from"}:
            return True
    same_head = first[-1:] == second[-1:] and len(first) == len(second) == 2
    return bool(same_head and mine and theirs) and not (one.topics and other.topics)
