"""Merge Documents."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.scenes import (
    BASE,
    BOTH,
    LATER,
    MOVED,
    OURS,
    OUTLINE,
    THEIRS,
)
from tests.editors.test_vscode.steps import expect_text, merge_with_options, select_in_explorer
from tests.waiting import eventually

pytestmark = pytest.mark.editor


def test_two_untitled_documents_merge_into_a_third(vscode, wiretap):
    vscode.new(OURS)
    vscode.new(THEIRS)
    merge_with_options(vscode, ["Untitled-1", "Untitled-2"], "Separate documents")
    merged = eventually(lambda: wiretap.text("untitled:.*merged"))
    assert all(part in merged for part in ("30 days", "60 days", "office 📦", "intranet"))
    expect(vscode.tab("merged").last).to_have_class(re.compile("dirty"))
    assert list(vscode.work.glob("merged*")) == []

    expect(vscode.problems).to_have_count(1)
    vscode.click_word("Untitled-2", "merged")
    vscode.choose_action("version from Untitled-2")
    eventually(lambda: "30 days" not in wiretap.text("untitled:.*merged"))
    expect(vscode.problems).to_have_count(0)

    vscode.click_word("intranet", "merged")
    vscode.run("Show or Focus Hover")
    expect(vscode.page.locator(".monaco-hover:visible")).to_contain_text("Untitled-2")
    vscode.press("F12")
    vscode.wait_for_focus("Untitled-2")
    expect(vscode.cursor).to_contain_text("Ln 11,")


def test_merge_options_prefer_a_source_and_open_a_report(vscode, wiretap):
    vscode.open("ours.md", OURS)
    vscode.open("theirs.md", THEIRS)
    merge_with_options(
        vscode, ["ours.md", "theirs.md"], "Separate documents", "Prefer theirs.md", "Open a report"
    )
    eventually(lambda: "```mermaid" in wiretap.text("untitled:.*report"))
    merged = eventually(lambda: wiretap.text(r"untitled:.*merged[-\d]*\.md"))
    assert "\nInvoices are due within 60 days.\n" in merged


@pytest.mark.parametrize("ticked", [["later.md", "moved.md"], ["later.md", "moved.md", "old.md"]])
def test_a_merge_offers_a_base(vscode, wiretap, ticked):
    for name, text in (("old.md", BASE), ("later.md", LATER), ("moved.md", MOVED)):
        vscode.open(name, text)
    vscode.run("Thought: Merge Documents")
    vscode.tick("two or more", *ticked)
    vscode.press("Enter")
    vscode.fill("The base", "old.md")
    vscode.row("old.md").click()
    expect_text(wiretap, "untitled:.*merged", BOTH)
    [argument] = wiretap.arguments("mergeDocuments")
    assert len(argument["uris"]) == 2


def test_enter_declines_a_merge_base_and_differing_words_are_marked(vscode, wiretap):
    for name, text in (("old.md", BASE), ("later.md", LATER), ("unrelated.md", OUTLINE)):
        vscode.open(name, text)
    vscode.run("Thought: Merge Documents")
    vscode.tick("two or more", "old.md", "later.md")
    vscode.press("Enter")
    expect(vscode.row("No base")).to_be_visible()
    vscode.press("Enter")
    expect(vscode.problems).to_have_count(1)
    assert "base" not in wiretap.arguments("mergeDocuments")[0]
    vscode.click_word("later.md", "merged")
    # "30" and "60". VS Code's own highlight would find the word at the cursor only once.
    expect(vscode.page.locator("[data-uri*='merged'] .wordHighlightText")).to_have_count(2)


def test_a_merge_s_review_page_opens_in_a_tab_and_filters(vscode, wiretap):
    vscode.open("ours.md", OURS)
    vscode.open("theirs.md", THEIRS)
    merge_with_options(
        vscode, ["ours.md", "theirs.md"], "Versions of one document", "Open a review page"
    )
    expect(vscode.tab("^Review$")).to_be_visible()
    expect(vscode.tab("^Merge$")).to_have_count(0)
    expect(vscode.panel.locator("h1")).to_have_text("Merge of ours.md, theirs.md")
    expect(vscode.panel.locator("tbody")).to_contain_text("60")
    ink = vscode.panel.locator("html").evaluate("page => getComputedStyle(page).color")
    expect(vscode.panel.locator("h1")).to_have_css("color", ink)
    agreed = vscode.panel.locator("tbody tr:not(.conflict):visible")
    expect(agreed).not_to_have_count(0)
    vscode.panel.locator("#conflict").check()
    expect(agreed).to_have_count(0)
    assert wiretap.arguments("mergeDocuments")[0]["kind"] == "versions"


def test_files_selected_in_the_explorer_merge_and_the_result_can_be_recalled(vscode, wiretap):
    for name, text in (("a1.md", OURS), ("a2.md", OURS.replace("\n", "\r\n"))):
        (vscode.work / name).write_bytes(text.encode())
    select_in_explorer(vscode, "a1.md", "a2.md")
    vscode.menu("Merge Documents")
    expect_text(wiretap, "untitled:.*merged", OURS)
    vscode.run("Thought: Show Last Result")
    vscode.wait_for_focus("Untitled")
    expect_text(wiretap, "untitled:Untitled", OURS)


def test_a_source_that_was_untitled_is_found_after_it_is_saved(vscode, wiretap):
    vscode.open("ours.md", OURS)
    vscode.new(THEIRS)
    merge_with_options(vscode, ["ours.md", "Untitled-1"], "Separate documents")
    eventually(lambda: wiretap.text("untitled:.*merged"))
    expect(vscode.tab("^Merge$")).to_have_count(0)
    vscode.wait_for_focus("Untitled")
    vscode.save_untitled("since.md")
    vscode.click_word("intranet", "merged")
    vscode.press("F12")
    vscode.wait_for_focus("since.md")
    expect(vscode.cursor).to_contain_text("Ln 11,")
