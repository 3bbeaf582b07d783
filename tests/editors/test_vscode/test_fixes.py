"""An answer's change to the code: shown, applied and copied."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.test_vscode.steps import (
    copied,
    expect_text,
)

pytestmark = pytest.mark.editor

BROKEN = "def mean(values):\n    return sum(values) / len(values)\n"
FIXED = "def mean(values):\n    return sum(values) / max(1, len(values))\n"
REPLY = f"#### Guard the division.\n\n```python\n{FIXED}```"


def test_one_key_shows_a_fix_and_another_applies_it_as_one_undo_step(vscode, script, wiretap):
    script.reply = lambda call: REPLY
    vscode.open("fix.py", BROKEN)
    vscode.run("Thought: Concise Reason with Options…")
    vscode.tick("Tick any", "Ask for a change")
    vscode.press("Enter")
    vscode.answer("Your question", "Make it safe for an empty list.")
    expect(vscode.button("Apply fix")).to_be_visible()
    vscode.type("\n")
    vscode.press("Alt+d")
    diff = vscode.page.locator(".monaco-diff-editor")
    expect(diff.locator(".modified .view-lines").last).to_contain_text("max(1,")
    assert wiretap.text("fix.py") == f"\n{BROKEN}"
    vscode.press("Alt+a")
    expect_text(wiretap, "fix.py", f"\n{FIXED}")
    expect(vscode.tab("Fix for")).to_have_count(0)
    expect(vscode.button("Apply fix")).to_have_count(0)
    vscode.wait_for_focus("fix.py")
    vscode.press("Control+z")
    expect_text(wiretap, "fix.py", f"\n{BROKEN}")


def test_a_fix_for_changed_text_is_refused_and_can_be_copied(vscode, script, wiretap):
    script.reply = lambda call: REPLY
    vscode.open("stale.py", BROKEN)
    vscode.run("Thought: New Conversation")
    vscode.panel.get_by_role("textbox").fill("Make it safe for an empty list.")
    vscode.button("Ask for a change").click()
    expect(vscode.button("Apply fix")).to_be_visible()
    assert wiretap.arguments("conciseReason")[0]["diff"] is True
    vscode.click_word("def mean", "stale.py")
    for key in ("ArrowDown", "End"):
        vscode.press(key)
    vscode.type(" + 1")
    vscode.button("Apply fix").click()
    expect(vscode.notifications).to_have_text([re.compile("changed")])
    expect_text(wiretap, "stale.py", BROKEN.rstrip() + " + 1\n")
    assert copied(vscode, "Copy code").strip() == FIXED.strip()


def test_a_diagnostic_has_a_quick_fix(vscode, script, wiretap):
    script.reply = lambda call: '#### A colon is missing.\n\n```json\n{"x": 2}\n```'
    vscode.open("quick.json", '{"x" 2}\n')
    expect(vscode.problems).to_have_count(1)
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        vscode.press(key)
    vscode.choose_action("Thought: Fix")
    vscode.button("Apply fix").click()
    expect_text(wiretap, "quick.json", '{"x": 2}\n')
