import re
import shutil
import subprocess

import psutil
import pytest

from tests.editors.neovim import PLUGIN, start_neovim
from tests.editors.programs import ROOT, SERVER, servers_under
from tests.editors.scenes import CODE, DRAFTED, OUTLINE, sections
from tests.waiting import eventually

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]

SMALL_MODEL = {"THOUGHT_LS_MODEL": "HuggingFaceTB/SmolLM2-135M-Instruct"}


def test_start_up_loads_no_module(nvim):
    assert nvim.api.funcs.exists(":Thought") == 2
    assert nvim.status() == ""
    loaded = nvim.lua("return vim.tbl_keys(package.loaded)")
    assert [name for name in loaded if name.startswith(("thought.", "vim.lsp"))] == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Thought e", ["expand"]),
        ("'<,'>Thought reason --d", ["--depth=", "--diff"]),
        ("Thought reason --image=my", [r"--image=my\ notes.md"]),
        ("Thought reason --depth=d", ["--depth=debate"]),
        ("Thought expand --polish --sk", ["--skeleton"]),
        ("Thought expand --source=my", [r"--source=my\ notes.md"]),
        ("Thought merge my", [r"my\ notes.md"]),
        ("Thought merge --kind=v", ["--kind=versions"]),
        ("Thought merge --base=my", [r"--base=my\ notes.md"]),
        ("Thought reason why", []),
    ],
)
def test_completion(nvim, line, expected):
    nvim.open("my notes.md", "Notes.\n")
    nvim.keys("v<Esc>")
    assert nvim.api.funcs.getcompletion(line, "cmdline") == expected


def test_bad_command_lines_name_the_cause(nvim):
    causes = {
        "wander": "Choose one of",
        "expand --lenght=long": "Unknown option --lenght",
        "expand --length": "--length=VALUE",
        "expand --length=vast rivers": "'brief', 'normal' or 'long'",
        "reason --image=gone.png Why?": "gone.png",
        "apply": "no answer yet",
        "merge gone.md": "gone.md",
        "merge --page --report": "not both",
        "followup": "no answer yet",
    }
    for count, (line, cause) in enumerate(causes.items(), 1):
        nvim.keys(f":Thought {line}<CR>")
        assert cause in eventually(lambda n=count: nvim.lua("return notices[...]", n))


def test_a_missing_server_gives_one_message(nvim):
    nvim.api.vars["thought"] = {"cmd": "no-such-thought-ls"}
    nvim.keys(":Thought expand rivers<CR>")
    [message] = eventually(nvim.notices)
    assert "pipx install ." in message
    assert "pipx install ." in nvim.health()


def test_a_missing_server_is_not_reported_for_opening_a_file(nvim):
    nvim.api.vars["thought"] = {"cmd": "no-such-thought-ls"}
    nvim.open("a.md", OUTLINE)
    eventually(lambda: nvim.lua("return package.loaded['thought.client'] ~= nil"))
    assert nvim.notices() == []


def test_a_crashed_server_restarts(nvim, script):
    script.reply, gate = sections, script.hold()
    nvim.open("a.md", OUTLINE)
    nvim.keys(":Thought expand<CR>")
    eventually(lambda: "Monday" in nvim.panel_text())
    crashed = servers_under(nvim.process.pid)[0]
    crashed.kill()
    eventually(lambda: "The server stopped" in nvim.panel_text())
    eventually(lambda: set(servers_under(nvim.process.pid)) - {crashed})
    gate.set()
    nvim.keys(":Thought expand<CR>")
    eventually(lambda: nvim.text() == DRAFTED)


