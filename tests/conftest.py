import os

import anyio
import pytest
from hypothesis import settings

from tests.benchmarks.harness import QuietHost
from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.embedded.encoders import EMBEDDER, ENTAILER
from thoughtls.server.settings import Settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """The developer's downloaded models, but an engine of the tests' own."""
    named = os.environ.get("THOUGHT_LS_CACHE_DIR")
    models = Settings(**({"cache_dir": named} if named else {})).cache_dir / "models"
    models.mkdir(parents=True, exist_ok=True)
    own = tmp_path_factory.mktemp("cache")
    (own / "models").symlink_to(models)
    with pytest.MonkeyPatch.context() as patch:
        # For the editors that outlast one test.
        patch.setenv("THOUGHT_LS_CACHE_DIR", str(own))
        yield own
    anyio.run(link.stop, own)


@pytest.fixture(scope="session")
def embedder(cache):
    """Downloads both encoders, so that a merge does not stop to ask."""
    for encoder in (EMBEDDER, ENTAILER):
        anyio.run(encoder.download.ensure, cache, QuietHost())


@pytest.fixture(autouse=True)
def isolated_settings(monkeypatch, tmp_path, cache):
    """No test sees the developer's settings, or leaves an engine running in its folder."""
    for name in list(os.environ):
        if name.startswith("THOUGHT_LS_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("THOUGHT_LS_CONFIG", str(tmp_path / "user-config.toml"))
    monkeypatch.setenv("THOUGHT_LS_CACHE_DIR", str(cache))
    monkeypatch.setenv("THOUGHT_LS_LOCAL_SERVERS", "none")
    yield
    for address in tmp_path.glob("**/engine/*/address.json"):
        anyio.run(link.stop, address.parents[2])
