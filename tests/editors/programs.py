"""Finds the editors and the server, and watches what passes between them."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
SERVER = Path(sys.executable).with_name("thought-ls")
TOOL_PATH = os.pathsep.join([str(ROOT / ".tools/editors/bin"), os.environ["PATH"]])


def require(*names):
    """The first of these programs that is installed. Under CI, a missing one is a failure."""
    for name in names:
        if found := shutil.which(name, path=TOOL_PATH):
            return found
    outcome = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    raise outcome.Exception(f"{names[0]} is not installed; see tests/editors/install")


def environment(folder, variables):
    """This process's variables, less the developer's settings and local model servers."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("THOUGHT_LS_") or name == "THOUGHT_LS_CACHE_DIR"
    }
    homes = {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CONFIG", "DATA", "STATE")}
    return {
        **inherited,
        **homes,
        "PATH": os.pathsep.join([str(folder / "bin"), TOOL_PATH, str(SERVER.parent)]),
        "THOUGHT_LS_CONFIG": str(folder / "user-config.toml"),
        "THOUGHT_LS_LOCAL_SERVERS": "none",
        **variables,
    }


def servers_under(pid):
    """The language servers that an editor has started."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        try:
            if child.cmdline()[-2:] == [str(SERVER), "serve"]:
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


class Wiretap:
    """Puts a `thought-ls` in `folder`/bin that runs the real one and records what it is sent."""

    def __init__(self, folder):
        self.log = folder / "sent.log"
        self.log.touch()
        self.program = folder / "bin/thought-ls"
        self.program.parent.mkdir()
        server, log = shlex.quote(str(SERVER)), shlex.quote(str(self.log))
        self.program.write_text(f'#!/usr/bin/env bash\nexec {server} "$@" < <(tee -a {log})\n')
        self.program.chmod(0o755)

    def sent(self, *methods):
        _, *parts = re.split(rb"Content-Length: (\d+)\r\n\r\n", self.log.read_bytes())
        frames = zip(parts[::2], parts[1::2], strict=True)
        messages = [json.loads(body) for size, body in frames if len(body) == int(size)]
        return [message["params"] for message in messages if message.get("method") in methods]

    def arguments(self, command):
        """The argument of each call of one command."""
        calls = self.sent("workspace/executeCommand")
        return [call["arguments"][0] for call in calls if call["command"] == f"thought.{command}"]

    def text(self, pattern):
        """The latest text of the buffer whose URI matches."""
        for params in reversed(self.sent("textDocument/didOpen", "textDocument/didChange")):
            if re.search(pattern, params["textDocument"]["uri"]):
                return params.get("contentChanges", [params["textDocument"]])[-1]["text"]
        return ""
