"""A draft that lands while the user is typing, selecting or saving."""

import pytest

from tests.editors.scenes import DRAFTED, OUTLINE, sections
from tests.editors.test_neovim_expand import start_held_draft
from tests.waiting import eventually

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]


@pytest.mark.parametrize(
    ("text", "before", "after", "old", "new"),
    [
        (OUTLINE, "3GA the bra", "nch", "## Freeze", "## Freeze the branch"),
        (OUTLINE, "GA it to", "day", "## Ship", "## Ship it today"),
        (OUTLINE.strip(), "GA it to", "day", "## Ship", "## Ship it today"),
        (OUTLINE, "GI", "#", "## Ship", "### Ship"),
    ],
    ids=["heading", "last line", "no final line end", "start of a line"],
)
def test_typing_goes_on_where_it_was(nvim, script, text, before, after, old, new):
    _, gate = start_held_draft(nvim, script, text)
    nvim.keys(before)
    gate.set()
    nvim.ending()
    nvim.keys(f"{after}<Esc>")
    assert nvim.text() == DRAFTED.replace(old, new)


def test_a_sentence_typed_during_deepen_stays_whole(nvim, script, mock):
    script.reply, gate = lambda call: ["Warn", " the support team."], script.hold()
    nvim.open("a.md", DRAFTED)
    nvim.keys("5G")
    nvim.choose_action("Deepen")
    eventually(lambda: mock.streams)
    nvim.keys("A Then res")
    gate.set()
    nvim.ending()
    nvim.keys("t.<Esc>")
    assert nvim.text() == DRAFTED.replace(
        "branch.\n", "branch. Then rest.\n\nWarn the support team.\n"
    )


@pytest.mark.parametrize("select", ["ggvG$", "ggVG", "gggH<C-o>G"])
def test_a_selection_ends_rather_than_grow_over_the_draft(nvim, script, select):
    _, gate = start_held_draft(nvim, script)
    nvim.keys(select)
    gate.set()
    nvim.ending()
    assert nvim.mode() == "n"
    nvim.keys("d<Esc>")
    assert nvim.text() == DRAFTED


@pytest.mark.parametrize(
    ("select", "gone"),
    [
        ("GkVj", "One.\nTwo.\n"),
        ("5Gwv$h", "Ship"),
        ("5Gwve<C-g>", "Ship"),
        ("3GV", "## Freeze\n"),
    ],
)
def test_a_selection_beside_the_draft_keeps_its_text(nvim, script, select, gone):
    below = "\n# Notes\n\nOne.\nTwo.\n"
    _, gate = start_held_draft(nvim, script, OUTLINE + below, ":1,5Thought expand<CR>")
    nvim.keys(select)
    gate.set()
    nvim.ending()
    nvim.keys("<Del>")
    assert nvim.text() == (DRAFTED + below).replace(gone, "")


def test_expanding_twice_gives_one_body_a_section(nvim, script):
    _, gate = start_held_draft(nvim, script)
    nvim.keys(":Thought expand<CR>:%Thought expand<CR>")
    eventually(lambda: len(nvim.panels()) == 2)
    gate.set()
    nvim.ending()
    nvim.ending()
    assert nvim.text() == DRAFTED


def test_a_deleted_heading_is_reported_truly_and_in_full(nvim, script):
    _, gate = start_held_draft(nvim, script)
    nvim.keys("3Gdj")
    gate.set()
    message = nvim.ending()["message"]
    assert "Tell every customer." in nvim.text()
    assert "could not go" not in message
    assert message in nvim.panel_text()


@pytest.mark.parametrize(
    ("start", "save"), [(":enew", ":write"), (":edit plan.md", ":saveas"), (":enew", ":file")]
)
def test_a_draft_follows_its_buffer_to_a_new_name(nvim, script, start, save):
    script.reply, gate = sections, script.hold()
    typed = OUTLINE.strip().replace("\n", "<CR>")
    nvim.keys(f"{start}<CR>i{typed}<Esc>:%Thought expand<CR>")
    eventually(lambda: "Monday" in nvim.panel_text(), 20)
    nvim.keys(f"{save} named.md<CR>")
    gate.set()
    nvim.ending()
    [window] = nvim.windows()
    assert (window.name, window.text) == (str(nvim.work / "named.md"), DRAFTED)


def test_a_run_can_end_while_the_command_line_window_is_open(nvim, script):
    buffer, gate = start_held_draft(nvim, script)
    nvim.keys("q:")
    gate.set()
    eventually(lambda: nvim.text(buffer) == DRAFTED)
    nvim.keys(":quit<CR>")
    nvim.ending()
    assert (len(nvim.windows()), nvim.api.vvars["errmsg"]) == (1, "")
