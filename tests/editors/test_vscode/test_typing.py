"""A draft never harms what the user is typing."""

import pytest
from playwright.sync_api import expect

from tests.editors.scenes import (
    DRAFTED,
    OUTLINE,
    sections,
)
from tests.editors.test_vscode.steps import expect_text, start_held_draft
from tests.waiting import eventually

pytestmark = pytest.mark.editor


@pytest.mark.parametrize("pause", [5, 40])
def test_steady_typing_loses_no_key_and_misplaces_no_text(vscode, script, wiretap, pause):
    name = f"typed{pause}.md"
    script.reply, gate = sections, script.hold()
    vscode.open(name, "\n\n" + OUTLINE)
    vscode.press("ArrowDown")
    vscode.press("ArrowDown")
    vscode.run("Thought: Expand Outline")
    expect(vscode.tab("Draft")).to_be_visible()
    vscode.wait_for_focus(name)
    vscode.press("Control+Home")
    typed, previewed = "", 0
    for number in range(1000):
        vscode.type(f"n{number}\n", delay=pause)
        typed += f"n{number}\n"
        previewed += vscode.page.locator("iframe.webview.ready").count()
        if number % 50 == 49:
            # These keys outrun an edit's round trip, and no typist keeps that up.
            vscode.page.wait_for_timeout(200)
        if previewed > 3:
            gate.set()
        if gate.is_set() and not vscode.tab("Draft").count():
            break
    vscode.type("last")
    expect_text(wiretap, name, f"{typed}last\n\n{DRAFTED}")


def test_the_draft_goes_to_the_document_that_asked(vscode, script, wiretap):
    gate = start_held_draft(vscode, script, "first.md")
    vscode.open("second.md", OUTLINE)
    gate.set()
    expect_text(wiretap, "first.md", DRAFTED)
    vscode.wait_for_focus("second.md")
    assert wiretap.text("second.md") == OUTLINE


@pytest.mark.parametrize("ending", ["\n", ""], ids=["line end", "no line end"])
def test_a_sentence_typed_during_deepen_stays_whole(vscode, script, mock, wiretap, ending):
    name, start = f"deepen{len(ending)}.md", "# Plan\n\n## Freeze\n\nStop merging."
    script.reply, gate = lambda call: ["Lock the", " main branch."], script.hold()
    vscode.open(name, start + ending)
    vscode.click_word("Stop merging", name)
    vscode.choose_action("Deepen")
    eventually(lambda: mock.streams)
    vscode.wait_for_focus(name)
    vscode.press("End")
    vscode.type(" Then we te")
    gate.set()
    vscode.type("ll every sin", delay=40)
    eventually(lambda: "main branch" in wiretap.text(name))
    vscode.type("gle team.")
    typed = " Then we tell every single team."
    expect_text(wiretap, name, f"{start}{typed}\n\nLock the main branch.{ending}")


def test_a_heading_extended_during_expand_stays_whole(vscode, script, wiretap):
    gate = start_held_draft(vscode, script, "heading.md", OUTLINE.rstrip())
    vscode.press("Control+End")
    vscode.type(" the pack")
    gate.set()
    eventually(lambda: "Monday" in wiretap.text("heading.md"))
    vscode.type("ages")
    expect_text(wiretap, "heading.md", DRAFTED.rstrip().replace("Ship", "Ship the packages"))


def test_a_key_after_expanding_a_selection_erases_nothing(vscode, script, wiretap):
    script.reply = sections
    vscode.open("selected.md", OUTLINE)
    vscode.press("Control+a")
    vscode.run("Thought: Expand Outline")
    expect_text(wiretap, "selected.md", DRAFTED)
    vscode.type("!")
    expect_text(wiretap, "selected.md", f"{DRAFTED}!")


def test_expanding_twice_gives_each_section_one_body(vscode, script, wiretap):
    gate = start_held_draft(vscode, script, "twice.md")
    vscode.run("Thought: Expand Outline")
    eventually(lambda: len(wiretap.arguments("outlineExpand")) == 2)
    gate.set()
    expect(vscode.tab("Draft")).to_have_count(0)
    expect_text(wiretap, "twice.md", DRAFTED)


def test_a_draft_follows_an_untitled_file_that_is_saved(vscode, script, mock, wiretap):
    script.reply, gate = sections, script.hold()
    vscode.new(OUTLINE)
    vscode.press("Control+a")
    vscode.run("Thought: Expand Outline")
    eventually(lambda: mock.streams)
    vscode.save_untitled("named.md")
    gate.set()
    expect_text(wiretap, "named.md", DRAFTED)
    expect(vscode.tabs).to_have_text(["named.md"])
