"""One streamed reply: hides thinking, applies stops, and decides whether it really ended."""

import re
import time
from collections.abc import Mapping

from thoughtls.server.providers import thinking
from thoughtls.server.providers.faults import PassingFault
from thoughtls.server.providers.loops import start_of_repetition
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import OnText, Reply, Request

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_CHARACTERS_PER_TOKEN = 4
_SHORT_REPLY = 2000
"""Characters. Each look reads the whole text, so a longer one is not looked at for every token."""
_REST_AFTER_A_LOOK = 10
"""Times as long as it took, which keeps the cost of looking in proportion to the stream."""


class Transcript:
    def __init__(self, request: Request, on_text: OnText | None, untagged: bool = False) -> None:
        """`untagged` says that the model thinks first, and marks only the end of that."""
        self.text = ""
        self.finish: str | None = None
        """"stop", "length", or the server's own word for anything else."""
        self.thought = False
        self.thought_untagged = False
        self.was_cut = False
        """Whether we ended it, for having what the request wanted or for going on too long."""
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None
        self.probabilities: Mapping[str, float] = {}
        self._request = request
        self._on_text = on_text
        self._untagged = untagged
        self._is_about_tags = any(thinking.CLOSING_TAG in m.content for m in request.messages)
        self._raw = ""
        self._unread: list[str] = []
        self._thinking_size = 0
        self._next_look = 0.0

    def add(self, delta: str) -> bool:
        """True once the request has what it wanted, and the stream should close."""
        if delta:
            self._unread.append(delta)
        if self._unread and (len(self._raw) < _SHORT_REPLY or time.monotonic() > self._next_look):
            started = time.monotonic()
            self._look()
            self._next_look = started + (1 + _REST_AFTER_A_LOOK) * (time.monotonic() - started)
        hidden = self._thinking_size + len(self._raw) - len(self.text)
        room = thinking.THINKING_ROOM + self._request.max_tokens
        if not self.was_cut and hidden > 2 * _CHARACTERS_PER_TOKEN * room:
            raise ModelError("The model went on thinking and gave no answer. Use another model.")
        return self.was_cut

    def add_thinking(self, delta: str) -> None:
        """What the server has set apart from the text itself."""
        self._thinking_size += len(delta)
        self.thought |= bool(delta)

    @property
    def ran_out_thinking(self) -> bool:
        barely_spoke = len(self.text) < self._request.max_tokens
        return self.finish == "length" and not self.was_cut and (self.thought or barely_spoke)

    @property
    def may_be_thinking(self) -> bool:
        """Whether untagged thinking would look the same as this."""
        is_whole = self.finish == "stop" and not self.was_cut
        return not self.thought and (not is_whole or thinking.CLOSING_TAG in self.text)

    def reply(self, server: str) -> Reply:
        if not self.was_cut and (self._unread or self._untagged):
            self._look()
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
                "cut the text. Raise its context size, or set `context_tokens` to it."
            )
        still_thinking = self.thought and not self.text
        return Reply(
            self.text,
            complete=self.finish == "stop" and not still_thinking,
            input_tokens=self.input_tokens or len(prompt) // _CHARACTERS_PER_TOKEN,
            output_tokens=self.output_tokens or -(-len(self._raw) // _CHARACTERS_PER_TOKEN),
            probabilities=self.probabilities,
        )

    def _look(self) -> None:
        self._raw += _UNPRINTABLE.sub("", "".join(self._unread))
        self._unread.clear()
        text, until = self._visible(), self._request.until
        stops = [at for stop in self._request.stop if (at := text.find(stop)) >= 0]
        text = text[: min(stops, default=None)]
        repetition = start_of_repetition(text)
        self.text = text[:repetition]
        if self._on_text:
            self._on_text(self.text)
        if repetition is not None:
            self._cut("length")
        elif stops or (until and until(text)):
            self._cut("stop")
        elif len(text) > 1000 + 20 * self._request.max_tokens:
            # The room left for thinking is no licence to ramble.
            self._cut("length")

    def _cut(self, finish: str) -> None:
        self.was_cut = True
        if self.finish in (None, "stop", "length"):
            self.finish = finish

    def _visible(self) -> str:
        if (answer := thinking.after_tagged_thinking(self._raw)) is not None:
            self.thought = True
            return answer
        if self._thinking_size or (self._is_about_tags and not self._untagged):
            return self._raw
        if (answer := thinking.after_untagged_thinking(self._raw, self._untagged)) is not None:
            self.thought = self.thought_untagged = True
            return answer
        # A reply that ends by itself with no tag had no thinking after all.
        self.thought = self._untagged and self.finish != "stop"
        return "" if self.thought else self._raw
