import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def isolated_settings(monkeypatch, tmp_path):
    """No test sees the developer's settings. Downloaded models stay shared."""
    for name in list(os.environ):
        if name.startswith("THOUGHT_LS_") and name != "THOUGHT_LS_CACHE_DIR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("THOUGHT_LS_CONFIG", str(tmp_path / "user-config.toml"))
