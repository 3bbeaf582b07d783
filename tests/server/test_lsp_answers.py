"""Applying an answer's fix, following its links, and keeping its thread."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.lsp_client import Client, RequestFailed, span
from tests.mock_server import Raw
from tests.scripts import helpful
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.fixes import Suggestion
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.reason.fix import Fix

CODE = "class Sums:\n    def half(self, n):\n        # Keep 😀\n        return n // 2\n"
FIXED = CODE.replace("//", "/")
REPLY = (
    "It floors.\n#### Divide.\n```python\ndef half(self, n):\n    # Keep 😀\n    return n / 2\n```"
)
APPLY = "Thought: Apply the suggested fix"


def ask_for_a_fix(client, mock, name="a.py", text=CODE):
    mock.script = lambda call: REPLY
    uri = client.open(name, text, "python")
    ending = client.run("conciseReason", uri=uri, range=span(3), question="Fix it", diff=True)
    assert ending["result"]["fix"]
    return uri, ending["id"]


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_fix_follows_edits_elsewhere_and_is_one_edit(client, mock, mark, line_end):
    def saved(text):
        return mark + text.replace("\n", line_end)

    uri, run = ask_for_a_fix(client, mock, text=saved(CODE))
    client.change(uri, saved(f"import os\n\n{CODE}\nx = 1\n"))
    preview = client.execute("previewFix", run=run)
    assert (preview["uri"], preview["after"]) == (uri, f"import os\n\n{FIXED}\nx = 1\n")
    assert "\n-        return n // 2\n+        return n / 2\n" in preview["diff"]
    assert client.edits_applied == 0
    client.execute("applyFix", run=run)
    assert (client.texts[uri], client.edits_applied) == (saved(preview["after"]), 1)


def test_a_fix_is_refused_once_its_text_has_changed_even_at_the_last_moment(client, mock):
    uri, run = ask_for_a_fix(client, mock)
    mine = CODE.replace("// 2", "// 3")
    client.before_edit = lambda: client.change(uri, mine)
    for command in ("applyFix", "previewFix"):
        with pytest.raises(RequestFailed, match="has changed in a"):
            client.execute(command, run=run)
    assert client.texts[uri] == mine
    assert APPLY not in client.actions(uri, span(3))


def test_a_fix_follows_a_rename_and_opens_a_closed_file(client, mock, tmp_path):
    untitled, run = ask_for_a_fix(client, mock, "untitled:Untitled-1")
    uri = client.rename(untitled, "saved.py")
    client.close(uri)
    (tmp_path / "saved.py").write_text(CODE)
    assert (client.execute("previewFix", run=run)["after"], client.shown) == (FIXED, [])
    client.execute("applyFix", run=run)
    assert (client.texts[uri], (tmp_path / "saved.py").read_text()) == (FIXED, CODE)


def test_a_diagnostic_is_fixed_by_code_actions_alone(mock, tmp_path):
    mock.script = lambda call: REPLY
    with Client(tmp_path, mock.env(), options={}) as client:
        uri = client.open("a.py", CODE + "\n\nx = 1\n", "python")
        offered = client.actions(uri, span(3), [{"range": span(3, 8), "message": "floors"}])
        explain, fix = offered["Thought: Explain “floors”"], offered["Thought: Fix “floors”"]
        assert explain["kind"] == fix["kind"] == "quickfix"
        client.choose(fix)
        client.wait(lambda: client.messages)
        assert "code action" in client.messages[0]
        assert APPLY not in client.actions(uri, span(6))
        client.choose(client.actions(uri, span(3))[APPLY])
        assert client.texts[uri].startswith(FIXED)
        assert APPLY not in client.actions(uri, span(3))


def test_an_answer_without_a_change_has_no_fix(client):
    run = client.run("conciseReason", question="Why?")["id"]
    with pytest.raises(RequestFailed, match="no change"):
        client.execute("applyFix", run=run)


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["", "typed", "  x", "g:"]))))
def test_a_fix_changes_its_own_lines_or_none(insertions):
    old = ["f:", "  x", "", "g:", "  x", "  y", ""]
    text = "\n".join(old)
    suggestion = Suggestion(Buffer("file:///a", 1, text), Fix(text.index("g:"), len(text) - 1, "Z"))
    for at, line in insertions:
        old.insert(at, line)
    now = Buffer("file:///a", 2, "\n".join(old))
    try:
        edit = suggestion.edit_in(now)
    except InputError:
        assert "g:\n  x\n  y" not in now.text or now.text.count("g:") > 1
    else:
        assert now.text[edit.start : edit.end] == "g:\n  x\n  y"


@pytest.mark.parametrize("code", ["check()\nrun()", "run()\nlog()", "check()\nrun()\nlog()"])
def test_a_fix_that_only_adds_lines_is_not_applied_twice(code):
    suggestion = Suggestion(Buffer("file:///a", 1, "a\nrun()\nb\n"), Fix(2, 7, code))
    with pytest.raises(InputError, match="already"):
        suggestion.edit_in(Buffer("file:///a", 2, f"a\n{code}\nb\n"))


def test_links_follow_edits_in_buffers_and_on_disk(client, tmp_path):
    other = tmp_path / "limits.py"
    other.write_text("LOW = 1\nHIGH = 2\n")
    uri = client.open("untitled:Untitled-1", CODE, "python")
    run = client.run("conciseReason", uri=uri, question="Why?", sources=[other.as_uri()])["id"]
    saved = client.rename(uri, "a.py")
    client.change(saved, "import os\n\n" + CODE.replace("        # Keep 😀\n", ""))
    other.write_text("# Limits\nLOW = 1\nHIGH = 2\n")
    later = client.run("conciseReason", followUp=run, question="And?")
    assert (later["followUp"], later["state"]) == (run, "done")
    for each in (run, later["id"]):
        found = [client.execute("locate", run=each, uri=uri, line=line) for line in (1, 2, 3)]
        assert found == [{"uri": saved, "line": line} for line in (3, 4, 4)]
    assert client.execute("locate", run=run, uri=other.as_uri(), line=1)["line"] == 2
    assert client.execute("locate", run="gone", uri=uri, line=1) == {"uri": uri, "line": 1}


def test_an_unsaved_buffer_is_read_in_place_of_its_file(client, mock, tmp_path):
    (tmp_path / "limits.py").write_text("HIGH = 'on disk'\n")
    client.open("limits.py", "HIGH = 'in the editor'\n", "python")
    uri = client.open("a.py", "from limits import HIGH\n\ndef f():\n    return HIGH\n", "python")
    client.run("conciseReason", uri=uri, range=span(3), question="What does f return?")
    assert "in the editor" in mock.calls[0].prompt
    assert "on disk" not in mock.calls[0].prompt


def test_an_image_is_read_from_disk(client, mock, tmp_path):
    (tmp_path / "shot.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    ending = client.run("conciseReason", question="What?", images=[client.open("shot.png", "?")])
    assert ending["state"] == "done"
    assert "data:image/png;base64,iVBORw0KGgo=" in str(mock.calls[0].body)


def test_a_thread_goes_on_after_a_follow_up_that_failed(client, mock):
    uri = client.open("a.py", CODE, "python")
    first = client.run("conciseReason", uri=uri, question="Why floor?")["id"]
    mock.script = lambda call: Raw(400)
    failed = client.run("conciseReason", followUp=first, question="And for seven?")
    assert (failed["state"], failed["followUp"]) == ("failed", first)
    mock.script = helpful
    assert client.run("conciseReason", followUp=failed["id"])["question"] == "And for seven?"
    for run in (first, failed["id"]):
        assert client.run("conciseReason", followUp=run, question="And nine?")["state"] == "done"
        assert "Why floor?" in mock.calls[-1].prompt
        assert "seven" not in mock.calls[-1].prompt
