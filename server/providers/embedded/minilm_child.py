"""The child process that runs MiniLM, so that its memory is given back when it is idle."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from thoughtls.server.providers.embedded.children import Parent


def main() -> None:
    parent = Parent()
    path = Path(parent.job["model"])
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Short texts keep the cores busier side by side than when each is split among them.
    options.intra_op_num_threads = 1
    workers = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    network = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(str(path.parent.parent / "tokenizer.json")).compile()

    def row(text: str) -> bytes:
        ids = np.array([tokenizer.encode(text, padding=None).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = network.run(None, inputs)[0][0].mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype(np.float32).tobytes())

    while True:
        # One at a time: quantisation is scaled per batch, and a row must not depend on its company.
        rows = b"".join(workers.map(row, parent.requests.get()["texts"]))
        parent.send(rows=base64.b64encode(rows).decode())


if __name__ == "__main__":
    main()
