"""Expand Outline."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.scenes import (
    DRAFTED,
    OUTLINE,
    SECTIONS,
    sections,
)
from tests.editors.test_vscode.steps import expect_text, start_held_draft
from tests.waiting import eventually

pytestmark = pytest.mark.editor


def test_a_draft_fills_in_live_and_lands_as_one_undo_step(vscode, script, wiretap):
    outline, drafted = (text.replace("\n", "\r\n") for text in (OUTLINE, DRAFTED))
    gate = start_held_draft(vscode, script, "my plan.md", outline)
    expect(vscode.panel.locator(".model")).to_contain_text("Text stays on this machine")
    gate.set()
    expect_text(wiretap, "plan.md", drafted)
    expect(vscode.tab("Draft")).to_have_count(0)
    expect(vscode.status).to_have_attribute("aria-label", re.compile("scripted.*tokens", re.DOTALL))
    vscode.press("Control+z")
    expect_text(wiretap, "plan.md", outline)


@pytest.mark.parametrize("by", ["palette", "button"])
def test_cancel_closes_the_streams_and_changes_nothing(vscode, script, mock, wiretap, by):
    start_held_draft(vscode, script, f"{by}.md")
    if by == "palette":
        vscode.run("Thought: Cancel")
    else:
        vscode.button("Cancel").click()
    eventually(lambda: not mock.streams)
    expect(vscode.tab("Draft")).to_have_count(0)
    assert (wiretap.text(f"{by}.md"), len(mock.calls)) == (OUTLINE, 2)


def test_expand_options_and_source_documents(vscode, mock, wiretap):
    vscode.open("notes.md", "The freeze is called Operation Heron.\n")
    vscode.open("options.md", OUTLINE)
    vscode.run("Thought: Expand Outline with Options…")
    vscode.tick("Tick any", "Checklist", "Long", "Brief", "Polish", "Use notes.md")
    vscode.press("Enter")
    eventually(lambda: "- [ ] " in wiretap.text("options.md"))
    [argument] = wiretap.arguments("outlineExpand")
    assert (argument["length"], argument["polish"]) == ("brief", True)
    assert any("Operation Heron" in call.prompt for call in mock.calls)


def test_a_code_action_redoes_one_section(vscode, script, wiretap):
    script.reply = sections
    vscode.open("redo.md", OUTLINE)
    vscode.run("Thought: Expand Outline")
    expect_text(wiretap, "redo.md", DRAFTED)
    script.reply = lambda call: "Lock the main branch."
    vscode.click_word("Monday", "redo.md")
    vscode.choose_action("Redo")
    redone = DRAFTED.replace("".join(SECTIONS["Freeze"]), "Lock the main branch.")
    expect_text(wiretap, "redo.md", redone)


def test_the_message_is_true_when_one_heading_was_deleted(vscode, script, wiretap):
    gate = start_held_draft(vscode, script, "deleted.md")
    vscode.click_word("Ship", "deleted.md")
    vscode.press("Control+Shift+k")
    eventually(lambda: "Ship" not in wiretap.text("deleted.md"))
    gate.set()
    expect(vscode.panel.locator(".message")).to_contain_text("except for 1 section")
    assert "Monday" in wiretap.text("deleted.md")


def test_unused_facts_are_listed_and_unsupported_sentences_are_hints(vscode, script, wiretap):
    made_up = "Auditors visit every site."
    script.reply = lambda call: f"Laptops last 4 years. {made_up}"
    vscode.open("notes.md", "- laptops last 4 years\n- travel is by train\n")
    vscode.open("policy.md", "## Laptops\n\n## Travel\n\nWritten.\n")
    vscode.press("Control+a")
    vscode.run("Thought: Expand Outline with Options…")
    vscode.tick("Tick any", "Use notes.md")
    vscode.press("Enter")
    expect(vscode.panel.locator(".lists li")).to_have_text([made_up, "travel is by train"])
    assert made_up in wiretap.text("policy.md")
    expect(vscode.page.locator("[data-uri*='policy.md'] .squiggly-hint")).to_have_count(1)
