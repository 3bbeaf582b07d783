"""What the user does while a draft is written must come out as if there had been no draft."""

import threading
import time

import pytest

from tests.lsp_client import Client, span
from tests.mock_server import Say
from tests.scripts import helpful
from tests.waiting import eventually

OUTLINE = "# Plan\n\n## Scope\n\n## Budget\n"
FILLED = "# Plan\n\n## Scope\n\nAbout Scope.\n\n## Budget\n\nAbout Budget.\n"


@pytest.fixture
def gate(mock):
    event = threading.Event()
    mock.script = lambda call: Say(helpful(call), gate=event)
    return event


def expand(client, uri, at=None, **options):
    return client.start("outlineExpand", uri=uri, range=at or span(0), **options)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "revise", "typed", "expected"),
    [
        ("## Scope\n\nOld.|\n", "deepen", " And m", "Old. And more\n\nAbout Scope.\n"),
        ("## Scope\n\nOld.|\n", "deepen", " And\nm", "Old. And\nmore\n\nAbout Scope.\n"),
        ("# Plan\n\n## Scope|\n\n## Cost\n", None, " and m", "## Scope and more\n\nAbout Scope."),
        ("- Scope|\n- Cost\n", None, " and\n  m", "- Scope and\n  more\n"),
    ],
)
def test_typing_on_at_a_line_s_end_stays_whole(
    client, gate, text, revise, typed, expected, line_end
):
    text, typed, expected = (each.replace("\n", line_end) for each in (text, typed, expected))
    uri = client.open("a.md", text.replace("|", ""))
    client.cursors[uri] = text.index("|")
    run = expand(client, uri, revise=revise)
    client.type(uri, typed)
    gate.set()
    assert client.ending(run)["state"] == "done"
    client.type(uri, "ore")
    assert expected in client.texts[uri]


def test_at_the_end_of_the_file_the_draft_waits_for_a_pause(client, mock, gate):
    uri = client.open("a.md", "## Scope\n\nOld.")
    client.cursors[uri] = len(client.texts[uri])
    run = expand(client, uri, revise="deepen")
    eventually(lambda: mock.streams)
    sentence = iter(" And a sentence of mine.")
    client.type(uri, next(sentence))
    gate.set()
    for key in sentence:
        client.type(uri, key)
        time.sleep(0.02)
    client.ending(run)
    assert client.texts[uri] == "## Scope\n\nOld. And a sentence of mine.\n\nAbout Scope."


def test_a_redo_does_not_strand_a_sentence_that_runs_on_below_its_section(client, gate):
    uri = client.open("a.md", "## Scope\n\nOld, and\n")
    run = expand(client, uri, revise="redo")
    client.replace(uri, "and\n", "and\nmine.\n")
    gate.set()
    assert "draft.md" in client.ending(run)["message"]
    assert client.texts[uri] == "## Scope\n\nOld, and\nmine.\n"


def test_without_a_plugin_the_selection_is_dropped_before_it_can_grow(mock, tmp_path):
    with Client(tmp_path, mock.env(), options={}) as client:
        uri = client.open("a.md", OUTLINE)
        expand(client, uri, span(0, 0, 5, 0))
        client.wait(lambda: client.messages)
        assert (client.selected, client.texts[uri]) == ({uri: span(5)}, FILLED)


def test_a_key_pressed_twice_is_one_run_unless_that_was_cancelled(client, gate):
    uri = client.open("a.md", OUTLINE)
    first = expand(client, uri)
    assert expand(client, uri) == first
    client.execute("cancel")
    again = expand(client, uri)
    gate.set()
    assert (client.ending(again)["state"], client.texts[uri]) == ("done", FILLED)


def test_runs_that_overlap_give_each_section_one_body(client, gate):
    uri = client.open("a.md", OUTLINE)
    runs = [expand(client, uri, at) for at in (span(2), span(0), span(0, 0, 5, 0))]
    gate.set()
    messages = [client.ending(run)["message"] for run in runs]
    assert (client.texts[uri], client.shown) == (FILLED, [])
    assert any("that another run had written" in message for message in messages)


def test_a_draft_that_was_undone_leaves_its_place_to_the_next(client, mock):
    held = threading.Event()
    mock.script = lambda call: Say(helpful(call), gate=held)
    uri = client.open("a.md", OUTLINE)
    slow = expand(client, uri)
    eventually(lambda: len(mock.streams) == 2)
    mock.script = helpful
    client.ending(expand(client, uri, span(2)))
    client.change(uri, OUTLINE)
    held.set()
    client.ending(slow)
    assert client.texts[uri] == FILLED


def test_two_topics_at_one_cursor_both_land(client, gate):
    uri = client.open("a.md", "Notes\n")
    runs = [expand(client, uri, span(1), prompt=topic) for topic in ("Launch", "Hiring")]
    gate.set()
    assert [client.ending(run)["state"] for run in runs] == ["done", "done"]
    assert client.texts[uri].count("About Goals.") == 2


def test_a_draft_follows_an_untitled_buffer_that_is_saved(client, gate):
    untitled = client.open("untitled:Untitled-1", OUTLINE)
    run = expand(client, untitled)
    saved = client.rename(untitled, "plan.md")
    client.open(untitled, OUTLINE)
    client.wait(lambda: client.runs[run]["uri"] == saved)
    gate.set()
    client.ending(run)
    assert (client.texts[saved], client.texts[untitled], client.shown) == (FILLED, OUTLINE, [])


def test_a_deleted_heading_costs_only_its_own_section(client, gate):
    uri = client.open("a.md", OUTLINE)
    run = expand(client, uri)
    client.replace(uri, "## Scope\n\n", "")
    gate.set()
    assert "The draft is in a.md, except for 1 section" in client.ending(run)["message"]
    assert client.runs[run]["attention"]
    assert (client.texts[uri], client.shown) == ("# Plan\n\n## Budget\n\nAbout Budget.\n", [])
    client.choose(client.actions(uri, span(5))["Thought: Insert the last result here"])
    assert client.texts[uri].count("About") == 2
