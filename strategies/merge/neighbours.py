"""Finds similar vectors without comparing all pairs: a forest of random splits."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_LEAF = 600
_TREES = 4


def similar_pairs(
    vectors: Vectors, owners: Sequence[int], count: int, floor: float
) -> dict[tuple[int, int], float]:
    """Pairs each row with its `count` nearest rows that have another owner, if above `floor`."""
    owner = np.asarray(owners)
    random = np.random.default_rng(0)
    nearest: list[dict[int, float]] = [{} for _ in owners]
    for _ in range(_TREES if len(owners) > _LEAF else 1):
        for rows in _leaves(vectors, np.arange(len(owners)), random):
            cosines = vectors[rows] @ vectors[rows].T
            cosines[owner[rows, None] == owner[None, rows]] = -2
            best = np.argsort(-cosines, axis=1, kind="stable")[:, :count]
            scores = np.take_along_axis(cosines, best, axis=1)
            for row, others, near in zip(rows, rows[best].tolist(), scores.tolist(), strict=True):
                nearest[row].update(zip(others, near, strict=True))
    return {
        (min(row, other), max(row, other)): round(found[other], 5)
        for row, found in enumerate(nearest)
        for other in sorted(found, key=found.__getitem__, reverse=True)[:count]
        if found[other] >= floor
    }


def _leaves(
    vectors: Vectors, rows: NDArray[np.intp], random: np.random.Generator
) -> Iterator[NDArray[np.intp]]:
    if len(rows) <= _LEAF:
        yield from [rows] if len(rows) else []
        return
    one, other = random.choice(rows, 2, replace=False)
    ordered = rows[np.argsort(vectors[rows] @ (vectors[one] - vectors[other]), kind="stable")]
    for half in np.array_split(ordered, 2):
        yield from _leaves(vectors, np.sort(half), random)
