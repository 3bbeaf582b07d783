import pytest

from tests.editors.programs import ROOT
from tests.editors.scenes import CODE, answer
from tests.mock_server import Raw
from tests.server.word_files import docx, p
from tests.waiting import eventually

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]

LINT = """
vim.diagnostic.set(vim.api.nvim_create_namespace("linter"), 0, {
  { lnum = 2, col = 11, end_col = 16, message = "possible zero divisor", source = "linter" },
})
"""


@pytest.fixture
def code(nvim, script):
    script.reply = answer
    return nvim.open("mean.py", CODE)


def test_an_answer_streams_beside_the_code_and_can_be_followed_and_copied(nvim, script, code):
    gate = script.hold()
    nvim.keys(":Thought reason Why does  it fail with --fast?<CR>")
    eventually(lambda: "length 0" in nvim.panel_text())
    gate.set()
    nvim.ending()
    assert (nvim.current().number, nvim.text()) == (code, CODE)
    assert "**It divides by zero.**\n\n- Empty list" in nvim.panel_text()
    assert "file://" not in nvim.panel_text()

    nvim.keys('<C-w>b"aY/line 3<CR><CR>')
    eventually(lambda: (nvim.current().number, nvim.current().line) == (code, 3))
    copied = nvim.api.funcs.getreg("a")
    assert "divides by zero" in copied
    assert not any(part in copied for part in ("file://", "Sent", "--fast"))
    nvim.keys("<C-w>bq")
    assert nvim.panels() == []


@pytest.mark.parametrize(
    ("keys", "selected"),
    [
        ("jf;wve<Plug>(thought-reason)", "total"),
        ('jf"lvll:Thought reason<CR>', "😀μ漢"),
        ("j$bbv$:Thought reason<CR>", "(values)"),
        ("jV:Thought reason<CR>", CODE.split("\n")[1]),
        ("jwve<Esc>:2Thought reason<CR>", CODE.split("\n")[1]),
    ],
)
def test_the_selection_is_exact(nvim, code, wiretap, keys, selected):
    nvim.keys(keys)
    nvim.write_question("What is this?<CR>")
    nvim.ending()
    start, end = (wiretap.arguments("conciseReason")[0]["range"][edge] for edge in ("start", "end"))
    assert start["line"] == end["line"] == 1
    assert CODE.split("\n")[1].encode()[start["character"] : end["character"]].decode() == selected


def test_other_tools_diagnostics_reach_the_model(nvim, code, mock):
    nvim.lua(LINT)
    nvim.keys(":Thought reason --style=chaining --depth=vote Why?<CR>")
    assert nvim.ending()["result"]["style"] == "chaining"
    assert len(mock.calls) > 1
    assert "possible zero divisor" in mock.calls[0].prompt


def test_a_code_action_explains_a_diagnostic(nvim, code, mock):
    nvim.lua(LINT)
    nvim.wait_for_server()
    nvim.keys("3Gwwgra")
    nvim.choose("Explain “possible")
    nvim.ending()
    assert "possible zero divisor" in mock.calls[0].prompt
    assert "It divides by zero." in nvim.panel_text()


def test_follow_up_and_explain_in_full_outlive_the_buffer(nvim, code, mock):
    nvim.keys(":Thought reason Why does it fail?<CR>")
    nvim.ending()
    nvim.keys(":new<CR>:bwipeout mean.py<CR><C-w>ba")
    nvim.write_question("How do I fix it?<CR>")
    nvim.ending()
    assert all(part in mock.calls[-1].prompt for part in ("Why does it fail?", "How do I fix it?"))
    nvim.keys("x")
    assert nvim.ending()["result"]["style"] == "full"
    assert len(nvim.panels()) == 1
    assert nvim.api.vvars["errmsg"] == ""


def test_an_answer_stays_open_through_a_draft(nvim, code):
    nvim.keys(":Thought reason Why?<CR>")
    nvim.ending()
    nvim.keys(":enew<CR>:Thought expand --route=direct rivers<CR>")
    nvim.ending()
    assert len(nvim.panels()) == 1
    assert "mean.py" in nvim.panel_text()


