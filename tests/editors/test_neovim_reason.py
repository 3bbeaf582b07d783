import pytest

from tests.editors.scenes import CODE, answer
from tests.mock_server import Raw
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
    assert (nvim.api.current.buffer, nvim.text()) == (code, CODE)
    assert "**It divides by zero.**\n\n- Empty list" in nvim.panel_text()
    assert "file://" not in nvim.panel_text()

    shown = nvim.text(nvim.focus_right())
    nvim.keys('"aY/line 3<CR><CR>')
    assert nvim.api.funcs.getreg("a").strip() == shown[shown.index("**It") :].strip()
    assert (nvim.api.current.buffer, nvim.api.current.window.cursor[0]) == (code, 3)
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
    """Reports 2 and 7."""
    nvim.keys(keys)
    nvim.wait_for_prompt()
    nvim.keys("What is this?<CR>")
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
    nvim.keys("3Gww")
    nvim.choose_action("Explain")
    nvim.ending()
    assert "possible zero divisor" in mock.calls[0].prompt
    assert "It divides by zero." in nvim.panel_text()


def test_follow_up_and_explain_in_full_outlive_the_buffer(nvim, code, mock):
    """Report 29."""
    nvim.keys(":Thought reason Why does it fail?<CR>")
    nvim.ending()
    nvim.keys(":new<CR>:bwipeout mean.py<CR><C-w>ba")
    nvim.wait_for_prompt()
    nvim.keys("How do I fix it?<CR>")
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
    """Report 23."""
    script.reply = lambda call: Raw(401, {"error": {"message": "100% bad: sk-dummy-123456"}})
    nvim.lua("require('thought').setup({ settings = { api_key = 'sk-dummy-123456' } })")
    nvim.keys(":Thought reason Why?<CR>")
    run = nvim.ending("failed")
    assert nvim.panel_text().startswith(run["message"])
    assert not nvim.api.api.get_mode()["blocking"]
    shown = nvim.panel_text() + nvim.health() + nvim.api.command_output("messages")
    assert "sk-dummy" not in shown


def test_an_answer_is_never_treated_as_a_document(nvim, script, code):
    script.reply = lambda call: "vim: set tabstop=3 :\n#### ![x](http://127.0.0.1:1/x.png)"
    nvim.keys(":Thought reason Why?<CR>")
    nvim.ending()
    options = nvim.focus_right().options
    assert (options["filetype"], options["tabstop"], options["modifiable"]) == ("thought", 8, False)


def test_asking_leaves_the_keyword_key_alone(nvim, code):
    nvim.open("mean.c", "int zero;\n")
    nvim.keys(":Thought reason Why?<CR>")
    nvim.ending()
    assert nvim.api.funcs.maparg("K", "n") == ""
