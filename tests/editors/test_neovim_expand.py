import time

import pytest

from tests.editors.scenes import DRAFTED, OUTLINE, sections
from tests.mock_server import Say
from tests.waiting import eventually

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]


def start_held_draft(nvim, script, text=OUTLINE, keys=":Thought expand<CR>"):
    script.reply, gate = sections, script.hold()
    buffer = nvim.open("plan.md", text)
    nvim.keys(keys)
    eventually(lambda: all(word in nvim.panel_text() for word in ("Monday", "packages")))
    return buffer, gate


def test_sections_fill_in_together_and_land_at_once(nvim, script):
    buffer, gate = start_held_draft(nvim, script)
    assert (nvim.current().number, nvim.text()) == (buffer, OUTLINE)
    assert "scripted (local)" in nvim.panels()[0].title
    gate.set()
    run = nvim.ending()
    assert (nvim.text(), nvim.panels()) == (DRAFTED, [])
    assert "tokens" in run["message"]
    assert eventually(nvim.status) == f"scripted (local) · {run['message']}"


def test_crlf_and_emoji_survive(nvim, script):
    script.reply = sections
    nvim.open("my plan.md", OUTLINE.replace("\n", "\r\n"))
    nvim.keys("VG:Thought expand<CR>")
    nvim.ending()
    nvim.keys(":write<CR>")
    saved = nvim.work / "my plan.md"
    eventually(lambda: saved.read_bytes() == DRAFTED.replace("\n", "\r\n").encode())


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        ("", ":Thought expand --route=direct rivers<CR>", "They flow.\n"),
        (
            "rivers\n\nEnd.\n",
            ":Thought expand --route=direct<CR>",
            "rivers\n\nThey flow.\n\nEnd.\n",
        ),
        ("\nrivers\n", "j:Thought expand --route=direct<CR>", "\nrivers\n\nThey flow.\n"),
        ("rivers", "v$:Thought expand --route=direct<CR>", "rivers\n\nThey flow.\n"),
        (
            "TODO: rivers (Bob)\n",
            "frve:Thought expand --route=direct<CR>",
            "TODO: rivers (Bob)\n\nThey flow.\n",
        ),
    ],
)
def test_a_draft_lands_exactly_at_the_edges(nvim, script, mock, text, keys, expected):
    script.reply = lambda call: "They flow."
    nvim.open("a.md", text)
    nvim.keys(keys)
    nvim.ending()
    assert nvim.text() == expected
    assert "rivers" in mock.calls[0].prompt


def test_one_undo_removes_a_draft_of_many_chunks(nvim, script):
    script.reply = lambda call: [f"Word{number} " for number in range(500)] + ["end."]
    nvim.open("a.md", "Intro.\n")
    nvim.keys("o<CR>rivers<Esc>:Thought expand --route=direct<CR>")
    nvim.ending()
    assert "Word499" in nvim.text()
    nvim.keys("u")
    assert nvim.text() == "Intro.\n\nrivers\n"
    nvim.keys("u")
    assert nvim.text() == "Intro.\n"


def test_steady_typing_loses_no_key_and_undo_stays_sound(nvim, script):
    _, gate = start_held_draft(nvim, script, "\n\n" + OUTLINE, "3G:Thought expand<CR>")
    nvim.keys("ggi")
    typed = ""
    for number in range(400):
        if number == 5:
            gate.set()
        nvim.keys(f"n{number}<CR>")
        typed += f"n{number}\n"
        if nvim.lua("return #runs"):
            break
        time.sleep(0.03)
    nvim.keys("last<Esc>")
    nvim.ending()
    assert nvim.text() == f"{typed}last\n\n{DRAFTED}"
    nvim.keys("uu")
    assert nvim.text().endswith(OUTLINE)
    nvim.keys("u")
    assert nvim.text() == "\n\n" + OUTLINE


def test_typing_inside_a_pending_section_is_kept(nvim, script):
    _, gate = start_held_draft(nvim, script)
    nvim.keys("3Go<CR>My own note.<Esc>")
    gate.set()
    nvim.ending()
    freeze, ship = nvim.text().split("## Ship")
    assert "\nMy own note.\n" in freeze
    assert "Tag the branch." in freeze
    assert ship == DRAFTED.split("## Ship")[1]


def test_typing_while_the_server_starts_does_not_move_the_target(nvim, script):
    script.reply = sections
    nvim.open("a.md", "Intro.\n\n" + OUTLINE)
    nvim.keys("3G:Thought expand<CR>ggOOne.<CR><CR>Two.<CR><Esc>")
    nvim.ending()
    assert nvim.text() == "One.\n\nTwo.\n\nIntro.\n\n" + DRAFTED


def test_the_draft_goes_to_the_buffer_that_asked(nvim, script):
    first, gate = start_held_draft(nvim, script)
    second = nvim.open("b.md", OUTLINE)
    gate.set()
    nvim.ending()
    assert (nvim.text(first), nvim.text(second)) == (DRAFTED, OUTLINE)
    assert nvim.current().number == second