def test_a_failure_is_shown_without_blocking_or_leaking_the_key(nvim, script, code):
    script.reply = lambda call: Raw(401, {"error": {"message": "100% bad: sk-dummy-123456"}})
    nvim.lua("require('thought').setup({ settings = { api_key = 'sk-dummy-123456' } })")
    nvim.keys(":Thought reason Why?<CR>")
    run = nvim.ending("failed")
    assert run["message"] in nvim.panel_text()
    assert not nvim.api.api.get_mode()["blocking"]
    shown = nvim.panel_text() + nvim.health() + nvim.api.command_output("messages")
    assert "sk-dummy" not in shown


def test_an_answer_is_never_treated_as_a_document(nvim, script, code):
    script.reply = lambda call: "vim: set tabstop=3 :\n#### ![x](http://127.0.0.1:1/x.png)"
    nvim.keys(":Thought reason Why?<CR>")
    nvim.ending()
    nvim.focus_right()
    assert nvim.api.eval("[&filetype, &tabstop, &modifiable]") == ["thought", 8, 0]


def test_the_panel_works_without_the_markdown_parser(nvim, code):
    nvim.keys(":set runtimepath=$PLUGIN,$VIMRUNTIME<CR>")
    assert not nvim.lua("return vim.treesitter.language.add('markdown') or false")
    nvim.keys(":Thought reason Why?<CR>")
    nvim.ending()
    assert "It divides by zero." in nvim.panel_text()
    assert nvim.api.vvars["errmsg"] == ""


def test_brackets_and_escaped_characters_read_as_the_model_wrote_them(nvim, script, code):
    script.reply = lambda call: "So rows[0][key] is List<T> or 2*3*4.\n#### Yes."
    nvim.keys(":Thought reason Why?<CR>")
    nvim.ending()
    eventually(lambda: "So rows[0][key] is List<T> or 2*3*4." in nvim.screen())


def test_asking_from_the_panel_is_about_the_code_and_not_the_panel(nvim, code, mock):
    nvim.keys(":Thought reason Why does it fail?<CR>")
    nvim.ending()
    nvim.keys("<C-w>b:%Thought reason What does it return?<CR>")
    nvim.ending()
    assert "sum(values)" in mock.calls[-1].prompt
    assert "divides by zero" not in mock.calls[-1].prompt


def test_a_question_needs_no_file(nvim, script, wiretap):
    script.reply = answer
    nvim.keys(":Thought reason What is new in Postgres?<CR>")
    nvim.ending()
    assert nvim.current().name == ""
    nvim.open("empty.py", "")
    nvim.keys(":Thought reason Why?<CR>")
    nvim.ending()
    nvim.open("mean.py", CODE)
    nvim.keys(":Thought reason --no-file Why?<CR>")
    nvim.ending()
    nvim.keys("<C-w>b:only<CR>:Thought reason Why?<CR>")
    nvim.ending()
    assert [list(each) for each in wiretap.arguments("conciseReason")] == [["question"]] * 4


def test_the_conversation_is_kept_through_a_failure_and_a_closed_window(nvim, script, code, mock):
    nvim.keys(":Thought reason First question?<CR>")
    nvim.ending()
    script.reply = lambda call: Raw(400, {"error": {"message": "Out of order"}})
    nvim.keys("<C-w>ba")
    nvim.write_question("Second question?<CR>")
    nvim.ending("failed")

    script.reply = lambda call: "Check the length.\n#### Return early."
    nvim.keys("a")
    nvim.write_question("Third question,<C-j>on two lines?<CR>")
    nvim.ending()
    assert "First question?" in mock.calls[-1].prompt
    assert "Third question,\non two lines?" in mock.calls[-1].prompt

    nvim.keys("q:Thought panel<CR>")
    parts = ["First", "by zero", "mean.py", "Second", "Out of order", "two lines", "Return early"]
    places = [nvim.text().index(part) for part in parts]
    assert places == sorted(places)


