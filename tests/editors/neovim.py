"""Drives a real Neovim with real keystrokes."""

import subprocess
from contextlib import contextmanager, suppress

import psutil
import pynvim

from tests.editors.programs import ROOT, environment, require
from tests.waiting import eventually

PLUGIN = ROOT / "editors/neovim"
INIT = """
vim.opt.runtimepath:prepend(vim.env.PLUGIN)
_G.runs, _G.notices = {}, {}
vim.notify = function(message) table.insert(notices, message) end
-- No test starts a browser.
_G.opened = {}
vim.ui.open = function(path) table.insert(opened, path) return nil, _G.open_problem end
-- Neovim's own picker, with its rows noted so that a test can type the right number.
local select = vim.ui.select
vim.ui.select = function(items, options, on_choice)
  _G.rows = vim.tbl_map(options.format_item, items)
  select(items, options, on_choice)
end
vim.api.nvim_create_autocmd("User", {
  pattern = "ThoughtRun",
  callback = function(event)
    _G.changed_at = vim.uv.hrtime()
    if event.data.state ~= "running" then table.insert(runs, event.data) end
  end,
})
"""
PANEL_TEXT = r"""
local text = ""
for _, window in ipairs(vim.api.nvim_list_wins()) do
  local buf = vim.api.nvim_win_get_buf(window)
  if vim.api.nvim_buf_get_name(buf):find("thought://", 1, true) then
    text = text .. table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n") .. "\n"
  end
end
return text
"""


@contextmanager
def start_neovim(folder, variables, init=INIT):
    """Neovim in `folder`/work, with nothing but this plugin."""
    work = folder / "work"
    work.mkdir(exist_ok=True)
    (folder / "init.lua").write_text(init)
    env = environment(folder, {"PLUGIN": str(PLUGIN), **variables})
    socket, listening = folder / "nvim.sock", folder / "listening"
    options = ["--headless", "--listen", socket, "-i", "NONE", "-n", "-u", folder / "init.lua"]
    options += ["--cmd", "call writefile([], '../listening')"]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with psutil.Popen([require("nvim"), *options], cwd=work, env=env, **quiet) as process:
        try:
            eventually(listening.exists)
            with pynvim.attach("socket", path=str(socket)) as api:
                api.ui_attach(140, 40, ext_linegrid=True)
                yield Neovim(api, work, process)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Neovim:
    def __init__(self, api, work, process):
        self.api, self.work, self.process = api, work, process
        self.lua = api.exec_lua
        self.endings_seen = 0

    def keys(self, keys):
        """Returns once Neovim has dealt with them."""
        self.api.input(keys)
        self.api.eval("0")

    def open(self, name, text):
        (self.work / name).write_bytes(text.encode())
        self.keys(f":edit {self.api.funcs.fnameescape(name)}<CR>")
        return self.api.current.buffer

    def text(self, buffer=None):
        return "\n".join((buffer or self.api.current.buffer)[:]) + "\n"

    def wait_for_prompt(self):
        eventually(lambda: self.api.funcs.getcmdtype() in ("@", "-"))

    def choose(self, label):
        """Types the number of the picker's row that holds `label`."""
        self.wait_for_prompt()
        rows = self.lua("return rows")
        numbers = [number for number, row in enumerate(rows, 1) if label in row]
        assert numbers, rows
        self.keys(f"{numbers[0]}<CR>")

    def choose_action(self, label):
        self.keys(":Thought actions<CR>")
        self.choose(label)

    def ending(self, state="done", seconds=20):
        """Waits for the next run to end, as it should."""
        self.endings_seen += 1
        run = eventually(
            lambda: self.lua("return runs[...] or notices[1]", self.endings_seen), seconds
        )
        assert isinstance(run, dict), run
        assert run["state"] == state, run["message"]
        return run

    def notices(self):
        return self.lua("return notices")

    def panels(self):
        return [window for window in self.api.windows if "thought://" in window.buffer.name]

    def panel_text(self):
        """In one request, since a new run may replace a panel between two."""
        return self.lua(PANEL_TEXT)

    def focus_right(self):
        """Moves to the rightmost window, where results open."""
        self.keys("<C-w>b")
        return self.api.current.buffer

    def health(self):
        self.keys(":checkhealth thought<CR>")
        eventually(lambda: self.api.current.buffer.options["filetype"] == "checkhealth")
        return self.text()
