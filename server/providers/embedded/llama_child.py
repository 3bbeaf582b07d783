"""The child process that runs llama.cpp's server, where a native fault harms nothing else."""

import os
import threading
from pathlib import Path
from typing import Any

from thoughtls.server.providers.embedded.children import Parent


def main() -> None:
    parent = Parent(_remove_private_prefixes)
    job = parent.job
    os.umask(0o077)
    import xllamacpp as llama

    cpu = llama.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_CPU
    gpu = any(device["type"] != cpu for device in llama.get_device_info())
    params = llama.CommonParams()
    params.model.path = job["model"]
    params.mmproj.path = job["projector"] or ""
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [job["key"]]
    params.ui = False
    params.verbosity = 1
    params.warmup = False
    params.n_ctx = job["context_tokens"]
    params.n_parallel = job["slots"]
    # Each slot attends to its own cache alone, which is faster than one shared pool.
    params.kv_unified = False
    params.cache_ram_mib = 0
    params.cache_idle_slots = False
    params.slot_save_path = job["prefixes"] + os.sep
    if job["threads"]:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = job["threads"]
    if job["speculates"]:
        # Where the last tokens occur earlier, guess that the same ones follow. The model checks
        # each guess, and on a CPU it checks three for about the cost of writing one more.
        params.speculative.types = [
            llama.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE
        ]
        params.speculative.ngram_simple.size_n = params.speculative.ngram_simple.size_m = 3
    if not gpu:
        params.fit_params = False
        # On a CPU, flash attention slows writing by a third.
        params.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        # The weights are repacked on loading, so a mapped file would be held twice.
        params.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
        # A cancel takes effect between batches.
        params.n_batch = params.n_ubatch = 128
    server = llama.Server(params)
    # The parent reads the log only to explain a failed start. Later lines could quote a prompt.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    parent.send(url=server.listening_address)
    threading.Event().wait()


def _remove_private_prefixes(job: dict[str, Any]) -> None:
    for file in Path(job["prefixes"]).glob("private-*"):
        file.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
