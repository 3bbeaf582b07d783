"""Drives a real Neovim with real keystrokes."""

import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass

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
SNAPSHOT = r"""
local function of_buffer(buf)
  return {
    number = buf,
    name = vim.api.nvim_buf_get_name(buf),
    filetype = vim.bo[buf].filetype,
    modified = vim.bo[buf].modified,
    text = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n") .. "\n",
  }
end
local function of_window(win)
  return vim.tbl_extend("error", of_buffer(vim.api.nvim_win_get_buf(win)), {
    title = vim.wo[win].winbar,
    line = vim.fn.line(".", win),
    in_view = table.concat(
      vim.fn.getbufline(vim.fn.winbufnr(win), vim.fn.line("w0", win), vim.fn.line("w$", win)), "\n"
    ),
  })
end
return {
  current = of_window(vim.api.nvim_get_current_win()),
  windows = vim.tbl_map(of_window, vim.api.nvim_tabpage_list_wins(0)),
  buffers = vim.tbl_map(of_buffer, vim.api.nvim_list_bufs()),
}
"""
SCREEN = r"""
vim.cmd.redraw()
local cells = {}
for row = 1, vim.o.lines do
  for column = 1, vim.o.columns do table.insert(cells, vim.fn.screenstring(row, column)) end
  table.insert(cells, "\n")
end
return table.concat(cells)
"""


@dataclass(frozen=True)
class Buffer:
    """As it was at one moment. Tests hold no handles, which the plugin could close under them."""

    number: int
    name: str
    filetype: str
    modified: bool
    text: str


@dataclass(frozen=True)
class Window(Buffer):
    title: str
    line: int
    in_view: str


@contextmanager
def start_neovim(folder, variables, init=INIT, files=()):
    """Neovim in `folder`/work, with nothing but this plugin."""
    work = folder / "work"
    work.mkdir(exist_ok=True)
    (folder / "init.lua").write_text(init)
    env = environment(folder, {"PLUGIN": str(PLUGIN), **variables})
    socket, listening = folder / "nvim.sock", folder / "listening"
    options = ["--headless", "--listen", socket, "-i", "NONE", "-n", "-u", folder / "init.lua"]
    options += ["--cmd", "call writefile([], '../listening')"]
    command = [require("nvim"), *options, *files]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with psutil.Popen(command, cwd=work, env=env, **quiet) as process:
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
        return self.api.funcs.bufnr()

    def current(self):
        return Window(**self.lua(SNAPSHOT)["current"])

    def windows(self):
        return [Window(**window) for window in self.lua(SNAPSHOT)["windows"]]

    def buffers(self):
        return [Buffer(**buffer) for buffer in self.lua(SNAPSHOT)["buffers"]]

    def text(self, number=None):
        """Of the buffer with this number, or else the current one."""
        if number is None:
            return self.current().text
        return next(buffer.text for buffer in self.buffers() if buffer.number == number)

    def screen(self):
        return self.lua(SCREEN)

    def mode(self):
        return self.api.api.get_mode()["mode"]

    def status(self):
        return self.lua("return require('thought').status()")

    def wait_for_server(self):
        eventually(lambda: self.lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"), 20)

    def write_question(self, keys):
        eventually(lambda: self.current().filetype == "thought-question" and self.mode() == "i")
        self.keys(keys)

    def wait_for_prompt(self):
        eventually(lambda: self.api.funcs.getcmdtype() in ("@", "-"), 20)

    def choose(self, label):
        """Types the number of the picker's row that holds `label`."""
        self.wait_for_prompt()
        rows = self.lua("return rows")
        numbers = [number for number, row in enumerate(rows, 1) if label in row]
        assert numbers, rows
        self.keys(f"{numbers[0]}<CR>")

    def answer_prompt(self, keys):
        self.wait_for_prompt()
        self.keys(keys)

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
        return [window for window in self.windows() if window.filetype == "thought"]

    def panel_text(self):
        return "".join(panel.text for panel in self.panels())

    def focus_right(self):
        """Moves to the rightmost window, where results open."""
        self.keys("<C-w>b")
        return self.current()

    def health(self):
        self.keys(":checkhealth thought<CR>")
        eventually(lambda: self.current().filetype == "checkhealth", 30)
        return self.text()
