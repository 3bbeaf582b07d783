"""Sentence embeddings from MiniLM, on onnxruntime."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anyio
import numpy as np
from numpy.typing import NDArray

from thoughtls.server.providers.embedded.downloads import Download
from thoughtls.server.providers.host import Host
from thoughtls.strategies.errors import ModelError

MINILM = Download(
    "Xenova/all-MiniLM-L6-v2", ("tokenizer.json", "onnx/model_quantized.onnx"), 23_700_000
)
_WIDTH = 384
_TEXTS_BETWEEN_CANCELS = 32


class MiniLM:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._network: Any = None
        self._tokenizer: Any = None

    async def prepare(self, host: Host) -> None:
        if self._network is None:
            await anyio.to_thread.run_sync(self._load, await MINILM.ensure(self._cache, host))

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows = np.zeros((len(texts), _WIDTH), np.float32)
        for start in range(0, len(texts), _TEXTS_BETWEEN_CANCELS):
            part = slice(start, start + _TEXTS_BETWEEN_CANCELS)
            rows[part] = await anyio.to_thread.run_sync(self._rows, texts[part])
        return rows

    def _load(self, path: Path) -> None:
        # onnxruntime reports its use to its maker unless told not to, before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        folder = path.parent.parent
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
            self._network = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception:
            raise ModelError(f"{folder} is damaged. Delete it, and try again.") from None

    def _rows(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        # One at a time: quantisation is scaled per batch, and a row must not depend on its company.
        return [self._row(text) for text in texts]

    def _row(self, text: str) -> NDArray[np.float32]:
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode(), padding=None)
        ids = np.array([encoding.ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean: NDArray[np.float32] = self._network.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
