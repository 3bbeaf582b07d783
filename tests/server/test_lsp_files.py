"""Files from disk, Word results, renamed buffers, and editors that open no new buffer."""

import stat

import pytest

from tests.lsp_client import Client, RequestFailed, path_of, span
from tests.server.word_files import docx, inserted, p
from thoughtls.server.inputs import read_document

CLAUSES = ["Notice is given 30 days ahead.", "No pets are allowed.", "Rent is due monthly."]
OURS = "\n\n".join(CLAUSES) + "\n"
THEIRS = OURS.replace("30", "60")


@pytest.fixture
def env(mock, tmp_path):
    return mock.env() | {"THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache")}


@pytest.fixture
def client(tmp_path, env):
    with Client(tmp_path, env) as editor:
        yield editor


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path.as_uri()


def word(path, text):
    return saved(path, docx(*map(p, text.strip().split("\n\n"))))


def merge(client, *uris, **options):
    return client.run("mergeDocuments", uris=uris, kind="versions", **options)


def test_a_file_on_disk_merges_with_a_buffer_and_may_be_preferred(client, tmp_path):
    saved(tmp_path / "ours.md", "Stale.")
    theirs = saved(tmp_path / "their copy.md", THEIRS.replace("\n", "\r\n").encode("utf-16"))
    ending = merge(client, client.open("ours.md", OURS), theirs, prefer=theirs)
    assert client.texts[client.shown[0]] == ending["result"]["text"] == THEIRS
    found = client.at("definition", client.shown[0], 2, 1)
    assert {"uri": theirs, "range": span(2)} in found


def test_word_is_read_from_disk_even_if_open_and_its_notes_name_it(client, tmp_path):
    theirs = saved(tmp_path / "theirs.docx", docx(*map(p, CLAUSES), p(inserted("No smoking."))))
    client.open("theirs.docx", "PK\x03\x04\0garbled")
    result = merge(client, client.open("ours.md", OURS), theirs)["result"]
    assert "No smoking." in result["text"]
    assert "theirs.docx" in result["notes"][0]
    assert str(tmp_path) not in result["notes"][0]


def test_a_word_result_is_saved_and_named(client, tmp_path):
    uris = word(tmp_path / "ours.docx", OURS), word(tmp_path / "theirs.docx", THEIRS)
    output = tmp_path / "merged.docx"
    ending = merge(client, *uris, output=output.as_uri())
    assert (ending["state"], ending["output"], client.shown) == ("done", output.as_uri(), [])
    assert str(output) in ending["message"]
    assert read_document(str(output)).text.startswith(THEIRS.strip())


def test_a_source_is_never_the_output(client, tmp_path):
    uris = word(tmp_path / "ours.docx", OURS), word(tmp_path / "theirs.docx", THEIRS)
    base = word(tmp_path / "base.docx", OURS)
    (tmp_path / "link.docx").symlink_to("theirs.docx")
    before = {file: file.read_bytes() for file in tmp_path.glob("*.docx")}
    for file in before:
        with pytest.raises(RequestFailed, match="is a source"):
            merge(client, *uris, base=base, output=file.as_uri())
    for output in ((tmp_path / "merged.md").as_uri(), "untitled:merged.docx"):
        with pytest.raises(RequestFailed, match=r"Name a \.docx"):
            merge(client, *uris, output=output)
    assert before == {file: file.read_bytes() for file in tmp_path.glob("*.docx")}


def test_a_merge_that_cannot_be_saved_opens_in_a_buffer(client, tmp_path):
    output = tmp_path / "merged.docx"
    output.symlink_to(tmp_path / "gone" / "merged.docx")
    uris = client.open("a.md", OURS), client.open("b.md", THEIRS)
    ending = merge(client, *uris, output=output.as_uri())
    assert (ending["state"], "output" in ending) == ("failed", False)
    assert "The merge is in merged.md instead." in ending["message"]
    assert client.texts[client.shown[0]] == ending["result"]["text"]


