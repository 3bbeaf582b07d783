"""Drafting over LSP. "Report N" names a fault that users of a similar tool reported."""

import threading

import pytest

from tests.lsp_client import Client, span
from tests.mock_server import Raw, Say
from tests.scripts import helpful, section_title
from tests.waiting import eventually

DRAFT = "# Goals\n\nAbout Goals.\n\n# Owners\n\nAbout Owners.\n\n# Risks\n\nAbout Risks."
BELOW_TITLE = DRAFT.replace("# ", "## ")
OUTLINE = "# Plan\n\n## Scope\n\n## Budget\n"
FILLED = "# Plan\n\n## Scope\n\nAbout Scope.\n\n## Budget\n\nAbout Budget.\n"


@pytest.fixture
def gate(mock):
    """Holds every section after its first word."""
    event = threading.Event()
    mock.script = lambda call: Say(helpful(call), gate=event if section_title(call) else None)
    return event


def start_held(client, mock, text=OUTLINE, streams=2):
    uri = client.open("a.md", text)
    run = client.start("outlineExpand", uri=uri, range=span(0))
    eventually(lambda: len(mock.streams) == streams)
    return uri, run


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("", span(0), f"# Launch\n\n{BELOW_TITLE}\n"),
        ("\nrest\n", span(0), f"{DRAFT}\n\nrest\n"),
        ("first\n\nrest\n", span(1), f"first\n\n{DRAFT}\n\nrest\n"),
        ("# Notes\nend", span(1, 3), f"# Notes\nend\n\n{BELOW_TITLE}"),
    ],
)
def test_a_topic_lands_at_the_cursor(client, text, at, expected):
    uri = client.open("a.md", text)
    ending = client.expand(uri, at, prompt="Launch")
    assert client.texts[uri] == expected
    assert ending["state"] == "done"
    assert "4 calls" in ending["message"]


def test_a_range_past_the_line_end_is_clamped(client, mock):
    uri = client.open("a.md", "abc\n\nother\n")
    client.expand(uri, span(0, 0, 0, 2147483647))
    assert mock.calls[0].last.endswith("List the sections for: abc")


def test_the_rest_of_a_partly_selected_line_survives(client, mock):
    uri = client.open("a.md", "TODO: launch plan (Q3)\n")
    client.expand(uri, span(0, 6, 0, 17))
    assert mock.calls[0].last.endswith("List the sections for: launch plan")
    assert client.texts[uri] == f"TODO: launch plan (Q3)\n\n{DRAFT}\n"


def test_one_character_is_a_cursor(client):
    uri = client.open("a.md", OUTLINE)
    client.expand(uri, span(0, 2, 0, 3))
    assert client.texts[uri] == FILLED


def test_only_the_buffer_that_was_asked_changes(client, mock, gate):
    uri, run = start_held(client, mock)
    other = client.open("b.md", OUTLINE)
    assert "Thought: Cancel" in client.actions(other, span(0))
    gate.set()
    client.ending(run)
    assert (client.texts[uri], client.texts[other]) == (FILLED, OUTLINE)


def test_typing_above_and_inside_loses_nothing(client, mock, gate):
    uri, run = start_held(client, mock)
    client.change(uri, "one\ntwo\nthree\n# Plan\n\n## Scope of work\nmine\n\n## Budget\n")
    gate.set()
    assert client.ending(run)["line"] == 3
    assert client.texts[uri] == (
        "one\ntwo\nthree\n# Plan\n\n## Scope of work\n\nAbout Scope.\n\nmine\n\n"
        "## Budget\n\nAbout Budget.\n"
    )


def test_a_stale_edit_is_computed_again(client):
    uri = client.open("a.md", OUTLINE)
    keys = ["c\n", "b\n", "a\n"]
    client.before_edit = lambda: (
        client.change(uri, keys.pop() + client.texts[uri]) if keys else True
    )
    client.expand(uri, span(0))
    assert client.texts[uri] == "c\nb\na\n" + FILLED


