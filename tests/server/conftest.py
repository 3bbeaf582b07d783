import os
import subprocess

import anyio
import pytest

from tests.benchmarks.harness import QuietHost
from tests.lsp_client import PROGRAM, Client
from tests.mock_server import MockServer
from tests.scripts import helpful
from thoughtls.server.providers.embedded.downloads import locate

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def mock():
    with MockServer(helpful) as server:
        yield server


@pytest.fixture
def client(mock, tmp_path):
    with Client(tmp_path, mock.env()) as editor:
        yield editor


@pytest.fixture
def cli(mock, tmp_path):
    def run(*arguments, stdin="", **variables):
        env = (
            os.environ
            | mock.env(variables.get("provider", "openai"))
            | {"THOUGHT_LS_LOCAL_SERVERS": "none"}
        )
        env |= {f"THOUGHT_LS_{name.upper()}": str(value) for name, value in variables.items()}
        done = subprocess.run(
            [PROGRAM, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            env=env,
            cwd=tmp_path,
        )
        assert "Traceback" not in done.stderr
        assert "Internal error" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def small_model(cache):
    """The path of a real GGUF file."""
    return anyio.run(locate(SMALL_MODEL).ensure, cache, QuietHost())


@pytest.fixture
def small(small_model, tmp_path):
    """Settings for an engine of this test's own."""
    return {"model": str(small_model), "cache_dir": tmp_path / "cache"}
