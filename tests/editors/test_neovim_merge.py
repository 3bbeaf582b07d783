from pathlib import Path

import pytest

from tests.editors.programs import servers_under
from tests.editors.scenes import BASE, BOTH, LATER, MOVED, OURS, THEIRS
from tests.server.word_files import docx, p
from tests.strategies.merge.helpers import write_conflict
from tests.waiting import eventually
from thoughtls.server.inputs import read_document
from thoughtls.strategies.merge.marks import Version

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]

MARKED_WORDS = """
local namespace = vim.api.nvim_create_namespace("thought.differences")
return vim.tbl_map(function(mark)
  return vim.fn.getline(mark[2] + 1):sub(mark[3] + 1, mark[4].end_col)
end, vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true }))
"""


@pytest.fixture
def sources(nvim):
    return nvim.open("ours.md", OURS), nvim.open("theirs.md", THEIRS)


def diagnostics(nvim):
    return nvim.lua("return vim.diagnostic.get(0)")


def test_two_nameless_buffers_merge_into_a_new_unsaved_one(nvim):
    for text in (OURS, THEIRS):
        nvim.keys(":enew<CR>i" + text.strip().replace("\n", "<CR>") + "<Esc>")
    nvim.keys(":Thought merge --kind=separate<CR>")
    for label in ("[ ]", "[ ]", "Merge these 2"):
        nvim.choose(label)
    nvim.ending()
    assert nvim.text() == THEIRS
    merged = nvim.focus_right()
    assert all(part in nvim.text() for part in ("30 days", "60 days", "office 📦", "intranet"))
    assert nvim.text().count("must be in writing") == 1
    assert (merged.modified, merged.filetype, merged.line) == (True, "markdown", 1)
    assert list(nvim.work.iterdir()) == []
    nvim.keys(":write<CR>")
    assert (nvim.work / "merged.md").read_text() == nvim.text()


def test_a_nameless_buffer_still_takes_the_name_it_is_saved_under(nvim):
    nvim.keys("irivers<Esc>:Thought expand<CR>")
    nvim.ending()
    nvim.keys(":write my notes.md<CR>")
    buffer = nvim.current()
    assert (buffer.name, buffer.modified) == (str(nvim.work / "my notes.md"), False)
    assert (nvim.work / "my notes.md").read_text() == nvim.text()
    nvim.keys("Go<CR>lakes<Esc>:Thought expand --route=direct<CR>")
    nvim.ending()
    assert not nvim.text().endswith("lakes\n")


def test_live_text_is_merged_and_line_ends_are_no_conflict(nvim):
    nvim.open("ours.md", OURS)
    nvim.open("twin.md", OURS.replace("30", "60").replace("\n", "\r\n"))
    nvim.keys(":%s/60/30/<CR>:Thought merge ours.md twin.md<CR>")
    nvim.ending()
    assert nvim.focus_right().text == OURS


def test_a_conflict_is_a_diagnostic_with_actions(nvim, sources):
    nvim.keys(":Thought merge --kind=separate ours.md theirs.md<CR>")
    nvim.ending()
    nvim.focus_right()
    eventually(lambda: len(diagnostics(nvim)) == 1)
    nvim.keys(f"{diagnostics(nvim)[0]['lnum'] + 2}Ggra")
    nvim.choose("theirs.md")
    eventually(lambda: not diagnostics(nvim))
    assert "\nInvoices are due within 60 days.\n" in nvim.text()
    assert "30 days" not in nvim.text()
    assert [nvim.text(source) for source in sources] == [OURS, THEIRS]


def test_hover_and_definition_lead_to_a_clause_s_source(nvim, sources):
    nvim.keys(":Thought merge --kind=separate ours.md theirs.md<CR>")
    nvim.ending()
    nvim.focus_right()
    nvim.keys("/intranet<CR>K")
    eventually(lambda: nvim.lua("return vim.b.lsp_floating_preview"))
    assert "theirs.md" in nvim.windows()[-1].text
    nvim.keys("<C-]>")
    eventually(lambda: nvim.current().number == sources[1])
    assert "intranet" in nvim.api.current.line


