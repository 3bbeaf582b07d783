import json
import threading

import pytest

from tests.mock_server import MockServer, Raw, Say
from tests.scripts import helpful, section_title

OUTLINE = "# Plan\n\n## Scope\n\n## Budget\n"
FILLED = "# Plan\n\n## Scope\n\nAbout Scope.\n\n## Budget\n\nAbout Budget.\n"


def test_a_draft_goes_to_stdout_and_its_cost_to_stderr(cli):
    done = cli("expand", "Write a launch plan", "--checklist")
    assert done.stdout.startswith(
        "# Launch plan\n\n## Goals\n\n- [ ] Check Goals\n- [ ] Record Goals\n"
    )
    assert "4 calls" in done.stderr
    assert done.returncode == 0


def test_json_and_standard_input(cli):
    result = json.loads(cli("expand", "-", "--json", stdin=OUTLINE).stdout)
    assert (result["text"], result["complete"], result["route"]) == (FILLED, True, "skeleton")
    assert set(result["usage"]) == {"calls", "input_tokens", "output_tokens", "seconds"}


def test_an_outline_can_be_filled_in_place(cli, tmp_path):
    file = tmp_path / "my plan.md"
    file.write_bytes(("\ufeff" + OUTLINE).replace("\n", "\r\n").encode())
    assert cli("expand", "--file", file.name, "-o", file.name).stdout == ""
    assert file.read_bytes().decode() == ("\ufeff" + FILLED).replace("\n", "\r\n")
    assert [each.name for each in tmp_path.iterdir()] == [file.name]


def fill_while(cli, mock, file, meanwhile):
    def script(call):
        if section_title(call) == "Scope":
            meanwhile()
        return helpful(call)

    file.write_text(OUTLINE)
    mock.script = script
    return cli("expand", "--file", file.name, "-o", f"./{file.name}")


def test_what_is_saved_during_the_run_is_kept(cli, mock, tmp_path):
    file = tmp_path / "plan.md"
    edited = "Saved meanwhile.\n\n{}\n## Added\n\nMine.\n"
    done = fill_while(cli, mock, file, lambda: file.write_text(edited.format(OUTLINE)))
    assert (done.returncode, file.read_text()) == (0, edited.format(FILLED))


def test_a_section_whose_heading_was_deleted_is_printed(cli, mock, tmp_path):
    file = tmp_path / "plan.md"
    done = fill_while(cli, mock, file, lambda: file.write_text("# Plan\n\n## Budget\n"))
    assert file.read_text() == "# Plan\n\n## Budget\n\nAbout Budget.\n"
    assert (done.returncode, done.stdout) == (1, FILLED)
    assert "plan.md was changed during the run" in done.stderr


def test_an_outline_that_was_moved_away_is_not_made_again(cli, mock, tmp_path):
    file = tmp_path / "plan.md"
    done = fill_while(cli, mock, file, file.unlink)
    assert (done.returncode, done.stdout, file.exists()) == (1, FILLED, False)


def test_incomplete_is_status_1_with_the_text(cli, mock):
    stall = Say("Never ends", gate=threading.Event())
    mock.script = lambda call: stall if section_title(call) == "Scope" else helpful(call)
    done = cli("expand", "--file", "-", stdin=OUTLINE, timeout=0.5)
    assert (done.returncode, done.stdout) == (1, FILLED.replace("About Scope.\n\n", ""))
    assert 'Not written: "Scope"' in done.stderr


def test_a_failed_model_is_status_1(cli, mock):
    mock.script = lambda call: Raw(404, {"error": "no such model"})
    done = cli("expand", "A plan")
    assert (done.returncode, done.stdout) == (1, "")


def test_a_cap_on_calls_holds(cli, mock):
    done = cli("expand", "--file", "-", stdin="- a\n- b\n- c\n- d\n- e\n- f\n- g\n", max_calls=5)
    assert (done.returncode, len(mock.calls)) == (1, 5)
    assert "max_calls" in done.stderr


def test_reason_sends_the_lines_asked_for(cli, mock, tmp_path):
    (tmp_path / "a.py").write_text("first = 1\nsecond = 2\nthird = 3\n")
    done = cli("reason", "What is set?", "--file", "a.py", "--lines", "2-2", "--json")
    assert json.loads(done.stdout)["answer"] == "It returns 42."
    assert "second = 2" in mock.calls[0].last
    assert "third" not in mock.calls[0].last


@pytest.mark.model
def test_merge_gives_conflicts_a_ledger_and_a_report(cli, tmp_path):
    for folder, days in (("old", 30), ("new", 60)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "lease.md").write_text(f"# Lease\n\nGive {days} days of notice.\n")
    files = ["old/lease.md", "new/lease.md"]
    done = cli("merge", *files, "--json", "--report", "report.md")
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert [version["source"] for version in result["conflicts"][0]["versions"]] == files
    assert {"source", "line", "text", "fate"} <= set(result["clauses"][0])
    assert "Give 30 days" in (tmp_path / "report.md").read_text()
    assert "30" not in cli("merge", *files, "--prefer", "./new/lease.md").stdout.split("<!--")[0]


