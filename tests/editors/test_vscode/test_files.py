"""Word, PDF and HTML files, from disk and from the Explorer."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.editors.test_vscode.steps import select_in_explorer
from tests.server.test_formats import body, pdf_of
from tests.server.word_files import docx, p
from tests.waiting import eventually

pytestmark = pytest.mark.editor

PARCELS = "Send parcels to the Lisbon office."


def terms(days):
    return ["Every notice must be in writing.", f"Invoices are due within {days} days.", PARCELS]


@pytest.fixture
def word_files(vscode):
    files = {vscode.work / "a.docx": 60, vscode.work / "ours.docx": 30}
    for file, days in files.items():
        file.write_bytes(docx(*map(p, terms(days))))
    return {file: file.read_bytes() for file in files}


def merge_into_word(vscode):
    select_in_explorer(vscode, "a.docx", "ours.docx")
    vscode.menu("Merge Documents")
    vscode.row("ours.docx with tracked changes").click()
    expect(vscode.box).to_have_value(str(vscode.work / "merged.docx"))


def test_word_files_from_the_explorer_are_saved_as_tracked_changes(vscode, word_files):
    merge_into_word(vscode)
    vscode.choose_path(vscode.work / "redline.docx")
    expect(vscode.panel.locator("[data-state=done]")).to_contain_text("redline.docx")
    expect(vscode.button("Open the Word file")).to_be_visible()
    with zipfile.ZipFile(vscode.work / "redline.docx") as saved:
        xml = saved.read("word/document.xml").decode()
    assert re.search(r'<w:del [^>]*author="a.docx".*30.*<w:ins .*60', xml)
    assert all(file.read_bytes() == before for file, before in word_files.items())


def test_a_word_result_is_never_saved_over_a_source(vscode, word_files):
    merge_into_word(vscode)
    vscode.choose_path(vscode.work / "a.docx")
    expect(vscode.page.locator(".quick-input-widget")).to_contain_text("already exists")
    vscode.press("Enter")
    expect(vscode.notifications).to_have_text([re.compile("a.docx")])
    assert all(file.read_bytes() == before for file, before in word_files.items())


def test_a_pdf_on_disk_merges_with_a_buffer_and_shows_its_text(vscode, wiretap, tmp_path):
    pdf = tmp_path / "theirs.pdf"
    pdf.write_bytes(pdf_of(body("Holidays are listed on the intranet.")))
    vscode.new("\n\n".join(terms(30)))
    vscode.run("Thought: Merge Documents")
    vscode.tick("two or more", "Untitled-1")
    vscode.fill("two or more", "Browse")
    vscode.row("Browse…").click()
    vscode.choose_path(pdf)
    expect(vscode.page.locator(".quick-input-count")).to_contain_text("2 Selected")
    vscode.press("Enter")
    assert PARCELS in eventually(lambda: wiretap.text("untitled:.*merged"))
    vscode.click_word("intranet", "merged")
    vscode.press("F12")
    vscode.wait_for_focus("theirs.pdf")
    expect(vscode.lines("theirs.pdf").filter(has_text="Holidays")).to_be_visible()


def test_a_page_from_the_explorer_is_a_source_for_a_new_draft(vscode, mock, wiretap):
    (vscode.work / "notes.html").write_text("<p>The freeze is called <b>Operation</b> Heron.</p>")
    select_in_explorer(vscode, "notes.html")
    vscode.menu("Thought", "Expand Outline from These Files")
    vscode.answer("A topic", "a guide to the freeze")
    eventually(lambda: wiretap.text("Untitled"))
    prompts = "".join(call.prompt for call in mock.calls)
    assert "Heron" in prompts
    assert "<b>" not in prompts


def test_a_word_file_in_the_workspace_is_a_source_for_a_question(vscode, script, mock, word_files):
    script.reply = lambda call: "#### Within 30 days."
    vscode.run("Thought: Concise Reason with Options…")
    vscode.tick("Tick any", "Add files…")
    vscode.press("Enter")
    vscode.tick("Tick the files", "ours.docx")
    vscode.press("Enter")
    vscode.answer("Your question", "When are invoices due?")
    expect(vscode.panel.locator("[data-state=done]")).to_contain_text("ours.docx")
    assert "due within 30 days" in mock.calls[0].prompt
