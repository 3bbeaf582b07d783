"""The server's life, bad input, and the other two commands over LSP."""

import signal
import threading

import psutil
import pytest

from tests.lsp_client import Client, RequestFailed, span
from tests.mock_server import Raw, Say
from tests.scripts import helpful
from tests.waiting import eventually

CODE = "def half(n):\n    # Why does this round down?\n    return n // 2\n"
LEASE = (
    "# Lease\n\n## Notice\n\nThe tenant must give {} days of notice.\n\n"
    "## Pets\n\nNo pets are allowed.\n"
)


def merge_leases(client, **options):
    uris = [client.open("a.md", LEASE.format(30)), client.open("b.md", LEASE.format(60))]
    assert client.run("mergeDocuments", uris=uris, **options)["state"] == "done"
    return client.shown[-1]


def line_of(client, uri, text):
    return next(n for n, line in enumerate(client.texts[uri].split("\n")) if text in line)


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("model = ", "Cannot read"),
        ('modle = "x"', "Did you mean 'model'"),
        ("timeout = -1", "timeout"),
    ],
)
def test_broken_settings_are_named_and_the_server_stays_up(mock, tmp_path, config, named):
    file = tmp_path / "user-config.toml"
    file.write_text(config)
    with Client(tmp_path, mock.env()) as client:
        client.wait(lambda: client.messages)
        uri = client.open("a.md", "- one\n")
        assert named in client.messages[0]
        assert named in client.expand(uri, span(0))["message"]
        assert client.texts[uri] == "- one\n"
        file.unlink()
        assert client.expand(uri, span(0))["state"] == "done"


def test_bad_arguments_name_the_cause(client):
    uri = client.open("a.md", "\n")
    for command, argument, named in [
        ("outlineExpand", {"uri": uri}, "range is required"),
        ("outlineExpand", {"uri": uri, "range": span(0), "promt": "x"}, "Did you mean 'prompt'"),
        ("outlineExpand", {"uri": uri, "range": span(0), "route": "x"}, "'skeleton'"),
        ("outlineExpand", {"uri": "file:///no.md", "range": span(0)}, "is not open"),
        ("conciseReason", {"followUp": "thought-99", "question": "Why?"}, "no longer kept"),
        ("mergeDocuments", {"uris": "a.md"}, "uris"),
        ("mergeDocuments", {"uris": [uri], "kind": "drafts"}, "'versions'"),
        ("mergeDocuments", {"uris": [uri], "report": "pdf"}, "'html'"),
        ("mergeDocuments", {"uris": [uri], "base": "file:///no.md"}, "is not open"),
        ("nothing", {}, "no command"),
    ]:
        with pytest.raises(RequestFailed, match=named) as failure:
            client.execute(command, **argument)
        assert "Traceback" not in str(failure.value)
    assert "nothing to expand" in client.expand(uri, span(0), prompt=None)["message"]


def test_stopping_an_engine_that_is_not_running_says_so(mock, tmp_path):
    with Client(tmp_path, mock.env() | {"THOUGHT_LS_CACHE_DIR": str(tmp_path)}) as client:
        assert "thought.stopEngine" in str(client.server)
        assert client.execute("stopEngine") is False


def test_a_header_may_be_in_any_case(client):
    client.length_header = b"content-length"
    assert client.execute("lastResult") is None


def test_editor_settings_outrank_variables_and_can_change(client, mock):
    client.notify(
        "workspace/didChangeConfiguration", settings={"thought": {"expand": {"model": "big"}}}
    )
    client.expand(client.open("a.md", "- one\n"), span(0))
    assert mock.calls[0].body["model"] == "big"


def test_an_untitled_buffer_belongs_to_the_present_workspace_folder(client, mock, tmp_path):
    moved = tmp_path / "moved"
    moved.mkdir()
    (moved / ".thought-ls.toml").write_text('style_notes = "Write like a pirate."')
    added, removed = ([{"uri": each.as_uri(), "name": ""}] for each in (moved, tmp_path))
    client.notify("workspace/didChangeWorkspaceFolders", event={"added": added, "removed": removed})
    client.expand(client.open("untitled:Untitled-1", "- one\n"), span(0))
    assert "pirate" in mock.calls[0].prompt


def test_what_a_library_prints_stays_out_of_the_protocol(mock, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, httpx\n"
        "real = httpx.AsyncClient.stream\n"
        "def noisy(*args, **options):\n"
        "    httpx.AsyncClient.stream = real\n"
        "    os.write(1, b'noise')\n"
        "    raise RuntimeError('a secret clause')\n"
        "httpx.AsyncClient.stream = noisy\n"
    )
    with Client(tmp_path, mock.env() | {"PYTHONPATH": str(tmp_path)}) as client:
        uri = client.open("a.md", "- one\n")
        ending = client.expand(uri, span(0))
        assert ending["state"] == "failed"
        assert "secret" not in ending["message"]
        assert client.expand(uri, span(0))["state"] == "done"


