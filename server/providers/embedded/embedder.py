"""Sentence embeddings from MiniLM, on onnxruntime."""

import asyncio
import base64
from collections.abc import Sequence
from pathlib import Path

import anyio
import numpy as np
from numpy.typing import NDArray

from thoughtls.server.providers.embedded.children import Child
from thoughtls.server.providers.embedded.downloads import Download
from thoughtls.server.providers.host import Host
from thoughtls.strategies.errors import ModelError

MINILM = Download(
    "Xenova/all-MiniLM-L6-v2", ("tokenizer.json", "onnx/model_quantized.onnx"), 23_700_000
)
_WIDTH = 384
_TEXTS_IN_A_MESSAGE = 24
_IDLE_SECONDS = 60


class MiniLM:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._child: Child | None = None
        self._turn = anyio.Lock()
        self._unloading: asyncio.TimerHandle | None = None

    async def prepare(self, host: Host) -> None:
        await MINILM.ensure(self._cache, host)
        await self._rows([])

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        data = bytearray()
        for start in range(0, len(texts), _TEXTS_IN_A_MESSAGE):
            data += await self._rows(texts[start : start + _TEXTS_IN_A_MESSAGE])
        return np.frombuffer(data, np.float32).reshape(-1, _WIDTH)

    async def close(self) -> None:
        if self._child:
            await self._child.end()

    async def _rows(self, texts: Sequence[str]) -> bytes:
        async with self._turn:
            if self._unloading:
                self._unloading.cancel()
            if not (self._child and self._child.alive):
                await self.close()
                # onnxruntime reports its use to its maker unless told not to.
                self._child = await Child.start(
                    "minilm_child",
                    {"model": str(MINILM.path(self._cache))},
                    {"ORT_DISABLE_TELEMETRY": "1"},
                )
            child = self._child
            try:
                child.send({"texts": texts})
                reply = await child.receive()
            except BaseException:
                # Its answer would be taken for the next one.
                child.kill()
                raise
            self._unloading = asyncio.get_running_loop().call_later(_IDLE_SECONDS, child.kill)
        if "rows" not in reply:
            folder = MINILM.path(self._cache).parent.parent
            raise ModelError(f"The embedding model stopped. If it does again, delete {folder}.")
        return base64.b64decode(reply["rows"])