def test_a_code_action_restores_a_folded_clause(nvim):
    nvim.open("a.md", "# Terms\n\nThe secret is kept for two (2) years.\n")
    nvim.open("b.md", "# Terms\n\nThe secret is kept for 24 months.\n")
    nvim.keys(":Thought merge --kind=separate a.md b.md<CR>")
    nvim.ending()
    assert "24 months" not in nvim.focus_right().text
    nvim.keys("/secret<CR>gra")
    nvim.choose("Restore")
    eventually(lambda: "two (2) years" in nvim.text() and "24 months" in nvim.text())


def test_prefer_settles_conflicts_and_a_report_opens(nvim):
    for name, text in (("ours.md", OURS), ("their terms.md", THEIRS)):
        (nvim.work / name).write_text(text)
    options = r"--kind=separate --prefer=their\ terms.md --report"
    nvim.keys(rf":Thought merge ours.md their\ terms.md {options}<CR>")
    run = nvim.ending()
    shown = [window.text for window in nvim.windows()]
    assert run["result"]["text"] in shown
    assert "\nInvoices are due within 60 days.\n" in run["result"]["text"]
    assert sum("```mermaid" in text for text in shown) == 1


def test_the_picker_offers_a_base_among_the_other_buffers(nvim):
    for name, text in (("old.md", BASE), ("later.md", LATER), ("moved.md", MOVED)):
        nvim.open(name, text)
    nvim.keys(":Thought merge<CR>")
    for label in ("later.md", "moved.md", "with a base", "old.md"):
        nvim.choose(label)
    assert nvim.ending()["result"]["text"] == BOTH
    assert nvim.lua("return rows")[:-1] == ["old.md"]


def test_a_named_base_is_loaded_and_is_not_asked_for_again(nvim):
    (nvim.work / "old.md").write_text(BASE)
    for name, text in (("later.md", LATER), ("moved.md", MOVED), ("other.md", THEIRS)):
        nvim.open(name, text)
    nvim.keys(":Thought merge --base=old.md<CR>")
    for label in ("later.md", "moved.md", "Merge these 2"):
        nvim.choose(label)
    assert nvim.ending()["result"]["text"] == BOTH
    assert nvim.lua("return rows")[4:] == ["Merge these 2"]
    nvim.keys(":Thought merge moved.md later.md --base=old.md<CR>")
    assert nvim.ending()["result"]["text"] == BOTH


def test_the_review_page_goes_to_the_browser_or_its_path_is_shown(nvim, sources):
    nvim.keys(":Thought merge ours.md theirs.md --kind=versions --page<CR>")
    nvim.ending()
    [page] = nvim.lua("return opened")
    assert "<title>Merge of ours.md, theirs.md</title>" in Path(page).read_text()
    assert not any(buffer.name.endswith(".html") for buffer in nvim.buffers())

    nvim.lua("open_problem = 'no handler found'")
    nvim.keys(":Thought merge ours.md theirs.md --kind=versions --page<CR>")
    [notice] = eventually(nvim.notices)
    assert notice == f"Cannot open {nvim.lua('return opened[2]')}: no handler found"

    nvim.lua("vim.defer_fn(function() vim.cmd('quitall!') end, 100)")
    eventually(lambda: not Path(page).exists())


def test_differing_words_are_marked_while_the_cursor_is_in_a_conflict(nvim):
    def marked():
        return nvim.lua(MARKED_WORDS)

    versions = [Version("a.md", "Pay 📦 in May."), Version("b.md", "Pay 📦 in June.")]
    nvim.open("merged.md", f"# Terms\n\n{write_conflict(versions)}\n")
    eventually(lambda: diagnostics(nvim))
    assert marked() == []
    nvim.keys("/June<CR>")
    eventually(lambda: marked() == ["May", "June"])
    nvim.keys("cwlate July<Esc>")
    eventually(lambda: marked() == ["May", "late July"])
    nvim.keys("gg")
    eventually(lambda: marked() == [])
    nvim.keys("/May<CR>")
    eventually(marked)
    nvim.choose_action("from a.md")
    eventually(lambda: nvim.text() == "# Terms\n\nPay 📦 in May.\n" and marked() == [])


