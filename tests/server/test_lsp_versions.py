"""Merging versions of one document over LSP, settling the conflicts, and the review page."""

import os
import stat

import pytest

from tests.lsp_client import Client, path_of, span
from tests.strategies.merge.helpers import write_conflict
from thoughtls.strategies.merge.marks import Version

BASE = """# Lease

## Notice

The tenant must give 30 days of notice. Notice is given in writing.

## House rules

No pets are allowed. Bicycles stay in the yard. Quiet hours start at ten.

## Rent

Rent is due on the first of the month. It is paid by bank transfer.
"""
DELETED = "Bicycles stay in the yard. "
OURS = BASE.replace("30 days", "60 days")
THEIRS = BASE.replace(DELETED, "").replace("first of", "fifth of")


@pytest.fixture
def own_cache(tmp_path):
    """It has no models, so a merge that needed one would ask to download it."""
    return tmp_path / "cache"


@pytest.fixture
def env(mock, own_cache):
    return mock.env() | {"THOUGHT_LS_CACHE_DIR": str(own_cache)}


@pytest.fixture
def client(tmp_path, env):
    with Client(tmp_path, env) as editor:
        editor.choice = "Not now"
        yield editor


def merge(client, ours=OURS, theirs=THEIRS, **options):
    uris = [client.open("ours.md", ours), client.open("theirs.md", theirs)]
    return client.run("mergeDocuments", uris=uris, **options)


def actions_at(client, uri, text):
    line = next(n for n, line in enumerate(client.texts[uri].split("\n")) if text in line)
    return client.actions(uri, span(line))


def test_versions_are_recognised_and_need_no_model(client, mock):
    ending = merge(client)
    assert (ending["result"]["kind"], len(ending["result"]["conflicts"])) == ("versions", 3)
    assert "Read as versions of one document: 3 conflicts" in ending["message"]
    assert (mock.calls, client.messages) == ([], [])
    client.wait(lambda: len(client.diagnostics.get(client.shown[0], [])) == 3)


def test_kind_overrides_the_guess(client):
    unrelated = merge(client, theirs="# Tea\n\nServe it with lemon.\n", kind="versions")
    assert (unrelated["state"], unrelated["result"]["kind"]) == ("done", "versions")
    assert client.messages == []
    assert merge(client, kind="separate")["result"]["kind"] == "separate"
    assert "one-time download" in client.messages[0]


def test_with_a_base_each_side_s_changes_apply(client):
    base = client.open("untitled:Untitled-1", BASE)
    assert merge(client, base=base)["result"]["conflicts"] == []
    assert client.texts[client.shown[0]] == THEIRS.replace("30 days", "60 days")
    assert client.texts[base] == BASE


def test_with_a_base_only_rival_edits_conflict(client):
    ending = merge(client, theirs=THEIRS.replace("30", "90"), base=client.open("base.md", BASE))
    [conflict] = ending["result"]["conflicts"]
    assert [version["source"] for version in conflict["versions"]] == ["ours.md", "theirs.md"]
    uri = client.shown[0]
    actions = actions_at(client, uri, "90 days")
    assert not any("whole file" in title for title in actions)
    client.choose(actions["Take the version from theirs.md"])
    assert client.texts[uri] == THEIRS.replace("30", "90")


def test_hover_and_definition_work_on_every_line_of_a_merge_with_a_base(client):
    merge(client, base=client.open("base.md", BASE))
    uri = client.shown[0]
    for line, text in enumerate(client.texts[uri].split("\n")):
        if text.endswith("."):
            assert text.split(".")[0] in client.at("hover", uri, line, 1)["contents"]["value"]
            found = client.at("definition", uri, line, 1)
            assert found
            assert all(each["uri"] in client.texts for each in found)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("source", "text"), [("ours.md", OURS), ("theirs.md", THEIRS)])
