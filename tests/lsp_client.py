"""A small editor that talks to a real `thought-ls serve` over stdio."""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

PROGRAM = str(Path(sys.executable).with_name("thought-ls"))
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LATER = object()


def path_of(uri):
    assert uri.startswith("file:///")
    return Path(url2pathname(urlparse(uri).path))


class RequestFailed(Exception):
    pass


def span(line, character=0, end_line=None, end_character=None):
    end = (line, character) if end_line is None else (end_line, end_character or 0)
    return {
        "start": {"line": line, "character": character},
        "end": {"line": end[0], "character": end[1]},
    }


class Client:
    """Like VS Code, it refuses an edit for any version but the current one."""

    def __init__(self, root, env=(), encoding="utf-16", options=None, command=(PROGRAM, "serve")):
        self.root = Path(root)
        self.encoding = encoding
        self.texts, self.versions = {}, {}
        self.messages, self.runs, self.diagnostics, self.shown = [], {}, {}, []
        self.notifications = []
        self.edits_applied = 0
        self.before_edit = lambda: True
        """Runs when an edit arrives. False refuses it."""
        self.choice, self.unanswered = "Download", []
        """With no choice, questions are left open."""
        self.cursors, self.selected = {}, {}
        """Offsets, which move as VS Code moves them, and the ranges that the server selected."""
        self.pages, self.has_browser = [], True
        self.length_header = b"Content-Length"
        self.lock = threading.Condition()
        self._responses, self._ids = {}, itertools.count(1)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, **dict(env)},
            cwd=root,
        )
        threading.Thread(target=self._read, daemon=True).start()
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "window": {"workDoneProgress": True, "showDocument": {"support": True}},
        }
        self.server = self.request(
            "initialize",
            processId=None,
            rootUri=self.root.as_uri(),
            capabilities=capabilities,
            initializationOptions={"runs": True} if options is None else options,
        )
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.lock:
            self.process.stdin.close()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
        assert "Traceback" not in self.log()

    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def open(self, name, text, language="markdown"):
        uri = name if ":" in name else (self.root / name).as_uri()
        with self.lock:
            self.texts[uri], self.versions[uri] = text, 1
            item = {"uri": uri, "languageId": language, "version": 1, "text": text}
            self.notify("textDocument/didOpen", textDocument=item)
        return uri

    def change(self, uri, text):
        with self.lock:
            self.texts[uri] = text
            self.versions[uri] += 1
            self.notify(
                "textDocument/didChange",
                textDocument={"uri": uri, "version": self.versions[uri]},
                contentChanges=[{"text": text}],
            )

    def replace(self, uri, old, new):
        with self.lock:
            assert old in self.texts[uri]
            self.change(uri, self.texts[uri].replace(old, new, 1))

    def close(self, uri):
        with self.lock:
            del self.texts[uri]
            self.notify("textDocument/didClose", textDocument={"uri": uri})

    def type(self, uri, keys):
        with self.lock:
            text, at = self.texts[uri], self.cursors[uri]
            self.cursors[uri] += len(keys)
            self.change(uri, text[:at] + keys + text[at:])

    def rename(self, uri, name):
        with self.lock:
            text = self.texts[uri]
            self.close(uri)
            new = self.open(name, text)
            if uri in self.cursors:
                self.cursors[new] = self.cursors.pop(uri)
        self.execute("renamed", **{"from": uri, "to": new})
        return new

    def show(self, params):
        uri = params["uri"]
        if "selection" in params:
            self.selected[uri] = params["selection"]
        if uri not in self.texts:
            exists = uri.startswith("file:") and path_of(uri).exists()
            self.shown.append(self.open(uri, path_of(uri).read_text() if exists else ""))
        return True

    def execute(self, command, **argument):
        arguments = [argument] if argument else []
        return self.request(
            "workspace/executeCommand", command=f"thought.{command}", arguments=arguments
        )

    def start(self, command, **argument):
        return self.execute(command, **argument)["run"]

    def ending(self, run, seconds=30):
        self.wait(lambda: self.runs.get(run, {}).get("state", "running") != "running", seconds)
        return self.runs[run]

    def run(self, command, seconds=30, **argument):
        return self.ending(self.start(command, **argument), seconds)

    def expand(self, uri, at, **options):
        return self.run("outlineExpand", uri=uri, range=at, **options)

    def actions(self, uri, at, diagnostics=()):
        found = self.request(
            "textDocument/codeAction",
            textDocument={"uri": uri},
            range=at,
            context={"diagnostics": list(diagnostics)},
        )
        return {action["title"]: action for action in found}

    def choose(self, action):
        if "edit" in action:
            return self.apply(action["edit"])
        command = action["command"]
        return self.request(
            "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
        )

    def at(self, method, uri, line, character):
        position = {"line": line, "character": character}
        return self.request(f"textDocument/{method}", textDocument={"uri": uri}, position=position)

    def apply(self, edit):
        with self.lock:
            (change,) = edit["documentChanges"]
            uri, version = change["textDocument"]["uri"], change["textDocument"].get("version")
            if uri not in self.texts or version != self.versions[uri]:
                return False
            text = self.texts[uri]
            for each in reversed(change["edits"]):
                start, end = (self._offset(uri, each["range"][side]) for side in ("start", "end"))
                text = text[:start] + each["newText"] + text[end:]
                if self.cursors.get(uri, -1) >= start:
                    self.cursors[uri] = max(self.cursors[uri], end) - end + start
                    self.cursors[uri] += len(each["newText"])
            self.edits_applied += 1
            self.change(uri, text)
            return True

    def wait(self, holds, seconds=30):
        with self.lock:
            for _ in range(int(seconds * 20)):
                if self.lock.wait_for(holds, 0.05):
                    return
        raise AssertionError(f"Timed out. {self.messages} {self.runs} {self.log()[-2000:]}")

    def send_request(self, method, **params):
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params or None})
        return number

    def response(self, number, seconds=60):
        self.wait(lambda: number in self._responses, seconds)
        response = self._responses.pop(number)
        if "error" in response:
            raise RequestFailed(json.dumps(response["error"]))
        return response.get("result")

    def request(self, method, **params):
        return self.response(self.send_request(method, **params))

    def notify(self, method, **params):
        self._send({"method": method, "params": params})

    def respond(self, number, result):
        self._send({"id": number, "result": result})

    def _offset(self, uri, position):
        codec, width = _CODECS[self.encoding]
        lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", self.texts[uri])
        before = lines[position["line"]].encode(codec)[: position["character"] * width]
        return sum(map(len, lines[: position["line"]])) + len(before.decode(codec))

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self.lock:
            if not self.process.stdin.closed:
                self.process.stdin.write(
                    b"%s: %d\r\n\r\n%s" % (self.length_header, len(body), body)
                )
                self.process.stdin.flush()

    def _read(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                size = int(header.removeprefix(b"Content-Length: "))
                while stream.readline().strip():
                    pass
                message = json.loads(stream.read(size))
                with self.lock:
                    if "method" not in message:
                        self._responses[message["id"]] = message
                    else:
                        result = self._handle(message["method"], message["params"])
                        if result is _LATER:
                            self.unanswered.append(message["id"])
                        elif "id" in message:
                            self.respond(message["id"], result)
                    self.lock.notify_all()

    def _handle(self, method, params):
        match method:
            case "workspace/applyEdit":
                return {"applied": self.before_edit() is not False and self.apply(params["edit"])}
            case "window/showDocument" if params.get("external"):
                self.pages.append(params["uri"])
                return {"success": self.has_browser}
            case "window/showDocument":
                return {"success": self.show(params)}
            case "window/showMessageRequest":
                self.messages.append(params["message"])
                return {"title": self.choice} if self.choice else _LATER
            case "window/showMessage":
                self.messages.append(params["message"])
            case "textDocument/publishDiagnostics":
                self.diagnostics[params["uri"]] = params["diagnostics"]
            case "thought/run":
                self.runs[params["id"]] = params
            case _:
                self.notifications.append((method, params))
        return None