def test_two_runs_in_one_buffer_both_land(client, mock):
    first = threading.Event()
    mock.script = lambda call: Say(helpful(call), gate=first if "Scope" in call.last else None)
    uri = client.open("a.md", OUTLINE)
    slow = client.start("outlineExpand", uri=uri, range=span(2))
    client.expand(uri, span(4))
    first.set()
    client.ending(slow)
    assert client.texts[uri] == FILLED


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 17), ("utf-16", 12), ("utf-32", 11)])
def test_every_position_encoding(mock, tmp_path, encoding, start):
    with Client(tmp_path, mock.env(), encoding) as client:
        assert client.server["capabilities"]["positionEncoding"] == encoding
        uri = client.open("a.md", 's = "😀μ漢"; xy z\n')
        client.expand(uri, span(0, start, 0, start + 2))
        assert "List the sections for: xy\n" in mock.calls[0].last + "\n"
        assert client.texts[uri] == f's = "😀μ漢"; xy z\n\n{DRAFT}\n'


@pytest.mark.parametrize(("mark", "line_end"), [("", "\r\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_line_ends_and_a_byte_order_mark_are_kept(client, mark, line_end):
    uri = client.open("a.md", mark + OUTLINE.replace("\n", line_end))
    client.expand(uri, span(0))
    assert client.texts[uri] == mark + FILLED.replace("\n", line_end)


def test_two_spellings_of_a_uri_are_one_buffer(client):
    uri = client.open("file:///c%3A/My%20Docs/a.md", OUTLINE)
    client.expand("file:///C:/My%20Docs/a.md", span(0))
    assert client.texts[uri] == FILLED


def test_many_chunks_make_one_edit(client, mock):
    mock.script = lambda call: Say(["Word", *[" word"] * 499, "."])
    uri = client.open("a.md", OUTLINE)
    client.expand(uri, span(0))
    assert client.edits_applied == 1
    assert client.texts[uri].count("ord") == 1000


def test_the_preview_fills_in_while_the_buffer_waits(client, mock, gate):
    uri, run = start_held(client, mock)
    client.wait(lambda: client.runs[run]["preview"].count("About") == 2)
    assert client.texts[uri] == OUTLINE
    assert (client.runs[run]["model"], client.runs[run]["local"]) == ("scripted", True)


def test_an_undone_outline_stays_gone(client, mock, gate):
    uri, run = start_held(client, mock)
    client.change(uri, "")
    gate.set()
    assert "draft.md" in client.ending(run)["message"]
    assert (client.texts[uri], client.texts[client.shown[0]]) == ("", FILLED)


@pytest.mark.parametrize("how", ["command", "progress", "request"])
def test_cancel_closes_every_stream(mock, tmp_path, gate, how):
    text = "".join(f"- point {letter}\n" for letter in "abcdefgh")
    with Client(tmp_path, mock.env() | {"THOUGHT_LS_CONCURRENCY": "4"}) as client:
        argument = {"uri": client.open("a.md", text), "range": span(0), "wait": how == "request"}
        request = client.send_request(
            "workspace/executeCommand", command="thought.outlineExpand", arguments=[argument]
        )
        eventually(lambda: len(mock.streams) == 4)
        (run,) = client.runs
        if how == "command":
            client.execute("cancel")
        elif how == "progress":
            client.notify("window/workDoneProgress/cancel", token=run)
        else:
            client.notify("$/cancelRequest", id=request)
        assert client.ending(run)["state"] == "cancelled"
        eventually(lambda: not mock.streams)
        assert (len(mock.calls), client.edits_applied) == (4, 0)


@pytest.mark.parametrize(
    "fault", [Say("Half a", finish="length"), Say("Half a", finish=None), Raw(500)]
)
def test_a_failed_point_keeps_its_line(client, mock, fault):
    mock.script = lambda call: fault if section_title(call) == "Scope" else helpful(call)
    uri = client.open("a.md", OUTLINE)
    ending = client.expand(uri, span(0))
    assert client.texts[uri] == FILLED.replace("About Scope.\n\n", "")
    assert (ending["state"], ending["result"]["complete"]) == ("incomplete", False)
    assert '"Scope"' in ending["message"]


def test_a_slow_model_never_blocks_the_editor(client, mock, gate):
    uri, run = start_held(client, mock)
    assert "Thought: Expand outline" in client.actions(uri, span(0))
    assert client.runs[run]["state"] == "running"
    gate.set()
    assert client.ending(run)["state"] == "done"


def test_a_refused_edit_is_a_failure_and_the_text_is_kept(client):
    uri = client.open("a.md", OUTLINE)
    client.before_edit = lambda: False
    assert client.expand(uri, span(0))["state"] == "failed"
    assert client.execute("lastResult")["text"] == FILLED
    client.choose(client.actions(uri, span(5))["Thought: Insert the last result here"])
    assert FILLED in client.texts[uri]


def test_an_edit_that_is_dropped_but_called_applied_is_noticed(mock, tmp_path):
    with Client(tmp_path, mock.env(), options={}) as client:
        uri, apply = client.open("a.md", OUTLINE), client.apply

        def drop_once(edit):
            client.apply = apply
            client.change(uri, "typed\n" + OUTLINE)
            return True

        client.apply = drop_once
        client.execute("outlineExpand", uri=uri, range=span(0), wait=True)
        assert client.texts[client.shown[0]] == FILLED


def test_closing_the_buffer_moves_the_draft_and_writes_nothing(client, mock, gate, tmp_path):
    uri, run = start_held(client, mock)
    client.close(uri)
    gate.set()
    assert client.ending(run)["state"] == "done"
    assert client.texts[client.shown[0]] == FILLED
    assert not list(tmp_path.iterdir())


def test_redo_never_overwrites_what_the_user_typed(client, mock, gate):
    uri = client.open("a.md", FILLED.replace("About Scope", "Old"))
    run = client.choose(client.actions(uri, span(4))["Thought: Redo this section"])["run"]
    eventually(lambda: mock.streams)
    client.replace(uri, "Old", "Old, and mine")
    gate.set()
    client.ending(run)
    assert client.texts[uri] == FILLED.replace("About Scope", "Old, and mine")
    assert client.texts[client.shown[0]] == "## Scope\n\nAbout Scope.\n"


def test_outline_first_then_edit_then_expand(client):
    uri = client.open("a.md", "# Plan\n")
    client.ending(
        client.choose(client.actions(uri, span(0))["Thought: Write the outline only"])["run"]
    )
    assert client.texts[uri] == "# Plan\n\n## Goals\n\n## Owners\n\n## Risks\n"
    client.change(uri, OUTLINE)
    client.expand(uri, span(0))
    assert client.texts[uri] == FILLED


@pytest.mark.model
def test_other_buffers_are_source_material(client, mock, embedder):
    notes = client.open("untitled:Untitled-1", "The budget is 9,000.")
    client.expand(client.open("a.md", OUTLINE), span(0), sources=[notes])
    assert any("The budget is 9,000." in call.prompt for call in mock.calls)


@pytest.mark.model
def test_an_unsupported_sentence_is_a_hint_until_it_is_edited(client, mock, embedder):
    fact, claim = "The budget has a ceiling of 9,000.", "Auditors inspect the office unannounced."
    mock.script = lambda call: f"{fact} {claim}"
    untitled = client.open("untitled:Untitled-1", "# Plan\n\n## Budget\n\n## Team\n\nMine.\n")
    ending = client.expand(untitled, span(2), sources=[client.open("notes.md", fact)], seconds=120)
    assert ending["result"]["unsupported"] == [claim]
    uri = client.rename(untitled, "plan.md")
    client.change(uri, "Typed.\n" + client.texts[uri])
    at = span(5, len(fact) + 1, 5, len(f"{fact} {claim}"))
    client.wait(lambda: [each["range"] for each in client.diagnostics.get(uri, [])] == [at])
    assert (client.diagnostics[uri][0]["severity"], client.diagnostics[untitled]) == (4, [])
    client.replace(uri, "unannounced", "yearly")
    client.wait(lambda: client.diagnostics[uri] == [])
