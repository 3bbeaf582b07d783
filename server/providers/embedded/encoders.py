"""Sentence embeddings and entailment, from two small models in a child process."""

import asyncio
import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import anyio
import numpy as np
from numpy.typing import NDArray

from thoughtls.server.providers.embedded.children import Child
from thoughtls.server.providers.embedded.downloads import Download
from thoughtls.strategies.errors import ModelError

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_INPUTS_IN_A_MESSAGE = 256
_IDLE_SECONDS = 60
_ONE_THREAD_A_PRODUCT = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}


@dataclass(frozen=True)
class Encoder:
    job: str
    width: int
    download: Download


EMBEDDER = Encoder(
    "embed",
    384,
    Download("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _FILES, 479_724_000),
)
ENTAILER = Encoder("entail", 3, Download("cross-encoder/nli-deberta-v3-small", _FILES, 576_264_000))


class EncoderProcess:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._child: Child | None = None
        self._turn = anyio.Lock()
        self._unloading: asyncio.TimerHandle | None = None

    async def encode(self, encoder: Encoder, inputs: Sequence[object]) -> NDArray[np.float32]:
        data = bytearray()
        for start in range(0, len(inputs), _INPUTS_IN_A_MESSAGE):
            data += await self._rows(encoder, inputs[start : start + _INPUTS_IN_A_MESSAGE])
        return np.frombuffer(data, np.float32).reshape(-1, encoder.width)

    async def close(self) -> None:
        if self._child:
            await self._child.end()

    async def _rows(self, encoder: Encoder, inputs: Sequence[object]) -> bytes:
        folder = encoder.download.path(self._cache).parent
        async with self._turn:
            if self._unloading:
                self._unloading.cancel()
            if not (self._child and self._child.alive):
                await self.close()
                self._child = await Child.start("encoder_child", {}, _ONE_THREAD_A_PRODUCT)
            child = self._child
            try:
                child.send({"job": encoder.job, "folder": str(folder), "inputs": inputs})
                reply = await child.receive()
            except BaseException:
                # Its answer would be taken for the next one.
                child.kill()
                raise
            self._unloading = asyncio.get_running_loop().call_later(_IDLE_SECONDS, child.kill)
        if "rows" not in reply:
            name = encoder.download.repository
            raise ModelError(f"{name} stopped. If it does again, delete {folder}.")
        return base64.b64decode(reply["rows"])