def test_taking_one_side_in_the_whole_file_gives_that_side(client, source, text, line_end):
    uri = client.open("saved.md", merge(client)["result"]["text"].replace("\n", line_end))
    client.wait(lambda: client.diagnostics.get(uri))
    assert client.choose(actions_at(client, uri, "60 days")[f"In the whole file, take {source}"])
    assert client.texts[uri] == text.replace("\n", line_end)
    client.wait(lambda: client.diagnostics[uri] == [])


def test_keeping_all_in_the_whole_file_loses_no_version(client):
    merge(client)
    uri = client.shown[0]
    client.choose(actions_at(client, uri, "60 days")["In the whole file, keep all"])
    for kept in ("30 days", "60 days", DELETED.strip(), "first of", "fifth of"):
        assert client.texts[uri].count(kept) == 1
    assert "onflict" not in client.texts[uri]


def test_an_empty_version_is_named_and_taking_it_leaves_no_gap(client):
    shorter = BASE.replace(DELETED, "")
    merge(client, BASE, shorter)
    uri = client.shown[0]
    actions = actions_at(client, uri, "Bicycles")
    client.choose(actions["Take the version from theirs.md, which has no such text"])
    assert client.texts[uri] == shorter


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 24), ("utf-16", 21), ("utf-32", 20)])
def test_differing_words_are_highlighted_in_the_client_s_units(tmp_path, env, encoding, start):
    versions = [Version("a.md", "Pay 📦 é May."), Version("b.md", "Pay 📦 é June.")]
    text = f"# Terms\n\n{write_conflict([*versions, Version('c.md', '')])}\n"
    with Client(tmp_path, env, encoding) as client:
        uri = client.open("merged.md", text)
        assert client.server["capabilities"]["documentHighlightProvider"]
        for line in range(2, 7):
            found = [each["range"] for each in client.at("documentHighlight", uri, line, 0)]
            assert found == [span(3, start, 3, start + 3), span(4, start, 4, start + 4)]
        assert client.at("documentHighlight", uri, 0, 3) is None


def test_the_review_page_is_private_and_goes_with_the_server(tmp_path, env, own_cache):
    with Client(tmp_path, env) as client:
        ending = merge(client, report="html")
        [page] = map(path_of, client.pages)
        assert page.parents[1] == own_cache / "pages"
        assert [stat.S_IMODE(each.stat().st_mode) for each in (page, page.parent)] == [0o400, 0o700]
        assert "<title>Merge of ours.md, theirs.md</title>" in page.read_text()
        assert [client.texts[uri] for uri in client.shown] == [ending["result"]["text"]]
        assert "review page" not in ending["message"]
    assert not list((own_cache / "pages").iterdir())


def test_a_markdown_report_is_a_buffer_and_no_file(client, own_cache):
    merge(client, report=True)
    assert [uri.rpartition("/")[2] for uri in client.shown] == ["merge-report.md", "merged.md"]
    assert (client.pages, (own_cache / "pages").exists()) == ([], False)


def test_a_page_that_the_editor_cannot_open_is_named(client):
    client.has_browser = False
    ending = merge(client, report="html")
    assert ending["state"] == "done"
    assert str(path_of(client.pages[0])) in ending["message"]


def test_a_page_that_cannot_be_written_does_not_cost_the_merge(client, own_cache):
    own_cache.mkdir(exist_ok=True)
    (own_cache / "pages").touch()
    ending = merge(client, report="html")
    assert "Cannot write the review page" in ending["message"]
    assert client.texts[client.shown[0]] == ending["result"]["text"]


def test_only_old_pages_of_other_servers_are_cleared_away(client, own_cache):
    (own_cache / "pages").mkdir(parents=True)
    old, recent = (own_cache / "pages" / f"merge-{name}.html" for name in ("old", "recent"))
    old.touch()
    recent.touch()
    os.utime(old, (0, 0))
    merge(client, report="html")
    assert (old.exists(), recent.exists()) == (False, True)
