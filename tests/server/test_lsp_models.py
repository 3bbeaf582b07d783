"""Which models are in use or on offer, and questions to the user about them."""

import pytest

from tests.lsp_client import Client, RequestFailed
from tests.mock_server import Raw

OLLAMA = {
    "/api/version": {"version": "1"},
    "/api/tags": {"models": [{"name": "tiny"}, {"name": "mine", "remote_host": "https://x.test"}]},
}


def configure(client, **settings):
    client.notify("workspace/didChangeConfiguration", settings={"thought": settings})


def test_the_picker_offers_the_embedded_model_and_knows_which_others_are_local(mock, tmp_path):
    mock.pages = OLLAMA
    with Client(tmp_path, {"THOUGHT_LS_LOCAL_SERVERS": mock.url}) as client:
        models = client.execute("models")
    assert models["current"] == models["choices"][0]
    assert [(choice["settings"], choice["local"]) for choice in models["choices"]] == [
        ({"provider": "embedded"}, True),
        ({"provider": "ollama", "base_url": mock.url, "model": "tiny"}, True),
        ({"provider": "ollama", "base_url": mock.url, "model": "mine"}, False),
    ]


@pytest.mark.parametrize("config", ["model = ", 'modle = "x"', 'base_url = "http://x.test"'])
def test_broken_settings_can_be_repaired_from_the_picker(mock, tmp_path, config):
    mock.pages = OLLAMA
    (tmp_path / "user-config.toml").write_text(config)
    with Client(tmp_path, {"THOUGHT_LS_LOCAL_SERVERS": mock.url}) as client:
        models, status = client.execute("models"), client.execute("status")
    assert (models["current"], len(models["choices"]), status["commands"]) == (None, 3, {})
    assert status["file"] in models["problem"] == status["problem"]


def test_status_knows_each_command_s_model_before_any_run(mock, tmp_path):
    mock.pages = OLLAMA
    with Client(tmp_path, {"THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache")}) as client:
        assert all(each["local"] for each in client.execute("status")["commands"].values())
        served = {"provider": "ollama", "base_url": mock.url}
        configure(client, reason=served | {"model": "mine"}, merge=served | {"model": "tiny"})
        commands = client.execute("status")["commands"]
    assert [each["local"] for each in commands.values()] == [True, False, True]
    assert commands["reason"]["model"] == "mine"
    assert commands["reason"]["settings"] == served | {"model": "mine"}
    assert (mock.calls, (tmp_path / "cache").exists()) == ([], False)


def test_a_question_can_be_answered_in_the_panel_and_the_first_answer_wins(mock, tmp_path):
    mock.pages = OLLAMA
    env = {"THOUGHT_LS_LOCAL_SERVERS": mock.url, "THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache")}
    with Client(tmp_path, env) as client:
        client.choice = None
        run = client.start("conciseReason", question="Why?")
        client.wait(lambda: client.unanswered and "asking" in client.runs[run])
        asking = client.runs[run]["asking"]
        assert (asking["question"], asking["options"][0][:8]) == (client.messages[0], "Use tiny")
        with pytest.raises(RequestFailed, match="no option 9"):
            client.execute("answer", run=run, option=9)
        client.execute("answer", run=run, option=0)
        client.respond(client.unanswered[0], None)
        client.execute("answer", run=run, option=None)
        ending = client.ending(run)
        assert (ending["state"], ending["model"], "asking" in ending) == ("done", "tiny", False)
        assert "rror" not in client.log() + str(client.messages)


def test_messages_spell_settings_as_the_editor_does(mock, tmp_path):
    mock.script = lambda call: Raw(401)
    spelling = {"setting": "thought.{camelCase}", "apiKey": "Run Thought: Set API Key"}
    with Client(tmp_path, mock.env(), options={"runs": True, "spelling": spelling}) as client:
        assert spelling["apiKey"] in client.run("conciseReason", question="Why?")["message"]
        configure(client, max_calls=0)
        assert "`thought.maxCalls`" in client.run("conciseReason", question="Why?")["message"]
        assert "`thought.maxCalls`" in client.execute("status")["problem"]
        with pytest.raises(RequestFailed, match=r"thought\.maxCalls"):
            client.execute("conciseReason", question="Why?", wait=True)
