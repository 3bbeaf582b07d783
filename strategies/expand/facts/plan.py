"""Decides which facts a draft needs, and which section tells each."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from thoughtls.strategies.encodings import Encodings, Vectors
from thoughtls.strategies.expand.facts.fact import Fact
from thoughtls.strategies.expand.facts.terms import words_of
from thoughtls.strategies.tasks import in_thread

_PASSAGES_TO_EMBED = 300
_LONGEST_PASSAGE = 20
_PASSAGE_START = 600
_LONG = 3
"""A source of this many times what a draft can hold is mostly about other things."""
_NEAR_THE_BEST = 0.65
"""Of the best passage's relevance, what another from a long source needs."""
_BELONGS = 0.25
"""Unrelated notes and headings reach a likeness of about 0.2."""
_NEIGHBOURLY = 0.15
"""What it counts that two passages follow each other, since notes tend to stay on a subject."""
_FACTS_IN_A_SECTION = 5
_EVENNESS = 0.25
"""How much slower large groups are to grow, so that the sections come out of like size."""
_SHORTEST_SENTENCE = 8
"""In words: what even the shortest note takes up in a draft."""
_WORD_START = 5
"""Words with that many first letters in common count as one, in any language."""

Passage = Sequence[Fact]


@dataclass(frozen=True)
class Group:
    title: str
    """Empty until a model has named it."""
    facts: Sequence[Fact]


async def relevant(
    facts: Sequence[Fact], subjects: Sequence[str], words: int, encodings: Encodings
) -> list[Fact]:
    """All of them if they fit in that many words, else the passages nearest to the subjects."""
    if _cost(facts) <= words:
        return list(facts)
    passages = passages_of(facts)
    shared = await in_thread(_shared_words, passages, subjects)
    likeliest = np.argsort(-shared.max(axis=1), kind="stable")[:_PASSAGES_TO_EMBED]
    passages = [passages[index] for index in likeliest]
    scores = (await _likeness(passages, subjects, encodings, shared[likeliest])).max(axis=1)
    least = _NEAR_THE_BEST * scores.max() if _cost(facts) > _LONG * words else -np.inf
    chosen: set[Fact] = set()
    for index in np.argsort(-scores, kind="stable"):
        size = _cost(passages[index])
        if scores[index] >= least and (size <= words or not chosen):
            chosen.update(passages[index])
            words -= size
    return [fact for fact in facts if fact in chosen]


async def under_headings(
    facts: Sequence[Fact], headings: Sequence[str], encodings: Encodings, *, all_belong: bool
) -> list[list[Fact]]:
    """For each heading, the facts that are nearer to it than to any other."""
    shares: list[list[Fact]] = [[] for _ in headings]
    if passages := passages_of(facts):
        shared = await in_thread(_shared_words, passages, headings)
        scores = await _likeness(passages, headings, encodings, shared)
        # A terse note says little of its subject, so the notes beside it tip a close call.
        padded = np.pad(np.minimum(scores, _BELONGS), ((1, 1), (0, 0)))
        smoothed = scores + _NEIGHBOURLY * (padded[:-2] + padded[2:])
        for passage, own, row in zip(passages, scores, smoothed, strict=True):
            if all_belong or own.max() >= _BELONGS:
                shares[int(row.argmax())] += passage
    return shares


async def grouped(facts: Sequence[Fact], most: int, encodings: Encodings) -> list[Group]:
    """The sources' own headings, and groups of like facts where they have none."""
    headed: dict[str, list[Fact]] = {}
    for fact in facts:
        headed.setdefault(fact.heading, []).append(fact)
    loose = headed.pop("", [])
    count = min(math.ceil(len(loose) / _FACTS_IN_A_SECTION), max(1, most - len(headed)))
    parts = [*await _clustered(passages_of(loose), count, encodings), *headed.values()]
    place = {fact: index for index, fact in enumerate(facts)}
    parts.sort(key=lambda part: place[part[0]])
    groups = []
    for part in await _clustered(parts, most, encodings):
        is_one_heading = len({fact.heading for fact in part}) == 1
        title = part[0].heading if is_one_heading else ""
        groups.append(Group(title[:1].upper() + title[1:], part))
    return groups


