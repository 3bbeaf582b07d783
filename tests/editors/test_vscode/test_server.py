"""Starting, stopping and losing the server."""

import re

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from tests.editors.programs import servers_under
from tests.editors.scenes import (
    DRAFTED,
    OUTLINE,
)
from tests.editors.test_vscode.steps import expect_text, start_held_draft
from tests.strategies.merge.helpers import write_conflict
from tests.waiting import eventually
from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.embedded.encoders import EMBEDDER
from thoughtls.server.settings import Settings
from thoughtls.strategies.merge.marks import Version

pytestmark = pytest.mark.editor


def test_the_engine_can_be_stopped(vscode, cache):
    # Playwright has this thread's event loop.
    with start_blocking_portal() as portal:
        portal.call(EMBEDDER.encode, Settings(cache_dir=cache), ["Starts the engine."])
    vscode.run("Thought: Stop Engine")
    expect(vscode.page.locator(".statusbar")).to_contain_text("The engine has stopped.")
    assert not link.Folder(cache).is_taken()


def test_a_crashed_server_restarts(vscode, script, wiretap):
    gate = start_held_draft(vscode, script, "crash.md")
    servers_under(vscode.pid)[0].kill()
    expect(vscode.panel.locator(".message")).to_contain_text("The server stopped")
    eventually(lambda: len(wiretap.sent("textDocument/didOpen")) > 1)
    gate.set()
    vscode.run("Thought: Expand Outline")
    expect_text(wiretap, "crash.md", DRAFTED)


def test_after_a_reload_the_status_bar_and_code_actions_need_no_command(vscode, mock, wiretap):
    with vscode.settings({"thought.merge": {"model": "big:cloud"}}):
        vscode.load()
        expect(vscode.status).to_have_text("big:cloud +1")
        expect(vscode.status.locator(".codicon-cloud-upload")).to_be_visible()
    conflict = write_conflict([Version("a.md", "Pay in May."), Version("b.md", "Pay in June.")])
    vscode.open("saved.md", f"{conflict}\n")
    expect(vscode.problems).to_have_count(1)
    vscode.choose_action("Keep all")
    expect_text(wiretap, "saved.md", "Pay in May. Pay in June.\n")
    vscode.open("plain.md", OUTLINE)
    expect(vscode.find_action("Expand outline")).to_be_visible()
    assert mock.calls == []


def test_a_missing_server_is_named_and_a_corrected_path_needs_no_reload(vscode):
    with vscode.settings({"thought.path": "no-such-thought-ls"}):
        expect(vscode.status.locator(".codicon-warning")).to_be_visible()
        expect(vscode.notifications).to_have_count(0)
        vscode.open("plain.md", OUTLINE)
        vscode.run("Thought: Expand Outline")
        expect(vscode.notifications).to_have_text([re.compile("no-such-thought-ls.*pipx install")])
    expect(vscode.status).to_have_text("scripted")