def test_two_runs_in_one_buffer_both_land(nvim, script):
    script.reply, gate = sections, script.hold()
    nvim.open("a.md", OUTLINE)
    nvim.keys(":3Thought expand<CR>")
    eventually(lambda: "Monday" in nvim.panel_text())
    script.reply = lambda call: Say(sections(call))
    nvim.keys(":5Thought expand<CR>")
    nvim.ending()
    assert len(nvim.panels()) == 1
    gate.set()
    nvim.ending()
    assert nvim.text() == DRAFTED


def test_undone_text_stays_gone(nvim, script):
    keys = "o<CR>" + OUTLINE.strip().replace("\n", "<CR>") + "<Esc>3G:Thought expand<CR>"
    buffer, gate = start_held_draft(nvim, script, "Intro.\n", keys)
    nvim.keys("u")
    gate.set()
    nvim.ending()
    assert nvim.text(buffer) == "Intro.\n"
    assert nvim.api.vvars["errmsg"] == ""
    assert any(DRAFTED in other.text for other in nvim.buffers())


@pytest.mark.parametrize(
    "keys", [[":Thought cancel<CR>"], ["<Plug>(thought-cancel)"], ["<C-w>b", "<C-c>"]]
)
def test_cancel_closes_the_streams_and_changes_nothing(nvim, script, mock, keys):
    buffer, _ = start_held_draft(nvim, script)
    for key in keys:
        nvim.keys(key)
    nvim.ending("cancelled")
    eventually(lambda: not mock.streams)
    assert (nvim.text(buffer), nvim.panels(), len(mock.calls)) == (OUTLINE, [], 2)


@pytest.mark.parametrize(
    ("keys", "state", "remark"),
    [
        (":new<CR>:bwipeout plan.md<CR>", "done", "it is in draft.md"),
        (":setlocal nomodifiable<CR>", "done", "it is in draft.md"),
        (":set nomodifiable<CR>", "failed", "refused the result"),
    ],
)
def test_a_draft_that_cannot_land_is_kept(nvim, script, keys, state, remark):
    _, gate = start_held_draft(nvim, script)
    nvim.keys(keys)
    gate.set()
    assert remark in nvim.ending(state)["message"]
    nvim.keys(":Thought last<CR>")
    eventually(lambda: (shown := nvim.current()).text.startswith(DRAFTED) and not shown.name)
    assert [(path.name, path.read_text()) for path in nvim.work.iterdir()] == [("plan.md", OUTLINE)]


def test_skeleton_first_then_expand_it(nvim, mock):
    nvim.keys(":Thought expand --skeleton --points=3<CR>")
    nvim.answer_prompt("a guide to onboarding<CR>")
    nvim.ending()
    skeleton = [line for line in nvim.text().splitlines() if line]
    assert [line.split()[0] for line in skeleton] == ["#", "##", "##", "##"]
    nvim.keys(":%Thought expand --checklist<CR>")
    nvim.ending()
    assert [line for line in nvim.text().splitlines() if line.startswith("#")] == skeleton
    assert nvim.text().count("\n- [ ] ") >= 3


def test_options_and_source_buffers_reach_the_server(nvim, mock, wiretap):
    nvim.open("team notes.md", "The freeze is called Operation Heron.\n")
    nvim.open("a.md", OUTLINE)
    nvim.keys(r":Thought expand --polish --length=brief --source=team\ notes.md<CR>")
    nvim.ending()
    [argument] = wiretap.arguments("outlineExpand")
    assert (argument["polish"], argument["length"]) == (True, "brief")
    assert any("Operation Heron" in call.prompt for call in mock.calls)


def test_a_code_action_redoes_one_section(nvim, script):
    script.reply = lambda call: "Lock the main branch."
    nvim.open("a.md", DRAFTED)
    nvim.keys("5G")
    nvim.choose_action("Redo")
    nvim.ending()
    assert nvim.text() == DRAFTED.replace(
        "Stop merging on Monday 🧊. Tag the branch.", "Lock the main branch."
    )


@pytest.mark.model
@pytest.mark.timeout(180)
def test_unused_facts_are_listed_and_unsupported_sentences_are_hints(nvim, script):
    fact, claim = "The budget has a ceiling of 9,000.", "Auditors inspect the office unannounced."
    script.reply = lambda call: f"{fact} {claim}"
    (nvim.work / "notes.md").write_text(f"- {fact}\n- The cat likes warm milk.\n")
    nvim.open("a.md", "# Plan\n\n## Budget\n\n## Team\n\nMine.\n")
    nvim.keys(":3Thought expand --source=notes.md<CR>")
    nvim.ending(seconds=120)
    [panel] = nvim.panels()
    assert "leaves out (1)\n\n- The cat likes warm milk." in panel.in_view
    assert claim in panel.in_view

    eventually(lambda: nvim.lua("return vim.diagnostic.count(0)[vim.diagnostic.severity.HINT]"))
    nvim.keys("gg]d")
    assert nvim.api.eval("getline('.')[col('.') - 1 :]") == claim