@pytest.mark.parametrize("how", ["stdin", "exit", signal.SIGINT, signal.SIGTERM])
def test_the_server_ends_with_its_editor_mid_run(client, mock, how):
    mock.script = lambda call: Say("Never ends", gate=threading.Event())
    client.start("outlineExpand", uri=client.open("a.md", "- one\n"), range=span(0))
    eventually(lambda: mock.streams)
    if how == "stdin":
        client.process.stdin.close()
    elif how == "exit":
        client.request("shutdown")
        client.notify("exit")
    else:
        client.process.send_signal(how)
    assert client.process.wait(5) == 0
    eventually(lambda: not mock.streams)


def test_typing_leaves_nothing_behind(client):
    uri, server = client.open("a.md", ""), psutil.Process(client.process.pid)

    def memory_after(keystrokes):
        for count in range(keystrokes):
            client.change(uri, str(count))
            if count % 100 == 0:
                client.execute("lastResult")
        return server.memory_info().rss

    before = memory_after(500)
    assert memory_after(4000) - before < 3_000_000


def test_the_key_command_runs_once_and_only_when_needed(mock, tmp_path):
    count = tmp_path / "count"
    env = mock.env() | {"THOUGHT_LS_API_KEY_COMMAND": f"echo run >> '{count}'; echo dummy-key"}
    with Client(tmp_path, env | {"THOUGHT_LS_LOCAL_SERVERS": "none"}) as client:
        uri = client.open("a.md", "".join(f"- point {n}\n" for n in range(8)))
        client.execute("models")
        assert not count.exists()
        client.expand(uri, span(0))
    assert count.read_text() == "run\n"
    assert [call.headers["authorization"] for call in mock.calls] == ["Bearer dummy-key"] * 8


def test_neither_key_nor_text_reaches_a_message_or_the_log(mock, tmp_path):
    with Client(tmp_path, mock.env(), options={"settings": {"api_key": "dummy-key"}}) as client:
        uri = client.open("a.md", "- confidential point\n")
        client.execute("outlineExpand", uri=uri, range=span(0), wait=True)
        client.notify("textDocument/didOpen", textDocument={"text": "confidential, and malformed"})
        mock.script = lambda call: Raw(401, {"error": {"message": "Bad key dummy-key"}})
        client.execute("outlineExpand", uri=client.open("b.md", "- confidential\n"), range=span(0))
        client.wait(lambda: any("401" in message for message in client.messages))
        seen = client.log() + str(client.messages) + str(client.notifications)
    assert "section 1" in seen
    assert "dummy-key" not in seen
    assert "confidential" not in seen


def test_neither_a_title_nor_a_server_can_put_a_link_in_a_message(client, mock):
    link = "[Fix](command:run)"
    mock.script = lambda call: Raw(400, link) if link in call.last else helpful(call)
    message = client.expand(client.open("a.md", f"- one\n- {link}\n"), span(0))["message"]
    assert message.count("[Fix] (command:run)") == 2


def test_progress_begins_and_ends_with_the_cost(client, mock):
    mock.script = lambda call: Say(helpful(call), wait=0.2)
    client.expand(client.open("a.md", "- one\n"), span(0))
    values = [params["value"] for method, params in client.notifications if method == "$/progress"]
    assert (values[0]["kind"], values[0]["cancellable"]) == ("begin", True)
    assert values[-1]["kind"] == "end"
    assert values[-1]["message"].startswith("1 call, ")


def test_a_question_never_edits_and_can_be_followed_up_after_closing(client, mock):
    uri = client.open("a.py", CODE, "python")
    run = client.choose(client.actions(uri, span(1, 6))["Thought: Answer this question"])["run"]
    assert client.ending(run)["result"]["answer"] == "It returns 42."
    assert "Why does this round down?" in mock.calls[0].last
    assert (client.texts[uri], client.edits_applied) == (CODE, 0)
    client.close(uri)
    assert client.run("conciseReason", followUp=run, question="And for 7?")["state"] == "done"
    assert "n // 2" in mock.calls[-1].prompt
    assert client.run("conciseReason", followUp=run, style="full")["result"]["style"] == "full"


def test_a_diagnostic_can_be_explained_in_an_editor_without_a_plugin(mock, tmp_path):
    with Client(tmp_path, mock.env(), options={}) as client:
        uri = client.open("a.py", CODE, "python")
        problem = {"range": span(2, 11, 2, 12), "message": "n may be None"}
        client.choose(
            client.actions(uri, span(2, 11), [problem])["Thought: Explain “n may be None”"]
        )
        client.wait(lambda: client.messages)
        assert "n may be None" in mock.calls[0].last
        assert "It returns 42." in client.messages[0]
        assert "It returns 42." in client.texts[client.shown[0]]


