"""What every model server has in common: a key, a cap on concurrency, and retries."""

import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar
from urllib.parse import urlsplit

import anyio

from thoughtls.server.providers.connection import Connection, Event, is_loopback
from thoughtls.server.providers.faults import with_retries
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.thinking import THINKING_ROOM
from thoughtls.server.providers.transcript import Transcript
from thoughtls.server.settings import Endpoint
from thoughtls.server.spelling import KEY_REMEDY
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.model import (
    Abilities,
    Message,
    OnText,
    Reply,
    Request,
    estimate_prompt_tokens,
)

_TRIAL = "Reply with the one word OK."
_TRIAL_TOKENS = 2048


class RemoteProvider(ABC):
    default_url: ClassVar[str]
    key_variable: ClassVar[str]
    """The provider's own variable, which is sent to the provider's own address only."""
    path: ClassVar[str]

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.url = endpoint.base_url or self.default_url
        self.label = endpoint.model or endpoint.provider
        self.root = urlsplit(self.url).path.removesuffix("/v1")
        self.local = is_loopback(self.url) and not _is_named_cloud(self.label)
        """Whether text stays on this machine. `locate` has the last word."""
        self.connection = Connection(self.url, endpoint.timeout)
        self.thinks = False
        self.thinks_untagged: bool | None = None
        """Whether its text starts with thinking that only a closing tag marks, once we know."""
        self._trying = anyio.Lock()
        self._abilities: Abilities | None = None
        self._slots = anyio.Semaphore(1)
        self._setting_up = anyio.Lock()

    @abstractmethod
    async def discover(self) -> Abilities: ...

    @abstractmethod
    def body(self, request: Request, max_tokens: int) -> Event: ...

    @abstractmethod
    def read(self, event: Event, transcript: Transcript) -> str:
        """Notes what the event says of the reply, and gives the text that it adds."""

    def headers(self) -> Mapping[str, str]:
        key = self.connection.key
        return {"authorization": f"Bearer {key}"} if key else {}

    async def locate(self) -> None:
        """Ollama forwards some models from its local port, under any name and any protocol."""
        if not is_loopback(self.url):
            return
        match await self.connection.probe(f"{self.root}/api/tags"):
            case {"models": [*models]}:
                self.local = not _is_named_cloud(self.label) and not any(
                    _ollama_name(str(model.get("name"))) == _ollama_name(self.label)
                    for model in models
                    if isinstance(model, dict) and model.get("remote_host")
                )

    async def abilities(self) -> Abilities:
        """Asked once for each run, since a name may have come to mean another model."""
        async with self._setting_up:
            if self._abilities is None:
                self.connection.key = await self._key()
            if self._abilities is None or self.connection.was_down:
                found = await self.discover()
                found = replace(
                    found,
                    slots=self.endpoint.concurrency or found.slots,
                    context_tokens=self.endpoint.context_tokens or found.context_tokens,
                )
                if found != self._abilities:
                    self._abilities, self._slots = found, anyio.Semaphore(found.slots)
            await self.locate()
            return self._abilities

    async def prepare(self, host: Host) -> None:
        if self._abilities is None:
            await self.abilities()

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        async with self._slots:
            return await with_retries(lambda: self.attempt(request, on_text))

    async def attempt(self, request: Request, on_text: OnText | None) -> Reply:
        """Asks again if the model turns out to think in a way that we did not allow for."""
        window = (self._abilities or await self.abilities()).context_tokens
        spare = window - estimate_prompt_tokens(request.messages) - request.max_tokens
        room = max(0, min(THINKING_ROOM, spare))
        had_room, hid_thinking = self.thinks, bool(self.thinks_untagged)
        transcript, reply = await self._stream(request, on_text, room * had_room, hid_thinking)
        if transcript.thought_untagged:
            self.thinks = self.thinks_untagged = True
        elif transcript.may_be_thinking and not hid_thinking:
            reply = _with_cost_of(await self._try_for_thinking(window), reply)
            if self.thinks_untagged:
                return _with_cost_of(reply, await self.attempt(request, on_text))
        elif self.thinks_untagged is None:
            self.thinks_untagged = False
        if had_room or not room or not transcript.ran_out_thinking:
            return reply
        self.thinks = True
        return _with_cost_of(reply, await self.attempt(request, on_text))

    async def _try_for_thinking(self, window: int) -> Reply:
        """A reply that was cut may have been all thinking. One that ends by itself will tell."""
        async with self._trying:
            if self.thinks_untagged is not None:
                return Reply("")
            trial = Request([Message("user", _TRIAL)], min(_TRIAL_TOKENS, window // 2))
            transcript, reply = await self._stream(trial, None, room=0, untagged=False)
            self.thinks_untagged = transcript.thought_untagged
            self.thinks |= transcript.thought
            return reply

    async def _stream(
        self, request: Request, on_text: OnText | None, room: int, untagged: bool
    ) -> tuple[Transcript, Reply]:
        transcript = Transcript(request, on_text, untagged)
        await self.connection.stream(
            self.path,
            self.headers(),
            self.body(request, request.max_tokens + room),
            lambda event: transcript.add(self.read(event, transcript)),
            lambda: transcript.text,
        )
        return transcript, transcript.reply(self.connection.name)

    async def close(self) -> None:
        await self.connection.close()

    def named_model(self) -> str:
        if not self.endpoint.model:
            raise InputError(
                f"The {self.endpoint.provider} provider needs a model. Set `model`; "
                "`thought-ls doctor` lists those on local servers."
            )
        return self.endpoint.model

    async def _key(self) -> str:
        if self.endpoint.api_key:
            key = self.endpoint.api_key.get_secret_value()
        elif self.endpoint.api_key_command:
            key = await _run_key_command(self.endpoint.api_key_command)
        elif self.url == self.default_url and not is_loopback(self.url):
            if not (key := os.environ.get(self.key_variable, "")):
                raise InputError(
                    f"{self.connection.name} needs a key. {KEY_REMEDY}, or set "
                    f"{self.key_variable} or `api_key_command`."
                )
        else:
            return ""
        key = key.strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError("The API key holds a line break or a non-ASCII letter. Copy it again.")
        return key


def _with_cost_of(discarded: Reply, reply: Reply) -> Reply:
    return replace(
        reply,
        input_tokens=discarded.input_tokens + reply.input_tokens,
        output_tokens=discarded.output_tokens + reply.output_tokens,
    )


def _is_named_cloud(name: str) -> bool:
    return _ollama_name(name).endswith((":cloud", "-cloud"))


def _ollama_name(name: str) -> str:
    name = name.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name.removesuffix(":latest")


async def _run_key_command(command: str) -> str:
    # In the home folder, so that a project cannot supply the program.
    with anyio.move_on_after(120):
        done = await anyio.run_process(
            command, stdin=subprocess.DEVNULL, check=False, cwd=await anyio.Path.home()
        )
        if done.returncode == 0 and (lines := done.stdout.strip().splitlines()):
            return lines[0].decode(errors="replace")
    raise InputError("`api_key_command` failed or printed no key. Try it in a terminal.")
