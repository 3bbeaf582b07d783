"""A scripted model server on loopback that speaks the OpenAI, Anthropic and Ollama protocols."""

import itertools
import json
import re
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    """A streamed reply. A script may return a plain string instead."""

    text: str | list[str]
    finish: str | None = "stop"
    """None drops the stream."""
    wait: float = 0
    """Seconds before the first chunk."""
    pace: float = 0
    """Seconds between chunks."""
    gate: threading.Event | None = None
    """Holds the stream after its first chunk, until set."""
    input_tokens: int | None = None
    output_tokens: int | None = None


@dataclass
class Raw:
    """Exactly these bytes, with this status."""

    status: int
    body: str | bytes | dict = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Endless:
    """A stream of whatever `frame(count)` gives, until the client hangs up."""

    frame: Callable[[int], str]
    pace: float = 0.02


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return "\n".join(_text(m["content"]) for m in self.body["messages"])

    @property
    def last(self):
        return _text(self.body["messages"][-1]["content"])


class MockServer(ThreadingHTTPServer):
    """`with MockServer(script) as mock`, where `script(call)` gives a str, a Say or a Raw."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, script=lambda call: "Fine.", slots=None, pages=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = script
        self.pages = pages or {}
        self.calls = []
        self.streams = set()
        self.most_streams = 0
        self.slots = threading.Semaphore(slots) if slots else nullcontext()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def env(self, provider="openai"):
        return {
            "THOUGHT_LS_PROVIDER": provider,
            "THOUGHT_LS_BASE_URL": self.url + ("/v1" if provider == "openai" else ""),
            "THOUGHT_LS_MODEL": "scripted",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._raw(Raw(404) if page is None else Raw(200, page))

    def do_POST(self):
        size = int(self.headers["content-length"])
        if len(body := self.rfile.read(size)) < size:
            raise ConnectionError
        if not re.search(r"/(chat|chat/completions|messages)(\?|$)", self.path):
            self.do_GET()
            return
        server = self.server
        call = Call(self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(body))
        server.calls.append(call)
        server.streams.add(self)
        server.most_streams = max(server.most_streams, len(server.streams))
        try:
            with server.slots:
                reply = server.script(call)
                if isinstance(reply, Raw):
                    self._raw(reply)
                elif isinstance(reply, Endless):
                    self._go_on(reply)
                else:
                    self._say(call, Say(reply) if isinstance(reply, str) else reply)
        finally:
            server.streams.discard(self)

    def _raw(self, raw):
        body = json.dumps(raw.body) if isinstance(raw.body, dict) else raw.body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(raw.status)
        for name, value in {"content-length": len(body), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def _say(self, call, say):
        chunks = re.findall(r"\s*\S+|\s+", say.text) if isinstance(say.text, str) else say.text
        frames = {"/api/chat": _ollama, "/v1/messages": _anthropic}.get(self.path, _openai)
        used = (say.input_tokens or len(call.prompt) // 4, say.output_tokens or len(chunks))
        start, deltas, end = frames(chunks, say.finish, *used)
        self._pause(say.wait)
        self._begin_stream()
        if say.pace or say.gate:
            began = time.monotonic()
            for count, delta in enumerate(deltas, start=1):
                self._chunk(start + delta)
                start = ""
                self._pause(max(0, began + count * say.pace - time.monotonic()))
                while say.gate and not say.gate.is_set():
                    self._pause(0.01)
            deltas = []
        self._chunk(start + "".join(deltas) + (end if say.finish else ""))
        self.wfile.write(b"0\r\n\r\n")

    def _go_on(self, endless):
        self._begin_stream()
        for count in itertools.count():
            self._chunk(endless.frame(count))
            self._pause(endless.pace)

    def _begin_stream(self):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()

    def _chunk(self, text):
        if data := text.encode():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _pause(self, seconds):
        """Sleeps, but notices at once when the client hangs up."""
        readable = seconds and select.select([self.connection], [], [], seconds)[0]
        if readable and not self.connection.recv(1, socket.MSG_PEEK):
            raise ConnectionError


def sse(*events):
    return "".join(f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events)


def _openai(chunks, finish, tokens_in, tokens_out):
    usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out}
    end = sse(
        {"choices": [{"delta": {}, "finish_reason": finish}]}, {"choices": [], "usage": usage}
    )
    deltas = [sse({"choices": [{"delta": {"content": chunk}}]}) for chunk in chunks]
    return "", deltas, end + "data: [DONE]\n\n"


def _anthropic(chunks, finish, tokens_in, tokens_out):
    reason = {"stop": "end_turn", "length": "max_tokens"}.get(finish, finish)
    start = sse({"type": "message_start", "message": {"usage": {"input_tokens": tokens_in}}})
    deltas = [
        sse({"type": "content_block_delta", "delta": {"type": "text_delta", "text": chunk}})
        for chunk in chunks
    ]
    last = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": tokens_out}}
    return start, deltas, sse({"type": "message_delta", **last}, {"type": "message_stop"})


def _ollama(chunks, finish, tokens_in, tokens_out):
    deltas = [json.dumps({"message": {"content": c}}, ensure_ascii=False) + "\n" for c in chunks]
    counts = {"prompt_eval_count": tokens_in, "eval_count": tokens_out}
    return "", deltas, json.dumps({"done": True, "done_reason": finish, **counts}) + "\n"


def _text(content):
    return (
        content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    )
