"""One VS Code serves all of these tests, since it takes ten seconds to start."""

import json

import pytest

from tests.editors.programs import Wiretap
from tests.editors.scenes import (
    answer,
)
from tests.editors.vscode import start_vscode
from tests.mock_server import MockServer
from tests.waiting import eventually


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vscode")


@pytest.fixture(scope="package")
def wiretap(folder):
    return Wiretap(folder)


@pytest.fixture(scope="package")
def mock():
    with MockServer() as server:
        yield server


@pytest.fixture(scope="package")
def other():
    """A second local server, which only the model picker may lead to."""
    with MockServer(
        answer_in_one_piece, pages={"/v1/models": {"data": [{"id": "other"}]}}
    ) as server:
        yield server


def answer_in_one_piece(call):
    return "".join(answer(call))


@pytest.fixture(scope="package")
def shared_editor(folder, wiretap, mock, other):
    """Its workspace tries to choose the program, endpoint and key, and to lift a pattern."""
    workspace = {
        "thought.path": "no-such-program",
        "thought.baseUrl": f"{other.url}/v1",
        "thought.expand": {"base_url": f"{other.url}/v1"},
        "thought.apiKeyCommand": f"touch {folder / 'ran'}",
        "thought.ignore": ["*.internal", "!*.secret"],
    }
    (folder / "work/.vscode").mkdir(parents=True)
    (folder / "work/.vscode/settings.json").write_text(json.dumps(workspace))
    variables = mock.env() | {"THOUGHT_LS_LOCAL_SERVERS": other.url}
    with start_vscode(folder, variables, wiretap.program) as editor:
        yield editor


@pytest.fixture
def vscode(shared_editor, mock, script, wiretap):
    mock.script = script
    mock.calls.clear()
    wiretap.log.write_bytes(b"")
    yield shared_editor
    if mock.streams:
        shared_editor.run("Thought: Cancel")
        eventually(lambda: not mock.streams)
    shared_editor.close_all()
    # So that the next test's files are in view in the Explorer, and alone in a picker.
    for file in shared_editor.work.glob("[!.]*"):
        file.unlink()