def test_a_missing_file_is_refused_at_once_and_a_damaged_one_ends_the_run(client, tmp_path):
    ours = client.open("ours.md", OURS)
    for missing in (tmp_path / "no.pdf", tmp_path):
        with pytest.raises(RequestFailed, match="no such file"):
            merge(client, ours, missing.as_uri())
    ending = merge(client, ours, saved(tmp_path / "broken.pdf", "%PDF-1.4 and no more"))
    assert (ending["state"], "broken.pdf" in ending["message"]) == ("failed", True)


def test_a_private_file_on_disk_never_reaches_the_model(client, mock, tmp_path):
    secret = saved(tmp_path / ".env", "TOKEN=marker\n")
    ending = client.expand(client.open("a.md", "- one\n"), span(0), sources=[secret])
    assert ".env is never sent" in ending["message"]
    assert not mock.calls


def test_definition_shows_a_word_source_s_text_privately(tmp_path, env):
    with Client(tmp_path, env) as client:
        merge(client, word(tmp_path / "a.docx", OURS), word(tmp_path / "b.docx", OURS))
        assert not (tmp_path / "cache" / "pages").exists()
        found = client.at("definition", client.shown[0], 2, 1)
        assert found == client.at("definition", client.shown[0], 2, 1)
        files = [path_of(each["uri"]) for each in found]
        assert [file.name for file in files] == ["a.docx.md", "b.docx.md"]
        assert files[0].read_text().split("\n")[found[0]["range"]["start"]["line"]] == CLAUSES[1]
        modes = [stat.S_IMODE(each.stat().st_mode) for each in (files[0], files[0].parent)]
        assert modes == [0o400, 0o700]
        assert client.at("hover", client.open(found[0]["uri"], OURS), 2, 1) is None
    assert not any(file.exists() for file in files)


def test_a_merge_s_source_follows_renames_but_not_a_reused_name(client):
    untitled = client.open("untitled:Untitled-1", OURS)
    merge(client, untitled, client.open("b.md", THEIRS))
    last = client.rename(client.rename(untitled, "first.md"), "last.md")
    client.open(untitled, "Something else.\n")
    client.change(last, "Typed.\n\n" + OURS)
    line = client.texts[client.shown[0]].split("\n").index(CLAUSES[1])
    assert client.at("definition", client.shown[0], line, 1)[0] == {"uri": last, "range": span(4)}


@pytest.mark.parametrize("how", ["left", "edited", "open"])
def test_an_editor_that_opens_only_real_files_gets_one(tmp_path, env, how):
    """JetBrains' LSP4IJ says that it applied an edit to a file that it never opened."""
    with Client(tmp_path, env, options={}) as client:
        show = client.show
        client.show = lambda params: not path_of(params["uri"]).exists() or show(params)
        client.apply = lambda edit: True
        uris = [client.open("a.md", OURS), client.open("b.md", THEIRS)]
        result = client.execute("mergeDocuments", uris=uris, kind="versions", wait=True)
        file = path_of(client.shown[0])
        assert client.texts[client.shown[0]] == result["text"]
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert str(file) in client.messages[-1]
        if how == "edited":
            file.write_text("My own work.")
        if how != "open":
            client.close(client.shown[0])
    assert file.exists() == (how != "left")


def test_an_editor_may_open_a_buffer_only_when_asked_to_edit_it(tmp_path, env):
    with Client(tmp_path, env, options={}) as client:

        def open_and_edit(edit):
            (change,) = edit["documentChanges"]
            return bool(client.open(change["textDocument"]["uri"], change["edits"][0]["newText"]))

        client.show, client.apply = lambda params: False, open_and_edit
        client.execute("conciseReason", question="Why?", wait=True)
        assert "It returns 42." in client.texts[(tmp_path / "answer.md").as_uri()]
        assert not (tmp_path / "cache" / "results").exists()
