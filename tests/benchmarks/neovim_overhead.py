"""What giving every file its code actions costs a Neovim user who runs no command.

python -m tests.benchmarks.neovim_overhead
"""

import re
import subprocess
import time
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from tests.editors.neovim import INIT, PLUGIN, start_neovim
from tests.editors.programs import environment, require, servers_under

_LINE = "Forty characters of ordinary text here.\n"
_SECONDS_BETWEEN_KEYS = 0.25
"""The worst case: slow enough that Neovim sends the whole text after every key."""


def start_up(folder, repeats=41):
    """Median milliseconds to start on a file, by Neovim's own log: without the plugin, and with."""
    (folder / "a.md").write_text(_LINE * 100)
    logs = {"": folder / "without.log", f"set runtimepath^={PLUGIN}": folder / "with.log"}
    for _ in range(repeats):
        for setup, log in logs.items():
            options = ["--clean", "--headless", "--startuptime", log, "--cmd", setup]
            options += ["-c", "autocmd VimEnter * call timer_start(0, {-> execute('quit')})"]
            command = [require("nvim"), *options, "a.md"]
            subprocess.run(command, cwd=folder, env=environment(folder, {}), check=True)
    started = re.compile(r"([\d.]+) +[\d.]+: --- NVIM STARTED")
    return [median(map(float, started.findall(log.read_text()))) for log in logs.values()]


def typing(folder, lines, served, keys=30):
    """Neovim's processor milliseconds for each key, and the server's megabytes."""
    folder.mkdir()
    init = INIT if served else INIT + "vim.g.thought = { filetypes = {} }"
    with start_neovim(folder, {}, init) as nvim:
        nvim.open("a.txt", _LINE * lines)
        if served:
            nvim.wait_for_server()
        nvim.keys("O")
        spent = []
        for _ in range(keys):
            before = nvim.lua("return os.clock()")
            nvim.keys("x")
            time.sleep(_SECONDS_BETWEEN_KEYS)
            spent.append(nvim.lua("return os.clock()") - before)
        memory = sum(each.memory_info().rss for each in servers_under(nvim.process.pid))
        return mean(spent) * 1000, memory / 1e6


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        print("Start-up: {:.1f} ms without the plugin, {:.1f} ms with".format(*start_up(folder)))
        for lines in (2_400, 24_000):
            alone, _ = typing(folder / f"alone{lines}", lines, served=False)
            served, memory = typing(folder / f"served{lines}", lines, served=True)
            print(
                f"A key in {len(_LINE) * lines // 1000} kB: {alone:.1f} ms alone, "
                f"{served:.1f} ms with the server, which holds {memory:.0f} MB"
            )


if __name__ == "__main__":
    main()