async def _clustered(parts: Sequence[Passage], count: int, encodings: Encodings) -> list[Passage]:
    if len(parts) <= count:
        return list(parts)
    vectors = await _vectors([_wording(part) for part in parts], encodings)
    return await in_thread(_nearest_joined, parts, vectors, count)


def _nearest_joined(parts: Sequence[Passage], vectors: Vectors, count: int) -> list[Passage]:
    """Average linkage, until that many are left. Steps join only their neighbours."""
    apart = np.abs(np.subtract.outer(range(len(parts)), range(len(parts))))
    distance = 1 - vectors @ vectors.T + _NEIGHBOURLY * np.minimum(apart - 1, 2)
    touch = apart == 1
    is_step = np.array([any(fact.is_step for fact in part) for part in parts])
    sizes = np.array([len(part) for part in parts], float)
    clusters = {index: [index] for index in range(len(parts))}
    np.fill_diagonal(distance, np.inf)
    while len(clusters) > count:
        cost = distance * np.add.outer(sizes, sizes) ** _EVENNESS
        cost[np.logical_or.outer(is_step, is_step) & ~touch] = np.inf
        one, other = sorted(map(int, np.unravel_index(cost.argmin(), cost.shape)))
        pair = [one, other]
        distance[one] = distance[:, one] = np.average(distance[pair], axis=0, weights=sizes[pair])
        distance[other] = distance[:, other] = np.inf
        touch[one] = touch[:, one] = touch[pair].any(axis=0)
        is_step[one], sizes[one] = is_step[pair].any(), sizes[pair].sum()
        clusters[one] += clusters.pop(other)
    return [[fact for at in sorted(each) for fact in parts[at]] for each in clusters.values()]


def _cost(facts: Sequence[Fact]) -> int:
    return sum(max(fact.size, _SHORTEST_SENTENCE) for fact in facts)


def passages_of(facts: Sequence[Fact]) -> list[Passage]:
    runs = (list(run) for _, run in groupby(facts, lambda fact: fact.passage))
    return [
        run[n : n + _LONGEST_PASSAGE] for run in runs for n in range(0, len(run), _LONGEST_PASSAGE)
    ]


def _wording(passage: Passage) -> str:
    return " ".join([passage[0].in_context, *(fact.note for fact in passage[1:])])[:_PASSAGE_START]


async def _likeness(
    passages: Sequence[Passage], subjects: Sequence[str], encodings: Encodings, shared: Vectors
) -> Vectors:
    """By meaning, and by words, which tell more where both use a name that the embedder lacks."""
    ours, theirs = (
        await _vectors([*map(_wording, passages)], encodings),
        await _vectors(subjects, encodings),
    )
    return shared if encodings.failures else ours @ theirs.T + shared / 2


def _shared_words(passages: Sequence[Passage], subjects: Sequence[str]) -> Vectors:
    """For each passage, the share of each subject's words that it has. Rare words weigh more."""

    def starts(text: str) -> set[str]:
        return {word[:_WORD_START].rstrip("s") for word in words_of(text)}

    held = [starts(" ".join(fact.in_context for fact in passage)) for passage in passages]
    counts = Counter(word for words in held for word in words)
    scores = np.zeros((len(passages), len(subjects)), np.float32)
    for column, subject in enumerate(subjects):
        weights = {w: math.log((len(held) + 1) / max(1, counts[w])) for w in starts(subject)}
        total = sum(weights.values()) or 1
        scores[:, column] = [
            sum(weights[w] for w in weights.keys() & words) / total for words in held
        ]
    return scores


async def _vectors(texts: Sequence[str], encodings: Encodings) -> Vectors:
    """All zero without the embedder, which leaves words and order to go by."""
    found = await encodings.embed(texts)
    if not all(text in found for text in texts):
        return np.zeros((len(texts), 1), np.float32)
    return np.array([found[text] for text in texts])