def test_a_pasted_question_is_kept_until_it_is_asked(nvim, code, mock):
    trace = 'Why?\nTraceback:\n  File "mean.py", line 3'
    nvim.keys("jw:Thought reason<CR>")
    nvim.write_question("")
    nvim.api.api.paste(trace, False, -1)
    nvim.keys("<C-c>")
    assert (len(nvim.windows()), nvim.mode(), nvim.api.funcs.col(".")) == (1, "n", 5)
    nvim.keys(":Thought reason<CR>")
    nvim.write_question("<CR>")
    nvim.ending()
    assert trace in mock.calls[0].prompt
    nvim.keys(":Thought reason<CR>")
    assert nvim.text() == "\n"


@pytest.mark.parametrize(("keys", "in_view"), [("", "Certainly."), ("<C-w>bk", "Step 55")])
def test_the_panel_follows_an_answer_unless_the_user_moved_up(nvim, script, code, keys, in_view):
    steps = "".join(f"Step {number} holds.\n" for number in range(60))
    script.reply, gate = lambda call: [steps, "So it is.\n#### Certainly."], script.hold()
    nvim.keys(":Thought reason --style=full Why?<CR>")
    eventually(lambda: any("Step 58" in panel.in_view for panel in nvim.panels()), 20)
    nvim.keys(keys)
    gate.set()
    nvim.ending()
    assert in_view in nvim.panels()[0].in_view


def test_files_and_images_are_added_by_hand(nvim, code, mock):
    (nvim.work / "rules.docx").write_bytes(docx(p("The mean of nothing is Heron.")))
    (nvim.work / "screen.png").write_bytes((ROOT / "docs/images/neovim-reason.png").read_bytes())
    nvim.keys(":Thought reason --source --image=screen.png<CR>")
    nvim.choose("on disk")
    nvim.answer_prompt("ru<Tab><CR>")
    nvim.choose("Use this")
    eventually(lambda: "mean.py, with rules.docx, screen.png" in nvim.current().title)
    nvim.write_question("What is the mean of nothing?<CR>")
    nvim.ending()
    assert all(part in str(mock.calls[0].body) for part in ("Heron", "data:image/png"))
    assert "rules.docx" in nvim.panel_text()


def test_a_link_leads_to_its_own_file_and_follows_edits(nvim, script):
    script.reply = lambda call: "It divides at line 3 of mean.py.\n#### Yes."
    (nvim.work / "mean.py").write_text(CODE)
    nvim.open("use.py", "from mean import mean\n\n\ndef report():\n    return mean([])\n")
    nvim.keys("G:Thought reason Can mean fail here?<CR>")
    nvim.ending()
    for typed, line in (("", 3), ("ggO# One.<CR># Two.<Esc>", 5)):
        nvim.keys(f"{typed}<C-w>bgg/at line<CR><CR>")
        eventually(lambda: nvim.current().name.endswith("mean.py"))
        assert (nvim.current().line, len(nvim.windows())) == (line, 2)


def test_a_question_with_no_file_searches_the_folder_that_neovim_is_in_now(nvim, script, mock):
    script.reply = answer
    (nvim.work.parent / "other").mkdir()
    (nvim.work.parent / "other/mean.py").write_text(CODE)
    nvim.open("empty.txt", "")
    nvim.wait_for_server()
    nvim.keys(":cd ../other<CR>:Thought reason Where is `mean` defined?<CR>")
    nvim.ending()
    assert "sum(values)" in mock.calls[0].prompt


def test_a_link_to_anything_but_a_file_is_not_opened(nvim):
    run = {"id": "1", "command": "reason", "state": "done", "message": "", "model": ""}
    preview = "See [line 1](term://echo#L1)."
    nvim.lua("require('thought.runs').update(...)", run | {"preview": preview})
    nvim.keys("<C-w>bgg<CR>")
    assert "closed or removed" in eventually(nvim.notices, 20)[0]
    assert not any(buffer.name.startswith("term:") for buffer in nvim.buffers())
