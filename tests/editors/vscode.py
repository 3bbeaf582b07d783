"""Drives real VS Code (code-server in Chromium), with the packaged extension."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

from tests.editors.programs import ROOT, environment, eventually, require

EXTENSION = ROOT / "editors/vscode"
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.enableExperiments": False,
    "workbench.editor.enablePreview": False,
    "workbench.editor.languageDetection": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}
expect.set_options(timeout=20_000)


@contextmanager
def start_vscode(folder, variables, settings=None, **page_options):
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
            editor = VSCode(page, f"{url}?folder={quote(str(work))}", work, server.pid)
            editor.load()
            yield editor
        finally:
            os.killpg(server.pid, signal.SIGKILL)


class VSCode:
    def __init__(self, page, url, work, pid):
        self.page, self.url, self.work, self.pid = page, url, work, pid
        self.revision = 0
        self.press, self.type = page.keyboard.press, page.keyboard.type
        self.box = page.locator(".quick-input-box input")
        self.status = page.locator(".statusbar-item[id^='thought-ls.']")
        self.tabs = page.locator(".tabs-container .tab")
        self.notifications = page.locator(".notification-list-item-message")
        self.cursor = page.locator("[id='status.editor.selection']")
        self.problems = page.locator("[id='status.problems']", has_text="1")
        self.panel = page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")

    def load(self):
        self.page.goto(self.url)
        expect(self.status).to_be_visible(timeout=90_000)

    def row(self, label):
        exact = self.page.locator(".label-name", has_text=re.compile(rf"^\s*{re.escape(label)}$"))
        return self.page.locator(".quick-input-list .monaco-list-row", has=exact).first

    def run(self, title):
        """Runs a command from the palette."""
        self.press("F1")
        self.box.fill(f">{title}")
        self.row(title).click()

    def answer(self, placeholder, text):
        expect(self.box).to_have_attribute("placeholder", re.compile(placeholder))
        self.box.fill(text)
        self.press("Enter")

    def tick(self, placeholder, *labels):
        expect(self.box).to_have_attribute("placeholder", re.compile(placeholder))
        for label in labels:
            self.box.fill(label)
            self.row(label).click()
        self.page.locator(".quick-input-action", has_text="OK").click()

    def open(self, name, text):
        (self.work / name).write_bytes(text.encode())
        self.press("Control+p")
        self.box.fill(str(self.work / name))
        self.row(name).click()
        self.wait_for_focus(name)

    def new(self, text):
        """An editor that was never saved."""
        count = self.tabs.count()
        self.run("File: New Untitled Text File")
        expect(self.tabs).to_have_count(count + 1)
        self.wait_for_focus("Untitled")
        self.page.keyboard.insert_text(text)

    def wait_for_focus(self, name):
        expect(self.page.locator(f".monaco-editor.focused[data-uri*='{name}']")).to_be_visible()

    def tab(self, name):
        return self.tabs.filter(has_text=re.compile(name))

    def button(self, name):
        return self.panel.get_by_role("button", name=name)

    def click_text(self, text, name):
        lines = self.page.locator(f".monaco-editor[data-uri*='{name}'] .view-line")
        lines.filter(has_text=re.compile(text.replace(" ", r"\s"))).click(
            position={"x": 40, "y": 5}
        )

    def choose_action(self, label):
        self.press("Control+.")
        self.page.locator(".action-widget .monaco-list-row", has_text=label).click(force=True)

    def menu(self, *labels):
        for label in labels:
            self.page.get_by_role("menuitem", name=label, exact=True).hover()
        self.press("Enter")

    @contextmanager
    def settings(self, values):
        """Sets these for the user, whose machine this is, until the block ends."""
        self._write_settings(values)
        yield
        self._write_settings({})

    def _write_settings(self, values):
        # VS Code reads the file some time later. A visible setting shows when it has.
        self.revision += 1
        title = f"settings {self.revision}"
        file = self.work.parent / "user/Machine/settings.json"
        file.write_text(json.dumps(values | {"window.title": title}))
        expect(self.page).to_have_title(title)

    def close_all(self):
        self.press("Escape")
        while count := self.tabs.count():
            self.run("View: Revert and Close Editor")
            expect(self.tabs).to_have_count(count - 1)
        if self.notifications.count():
            self.run("Notifications: Clear All Notifications")
