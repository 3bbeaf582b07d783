import pytest

from tests.waiting import eventually

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]

BROKEN = "def mean(values):\n    return sum(values) / len(values)\n"
FIXED = "def mean(values):\n    return sum(values) / max(len(values), 1)\n"
LINT = """
vim.diagnostic.set(vim.api.nvim_create_namespace("linter"), 0, {
  { lnum = 1, col = 11, message = "possible zero divisor" },
})
"""


@pytest.fixture
def code(nvim, script):
    script.reply = lambda call: (
        f"Guard the divisor.\n```python\n{FIXED}```\n#### Divide by 1 or more."
    )
    return nvim.open("mean.py", BROKEN)


def ask_for_a_fix(nvim):
    nvim.keys(":%Thought reason --diff Handle an empty list<CR>")
    nvim.ending()


def test_one_key_shows_a_fix_and_another_applies_it_as_one_undo_step(nvim, code):
    ask_for_a_fix(nvim)
    nvim.keys('ggOimport math<Esc><C-w>b"aCd')
    eventually(lambda: nvim.api.eval("&diff"))
    before, after = (f"import math\n{text}" for text in (BROKEN, FIXED))
    assert [window.text for window in nvim.windows()] == [before, after]
    assert (nvim.text(code), nvim.api.funcs.getreg("a")) == (before, FIXED)

    nvim.keys("p")
    eventually(lambda: nvim.current().filetype == "thought")
    assert (nvim.text(code), nvim.api.funcs.tabpagenr("$")) == (after, 1)
    nvim.keys("<C-w>tu")
    assert nvim.text() == before


def test_a_fix_is_refused_once_its_lines_have_changed(nvim, code):
    ask_for_a_fix(nvim)
    nvim.keys("GA  # mine<Esc><C-w>bp")
    assert "changed" in eventually(nvim.notices)[0]
    assert nvim.text(code) == BROKEN.replace(")\n", ")  # mine\n")


def test_a_diagnostic_has_a_fix_action(nvim, code):
    nvim.lua(LINT)
    nvim.keys("G")
    nvim.choose_action("Fix “possible")
    nvim.ending()
    nvim.keys(":Thought apply<CR>")
    eventually(lambda: nvim.text() == FIXED)
