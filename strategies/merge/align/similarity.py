"""How alike two clauses are, by their meaning and by the rare words that they share."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import log, sqrt

import numpy as np

from thoughtls.strategies.encodings import Vectors
from thoughtls.strategies.merge.read.document import Clause, Document

_WORD_BUCKETS = 768
_SHARE_OF_WORDS = 0.4
_WORDS_TO_GO_BY = 12
"""A shorter sentence may share no word with its paraphrase, so its words count for less."""
_SENTENCES_TO_GO_BY = 100
_ROWS_AT_ONCE = 512


def texts_to_embed(spine: Document, other: Document) -> list[str]:
    clauses = (*spine.clauses, *spine.versions, *other.clauses)
    return [clause.wording.text for clause in clauses if clause.role in ("title", "sentence")]


class Similarity:
    """Each clause is a unit vector, so that 1 means equal and about 0.1 means unrelated."""

    def __init__(self, clauses: Sequence[Clause], meanings: Mapping[str, Vectors]) -> None:
        self._rows = {clause: row for row, clause in enumerate(clauses)}
        width = len(next(iter(meanings.values()), ()))
        self._vectors = np.zeros((len(clauses), _WORD_BUCKETS + width), np.float32)
        clauses_with = Counter(stem for clause in clauses for stem in clause.wording.words)
        sentences = [
            meanings[text]
            for each in clauses
            if each.role == "sentence" and (text := each.wording.text) in meanings
        ]
        # All of a contract's sentences resemble each other. What they all share is taken away.
        shared = sum(sentences, np.zeros(width, np.float32)) / (
            len(sentences) + _SENTENCES_TO_GO_BY
        )
        for vector, clause in zip(self._vectors, clauses, strict=True):
            for stem in clause.wording.words or clause.wording.tokens:
                bucket = zlib.crc32(stem.encode(errors="replace"))
                rarity = log(2 + len(clauses) / max(1, clauses_with[stem]))
                vector[bucket % _WORD_BUCKETS] += rarity if bucket >> 31 else -rarity
            vector[:] = _unit(vector)
            if clause.role != "container" and clause.wording.text in meanings:
                share = _SHARE_OF_WORDS * min(1, len(clause.wording.words) / _WORDS_TO_GO_BY)
                meaning = meanings[clause.wording.text] - shared * (clause.role == "sentence")
                vector *= sqrt(share)
                vector[_WORD_BUCKETS:] = sqrt(1 - share) * _unit(meaning.astype(np.float32))

    def of(self, clauses: Sequence[Clause]) -> Vectors:
        return self._vectors[[self._rows[clause] for clause in clauses]]

    def of_all(self, clauses: Sequence[Clause]) -> Vectors:
        return _unit(weights(clauses) @ self.of(clauses))

    def between(self, one: Clause, other: Clause) -> float:
        return float(self._vectors[self._rows[one]] @ self._vectors[self._rows[other]])


def weights(clauses: Sequence[Clause]) -> Vectors:
    """A topic's first sentence says most of what it is about, and a long one more than a short."""
    lengths = np.sqrt(np.array([1 + len(each.wording.words) for each in clauses], np.float32))
    lengths[0] *= 2
    return np.asarray(lengths / lengths.sum(), np.float32)


def nearest(queries: Vectors, keys: Vectors, count: int) -> Iterator[list[int]]:
    """For each query, the rows of the keys that are most like it."""
    count = min(count, len(keys))
    for start in range(0, len(queries), _ROWS_AT_ONCE):
        scores = queries[start : start + _ROWS_AT_ONCE] @ keys.T
        best = np.argpartition(-scores, count - 1, axis=1) if count else scores
        yield from best[:, :count].astype(int).tolist()


def _unit(vector: Vectors) -> Vectors:
    return vector / np.float32(max(float(np.linalg.norm(vector)), 1e-9))
