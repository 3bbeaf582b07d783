"""One VS Code serves all of these tests, since it takes ten seconds to start."""

import json
import re
from contextlib import suppress

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from tests.editors.programs import Wiretap, servers_under
from tests.editors.scenes import (
    BASE,
    BOTH,
    CODE,
    DRAFTED,
    LATER,
    MOVED,
    OURS,
    OUTLINE,
    SECTIONS,
    THEIRS,
    answer,
    sections,
)
from tests.editors.vscode import start_vscode
from tests.mock_server import MockServer, Raw
from tests.waiting import eventually
from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.embedded.encoders import EMBEDDER
from thoughtls.server.settings import Settings
from thoughtls.strategies.merge.marks import Version, write_conflict

pytestmark = pytest.mark.editor


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vscode")


@pytest.fixture(scope="module")
def wiretap(folder):
    return Wiretap(folder)


@pytest.fixture(scope="module")
def mock():
    with MockServer() as server:
        yield server


@pytest.fixture(scope="module")
def other():
    """A second local server, which only the model picker may lead to."""
    with MockServer(
        answer_in_one_piece, pages={"/v1/models": {"data": [{"id": "other"}]}}
    ) as server:
        yield server


def answer_in_one_piece(call):
    return "".join(answer(call))


@pytest.fixture(scope="module")
def shared_editor(folder, wiretap, mock, other):
    """Its workspace tries to choose the program, the endpoint and the key."""
    workspace = {
        "thought.path": "no-such-program",
        "thought.baseUrl": f"{other.url}/v1",
        "thought.expand": {"base_url": f"{other.url}/v1"},
        "thought.apiKeyCommand": f"touch {folder / 'ran'}",
    }
    (folder / "work/.vscode").mkdir(parents=True)
    (folder / "work/.vscode/settings.json").write_text(json.dumps(workspace))
    variables = mock.env() | {"THOUGHT_LS_LOCAL_SERVERS": other.url}
    with start_vscode(folder, variables, wiretap.program) as editor:
        yield editor


@pytest.fixture
def vscode(shared_editor, mock, script, wiretap):
    mock.script = script
    mock.calls.clear()
    wiretap.log.write_bytes(b"")
    yield shared_editor
    if mock.streams:
        shared_editor.run("Thought: Cancel")
    shared_editor.close_all()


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


def test_the_server_starts_only_when_needed_and_a_missing_one_is_named(vscode, wiretap):
    vscode.load()
    eventually(lambda: not servers_under(vscode.pid))
    vscode.open("plain.md", OUTLINE)
    with vscode.settings({"thought.path": "no-such-thought-ls"}):
        vscode.run("Thought: Expand Outline")
        expect(vscode.notifications).to_have_text([re.compile("no-such-thought-ls.*pipx install")])
    assert servers_under(vscode.pid) == []

    conflict = write_conflict([Version("a.md", "Pay in May."), Version("b.md", "Pay in June.")])
    vscode.open("saved.md", f"{conflict}\n")
    expect(vscode.problems).to_have_count(1)
    vscode.choose_action("Keep all")
    eventually(lambda: wiretap.text("saved.md") == "Pay in May. Pay in June.\n")


def test_a_draft_fills_in_live_and_lands_as_one_undo_step(vscode, script, wiretap):
    """Reports 8 and 11."""
    outline, drafted = (text.replace("\n", "\r\n") for text in (OUTLINE, DRAFTED))
    gate = start_held_draft(vscode, script, "my plan.md", outline)
    expect(vscode.panel.locator("header")).to_contain_text("Text stays on this machine")
    gate.set()
    eventually(lambda: wiretap.text("plan.md") == drafted)
    expect(vscode.tab("Draft")).to_have_count(0)
    expect(vscode.status).to_have_attribute("aria-label", re.compile("scripted.*tokens", re.DOTALL))
    vscode.press("Control+z")
    eventually(lambda: wiretap.text("plan.md") == outline)


def test_a_workspace_chooses_no_program_endpoint_or_key(vscode, mock, other, folder, wiretap):
    other.calls.clear()
    vscode.new("")
    vscode.run("Thought: Expand Outline")
    vscode.answer("A topic", "a guide to onboarding")
    eventually(lambda: "## " in wiretap.text("Untitled"))
    assert mock.calls
    assert (other.calls, (folder / "ran").exists()) == ([], False)


