"""Concise Reason and its panel."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editors.scenes import (
    CODE,
    answer,
)
from tests.editors.test_vscode.steps import (
    ask,
    copied,
)
from tests.mock_server import Raw
from tests.waiting import eventually

pytestmark = pytest.mark.editor

SMALL_AREA = {"x": 0, "y": 0, "width": 64, "height": 64}


def test_a_selection_its_problems_and_options_reach_the_server(vscode, script, mock, wiretap):
    script.reply = answer
    vscode.open("broken.json", '{"😀μ漢": 1, "x" 2}\n')
    expect(vscode.problems).to_have_count(1)
    for key in ("End", "ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft", "Shift+F10"):
        vscode.press(key)
    vscode.menu("Thought", "Concise Reason with Options…")
    vscode.tick("Tick any", "Lexicon", "Vote")
    vscode.press("Enter")
    vscode.answer("Your question", "What is wrong?")
    expect(vscode.button("Copy")).to_be_visible()
    [argument] = wiretap.arguments("conciseReason")
    assert [argument["range"][edge]["character"] for edge in ("start", "end")] == [15, 17]
    assert (argument["style"], argument["depth"]) == ("lexicon", "vote")
    assert "Colon expected" in mock.calls[0].prompt


def test_model_text_loads_nothing_and_links_to_no_command(vscode, script, other):
    lures = (
        f"![a]({other.url}/a.png) <img src='{other.url}/b.png'> [c]({other.url}) <{other.url}> "
        "[d](command:workbench.action.closeAllEditors)"
    )
    ask(vscode, script, "lure.py", lambda call: f"{lures}\n#### Look.")
    expect(vscode.button("Copy")).to_be_visible()
    expect(vscode.panel.locator("main")).to_contain_text("closeAllEditors")
    expect(vscode.panel.locator("main")).to_contain_text(f"[c]({other.url})")
    expect(vscode.panel.locator("main img, main a:not([data-line])")).to_have_count(0)

    script.reply = lambda call: Raw(400, {"error": {"message": lures}})
    vscode.button("Explain in full").click()
    expect(vscode.panel.locator(".message").last).to_contain_text("a.png")
    expect(vscode.panel.locator("main img, main a:not([data-line])")).to_have_count(0)
    expect(vscode.notifications).to_have_count(0)


def type_question(vscode, *lines):
    box = vscode.panel.get_by_role("textbox", name="Question")
    box.click()
    for number, line in enumerate(lines, start=1):
        box.press_sequentially(line)
        box.press("Enter" if number == len(lines) else "Shift+Enter")


def test_an_answer_streams_beside_the_code_and_its_links_follow_edits(vscode, script):
    gate = script.hold()
    ask(vscode, script, "mean.py")
    expect(vscode.panel.locator("main")).to_contain_text("length 0")
    gate.set()
    expect(vscode.panel.locator("main")).to_contain_text(re.compile("Sent:.*mean.py"))
    vscode.wait_for_focus("mean.py")
    vscode.type("\n\n")
    vscode.panel.get_by_role("link", name="line 3", exact=True).click()
    expect(vscode.cursor).to_contain_text("Ln 5,")

    plain = copied(vscode, "Copy")
    assert "It divides by zero." in plain
    assert not re.search("file:|Sent:", plain)


def test_the_panel_keeps_the_conversation_when_a_follow_up_fails(vscode, script, mock):
    ask(vscode, script, "thread.py")
    expect(vscode.button("Copy")).to_be_visible()
    script.reply = lambda call: Raw(400, {"error": {"message": "Out of order"}})
    type_question(vscode, "Is this lost?")
    expect(vscode.panel.locator(".message").last).to_contain_text("Out of order")

    script.reply = lambda call: "#### Check the length first."
    type_question(vscode, "How do I", "avoid it?")
    turns = ["Why does it fail.*by zero", "Is this lost.*Out of order", "avoid it.*length first"]
    expect(vscode.panel.locator("article")).to_have_text([re.compile(t, re.DOTALL) for t in turns])
    expect(vscode.panel.get_by_role("textbox")).to_be_empty()
    assert all(part in mock.calls[-1].prompt for part in ("does it fail?", "How do I\navoid it?"))

    expect(vscode.panel.locator("[data-state=running]")).to_have_count(0)
    vscode.tab("^Answer$").click(button="middle")
    script.reply = lambda call: "#### At length, then."
    vscode.run("Thought: Explain in Full")
    expect(vscode.panel.locator("article")).to_have_count(4)
    expect(vscode.panel.locator("main")).to_contain_text("At length, then.")


@pytest.mark.parametrize("scrolls_up", [False, True])
def test_the_panel_follows_a_stream_unless_the_user_scrolled_up(vscode, script, scrolls_up):
    start = "".join(f"Step {number} holds.\n\n" for number in range(40))
    gate = script.hold()
    script.reply = lambda call: [start, start.replace("Step", "Part") + "The end."]
    vscode.open("long.py", CODE)
    vscode.run("Thought: Concise Reason with Options…")
    vscode.tick("Tick any", "Full")
    vscode.press("Enter")
    vscode.answer("Your question", "Why?")
    first = vscode.panel.get_by_text("Step 0 holds")
    expect(vscode.panel.get_by_text("Step 38 holds")).to_be_in_viewport()
    if scrolls_up:
        first.scroll_into_view_if_needed()
    gate.set()
    expect(vscode.button("Copy")).to_be_attached()
    expect(first if scrolls_up else vscode.button("Copy")).to_be_in_viewport()


@pytest.mark.parametrize("has_file", [False, True], ids=["no file", "empty file"])
def test_a_question_needs_no_code(vscode, script, has_file):
    script.reply = lambda call: "#### Logical replication from standbys."
    if has_file:
        vscode.open("empty.py", "")
    vscode.run("Thought: Concise Reason")
    vscode.answer("Your question", "What changed between Postgres 15 and 16?")
    expect(vscode.panel.locator("[data-state=done]")).to_contain_text("from standbys")


def test_files_and_images_are_added_by_hand_and_a_link_leads_to_its_own_file(vscode, script, mock):
    (vscode.work / "limits.py").write_text("import os\n\nMOST_RETRIES = 7\n")
    vscode.page.screenshot(path=vscode.work / "shot.png", clip=SMALL_AREA)
    script.reply = lambda call: "#### Seven times, by line 3 of `limits.py`."
    vscode.open("caller.py", CODE)
    vscode.run("Thought: New Conversation")
    for kind, name in (("files", "limits.py"), ("images", "shot.png")):
        vscode.button(f"Add {kind}…").click()
        vscode.tick(f"Tick the {kind}", name)
        vscode.press("Enter")
        expect(vscode.button(f"{name} ×")).to_be_visible()
    type_question(vscode, "How often does it retry?")
    expect(vscode.panel.locator("[data-state=done]")).to_contain_text(re.compile("Sent:.*limits"))
    sent = json.dumps(mock.calls[-1].body)
    assert all(part in sent for part in ("MOST_RETRIES = 7", "def mean", "data:image/png"))
    expect(vscode.button("limits.py ×")).to_have_count(0)

    vscode.panel.get_by_role("link", name="line 3").first.click()
    vscode.wait_for_focus("limits.py")
    expect(vscode.cursor).to_contain_text("Ln 3,")


def test_a_notebook_s_cell_can_be_asked_about(vscode, script, mock, wiretap):
    cell = {"cell_type": "code", "source": CODE, "metadata": {}, "outputs": []}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}
    (vscode.work / "cells.ipynb").write_text(json.dumps(notebook))
    script.reply = answer
    vscode.show("cells.ipynb")
    vscode.click_word("def mean", "cells.ipynb")
    vscode.run("Thought: Concise Reason")
    vscode.answer("about this code", "Why does it fail?")
    vscode.panel.locator("[data-state=done]").get_by_role("link", name="line 3").first.click()
    vscode.wait_for_focus("cells.ipynb")
    vscode.type("#")
    eventually(lambda: "#    return total" in wiretap.text("cells.ipynb"))
    assert "return total / len(values)" in mock.calls[0].prompt