def test_input_is_refused_rather_than_cut(cli, mock):
    done = cli("expand", "A filler sentence. " * 2100, context_tokens=4096)
    assert (done.returncode, mock.calls) == (2, [])
    assert "4,096" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["expand"], "nothing to expand"),
        (["expand", "x", "--route", "fast"], "route should be 'auto'"),
        (["expand", "--file", "missing.md"], "Cannot read missing.md"),
        (["expand", "--file", "latin.md"], "latin.md is not UTF-8"),
        (["expand", "--file", "huge.md"], "limit of 5 MB"),
        (["expand", "x", "-o", "nowhere/x.md"], "folder that exists"),
        (
            ["expand", "x", "--provider", "embedded", "--model", "gone.gguf"],
            "no model file gone.gguf",
        ),
        (["expand", "--file", "a.md", "-o", "a.md", "--json"], "replace a.md by JSON"),
        (["expand", "x", "--points", "1"], "points should be greater"),
        (["reason", " "], "question"),
        (["reason", "Why?", "--lines", "1-2"], "--lines needs --file"),
        (["reason", "Why?", "--file", "a.md", "--lines", "7-9"], "1 lines of a.md"),
        (["reason", "Why?", "--file", ".env"], ".env is never sent"),
        (["merge", "a.md"], "a.md"),
        (["merge", "a.md", "empty.md"], "empty.md"),
        (["merge", "a.md", "deal.docx"], "damaged"),
        (["merge", "a.md", "b.md", "-o", "a.md"], "never changed"),
        (["merge", "a.md", "b.md", "--prefer", "c.md"], "c.md is preferred"),
        (["merge", "-", "-"], "only once"),
    ],
)
def test_bad_input_is_one_message_and_status_2(cli, mock, tmp_path, arguments, named):
    files = {
        "a.md": b"One.\n",
        "b.md": b"Two.\n",
        "empty.md": b"",
        "latin.md": "Größe".encode("latin-1"),
        "deal.docx": b"PK\x03\x04\x00",
        ".env": b"A=1",
        "huge.md": b"x" * 5_000_001,
    }
    for name in files.keys() & set(arguments):
        (tmp_path / name).write_bytes(files[name])
    done = cli(*arguments)
    assert (done.returncode, done.stdout, mock.calls) == (2, "", [])
    assert named in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "setting",
    [
        'base_url = "{url}/v1"',
        'api_key_command = "touch {marker}"',
        '[expand]\nbase_url = "{url}/v1"',
    ],
)
def test_a_project_cannot_redirect_a_key_or_run_a_command(cli, tmp_path, setting):
    with MockServer() as other:
        marker = tmp_path / "marker"
        (tmp_path / ".thought-ls.toml").write_text(setting.format(url=other.url, marker=marker))
        done = cli("expand", "A plan", api_key="dummy-key")
        assert (done.returncode, other.calls, marker.exists()) == (2, [], False)
    assert ".thought-ls.toml" in done.stderr


def test_a_project_sets_style_notes_and_prompts(cli, mock, tmp_path):
    (tmp_path / ".thought-ls.toml").write_text(
        'style_notes = "No jargon."\n[prompts]\n"expand/style" = "House rules: $notes"'
    )
    cli("expand", "A plan that costs $words")
    assert "House rules: No jargon." in mock.calls[0].prompt
    assert "costs $words" in mock.calls[0].prompt


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_doctor_survives_a_narrow_locale(cli, mock, monkeypatch, encoding):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    mock.script = lambda call: "Hello 😀"
    done = cli("doctor", style_notes="简洁")
    assert (done.returncode, "Hello" in done.stdout) == (0, True)


def test_doctor_shows_origins_finds_servers_and_calls(cli, mock, tmp_path):
    (tmp_path / "user-config.toml").write_text("timeout = 77\n[merge]\nconcurrency = 2")
    mock.pages = {"/v1/models": {"data": [{"id": "local-one"}]}}
    done = cli("doctor", "--model", "flagged", api_key="dummy-key", local_servers=mock.url)
    rows = {line.split()[0]: line for line in reversed(done.stdout.splitlines()) if line.strip()}
    assert "user-config.toml" in rows["timeout"]
    assert "user-config.toml [merge]" in rows["merge.concurrency"]
    assert "variables" in rows["provider"]
    assert "the flags" in rows["model"]
    assert "local-one" in done.stdout
    assert "dummy-key" not in done.stdout + done.stderr
    assert (done.returncode, len(mock.calls)) == (0, 1)
