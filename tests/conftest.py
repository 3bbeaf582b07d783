import os

import anyio
import pytest
from hypothesis import settings

from tests.benchmarks.harness import QuietHost
from thoughtls.server.providers.embedded.encoders import EMBEDDER, ENTAILER
from thoughtls.server.settings import Settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def cache():
    named = os.environ.get("THOUGHT_LS_CACHE_DIR")
    return Settings(**({"cache_dir": named} if named else {})).cache_dir


@pytest.fixture(scope="session")
def embedder(cache):
    """Downloads both encoders, so that a merge does not stop to ask."""
    for encoder in (EMBEDDER, ENTAILER):
        anyio.run(encoder.download.ensure, cache, QuietHost())


@pytest.fixture(autouse=True)
def isolated_settings(monkeypatch, tmp_path):
    """No test sees the developer's settings. Downloaded models stay shared."""
    for name in list(os.environ):
        if name.startswith("THOUGHT_LS_") and name != "THOUGHT_LS_CACHE_DIR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("THOUGHT_LS_CONFIG", str(tmp_path / "user-config.toml"))
