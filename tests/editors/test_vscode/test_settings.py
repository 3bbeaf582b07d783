"""Settings, keys, models and the status bar."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.test_vscode.steps import ask, start_held_draft
from tests.mock_server import Raw
from tests.waiting import eventually

pytestmark = pytest.mark.editor


def test_a_workspace_chooses_no_program_endpoint_or_key(vscode, mock, other, folder, wiretap):
    other.calls.clear()
    vscode.new("")
    vscode.run("Thought: Expand Outline")
    vscode.answer("A topic", "a guide to onboarding")
    eventually(lambda: "## " in wiretap.text("Untitled"))
    assert mock.calls
    assert (other.calls, (folder / "ran").exists()) == ([], False)


def expect_status(vscode, icon, text):
    expect(vscode.status).to_have_text(text)
    expect(vscode.status.locator(f".codicon-{icon}")).to_be_visible()


def test_the_status_bar_says_where_text_would_go_before_any_run(vscode, mock, folder):
    # A local server forwards a model with a name like this.
    remote = "big:cloud"
    expect_status(vscode, "lock", "scripted")
    with vscode.settings({"thought.model": remote}):
        expect_status(vscode, "cloud-upload", remote)
    expect_status(vscode, "lock", "scripted")
    with vscode.settings({"thought.reason": {"model": remote}}):
        expect_status(vscode, "cloud-upload", f"{remote} +1")
        tooltip = rf"Expand Outline: scripted. Text stays.*Reason: {remote}. Text leaves"
        expect(vscode.status).to_have_attribute("aria-label", re.compile(tooltip, re.DOTALL))
    expect_status(vscode, "lock", "scripted")

    file = folder / "user-config.toml"
    try:
        file.write_text("timeout = 'soon'")
        expect_status(vscode, "warning", "Thought")
    finally:
        file.unlink()
    expect_status(vscode, "lock", "scripted")
    assert mock.calls == []


def test_the_status_bar_keeps_the_cloud_while_a_run_sends_text_away(vscode, script):
    with vscode.settings({"thought.model": "big:cloud"}):
        gate = start_held_draft(vscode, script, "away.md")
    expect_status(vscode, "cloud-upload", "big:cloud +1")
    gate.set()
    expect_status(vscode, "lock", "scripted")


@pytest.mark.parametrize("name", ["mine.secret", "theirs.internal"])
def test_ignored_files_are_not_sent(vscode, script, mock, name):
    """The workspace ignores the second, and tries to lift the user's pattern for the first."""
    with vscode.settings({"thought.ignore": ["*.secret"]}):
        ask(vscode, script, name)
        expect(vscode.panel.locator(".message")).to_contain_text("never sent")
    assert mock.calls == []


def test_a_misspelt_setting_is_named_as_vs_code_spells_it(vscode):
    with vscode.settings({"thought.cachDir": "/tmp"}):
        expect_status(vscode, "warning", "Thought")
        expect(vscode.status).to_have_attribute("aria-label", re.compile(r"thought\.cacheDir"))


def test_a_refused_key_leads_to_set_api_key_and_the_key_stays_with_its_server(
    vscode, script, mock, other, folder
):
    """The server is named in a variable, which VS Code's settings know nothing of."""
    other.calls.clear()
    ask(vscode, script, "key.py", lambda call: Raw(401, {"error": {"message": "No key"}}))
    expect(vscode.panel.locator(".message")).to_contain_text("Thought: Set API Key")

    def set_key(key):
        vscode.run("Thought: Set API Key")
        expect(vscode.box).to_have_attribute("type", "password")
        vscode.type(f"{key}\n")

    set_key("sk-dummy-123456")
    ask(vscode, script, "again.py")
    expect(vscode.button("Copy")).to_be_visible()
    assert mock.calls[-1].headers["authorization"] == "Bearer sk-dummy-123456"
    with vscode.settings({"thought.reason": {"baseUrl": f"{other.url}/v1", "model": "other"}}):
        vscode.button("Explain in full").click()
        assert "authorization" not in eventually(lambda: other.calls)[0].headers
    written = [path for path in (folder / "user").rglob("*") if path.is_file()]
    assert [path for path in written if b"sk-dummy" in path.read_bytes()] == []
    set_key("")


def test_choose_model_marks_the_current_one_and_asks_about_a_key_command(vscode):
    rows = vscode.page.locator(".quick-input-list .monaco-list-row")
    with vscode.settings({"thought.apiKeyCommand": "echo sk-dummy"}) as saved:
        vscode.run("Thought: Choose Model")
        expect(rows.first).to_contain_text(re.compile("scripted.*current.*stays on this machine"))
        vscode.row("other").click()
        expect(vscode.row("Keep it")).to_contain_text("will be sent to")
        vscode.press("Escape")

        vscode.run("Thought: Choose Model")
        vscode.row("SmolLM3-3B").click()
        expect_status(vscode, "lock", "SmolLM3-3B")
        assert saved()["thought.apiKeyCommand"] == "echo sk-dummy"

        vscode.run("Thought: Choose Model")
        vscode.row("other").click()
        vscode.row("Remove thought.apiKeyCommand").click()
        expect_status(vscode, "lock", "other")
        assert "thought.apiKeyCommand" not in saved()


def test_choose_model_repairs_broken_settings(vscode):
    with vscode.settings({"thought.baseUrl": "localhost"}):
        expect_status(vscode, "warning", "Thought")
        vscode.run("Thought: Choose Model")
        expect(vscode.box).to_have_attribute("placeholder", re.compile("thought.baseUrl.*URL"))
        vscode.row("other").click()
        expect_status(vscode, "lock", "other")


def test_the_download_question_is_in_the_panel_too(vscode, script, tmp_path):
    with vscode.settings({"thought.provider": "embedded", "thought.cacheDir": str(tmp_path)}):
        ask(vscode, script, "first.py")
        expect(vscode.panel.locator(".asking")).to_contain_text("SmolLM3")
        vscode.button(re.compile("^Use other")).click()
        expect(vscode.panel.locator("[data-state=done]")).to_contain_text("divides by zero")
    assert list(tmp_path.glob("models/**/*.*")) == []
