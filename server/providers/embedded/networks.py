"""The forward passes of BERT and DeBERTa-v3 in NumPy, on the publishers' own checkpoints.

A batch is its sequences end to end, so nothing is padded and no row depends on its company.
"""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]
Tokens = Sequence[int]

_WORDS = "embeddings.word_embeddings.weight"
# Few enough rows for the activation's passes over them to stay in the processor's cache.
_ROWS_IN_CACHE = 24


class _Encoder:
    def __init__(self, folder: Path, prefix: str = "") -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._layers = [f"encoder.layer.{n}." for n in range(self._config["num_hidden_layers"])]
        self._head_width = self._config["hidden_size"] // self._config["num_attention_heads"]
        self._file = folder / "model.safetensors"
        self._words = prefix + _WORDS
        with safe_open(self._file, "numpy") as tensors:
            self._weights: dict[str, Floats] = {
                name.removeprefix(prefix): tensors.get_tensor(name)
                for name in tensors.offset_keys()
                if name != self._words
            }

    def _look_up(self, batch: Sequence[Tokens]) -> Floats:
        """The table is most of the checkpoint and little of it is used, so it stays on disk."""
        tokens, places = np.unique(np.concatenate(batch), return_inverse=True)
        with safe_open(self._file, "numpy") as tensors:
            table = tensors.get_slice(self._words)
            rows: Floats = np.concatenate([table[token : token + 1] for token in tokens.tolist()])
        return rows[places]

    def _dense(self, name: str, rows: Floats) -> Floats:
        result = rows @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _heads(self, name: str, rows: Floats) -> Floats:
        """Indexed by head, then token."""
        return self._dense(name, rows).reshape(len(rows), -1, self._head_width).swapaxes(0, 1)

    def _normalise(self, name: str, rows: Floats) -> Floats:
        """In place."""
        rows -= rows.mean(axis=1, keepdims=True)
        variance = np.vecdot(rows, rows)[:, None] / rows.shape[1]
        rows *= (variance + self._config["layer_norm_eps"]) ** -0.5
        rows *= self._weights[f"{name}.LayerNorm.weight"]
        rows += self._weights[f"{name}.LayerNorm.bias"]
        return rows

    def _after_attention(self, layer: str, rows: Floats, attended: Sequence[Floats]) -> Floats:
        mixed = self._dense(layer + "attention.output.dense", np.concatenate(attended))
        mixed += rows
        self._normalise(layer + "attention.output", mixed)
        wide = _gelu(self._dense(layer + "intermediate.dense", mixed))
        mixed += self._dense(layer + "output.dense", wide)
        return self._normalise(layer + "output", mixed)


class Bert(_Encoder):
    def sums(self, batch: Sequence[Tokens]) -> Floats:
        """Of each sequence's last hidden states."""
        spans = _spans(batch)
        rows = self._look_up(batch) + self._weights["embeddings.token_type_embeddings.weight"][0]
        for span in spans:
            rows[span] += self._weights["embeddings.position_embeddings.weight"][: len(rows[span])]
        self._normalise("embeddings", rows)
        for layer in self._layers:
            queries, keys, values = (
                self._heads(f"{layer}attention.self.{name}", rows)
                for name in ("query", "key", "value")
            )
            queries *= self._head_width**-0.5
            attended = [
                _attend(keys[:, span] @ queries[:, span].mT, values[:, span]) for span in spans
            ]
            rows = self._after_attention(layer, rows, attended)
        return np.stack([rows[span].sum(axis=0) for span in spans])


class Deberta(_Encoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "deberta.")
        self.longest: int = self._config["max_position_embeddings"]
        positions = self._normalise("encoder", self._weights["encoder.rel_embeddings.weight"])
        self._buckets = _buckets(self.longest, self._config["position_buckets"])
        self._position_keys, self._position_queries = (
            {
                layer: self._heads(f"{layer}attention.self.{name}_proj", positions)
                for layer in self._layers
            }
            for name in ("key", "query")
        )

    def probabilities(self, batch: Sequence[Tokens]) -> Floats:
        """Of the checkpoint's labels, for each sequence."""
        spans = _spans(batch)
        rows = self._normalise("embeddings", self._look_up(batch))
        for layer in self._layers:
            keys = self._heads(layer + "attention.self.key_proj", rows)
            values = self._heads(layer + "attention.self.value_proj", rows)
            asking = spans
            if layer == self._layers[-1]:
                # The classifier reads only each sequence's first token.
                rows = rows[[span.start for span in spans]]
                asking = [slice(number, number + 1) for number in range(len(spans))]
            queries = self._heads(layer + "attention.self.query_proj", rows)
            attended = [
                _attend(self._scores(layer, queries[:, asks], keys[:, span]), values[:, span])
                for asks, span in zip(asking, spans, strict=True)
            ]
            rows = self._after_attention(layer, rows, attended)
        odds = np.exp(self._dense("classifier", _gelu(self._dense("pooler.dense", rows))))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def _scores(self, layer: str, queries: Floats, keys: Floats) -> Floats:
        scores = keys @ queries.mT
        asking, count = queries.shape[1], keys.shape[1]
        # For each distance from a key to a query, the most negative first.
        buckets = self._buckets[self.longest - count : self.longest + asking - 1]
        scores += _by_distance(keys, self._position_queries[layer][:, buckets])
        scores += _by_distance(queries, self._position_keys[layer][:, buckets[::-1]]).mT
        scores *= (3 * self._head_width) ** -0.5
        return scores


def _by_distance(tokens: Floats, positions: Floats) -> Floats:
    """At [head, i, j], token i times the position vector for the distance j - i."""
    heads, count, _ = tokens.shape
    products = tokens @ positions.mT
    head, row, column = products.strides
    shape = (heads, count, positions.shape[1] - count + 1)
    return as_strided(products[:, :, count - 1 :], shape, (head, row - column, column))


def _buckets(longest: int, count: int) -> NDArray[np.intp]:
    """The position vector for each distance. Near ones have their own, and far ones share."""
    distances = np.arange(1 - longest, longest)
    near = count // 2
    share = np.log(np.maximum(abs(distances), near) / near) / np.log((longest - 1) / near)
    far = np.sign(distances) * (np.ceil(share * (near - 1)) + near)
    return (np.where(abs(distances) <= near, distances, far) + count).astype(np.intp)


def _spans(batch: Sequence[Tokens]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(map(len, batch), initial=0))]


def _attend(scores: Floats, values: Floats) -> Floats:
    """Scores are indexed by head, key and query, since NumPy reduces a middle axis faster."""
    scores -= scores.max(axis=1, keepdims=True)
    # Subnormal weights would slow the product below many times over.
    np.exp(np.maximum(scores, -50, out=scores), out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return (scores.mT @ values).swapaxes(0, 1).reshape(scores.shape[2], -1)


def _gelu(rows: Floats) -> Floats:
    """In place. NumPy has no error function, and this fit by tanh is within 0.00003 of it."""
    for start in range(0, len(rows), _ROWS_IN_CACHE):
        part = rows[start : start + _ROWS_IN_CACHE]
        # Past this the gate is fully open or shut, and the polynomial would turn back.
        square = np.minimum(part * part, 49)
        gate = square * -0.000351517
        gate += 0.0370056
        gate *= square
        gate += 0.7975079
        gate *= part
        np.tanh(gate, out=gate)
        gate += 1
        gate *= 0.5
        part *= gate
    return rows
