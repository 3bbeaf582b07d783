"""All three commands over stdio with no settings at all, watched for anything that leaks."""

import anyio
import psutil
import pytest

from tests.benchmarks.harness import QuietHost
from tests.lsp_client import Client, span
from thoughtls.server.providers.embedded.downloads import DEFAULT_MODEL, locate
from thoughtls.server.providers.embedded.link import Folder, stop

pytestmark = pytest.mark.model
# Runs in the server and in each of its children.
WATCHER = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open({record!r}, "a") as file:
            print(host if isinstance(host, str) else host.decode(), file=file)
sys.addaudithook(watch)
"""
LEASE = "# Zanzibar lease\n\nThe tenant must give {} days of notice.\n\nNo pets are allowed.\n"


@pytest.fixture
def downloaded(cache, embedder):
    anyio.run(locate(DEFAULT_MODEL).ensure, cache, QuietHost())
    # The next engine starts under the watcher.
    anyio.run(stop, cache)


def test_three_commands_and_nothing_leaves_the_machine(downloaded, cache, tmp_path):
    home, record = tmp_path / "home", tmp_path / "hosts"
    home.mkdir()
    (tmp_path / "sitecustomize.py").write_text(WATCHER.format(record=str(record)))
    env = {"PYTHONPATH": tmp_path, "HOME": home, "TMPDIR": home, "THOUGHT_LS_CACHE_DIR": cache}
    env |= {"OPENAI_API_KEY": "dummy-key", "ANTHROPIC_API_KEY": "dummy-key"}
    with Client(home, {name: str(value) for name, value in env.items()}) as client:
        draft = client.open("draft.md", "")
        drafted = client.run(
            "outlineExpand",
            200,
            uri=draft,
            range=span(0),
            prompt="Zanzibar packing tips",
            length="brief",
        )
        assert (drafted["state"], drafted["local"]) == ("done", True)
        assert client.texts[draft].count("\n## ") >= 3
        assert len(client.texts[draft].split()) > 60

        code = client.open("a.py", "def zanzibar():\n    return 'blue'\n", "python")
        answered = client.run(
            "conciseReason", 200, uri=code, range=span(1), question="Which colour is returned?"
        )
        assert "blue" in answered["result"]["answer"].lower()

        uris = [client.open(f"{days}.md", LEASE.format(days)) for days in (30, 60)]
        merged = client.run("mergeDocuments", 200, uris=uris, kind="separate")["result"]
        assert (len(merged["conflicts"]), merged["text"].count("No pets")) == (1, 1)

        server = psutil.Process(client.process.pid)
        engine = psutil.Process(Folder(cache).read().pid)
        engines = [engine, *engine.children()]
        # Native code does not pass the audit hook, so look at the sockets too.
        sockets = [each for p in (server, *engines) for each in p.net_connections()]
        assert {end.ip for each in sockets for end in (each.laddr, each.raddr) if end} == {
            "127.0.0.1"
        }
        assert server.memory_info().rss < 150e6
        assert sum(child.memory_info().rss for child in engines) < 3.5e9
        assert "zanzibar" not in client.log().lower()
    assert set(record.read_text().split()) == {"127.0.0.1"}
    assert not list(home.rglob("*"))
    assert not list(cache.glob("prefixes/private-*"))
