"""Versions of one document from the command line: merging, resolving, git, and the page."""

import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from thoughtls.server.cli.output import write

PROGRAM = Path(sys.executable).with_name("thought-ls")
BASE = """\
# Boat hire

The Hirer collects the keys at noon. The fee is $50. Fuel is included.

Dogs may come aboard. Life jackets are in the locker. The boat is returned clean.
"""
OURS = BASE.replace("$50", "$55").replace(" Life jackets are in the locker.", "")
THEIRS = BASE.replace("$50", "$60").replace("at noon", "at nine")


@pytest.fixture
def marked(cli, tmp_path):
    for name, text in {"base.md": BASE, "ours.md": OURS, "theirs.md": THEIRS}.items():
        (tmp_path / name).write_text(text)
    done = cli("merge", "ours.md", "theirs.md", "-o", "merged.md")
    assert "Read as versions of one document: 3 conflicts." in done.stderr
    return tmp_path / "merged.md"


@pytest.mark.parametrize(("source", "text"), [("ours.md", OURS), ("./theirs.md", THEIRS)])
def test_taking_a_side_gives_its_text(cli, marked, source, text):
    done = cli("resolve", marked.name, "--take", source)
    assert (done.returncode, done.stdout) == (0, text)


def test_keeping_all_leaves_every_version_and_no_mark(cli, marked):
    text = cli("resolve", marked.name, "--keep-all").stdout
    assert all(each in text for each in ("$55", "$60", "noon", "nine", "Life jackets"))
    assert "⚠" not in text


def test_the_walk_takes_each_answer_and_asks_again_after_a_slip(cli, marked):
    done = cli("resolve", marked.name, stdin="2\nx\n1\n2\n")
    assert (done.returncode, done.stdout) == (0, THEIRS.replace("$60", "$55"))
    assert "Conflict 3 of 3" in done.stderr


def test_skipped_conflicts_stay_open(cli, marked):
    done = cli("resolve", marked.name, "-o", marked.name, stdin="1\ns\n")
    assert (done.returncode, marked.read_text().count("⚠")) == (1, 2)
    assert cli("resolve", marked.name, "--take", "ours.md").stdout == OURS


def test_a_file_resolved_in_place_keeps_its_line_ends(cli, marked):
    marked.write_bytes(("\ufeff" + marked.read_text()).replace("\n", "\r\n").encode())
    cli("resolve", marked.name, "--take", "ours.md", "-o", marked.name)
    assert marked.read_bytes().decode() == ("\ufeff" + OURS).replace("\n", "\r\n")


def test_what_is_saved_during_the_walk_is_not_written_over(marked):
    command = [PROGRAM, "resolve", marked, "-o", marked]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as walk:
        assert "Conflict 1 of 3" in walk.stderr.readline()
        marked.write_text("Saved meanwhile.\n")
        result, _ = walk.communicate("1\n1\n1\n")
    assert (walk.returncode, result, marked.read_text()) == (1, OURS, "Saved meanwhile.\n")


def test_text_is_never_saved_under_a_pdf_s_name(cli, marked, tmp_path):
    done = cli("merge", "ours.md", "theirs.md", "-o", "merged.PDF")
    assert (done.returncode, (tmp_path / "merged.PDF").exists()) == (2, False)


def test_an_unknown_source_is_refused(cli, marked):
    done = cli("resolve", marked.name, "--take", "mine.md")
    assert (done.returncode, done.stdout) == (2, "")
    assert "ours.md, theirs.md" in done.stderr


def test_with_a_base_the_ledger_says_who_changed_what(cli, marked):
    result = json.loads(cli("merge", "ours.md", "theirs.md", "--base", "base.md", "--json").stdout)
    changes = {each["text"]: each["change"] for each in result["clauses"]}
    assert (result["kind"], len(result["conflicts"])) == ("versions", 1)
    assert changes["Life jackets are in the locker."] == "deleted by ours.md"
    assert changes["The Hirer collects the keys at nine."] == "edited by theirs.md"


@pytest.mark.parametrize(("fee", "status"), [("$50", 0), ("$60", 1)])
def test_git_merges_through_the_driver_and_fails_on_an_open_conflict(tmp_path, fee, status):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        isolated = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=isolated, check=False).returncode

    def commit(text):
        file.write_bytes(text.replace("\n", "\r\n").encode())
        assert git("add", ".") == git("commit", "-qm", "Edit") == 0

    file = tmp_path / "boat hire.md"
    git("init", "-qb", "main")
    git("config", "merge.thought.driver", f"'{PROGRAM}' git-merge -- %O %A %B %P")
    (tmp_path / ".gitattributes").write_text("*.md merge=thought\n")
    commit(BASE)
    git("switch", "-qc", "other")
    commit(THEIRS.replace("$60", fee))
    git("switch", "-q", "main")
    commit(OURS)
    assert git("merge", "--no-edit", "other") == status
    if status:
        assert "- **theirs.md:** The fee is $60.\r\n" in file.read_bytes().decode()
    else:
        assert file.read_bytes().decode() == OURS.replace("noon", "nine").replace("\n", "\r\n")


def test_the_page_keeps_text_as_text_and_refers_to_nothing(cli, tmp_path):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            names.update([tag, *dict(attributes)])

        def handle_data(self, data):
            words.append(data)

    markup = '<script>alert(1)</script> <img src="a.png" onerror="alert(2)"> &amp;'
    ours = OURS.replace("Boat", markup).replace("Fuel", markup)
    (tmp_path / "<svg>.md").write_text(f"{ours}\nOnly here {markup}\n")
    (tmp_path / "theirs.md").write_text(THEIRS.replace("Boat", markup).replace("hire", "loan"))
    cli("merge", "<svg>.md", "theirs.md", "--kind", "versions", "--report", "page.html")
    names, words = set(), []
    Page().feed((tmp_path / "page.html").read_text())
    assert not names & {"script", "img", "svg", "src", "href", "onerror"}
    assert f"{markup} is included." in "".join(words)
    assert "mark" in names


def test_the_page_files_each_topic_under_its_filters_and_shows_a_changed_link(cli, tmp_path):
    text = "# Keys\n\nSee [the map](old.md).\n\n# Fuel\n\nIt is included.{}\n\n# Dogs\n\nNo.\n"
    (tmp_path / "a.md").write_text(text.format(""))
    (tmp_path / "b.md").write_text(text.format(" Oil is not.").replace("old", "new"))
    cli("merge", "a.md", "b.md", "--kind", "versions", "--report", "page.html")
    page = (tmp_path / "page.html").read_text()
    rows = re.findall(r'<tr class="([^"]*)"', page)
    assert rows == ["conflict fold", "conflict fold one-sided", "fold"]
    assert "<mark>new</mark>" in page


@pytest.mark.parametrize(("is_terminal", "shown"), [(True, "\ufffd[2J"), (False, "\x1b[2J")])
def test_a_terminal_is_sent_no_control_codes(capfd, monkeypatch, is_terminal, shown):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    write(None, "\x1b[2J")
    assert capfd.readouterr().out == shown
