import pytest

from tests.editors.neovim import start_neovim
from tests.editors.programs import Wiretap
from tests.editors.scenes import Script
from tests.mock_server import MockServer


@pytest.fixture(scope="session", autouse=True)
def ready_to_merge(embedder):
    pass


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def mock(script):
    with MockServer(script, pages={"/v1/models": {"data": [{"id": "other-model"}]}}) as server:
        yield server


@pytest.fixture
def wiretap(tmp_path):
    return Wiretap(tmp_path)


@pytest.fixture
def nvim(tmp_path, mock, wiretap):
    with start_neovim(tmp_path, mock.env() | {"THOUGHT_LS_LOCAL_SERVERS": mock.url}) as editor:
        yield editor
