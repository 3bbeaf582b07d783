"""Sentence embeddings and entailment as a client sees them: run by the user's engine."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.embedded.downloads import Download
from thoughtls.server.providers.faults import with_retries
from thoughtls.server.settings import Settings

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_INPUTS_IN_A_JOB = 256
"""Another client's turn comes between jobs."""


@dataclass(frozen=True)
class Encoder:
    job: str
    width: int
    download: Download

    async def encode(self, settings: Settings, inputs: Sequence[object]) -> NDArray[np.float32]:
        job = {"job": self.job, "folder": str(self.download.path(settings.cache_dir).parent)}
        data = bytearray()
        for start in range(0, len(inputs), _INPUTS_IN_A_JOB):
            part = job | {"inputs": list(inputs[start : start + _INPUTS_IN_A_JOB])}
            data += base64.b64decode(
                (await with_retries(partial(link.ask, settings, part)))["rows"]
            )
        return np.frombuffer(data, np.float32).reshape(-1, self.width)


EMBEDDER = Encoder(
    "embed",
    384,
    Download("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", _FILES, 479_724_000),
)
ENTAILER = Encoder("entail", 3, Download("cross-encoder/nli-deberta-v3-small", _FILES, 576_264_000))