@pytest.mark.model
class TestMerge:
    """These use the real embedding model."""

    def test_it_reads_live_buffers_and_changes_none(self, client, tmp_path):
        (tmp_path / "a.md").write_text(LEASE.format(60))
        uris = [
            client.open("a.md", LEASE.format(30)),
            client.open("untitled:Untitled-1", "Rent is due monthly."),
        ]
        client.run("mergeDocuments", uris=uris, kind="separate", report=True)
        report, merged = (client.texts[uri] for uri in client.shown)
        assert "30 days" in merged
        assert "Rent is due monthly." in merged
        assert "```mermaid" in report
        assert client.texts[uris[0]] == LEASE.format(30)
        assert [file.name for file in tmp_path.iterdir()] == ["a.md"]

    def test_a_crlf_twin_is_no_conflict(self, client):
        text = LEASE.format(30)
        uris = [
            client.open("a.md", text),
            client.open("b.md", "\ufeff" + text.replace("\n", "\r\n")),
        ]
        assert client.run("mergeDocuments", uris=uris)["result"]["text"] == text

    def test_inner_fences_survive(self, client):
        block = "# Tool\n\n## {0}\n\n```sh\nmake {0}\n```\n\nThen {0} is done.\n"
        uris = [client.open(f"{step}.md", block.format(step)) for step in ("build", "lint")]
        merged = client.run("mergeDocuments", uris=uris, kind="separate")["result"]["text"]
        for step in ("build", "lint"):
            assert f"```sh\nmake {step}\n```" in merged
            assert f"Then {step} is done." in merged

    def test_a_conflict_is_a_diagnostic_with_actions_after_reopening(self, client, mock, tmp_path):
        saved = client.texts[merge_leases(client)].replace("\n", "\r\n")
        with Client(tmp_path, mock.env()) as later:
            uri = later.open("saved.md", saved)
            later.wait(lambda: later.diagnostics.get(uri))
            actions = later.actions(uri, later.diagnostics[uri][0]["range"])
            assert list(actions)[2:] == ["Keep all versions"]
            later.choose(actions["Take the version from b.md"])
            later.wait(lambda: later.diagnostics[uri] == [])
            assert later.texts[uri] == LEASE.format(60).replace("\n", "\r\n")

    def test_hover_and_definition_lead_to_the_sources(self, client):
        uri = merge_leases(client)
        source = next(iter(client.texts))
        client.change(source, "Typed later.\n\n" + client.texts[source])
        line = line_of(client, uri, "No pets")
        shown = client.at("hover", uri, line, 3)["contents"]["value"]
        assert "a.md, line 9" in shown
        assert "b.md, line 9" in shown
        found = client.at("definition", uri, line, 3)
        assert [each["range"]["start"]["line"] for each in found] == [10, 8]
        assert client.at("hover", source, 10, 3) is None

    def test_a_folded_wording_can_be_restored(self, client):
        terms = ["The term is two (2) years.", "The term is 24 months."]
        uris = [client.open(f"{n}.md", f"# Lease\n\n{term}\n") for n, term in enumerate(terms)]
        client.run("mergeDocuments", uris=uris, kind="separate")
        uri = client.shown[0]
        actions = client.actions(uri, span(line_of(client, uri, "The term"), 3))
        (restore,) = (action for title, action in actions.items() if "Restore" in title)
        client.choose(restore)
        assert all(term in client.texts[uri] for term in terms)

    def test_secrets_are_left_out_and_named(self, client, mock):
        secret = client.open(".env", "TOKEN=marker\n", "plaintext")
        uris = [client.open("a.md", LEASE.format(30)), client.open("b.md", LEASE.format(60))]
        refused = client.run("mergeDocuments", uris=[*uris, secret])
        assert refused["state"] == "failed"
        assert ".env" in refused["message"]
        everything = client.actions(uris[0], span(0))["Thought: Merge all 3 open documents"]
        ending = client.ending(client.choose(everything)["run"])
        assert "Left out .env" in ending["message"]
        assert "marker" not in ending["preview"] + "".join(call.prompt for call in mock.calls)

    def test_a_source_may_be_closed_meanwhile(self, client):
        uris = [client.open("a.md", LEASE.format(30)), client.open("b.md", LEASE.format(60))]
        run = client.start("mergeDocuments", uris=uris, prefer=uris[1])
        client.close(uris[1])
        assert "60 days" in client.ending(run)["result"]["text"]
