"""Starts real Ollama and llama.cpp servers on loopback, each with one GGUF file."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.waiting import eventually

TOOLS = Path(__file__).parents[2] / ".tools"


@contextmanager
def ollama(model, folder):
    """Gives the settings that name it."""
    port = _free_port()
    env = {"OLLAMA_HOST": f"127.0.0.1:{port}", "HOME": str(folder), "OLLAMA_NO_CLOUD": "1"}
    with _serving(["ollama", "serve"], env, port, "/api/version") as url:
        (folder / "Modelfile").write_text(f"FROM {model}\n")
        create = [TOOLS / "ollama/bin/ollama", "create", "tried", "-f", folder / "Modelfile"]
        subprocess.run(create, env=os.environ | env, check=True, capture_output=True)
        yield {"provider": "ollama", "base_url": url, "model": "tried"}


@contextmanager
def llama_cpp(model):
    port = _free_port()
    command = ["llama-server", "-m", model, "--port", str(port), "-c", "4096", "-np", "2"]
    with _serving(command, {"MKL_NUM_THREADS": "1"}, port, "/health") as url:
        yield {"provider": "openai", "base_url": f"{url}/v1"}


@contextmanager
def _serving(command, env, port, page):
    program, url = TOOLS / command[0] / "bin" / command[0], f"http://127.0.0.1:{port}"
    if not program.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{command[0]} is not installed")

    def is_up():
        with suppress(httpx.HTTPError):
            return httpx.get(url + page, trust_env=False).is_success

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    arguments = [program, *command[1:]]
    with subprocess.Popen(arguments, env=os.environ | env, process_group=0, **quiet) as server:
        try:
            eventually(is_up, 60)
            yield url
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