@pytest.mark.parametrize("pause", [5, 15, 40])
def test_steady_typing_loses_no_key_and_misplaces_no_text(vscode, script, wiretap, pause):
    """Report 5."""
    name = f"typed{pause}.md"
    script.reply, gate = sections, script.hold()
    vscode.open(name, "\n\n" + OUTLINE)
    vscode.press("ArrowDown")
    vscode.press("ArrowDown")
    vscode.run("Thought: Expand Outline")
    expect(vscode.tab("Draft")).to_be_visible()
    vscode.wait_for_focus(name)
    vscode.press("Control+Home")
    typed, previewed = "", 0
    for number in range(1000):
        vscode.type(f"n{number}\n", delay=pause)
        typed += f"n{number}\n"
        previewed += vscode.page.locator("iframe.webview.ready").count()
        if number % 50 == 49:
            # These keys outrun an edit's round trip, and no typist keeps that up.
            vscode.page.wait_for_timeout(200)
        if previewed > 3:
            gate.set()
        if gate.is_set() and not vscode.tab("Draft").count():
            break
    vscode.type("last")
    with suppress(AssertionError):  # The assertion below shows the difference.
        eventually(lambda: wiretap.text(name) == f"{typed}last\n\n{DRAFTED}")
    assert wiretap.text(name) == f"{typed}last\n\n{DRAFTED}"


def test_a_key_pressed_after_a_draft_does_not_overwrite_it(vscode, script, wiretap):
    script.reply = lambda call: "They flow."
    vscode.new("rivers")
    vscode.run("Thought: Expand Outline with Options…")
    vscode.tick("Tick any", "One ordinary call")
    vscode.press("Enter")
    eventually(lambda: wiretap.text("Untitled") == "rivers\n\nThey flow.")
    vscode.type("!")
    eventually(lambda: wiretap.text("Untitled") == "rivers\n\nThey flow.!")


def test_the_draft_goes_to_the_document_that_asked(vscode, script, wiretap):
    """Report 4."""
    gate = start_held_draft(vscode, script, "first.md")
    vscode.open("second.md", OUTLINE)
    gate.set()
    eventually(lambda: wiretap.text("first.md") == DRAFTED)
    vscode.wait_for_focus("second.md")
    assert wiretap.text("second.md") == OUTLINE


@pytest.mark.parametrize("by", ["palette", "button"])
def test_cancel_closes_the_streams_and_changes_nothing(vscode, script, mock, wiretap, by):
    """Report 13."""
    start_held_draft(vscode, script, f"{by}.md")
    if by == "palette":
        vscode.run("Thought: Cancel")
    else:
        vscode.button("Cancel").click()
    eventually(lambda: not mock.streams)
    expect(vscode.tab("Draft")).to_have_count(0)
    assert (wiretap.text(f"{by}.md"), len(mock.calls)) == (OUTLINE, 2)


def test_expand_options_and_source_documents(vscode, mock, wiretap):
    vscode.open("notes.md", "The freeze is called Operation Heron.\n")
    vscode.open("options.md", OUTLINE)
    vscode.run("Thought: Expand Outline with Options…")
    vscode.tick("Tick any", "Checklist", "Long", "Brief", "Polish", "Use notes.md")
    vscode.press("Enter")
    eventually(lambda: "- [ ] " in wiretap.text("options.md"))
    [argument] = wiretap.arguments("outlineExpand")
    assert (argument["length"], argument["polish"]) == ("brief", True)
    assert "Operation Heron" in mock.calls[0].prompt


def test_a_code_action_redoes_one_section(vscode, script, wiretap):
    script.reply = sections
    vscode.open("redo.md", OUTLINE)
    vscode.run("Thought: Expand Outline")
    eventually(lambda: wiretap.text("redo.md") == DRAFTED)
    script.reply = lambda call: "Lock the main branch."
    vscode.click_word("Monday", "redo.md")
    vscode.choose_action("Redo")
    redone = DRAFTED.replace("".join(SECTIONS["Freeze"]), "Lock the main branch.")
    eventually(lambda: wiretap.text("redo.md") == redone)


def test_an_answer_streams_beside_the_code_and_can_be_followed_and_copied(vscode, script, mock):
    gate = script.hold()
    ask(vscode, script, "mean.py")
    expect(vscode.panel.locator("main")).to_contain_text("length 0")
    gate.set()
    expect(vscode.panel.locator("strong")).to_have_text("It divides by zero.")
    vscode.wait_for_focus("mean.py")

    vscode.button("Copy").click()
    eventually(lambda: "by zero" in vscode.page.evaluate("navigator.clipboard.readText()"))
    vscode.panel.get_by_role("link", name="line 3", exact=True).click()
    expect(vscode.cursor).to_contain_text("Ln 3,")

    vscode.button("Ask a follow-up").click()
    vscode.answer("follow-up", "How do I fix it?")
    eventually(lambda: "How do I fix it?" in mock.calls[-1].prompt)
    assert "Why does it fail?" in mock.calls[-1].prompt
    script.reply = lambda call: "#### At length, then."
    vscode.button("Explain in full").click()
    expect(vscode.panel.locator("main")).to_contain_text("At length, then.")
    expect(vscode.tab("Answer")).to_have_count(1)


