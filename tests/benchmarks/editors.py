"""Times the three commands in the real editors, and what the plugin adds to Neovim's start-up.

    python -m tests.benchmarks.editors

Each command is timed on a running server, after one run that is not counted.
"""

import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.editors import scenes
from tests.editors.neovim import PLUGIN, start_neovim
from tests.editors.programs import require
from tests.editors.vscode import start_vscode
from tests.mock_server import MockServer
from tests.scripts import helpful
from tests.waiting import eventually

_LONGEST_RUN = 300


@dataclass(frozen=True)
class Case:
    """The outline and the Python code are selected whole."""

    outline: str
    code: str
    question: str
    documents: Sequence[str]


def time_neovim(env, *cases, repeats=3):
    """For each case, median seconds by command, from the keys to the end of the run."""
    with TemporaryDirectory() as folder, start_neovim(Path(folder), env) as nvim:

        def timed(keys):
            started = nvim.lua("return vim.uv.hrtime()")
            nvim.keys(keys)
            nvim.ending(seconds=_LONGEST_RUN)
            return (nvim.lua("return changed_at") - started) / 1e9

        def run(case, number):
            nvim.keys(":only<CR>:silent %bwipeout!<CR>")
            nvim.open(f"outline{number}.md", case.outline)
            expand = timed(":%Thought expand<CR>")
            nvim.open(f"code{number}.py", case.code)
            reason = timed(f":%Thought reason {case.question.replace('<', '<LT>')}<CR>")
            names = _open_all(nvim, case.documents, number)
            merge = timed(f":Thought merge {' '.join(names)}<CR>")
            return {"expand": expand, "reason": reason, "merge": merge}

        return _medians(run, cases, repeats)


def time_vscode(env, *cases, repeats=3):
    """Likewise, from the last key to the result on screen, which is looked for every 20 ms."""
    with TemporaryDirectory() as folder, start_vscode(Path(folder), env) as vscode:

        def timed(result):
            started = time.perf_counter()
            vscode.press("Enter")
            eventually(result.is_visible, _LONGEST_RUN)
            return time.perf_counter() - started

        def run(case, number):
            vscode.close_all()
            vscode.open(f"outline{number}.md", case.outline)
            vscode.press("Control+a")
            vscode.find_command("Thought: Expand Outline")
            expand = timed(vscode.page.locator(".tab.dirty"))

            vscode.open(f"code{number}.py", case.code)
            vscode.press("Control+a")
            vscode.run("Thought: Concise Reason")
            vscode.fill("Your question", case.question)
            reason = timed(vscode.button("Copy"))

            names = _open_all(vscode, case.documents, number)
            vscode.run("Thought: Merge Documents")
            vscode.tick("two or more", *names)
            vscode.press("Enter")
            vscode.fill("The base", "No base")
            merge = timed(vscode.lines("merged").filter(has_text=re.compile(r"\w")).first)
            return {"expand": expand, "reason": reason, "merge": merge}

        return _medians(run, cases, repeats)


def neovim_start_up(repeats=41):
    """Median milliseconds that Neovim's own log gives to loading the plugin."""
    with TemporaryDirectory() as folder:
        log = Path(folder) / "start-up.log"
        options = ["--clean", "--headless", "--startuptime", log, "--cmd", "set runtimepath^=."]
        for _ in range(repeats):
            subprocess.run([require("nvim"), *options, "+quit"], cwd=PLUGIN, check=True)
        times = re.findall(r"([\d.]+) +[\d.]+: sourcing .*plugin/thought.lua", log.read_text())
    return median(map(float, times))


def _open_all(editor, documents, number):
    names = [f"source{number}-{index}.md" for index in range(len(documents))]
    for name, text in zip(names, documents, strict=True):
        editor.open(name, text)
    return names


def _medians(run, cases, repeats):
    numbers = count()
    run(cases[0], next(numbers))
    runs = [[run(case, next(numbers)) for _ in range(repeats)] for case in cases]
    return [{name: median(each[name] for each in some) for name in some[0]} for some in runs]


def main():
    print(f"Neovim start-up: {neovim_start_up():.2f} ms")
    case = Case(scenes.OUTLINE, scenes.CODE, "Why does it fail?", [scenes.OURS, scenes.THEIRS])
    with MockServer(helpful) as mock:
        for editor, time_editor in (("Neovim", time_neovim), ("VS Code", time_vscode)):
            [seconds] = time_editor(mock.env(), case)
            print(f"{editor}:", ", ".join(f"{k} {v * 1000:.0f} ms" for k, v in seconds.items()))


if __name__ == "__main__":
    main()
