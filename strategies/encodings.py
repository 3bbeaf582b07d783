"""One run's calls to the embedding and entailment models, each made once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Encoders

Vectors = NDArray[np.float32]


class Inference(NamedTuple):
    contradiction: float = 0.0
    entailment: float = 0.0


class Encodings:
    """Once a model has failed, nothing is close or entailed, and the merge only folds less."""

    def __init__(self, encoders: Encoders) -> None:
        self.failures: list[str] = []
        self._encoders = encoders
        self._vectors: dict[str, Vectors] = {}
        self._inferences: dict[tuple[str, str], Inference] = {}

    async def embed(self, texts: Iterable[str]) -> dict[str, Vectors]:
        wanted = dict.fromkeys(texts)
        if (new := [text for text in wanted if text not in self._vectors]) and not self.failures:
            try:
                self._vectors.update(zip(new, await self._encoders.embed(new), strict=True))
            except ModelError as error:
                self.failures.append(str(error))
        return {text: self._vectors[text] for text in wanted if text in self._vectors}

    async def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Whether each pair's first text contradicts or entails its second."""
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._inferences]
        if new and not self.failures:
            try:
                for pair, row in zip(new, await self._encoders.entail(new), strict=True):
                    self._inferences[pair] = Inference(float(row[0]), float(row[1]))
            except ModelError as error:
                self.failures.append(str(error))
        return [self._inferences.get(pair, Inference()) for pair in pairs]
