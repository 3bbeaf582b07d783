"""One streamed reply: hides thinking, applies stops, and decides whether it really ended."""

import re
from collections.abc import Mapping

from thoughtls.server.providers.faults import PassingFault
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import OnText, Reply, Request

_OPENERS = ("<think>", "<thinking>")
_CLOSER = re.compile(r"</think(?:ing)?>\s*")
# Some chat templates write the opener themselves. A tag amid a line is only being talked about.
_LONE_CLOSER = re.compile(r"(?:^</think>|</think>(?=\n))\s*", re.MULTILINE)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_CHARACTERS_PER_TOKEN = 4


class Transcript:
    def __init__(self, request: Request, on_text: OnText | None) -> None:
        self.text = ""
        self.finish: str | None = None
        """"stop", "length", or the server's own word for anything else."""
        self.thought = False
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None
        self.probabilities: Mapping[str, float] = {}
        self._request = request
        self._on_text = on_text
        self._raw = ""

    def add(self, delta: str) -> bool:
        """True once the request has what it wanted, and the stream should close."""
        if not delta:
            return False
        self._raw += _UNPRINTABLE.sub("", delta)
        text = self._visible()
        stops = [at for stop in self._request.stop if (at := text.find(stop)) >= 0]
        self.text = text[: min(stops, default=len(text))]
        if self._on_text:
            self._on_text(self.text)
        until = self._request.until
        if stops or (until and until(self.text)):
            self.finish = "stop"
            return True
        if len(self.text) > 1000 + 20 * self._request.max_tokens:
            # The room left for thinking is no licence to ramble.
            self.finish = "length"
            return True
        return False

    @property
    def ran_out_thinking(self) -> bool:
        barely_spoke = len(self.text) < self._request.max_tokens
        return self.finish == "length" and (self.thought or barely_spoke)

    def reply(self, server: str) -> Reply:
        if self.finish is None:
            raise PassingFault(f"{server} ended its reply without finishing it. Try again.")
        if self.finish not in ("stop", "length"):
            raise ModelError(
                f"{server} stopped the reply ({self.finish[:40]!r}). Reword the request, or use "
                "another model."
            )
        prompt = "\n".join(message.content for message in self._request.messages)
        words = len(prompt.split())
        if self.input_tokens and words > 1500 and self.input_tokens < 0.8 * words:
            raise ModelError(
                f"{server} read only {self.input_tokens} tokens of a {words}-word prompt, so it "
                "cut the text. Raise its context size, or set context_tokens to it."
            )
        still_thinking = self.thought and not self.text
        return Reply(
            self.text,
            complete=self.finish == "stop" and not still_thinking,
            input_tokens=self.input_tokens or len(prompt) // _CHARACTERS_PER_TOKEN,
            output_tokens=self.output_tokens or -(-len(self._raw) // _CHARACTERS_PER_TOKEN),
            probabilities=self.probabilities,
        )

    def _visible(self) -> str:
        start = self._raw.lstrip()
        if start.startswith(_OPENERS):
            self.thought = True
            closer = _CLOSER.search(start)
            return start[closer.end() :] if closer else ""
        if start and any(opener.startswith(start) for opener in _OPENERS) and start != "<":
            return ""
        if (
            "</think>" in start
            and "<think>" not in start
            and (closer := _LONE_CLOSER.search(start))
        ):
            self.thought = True
            return start[closer.end() :]
        return self._raw
