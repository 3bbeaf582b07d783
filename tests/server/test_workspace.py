"""Which of a project's files can reach a model. Every key and token here is made up."""

import json
import subprocess

import pytest

from tests.lsp_client import PROGRAM, Client, span
from tests.projects import write
from tests.server.test_gate import KEY, TOKEN
from thoughtls.server.commands.patches import patch_for
from thoughtls.server.inputs import Input, read_file
from thoughtls.server.settings import Settings
from thoughtls.server.workspace import listing, project_of
from thoughtls.server.workspace.roots import root_for

MAIN = "from rates import RATE\n\ndef total(price):\n    return price * RATE\n"


def folder_at(root, buffers=(), **settings):
    return project_of(None, root, buffers, Settings(**settings), [].append)


def readable(workspace):
    return {file.name for file in map(workspace.read, workspace.paths()) if file}


def buffer(path, text):
    return Input(path.name, path, text, uri=path.as_uri())


@pytest.fixture
def reason(mock, tmp_path, monkeypatch):
    for name, value in mock.env().items():
        monkeypatch.setenv(name, value)
    mock.script = lambda call: "Seen.\n#### Fine."

    def run(*arguments):
        command = [PROGRAM, "reason", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    return run


def test_ignored_hidden_installed_and_private_files_are_not_read(tmp_path):
    kept = ["a.py", "build/keep.py", "sub/b.py", "gen/c.py"]
    others = [
        *("build/x.py", "sub/gen/x.py", "excluded.py", "above.py", ".hidden/x.py", "x.min.js"),
        *("node_modules/x.js", "env/x.py", "mine/x.py", "theirs/x.py"),
    ]
    root = tmp_path / "app"
    write(tmp_path, {".git/info/exclude": "excluded.py", ".gitignore": "/app/above.py"})
    write(root, dict.fromkeys(kept + others, "x = 1") | {"key.py": f'K = """{KEY}"""'})
    write(root, {".gitignore": "\ufeffbuild/*\r\n!\r\n!keep.py\r\n", "sub/.gitignore": "/gen/"})
    write(root, {"env/pyvenv.cfg": "", ".thought-ls.toml": 'ignore = ["theirs/"]'})
    assert readable(folder_at(root, ignore=["mine/"])) == {*kept}


def test_nothing_outside_the_root_is_read_through_a_link_a_buffer_or_a_path(tmp_path):
    root, outside = tmp_path / "app", tmp_path / "other/x.py"
    write(tmp_path, {"app/a.py": "", "other/x.py": "x = 1"})
    (root / "file.py").symlink_to(outside)
    (root / "folder").symlink_to(outside.parent)
    opened = [buffer(path, "x = 2") for path in (outside, root / "file.py", root / "folder/new.py")]
    workspace = folder_at(root, opened)
    assert readable(workspace) == {"a.py"}
    assert workspace.read(str(outside)) is workspace.read(f"{root}/../other/x.py") is None


def test_buffers_go_before_the_disk_unless_they_are_ignored(tmp_path):
    write(tmp_path, {"a.py": "saved = 1", "old.py": "", ".gitignore": "old.py\nout/"})
    names = ("a.py", "new.py", "old.py", "out/new.py")
    workspace = folder_at(tmp_path, [buffer(tmp_path / name, "typed = 1") for name in names])
    assert readable(workspace) == {"a.py", "new.py"}
    assert len(workspace.with_word("typed")) == 2 and not workspace.with_word("saved")
    assert workspace.read(str(tmp_path / "a.py")).text == "typed = 1"


def test_each_question_sees_the_files_as_they_are_then(tmp_path):
    write(tmp_path, {"a.py": "maxRetries = 1", "b.py": "retries = 1", "c.py": "retries = 1"})
    assert len(folder_at(tmp_path).with_part("retr")) == 3
    write(tmp_path, {"a.py": "", "d.py": "retry = 1", ".gitignore": "c.py"})
    (tmp_path / "b.py").unlink()
    assert folder_at(tmp_path).with_part("retr") == {str(tmp_path / "d.py")}


def test_a_project_past_the_limit_is_searched_near_the_file_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_FILES", 2)
    write(tmp_path, dict.fromkeys(("a/1.py", "a/2.py", "z/1.py", "z/2.py"), ""))
    workspace = project_of(tmp_path / "z/1.py", tmp_path, None, Settings(), [].append)
    assert readable(workspace) == {"z/1.py", "z/2.py"} and not workspace.is_complete()


@pytest.mark.parametrize(
    ("file", "folder", "in_editor", "root"),
    [
        ("repo/lib/a.py", "repo/lib", False, "repo"),
        ("repo/lib/a.py", "repo/lib", True, "repo/lib"),
        ("repo/lib/a.py", ".", True, "repo"),
        ("package/lib/a.py", ".", False, "package"),
        ("loose/p/q/a.py", ".", False, "loose/p"),
        ("loose/p/q/a.py", "loose", False, "loose"),
        ("a.py", ".", True, None),
        ("Downloads/a.py", "Downloads", False, None),
        (None, ".", False, None),
        (None, "..", True, None),
    ],
)
def test_the_root_is_never_the_home_folder(tmp_path, monkeypatch, file, folder, in_editor, root):
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    marks = (".git/x", "repo/.git", "package/package.json", "loose/p/__init__.py")
    write(home, dict.fromkeys(marks, ""))
    assert root_for(file and home / file, home / folder, in_editor) == (root and home / root)


def test_every_file_given_is_sent_and_listed(reason, mock, tmp_path):
    write(tmp_path, {"a.py": MAIN, "rates.py": "RATE = 777\n", "b.txt": "Bee", "c.txt": "Sea"})
    flags = ["--file", "a.py", "--lines", "4", "--file", "b.txt", "--source", "c.txt", "--json"]
    sent = json.loads(reason("Why?", *flags))["sent"]
    assert all(each in mock.calls[0].prompt for each in ("777", "Bee", "Sea"))
    assert str(tmp_path) not in mock.calls[0].prompt
    assert [tuple(each.values()) for each in sent] == [
        ("a.py", 3, 4),
        *((name, 1, 1) for name in ("b.txt", "c.txt", "rates.py")),
    ]


def test_a_found_files_secret_is_masked_also_in_follow_ups(mock, tmp_path):
    # Only the last line, which is not sent, shows the value to be a secret.
    secret = "Zq81vKp03LmXw7Ty"
    rates = f'RATE = "{secret}"\nkey = "{TOKEN}"\n\ndef unrelated():\n    password = "{secret}"\n'
    write(tmp_path, {"rates.py": rates})
    mock.script = lambda call: "Seen.\n#### Fine."
    with Client(tmp_path, mock.env()) as client:
        uri = client.open("a.py", MAIN, "python")
        first = client.execute("conciseReason", uri=uri, range=span(3), question="Why?", wait=True)
        client.run("conciseReason", followUp=first["run"], question="Sure?")
        assert len(mock.calls) == 2
        for call in mock.calls:
            assert 'RATE = "MASKED' in call.prompt and "unrelated" not in call.prompt

        write(tmp_path, {".thought-ls.toml": 'ignore = ["rates.py"]'})
        refused = client.run("conciseReason", followUp=first["run"], question="Sure?")
        assert "never sent" in refused["message"] and len(mock.calls) == 2


def test_an_unsaved_buffer_is_sent_and_linked(mock, tmp_path):
    write(tmp_path, {"rates.py": "RATE = 999\n"})
    mock.script = lambda call: "Seen.\n#### See line 2 of `rates.py`."
    with Client(tmp_path, mock.env()) as client:
        rates = client.open("rates.py", "\nRATE = 777\n", "python")
        uri = client.open("a.py", MAIN, "python")
        ending = client.run("conciseReason", uri=uri, range=span(3), question="Why?")
    assert "777" in mock.calls[0].prompt and "999" not in mock.calls[0].prompt
    assert f"[line 2]({rates}#L2)" in ending["result"]["text"]


@pytest.mark.parametrize("saved", ["a\nb\nc\n", "\ufeffa\r\nb\r\nc\r\n", "a\nb", "a\x0c\r\nb\n"])
def test_git_applies_a_patch_and_changes_nothing_else(tmp_path, monkeypatch, saved):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"my a.py": saved})
    file = read_file("my a.py")
    patch = patch_for(file, file.text.index("b"), file.text.index("b") + 1, "x\ny")
    subprocess.run(["git", "apply"], input=patch.encode(), check=True, capture_output=True)
    line_end = "\r\n" if "\r" in saved else "\n"
    assert file.path.read_bytes().decode() == saved.replace("b", f"x{line_end}y")
