"""Embeds the sources' clauses, each distinct text once."""

import re
from collections.abc import Iterable

import numpy as np

from thoughtls.strategies.merge.document import Clause
from thoughtls.strategies.merge.neighbours import Vectors
from thoughtls.strategies.model import Encoders

_MARKUP = re.compile(r"\]\([^()]*\)|<[^<>]{1,200}>|[*_`\[\]]|\be\.g\.,?")
_BATCH = 256


def plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).split())


class Meanings:
    """A text that was never embedded is close to nothing, so without an embedder less is folded."""

    def __init__(self, embedder: Encoders) -> None:
        self._embedder = embedder
        self._vectors: dict[str, Vectors] = {}
        self._nothing: Vectors = np.zeros(1, np.float32)

    async def learn(self, texts: Iterable[str]) -> None:
        # Texts of like length share a batch, which spares the embedder most of its padding.
        new = sorted({text: None for text in texts if text not in self._vectors}, key=len)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            rows = await self._embedder.embed([plain(text[:2000]) for text in batch])
            self._vectors.update(zip(batch, rows, strict=True))
            self._nothing = np.zeros_like(rows[0])

    def of(self, text: str) -> Vectors:
        return self._vectors.get(text, self._nothing)

    def of_all(self, clauses: Iterable[Clause]) -> Vectors:
        total = sum((self.of(clause.wording) for clause in clauses), self._nothing)
        return total / np.float32(max(float(np.linalg.norm(total)), 1e-9))

    def closeness(self, one: str, other: str) -> float:
        return float(self.of(one) @ self.of(other))
