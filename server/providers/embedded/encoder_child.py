"""The child process that runs the encoders, so that their memory is given back when idle."""

import base64
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from thoughtls.server.providers.embedded.children import Parent
from thoughtls.server.providers.embedded.networks import Bert, Deberta, Floats, Tokens

# The embedder was trained on at most 128 tokens, of which two mark the ends.
_WINDOW = 126
_TOKENS_IN_A_BATCH = 768
_NEUTRAL = (0, 0, 1)
# Batches keep the cores busier side by side than when each product is split among them.
_WORKERS = min(8, os.cpu_count() or 1)
_pool = ThreadPoolExecutor(_WORKERS)


def main() -> None:
    parent = Parent()
    while True:
        request = parent.requests.get()
        encode = {"embed": embed, "entail": entail}[request["job"]]
        rows = encode(Path(request["folder"]), request["inputs"])
        parent.send(rows=base64.b64encode(rows.tobytes()).decode())


def embed(folder: Path, texts: Sequence[Any]) -> Floats:
    """A long text is read in even windows, and pooled over them all."""
    network, tokenize = _load(Bert, folder)
    windows: list[Tokens] = []
    starts = []
    for first, *body, last in map(tokenize, texts):
        starts.append(len(windows))
        parts = np.array_split(body, max(1, -(-len(body) // _WINDOW)))
        windows += [[first, *part, last] for part in parts]
    sums: Floats = np.add.reduceat(_in_batches(network.sums, windows), starts)
    sums /= np.linalg.norm(sums, axis=1, keepdims=True)
    return sums


def entail(folder: Path, pairs: Sequence[Any]) -> Floats:
    network, tokenize = _load(Deberta, folder)
    sequences = [tokenize(tuple(pair)) for pair in pairs]
    rows = np.full((len(pairs), 3), _NEUTRAL, np.float32)
    if fitting := [n for n, tokens in enumerate(sequences) if len(tokens) <= network.longest]:
        rows[fitting] = _in_batches(network.probabilities, [sequences[n] for n in fitting])
    return rows


@cache
def _load(kind: type[Any], folder: Path) -> tuple[Any, Callable[[Any], Tokens]]:
    network = _pool.submit(kind, folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def tokenize(text: str | tuple[str, str]) -> Tokens:
        # A document's own "[SEP]" or "<s>" is text.
        return tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids

    return network.result(), tokenize


def _in_batches(run: Callable[[Sequence[Tokens]], Floats], sequences: Sequence[Tokens]) -> Floats:
    total = sum(map(len, sequences))
    count = _WORKERS * -(-total // (_WORKERS * _TOKENS_IN_A_BATCH))
    batches: list[list[Tokens]] = [[] for _ in range(count)]
    before = 0
    for tokens in sequences:
        batches[(before + len(tokens) // 2) * count // total].append(tokens)
        before += len(tokens)
    return np.concatenate(list(_pool.map(run, filter(None, batches))))


if __name__ == "__main__":
    main()
