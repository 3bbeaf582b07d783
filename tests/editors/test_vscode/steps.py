"""Steps that several tests take."""

import re
from contextlib import suppress

from playwright.sync_api import expect

from tests.editors.scenes import (
    CODE,
    OUTLINE,
    answer,
    sections,
)
from tests.waiting import eventually


def start_held_draft(vscode, script, name, text=OUTLINE):
    script.reply, gate = sections, script.hold()
    vscode.open(name, text)
    vscode.run("Thought: Expand Outline")
    expect(vscode.panel.locator("main")).to_contain_text(re.compile("Monday.*packages", re.DOTALL))
    return gate


def ask(vscode, script, name, reply=answer):
    script.reply = reply
    vscode.open(name, CODE)
    vscode.run("Thought: Concise Reason")
    vscode.answer("Your question", "Why does it fail?")


def merge_with_options(vscode, names, *options):
    vscode.run("Thought: Merge Documents with Options…")
    vscode.tick("two or more", *names)
    vscode.press("Enter")
    vscode.tick("Tick any", *options)
    vscode.press("Enter")


def select_in_explorer(vscode, *names):
    """Leaves their context menu open."""
    vscode.page.get_by_role("tree", name="Files Explorer").hover()
    vscode.page.get_by_role("button", name="Refresh Explorer").click()
    rows = vscode.page.get_by_role("tree", name="Files Explorer").get_by_role("treeitem")
    expect(rows).to_have_text(sorted(file.name for file in vscode.work.glob("[!.]*")))
    *others, last = (vscode.page.get_by_role("treeitem", name=name, exact=True) for name in names)
    if others:
        others[0].click()
        for item in (*others[1:], last):
            item.click(modifiers=["Control"])
    last.click(button="right")


def copied(vscode, button):
    """What this button of the panel puts on the clipboard."""
    vscode.page.evaluate("navigator.clipboard.writeText('')")
    vscode.button(button).click()
    return eventually(lambda: vscode.page.evaluate("navigator.clipboard.readText()"))


def expect_text(wiretap, pattern, text):
    with suppress(AssertionError):  # The assertion below shows the difference.
        eventually(lambda: wiretap.text(pattern) == text)
    assert wiretap.text(pattern) == text
