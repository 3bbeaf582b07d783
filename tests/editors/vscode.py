"""Drives real VS Code (code-server in Chromium), with the packaged extension."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import quote

from playwright.sync_api import Error, expect, sync_playwright

from tests.editors.programs import ROOT, SERVER, environment, require
from tests.waiting import eventually

EXTENSION = ROOT / "editors/vscode"
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "files.exclude": {".vscode": True},
    "files.hotExit": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.enableExperiments": False,
    "workbench.editor.enablePreview": False,
    "workbench.editor.languageDetection": False,
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}
_PALETTE_MILLISECONDS = 5000
OUR_FRAME = "iframe.webview.ready[src*='extensionId=thought-ls']"
expect.set_options(timeout=20_000)


@contextmanager
def start_vscode(folder, variables, program=SERVER, settings=None, **page_options):
    """VS Code on `folder`/work, with nothing but this extension."""
    code_server, npm = require("code-server"), require("npm")
    browser = require("chromium", "chromium-browser", "google-chrome")
    work, user = folder / "work", folder / "user/User"
    work.mkdir(exist_ok=True)
    user.mkdir(parents=True)
    (user / "settings.json").write_text(json.dumps(SETTINGS | (settings or {})))
    env = environment(folder, {"EXTENSIONS_GALLERY": "{}", **variables})
    command = [code_server, "--user-data-dir", user.parent, "--extensions-dir", folder / "added"]
    install = [*command, "--install-extension", EXTENSION / "thought-ls.vsix"]
    for step in ([npm, "run", "package"], install):
        subprocess.run(step, cwd=EXTENSION, env=env, check=True, stdout=subprocess.DEVNULL)

    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check"]
    log = folder / "code-server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=env, stdout=output, stderr=output, process_group=0) as server,
        sync_playwright() as playwright,
    ):
        try:
            url = eventually(lambda: re.search(r"http://127.0.0.1:\d+/", log.read_text()), 60)[0]
            page = playwright.chromium.launch(executable_path=browser).new_page(
                permissions=["clipboard-read", "clipboard-write"], **page_options
            )
            editor = VSCode(page, f"{url}?folder={quote(str(work))}", work, server.pid, program)
            editor.load()
            yield editor
        finally:
            os.killpg(server.pid, signal.SIGKILL)


class VSCode:
    def __init__(self, page, url, work, pid, program):
        self.page, self.url, self.work, self.pid = page, url, work, pid
        self.program, self.revision = program, 0
        self.settings_file = work.parent / "user/Machine/settings.json"
        self.press, self.type = page.keyboard.press, page.keyboard.type
        self.box = page.locator(".quick-input-box input")
        self.status = page.locator(".statusbar-item[id^='thought-ls.']")
        self.tabs = page.locator(".tabs-container .tab")
        self.notifications = page.locator(".notification-list-item-message")
        self.cursor = page.locator("[id='status.editor.selection']")
        self.problems = page.locator("[id='status.problems']", has_text="1")
        self.panel = page.frame_locator(OUR_FRAME).frame_locator("#active-frame")
        self._write_settings({})

    def load(self):
        self.page.goto(self.url)
        expect(self.status).to_be_visible(timeout=90_000)

    def row(self, label):
        exact = self.page.locator(".label-name", has_text=re.compile(rf"^\s*{re.escape(label)}$"))
        return self.page.locator(".quick-input-list .monaco-list-row", has=exact).first

    def find_command(self, title):
        self._in_palette(title, lambda row: row.wait_for(timeout=_PALETTE_MILLISECONDS))

    def run(self, title):
        self._in_palette(title, lambda row: row.click(timeout=_PALETTE_MILLISECONDS))

    def _in_palette(self, title, act):
        """An editor or panel that opens or closes meanwhile takes the key, or shuts the palette."""

        def attempt():
            with suppress(Error):
                self.press("F1")
                self.box.fill(f">{title}", timeout=_PALETTE_MILLISECONDS)
                act(self.row(title))
                return True

        eventually(attempt, 40)

    def fill(self, placeholder, text):
        expect(self.box).to_have_attribute("placeholder", re.compile(placeholder))
        self.box.fill(text)

    def answer(self, placeholder, text):
        self.fill(placeholder, text)
        self.press("Enter")

    def tick(self, placeholder, *labels):
        for label in labels:
            self.fill(placeholder, label)
            self.row(label).click()
        self.box.focus()

    def open(self, name, text):
        (self.work / name).write_bytes(text.encode())
        self.show(name)
        self.wait_for_focus(name)

    def show(self, name):
        self.press("Control+p")
        self.box.fill(str(self.work / name))
        self.row(name).click()

    def new(self, text):
        """An editor that was never saved."""
        count = self.tabs.count()
        self.run("File: New Untitled Text File")
        expect(self.tabs).to_have_count(count + 1)
        self.wait_for_focus("Untitled")
        self.page.keyboard.insert_text(text)

    def choose_path(self, path):
        """In the dialog for opening or saving a file."""
        expect(self.row("..")).to_be_visible()

        def is_entered():
            # The dialog overwrites the box whenever it has finished reading a folder.
            self.box.fill(str(path))
            self.page.wait_for_timeout(300)
            is_busy = self.page.locator(".quick-input-progress .active").count()
            return not is_busy and self.box.input_value() == str(path)

        eventually(is_entered, 20)
        self.press("Enter")

    def save_untitled(self, name):
        self.press("Control+s")
        self.choose_path(self.work / name)
        expect(self.tab(name)).to_be_visible()

    def wait_for_focus(self, name):
        focused = f".monaco-editor.focused[data-uri*='{quote(name)}']"
        expect(self.page.locator(focused)).to_be_visible()

    def tab(self, name):
        return self.tabs.filter(has_text=re.compile(name))

    def button(self, name):
        return self.panel.get_by_role("button", name=name, exact=True).last

    def lines(self, name):
        return self.page.locator(f".monaco-editor[data-uri*='{name}'] .view-line")

    def click_word(self, word, name):
        self.lines(name).filter(has_text=word).click(position={"x": 40, "y": 5})

    def find_action(self, label):
        row = self.page.locator(".action-widget .monaco-list-row", has_text=label)

        def is_offered():
            # VS Code drops the request if a diagnostic arrives meanwhile.
            self.press("Control+.")
            with suppress(Error):
                row.wait_for(timeout=3000)
            return row.is_visible()

        eventually(is_offered, 20)
        return row

    def choose_action(self, label):
        self.find_action(label).click(force=True)

    def menu(self, *labels):
        for label in labels:
            self.page.get_by_role("menuitem", name=label, exact=True).hover()
        self.press("Enter")

    @contextmanager
    def settings(self, values):
        """Sets these for the user until the block ends. Gives a reader of what is then saved."""
        expect(self.page).to_have_title(self._write_settings(values))
        try:
            yield lambda: json.loads(self.settings_file.read_text())
        finally:
            expect(self.page).to_have_title(self._write_settings({}))

    def _write_settings(self, values):
        """Gives the window's title once VS Code has read them."""
        self.revision += 1
        title = f"settings {self.revision}"
        self.settings_file.parent.mkdir(exist_ok=True)
        base = {"thought.path": str(self.program), "window.title": title}
        self.settings_file.write_text(json.dumps(base | values))
        return title

    def close_all(self):
        self.press("Escape")
        panels = self.tab("^(Draft|Merge|Answer|Review)$")
        while count := panels.count():
            # A finished run closes its own panel, and a real click would then hit the next tab.
            with suppress(Error):
                panels.first.dispatch_event("auxclick", {"button": 1}, timeout=2000)
            expect(panels).not_to_have_count(count)
        while count := self.tabs.count():
            self.run("View: Revert and Close Editor")
            expect(self.tabs).not_to_have_count(count)
        if self.notifications.count():
            self.run("Notifications: Clear All Notifications")