def test_a_selection_its_problems_and_options_reach_the_server(vscode, script, mock, wiretap):
    """Report 7."""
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
    expect(vscode.panel.locator("main img, main a:not([data-line])")).to_have_count(0)

    script.reply = lambda call: Raw(400, {"error": {"message": lures}})
    vscode.button("Explain in full").click()
    expect(vscode.panel.locator("#message")).to_contain_text("a.png")
    expect(vscode.panel.locator("header img, header a")).to_have_count(0)
    expect(vscode.notifications).to_have_count(0)


def test_two_untitled_documents_merge_into_a_third(vscode, wiretap):
    """Report 10."""
    vscode.new(OURS)
    vscode.new(THEIRS)
    vscode.run("Thought: Merge Documents with Options…")
    vscode.tick("two or more", "Untitled-1", "Untitled-2")
    vscode.press("Enter")
    vscode.tick("Tick any", "Separate documents")
    vscode.press("Enter")
    merged = eventually(lambda: wiretap.text("untitled:.*merged"))
    assert all(part in merged for part in ("30 days", "60 days", "office 📦", "intranet"))
    expect(vscode.tab("merged")).to_have_class(re.compile("dirty"))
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
    vscode.run("Thought: Merge Documents with Options…")
    vscode.tick("two or more", "ours.md", "theirs.md")
    vscode.press("Enter")
    vscode.tick("Tick any", "Separate documents", "Prefer theirs.md", "Open a report")
    vscode.press("Enter")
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
    eventually(lambda: wiretap.text("untitled:.*merged") == BOTH)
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
    vscode.run("Thought: Merge Documents with Options…")
    vscode.tick("two or more", "ours.md", "theirs.md")
    vscode.press("Enter")
    vscode.tick("Tick any", "Versions of one document", "Open a review page")
    vscode.press("Enter")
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
    vscode.tab("^Review$").click(button="middle")


def test_files_selected_in_the_explorer_merge_and_the_result_can_be_recalled(vscode, wiretap):
    for name, text in (("a1.md", OURS), ("a2.md", OURS.replace("\n", "\r\n"))):
        (vscode.work / name).write_bytes(text.encode())
    vscode.page.get_by_role("tree", name="Files Explorer").hover()
    vscode.page.get_by_role("button", name="Refresh Explorer").click()
    first, second = (vscode.page.get_by_role("treeitem", name=name) for name in ("a1.md", "a2.md"))
    first.click()
    second.click(modifiers=["Control"])
    second.click(button="right")
    vscode.menu("Merge Documents")
    eventually(lambda: wiretap.text("untitled:.*merged") == OURS)
    vscode.run("Thought: Show Last Result")
    vscode.wait_for_focus("Untitled")
    eventually(lambda: wiretap.text("untitled:Untitled") == OURS)


def test_the_engine_can_be_stopped(vscode, cache):
    # Playwright has this thread's event loop.
    with start_blocking_portal() as portal:
        portal.call(EMBEDDER.encode, Settings(cache_dir=cache), ["Starts the engine."])
    vscode.run("Thought: Stop Engine")
    expect(vscode.page.locator(".statusbar")).to_contain_text("The engine has stopped.")
    assert not link.Folder(cache).is_taken()


def test_a_crashed_server_restarts(vscode, script, wiretap):
    gate = start_held_draft(vscode, script, "crash.md")
    servers_under(vscode.pid)[0].kill()
    expect(vscode.panel.locator("#message")).to_contain_text("The server stopped")
    eventually(lambda: len(wiretap.sent("textDocument/didOpen")) > 1)
    gate.set()
    vscode.run("Thought: Expand Outline")
    eventually(lambda: wiretap.text("crash.md") == DRAFTED)


def test_a_stored_key_stays_with_its_endpoint(vscode, script, mock, other, folder, wiretap):
    """Report 23."""
    with vscode.settings({"thought.provider": "openai", "thought.baseUrl": f"{mock.url}/v1"}):
        vscode.run("Thought: Set API Key")
        expect(vscode.box).to_have_attribute("type", "password")
        vscode.type("sk-dummy-123456\n")
        ask(vscode, script, "key.py")
        expect(vscode.button("Copy")).to_be_visible()
        assert mock.calls[0].headers["authorization"] == "Bearer sk-dummy-123456"

        vscode.run("Thought: Choose Model")
        expect(vscode.page.locator(".quick-input-list")).to_contain_text("SmolLM3")
        vscode.answer("Now .*scripted", "other")
        expect(vscode.status).to_contain_text("other")
        vscode.button("Explain in full").click()
        assert "authorization" not in eventually(lambda: other.calls)[0].headers
        written = [path for path in (folder / "user").rglob("*") if path.is_file()]
        assert [path for path in written if b"sk-dummy" in path.read_bytes()] == []