def test_the_server_does_not_outlive_a_killed_editor(nvim, script, mock):
    script.hold()
    nvim.keys(":Thought expand rivers<CR>")
    eventually(lambda: mock.streams)
    [server] = servers_under(nvim.process.pid)
    nvim.process.kill()
    eventually(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    eventually(lambda: not mock.streams)


def test_files_have_code_actions_from_the_start_without_a_model(tmp_path, mock, script):
    script.reply = sections
    (tmp_path / "work").mkdir()
    (tmp_path / "work/first.md").write_text(OUTLINE)
    with start_neovim(tmp_path, mock.env(), files=["first.md"]) as nvim:
        nvim.wait_for_server()
        nvim.keys("gra")
        nvim.wait_for_prompt()
        assert mock.calls == []
        nvim.choose("Expand")
        nvim.ending()
        assert nvim.text() == DRAFTED

        nvim.open("later.c", "int zero;\n")
        nvim.wait_for_server()
        assert (nvim.api.funcs.maparg("K", "n"), nvim.api.eval("&tagfunc")) == ("", "")
        nvim.keys("gra")
        nvim.choose("Explain this code")


def test_only_ordinary_files_of_the_chosen_types_are_shared_unasked(nvim, wiretap):
    nvim.api.vars["thought"] = {"filetypes": ["text", "pdf"]}
    for name, text in [
        ("other.md", OUTLINE),
        ("large.txt", "A line.\n" * 200_000),
        ("scan.pdf", "%PDF-1.4\n"),
        ("notes.txt", "Notes.\n"),
    ]:
        nvim.open(name, text)
    opened = eventually(lambda: wiretap.sent("textDocument/didOpen"), 20)
    assert [each["textDocument"]["text"] for each in opened] == ["Notes.\n"]


def test_health_shows_the_settings_without_calling_the_model(nvim, mock):
    report = nvim.health()
    assert "scripted" in report
    assert "ERROR" not in report
    assert mock.calls == []


def test_help_is_indexed_and_covers_every_subcommand_and_option(nvim, tmp_path):
    doc = shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    nvim.api.command(f"helptags {doc}")
    assert (doc / "tags").read_text() == (PLUGIN / "doc/tags").read_text()
    text = (doc / "thought.txt").read_text()
    for name in nvim.api.funcs.getcompletion("Thought ", "cmdline"):
        assert f"*:Thought-{name}*" in text
        options = nvim.api.funcs.getcompletion(f"Thought {name} --", "cmdline")
        assert [option for option in options if option not in text] == []


def test_the_documented_vim_pack_line_works(tmp_path, mock):
    clone = tmp_path / "thought-ls"
    shutil.copytree(PLUGIN, clone / "editors/neovim")
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "plugin"]):
        subprocess.run(["git", *step], cwd=clone, check=True, capture_output=True)
    manual = (ROOT / "docs/neovim.md").read_text()
    lines = re.search(r"```lua\n(vim\.pack.*?)```", manual, re.DOTALL)[1]
    init = lines.replace("~/thought-ls", str(clone))
    with start_neovim(tmp_path, mock.env(), init) as nvim:
        eventually(lambda: nvim.api.input("y<Esc>") and nvim.mode() == "n")
        assert "scripted" in nvim.health()
        assert nvim.api.funcs.exists(":Thought") == 2


@pytest.mark.model
def test_a_download_is_asked_about_in_the_panel_and_takes_no_typed_key(tmp_path):
    cache = tmp_path / "cache"
    with start_neovim(tmp_path, SMALL_MODEL | {"THOUGHT_LS_CACHE_DIR": str(cache)}) as nvim:
        nvim.keys(":Thought expand rivers<CR>")
        eventually(lambda: "2  Not now" in nvim.panel_text(), 30)
        nvim.keys("i1 river<CR><Esc><C-w>b2")
        nvim.ending("failed")
        assert (nvim.windows()[0].text, list(cache.rglob("*.gguf"))) == ("1 river\n\n", [])


@pytest.mark.model
def test_a_download_shows_its_bytes_and_percentage(tmp_path):
    cache = {"THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache")}
    with start_neovim(tmp_path, SMALL_MODEL | cache) as nvim:
        nvim.keys(":Thought expand rivers<CR>")
        eventually(lambda: "1  Download" in nvim.panel_text(), 30)
        nvim.keys("<C-w>b1")
        eventually(lambda: re.search(r"\d+ MB of 271 MB, \d+%", nvim.panel_text()), 60)


@pytest.mark.model
@pytest.mark.timeout(600)
def test_all_three_commands_on_a_real_model(tmp_path):
    with start_neovim(tmp_path, SMALL_MODEL) as nvim:
        subprocess.run([SERVER, "doctor"], env=nvim.process.environ(), check=True)
        nvim.open("a.md", "# Tea\n\n## Boiling the water\n\n## Steeping the leaves\n")
        nvim.keys(":Thought expand --length=brief<CR>")
        assert nvim.ending(seconds=120)["local"]
        _, *bodies = re.split(r"## Boiling the water\n|## Steeping the leaves\n", nvim.text())
        assert [len(body.split()) > 3 for body in bodies] == [True, True]

        nvim.open("b.md", "# Tea\n\nServe it with lemon.\n")
        nvim.keys(":Thought merge a.md b.md<CR>")
        nvim.ending(seconds=120)
        assert "Serve it with lemon." in nvim.focus_right().text

        nvim.open("mean.py", CODE)
        nvim.keys(":Thought reason What does mean return?<CR>")
        assert nvim.ending(seconds=120)["result"]["answer"]
        assert "mean.py" in nvim.panel_text()

        nvim.keys(":Thought stop<CR>")
        eventually(lambda: "The engine has stopped." in str(nvim.notices()))
