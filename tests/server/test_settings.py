import json
import runpy
from pathlib import Path

import pytest

from thoughtls.server.settings import Layer, Settings, load
from thoughtls.strategies.errors import InputError

ROOT = Path(__file__).parents[2]
HOSTED = {"provider": "openai", "model": "big", "api_key": "dummy-key"}


def layers(*values):
    return [Layer(f"layer {number}", each) for number, each in enumerate(values)]


def test_a_key_in_the_environment_is_not_consent(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "THOUGHT_LS_API_KEY"):
        monkeypatch.setenv(name, "dummy-key")
    assert load().provider == "embedded"


def test_stronger_layers_win(monkeypatch, tmp_path):
    (tmp_path / "user-config.toml").write_text("\ufefftimeout = 1\nthreads = 1\nmax_calls = 1")
    monkeypatch.setenv("THOUGHT_LS_THREADS", "2")
    monkeypatch.setenv("THOUGHT_LS_MAX_CALLS", "2")
    settings = load(None, *layers({"max_calls": 3}))
    assert (settings.timeout, settings.threads, settings.max_calls) == (1, 2, 3)


def test_each_command_may_have_its_own_model(monkeypatch):
    monkeypatch.setenv("THOUGHT_LS_MERGE_MODEL", "own.gguf")
    assert (load("merge").model, load("expand").model) == ("own.gguf", None)


@pytest.mark.parametrize(
    ("values", "keeps_key"),
    [
        ([HOSTED, {"model": "other"}], True),
        ([{"api_key": "dummy-key"}, {"provider": "anthropic"}], True),
        ([HOSTED, {"provider": "ollama"}], False),
        ([HOSTED, {"provider": "openai", "base_url": "http://localhost:1234/v1"}], False),
        ([HOSTED | {"base_url": "https://a.example"}, {"base_url": "https://b.example"}], False),
        ([HOSTED | {"merge": {"provider": "anthropic"}}], False),
        ([HOSTED | {"merge": {"base_url": "https://b.example"}}], False),
    ],
)
def test_a_key_does_not_follow_to_another_endpoint(values, keeps_key):
    assert bool(load("merge", *layers(*values)).api_key) == keeps_key


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"apikey": "dummy-key"}, "Did you mean 'api_key'"),
        ({"api_key": ["dummy-key"]}, "api_key"),
        ({"provider": "openai", "base_url": "localhost:8080"}, "must be a URL"),
        ({"provider": "openai", "base_url": "https://me:dummy-key@a.example"}, "credentials"),
        ({"base_url": "http://localhost:8080"}, "Set `provider`"),
        ({"reason": {"provider": "gpt"}}, r"layer 0 \[reason\]"),
        ({"reason": "gpt"}, "should be an object"),
        ({"prompts": {"expand/nothing": "x"}}, "expand/section"),
    ],
)
def test_faults_are_named_without_quoting_values(values, named):
    with pytest.raises(InputError, match=named) as error:
        load(None, *layers(values))
    assert "dummy-key" not in str(error.value)


def test_settings_that_replace_a_retired_prompt_still_open():
    prompts = {"merge/synonyms": "Mine", "reason/example-german": "Mine", "expand/topic": "$topic"}
    assert load(None, *layers({"prompts": prompts})).prompts == prompts


def test_ignore_patterns_of_every_layer_hold(monkeypatch, tmp_path):
    (tmp_path / "user-config.toml").write_text('ignore = ["*.a"]')
    monkeypatch.setenv("THOUGHT_LS_IGNORE", "*.b, *.c")
    given = layers({"ignore": []}, {"ignore": ["*.d"]})
    assert load(None, *given).ignore == ["*.a", "*.b", "*.c", "*.d"]


def test_a_stored_key_serves_only_its_own_endpoint():
    ours = {"provider": "openai", "base_url": "https://a.example/v1"}
    elsewhere = {"reason": {"base_url": "https://b.example/v1"}, "merge": {"provider": "openai"}}
    given = layers(ours, {**elsewhere, "api_keys": [ours | {"api_key": "dummy-key"}]})
    assert [bool(load(command, *given).api_key) for command in ("merge", "reason")] == [True, False]


def test_choosing_the_embedded_model_leaves_a_stray_address_behind():
    given = layers({"base_url": "https://a.example", "model": "big"}, {"provider": "embedded"})
    assert (load(None, *given).base_url, load(None, *given).model) == (None, None)


def test_vs_code_declares_the_server_s_settings():
    """If this fails, run editors/vscode/generate_settings.py."""
    generator = runpy.run_path(str(ROOT / "editors/vscode/generate_settings.py"))
    manifest = json.loads(generator["MANIFEST"].read_text("utf-8"))
    declared = manifest["contributes"]["configuration"]["properties"]
    assert declared == generator["properties"]()
    assert [name for name in declared if declared[name]["scope"] != "machine"] == ["thought.ignore"]


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []


def test_a_projector_stays_with_its_model():
    given = layers({"model": "sees.gguf", "projector": "eyes.gguf", "merge": {"model": "b.gguf"}})
    assert [load(each, *given).projector for each in ("reason", "merge")] == ["eyes.gguf", None]