def test_with_no_file_types_only_a_saved_conflict_starts_the_server_unasked(nvim):
    nvim.api.vars["thought"] = {"filetypes": []}
    nvim.open("plain.md", OURS)
    eventually(lambda: nvim.lua("return package.loaded['thought.sharing'] ~= nil"))
    assert servers_under(nvim.process.pid) == []
    conflict = write_conflict([Version("a.md", "Pay in May."), Version("b.md", "Pay in June.")])
    nvim.open("merged.md", f"{conflict}\n")
    eventually(lambda: diagnostics(nvim))
    nvim.choose_action("Keep all")
    eventually(lambda: nvim.text() == "Pay in May. Pay in June.\n")


def test_a_secret_file_never_reaches_the_model(nvim, sources, mock):
    nvim.open(".env", "TOKEN=dummy-marker\n")
    nvim.keys(":Thought merge ours.md theirs.md .env<CR>")
    nvim.ending("failed")
    assert ".env" in nvim.panel_text()
    assert not any("dummy-marker" in call.prompt for call in mock.calls)


def save_as_word(path, text):
    path.write_bytes(docx(*map(p, text.replace("#", "").strip().split("\n\n"))))
    return path.read_bytes()


def test_word_and_html_are_picked_from_disk_and_a_clause_leads_to_its_extracted_text(nvim):
    save_as_word(nvim.work / "their terms.docx", THEIRS)
    (nvim.work / "policy.html").write_text("<h1>Terms</h1><p>Visitors sign the <b>book</b>.</p>")
    nvim.open("ours.md", OURS)
    nvim.keys(":Thought merge --kind=separate<CR>")
    nvim.choose("ours.md")
    for typed in ("their<Tab>", "pol<Tab>"):
        nvim.choose("on disk")
        nvim.answer_prompt(f"{typed}<CR>")
    nvim.choose("Merge these 3")
    nvim.ending()
    merged = nvim.focus_right().text
    assert all(part in merged for part in ("Lisbon", "intranet", "Visitors sign"))
    assert "<p>" not in merged

    nvim.keys("/intranet<CR><C-]>")
    eventually(lambda: "their terms.docx" in nvim.current().name)
    assert "intranet" in nvim.api.current.line


def test_a_word_result_is_saved_where_the_user_says_and_never_over_a_source(nvim):
    ours = save_as_word(nvim.work / "ours.docx", OURS)
    save_as_word(nvim.work / "theirs.docx", OURS + "\nHolidays are listed on the intranet.")
    nvim.keys(":Thought merge ours.docx theirs.docx<CR>")
    nvim.answer_prompt("<CR>")
    nvim.ending()
    assert "intranet" in read_document(str(nvim.work / "merged.docx")).text
    assert "merged.docx" in nvim.panel_text()

    (nvim.work / "merged.docx").write_text("Mine.")
    nvim.keys(":Thought merge ours.docx theirs.docx --output=merged.docx<CR>")
    nvim.choose("another name")
    nvim.answer_prompt("<C-u><CR>")
    nvim.ending()
    assert any("intranet" in window.text for window in nvim.windows())
    assert (nvim.work / "merged.docx").read_text() == "Mine."

    nvim.keys(":Thought merge ours.docx theirs.docx --output=ours.docx<CR>")
    nvim.choose("Replace")
    assert "ours.docx" in eventually(nvim.notices)[0]
    assert (nvim.work / "ours.docx").read_bytes() == ours


def test_definition_finds_a_nameless_source_that_was_saved_after_the_merge(nvim):
    nvim.open("ours.md", OURS)
    nvim.keys(":enew<CR>i" + THEIRS.strip().replace("\n", "<CR>") + "<Esc>")
    nvim.keys(f":Thought merge --kind=separate ours.md {nvim.current().number}<CR>")
    nvim.ending()
    nvim.keys(":write saved.md<CR><C-w>b/intranet<CR><C-]>")
    eventually(lambda: nvim.current().name.endswith("saved.md"))
    assert "intranet" in nvim.api.current.line
