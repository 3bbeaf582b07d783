"""The embedded model: starts the engine on first use, gives out its slots, and unloads it."""

import asyncio
from collections.abc import Callable
from os.path import commonprefix
from pathlib import Path

import anyio

from thoughtls.server.providers.connection import Event
from thoughtls.server.providers.embedded.downloads import DEFAULT_MODEL, locate
from thoughtls.server.providers.embedded.engine import CONTEXT_TOKENS, NAME, Engine, Slot, as_text
from thoughtls.server.providers.embedded.prefixes import Prefix, Prefixes
from thoughtls.server.providers.faults import with_retries
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.openai import first_token_probabilities
from thoughtls.server.providers.transcript import Transcript
from thoughtls.server.settings import Endpoint
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Abilities, Message, OnText, Reply, Request

_SLOTS = 4


class Embedded:
    _model: Path
    _prefixes: Prefixes

    def __init__(self, endpoint: Endpoint, cache: Path, make_room: Callable[[], None]) -> None:
        self.label = Path(endpoint.model or DEFAULT_MODEL).name
        self.local = True
        self._endpoint = endpoint
        self._cache = cache
        self._make_room = make_room
        self._slots = endpoint.concurrency or _SLOTS
        self._window = endpoint.context_tokens or CONTEXT_TOKENS
        self._source = locate(endpoint.model or DEFAULT_MODEL)
        self._engine: Engine | None = None
        self._door = anyio.Lock()
        """Requests pass one at a time, so none overtakes and the engine can be swapped."""
        self._slot_freed = anyio.Event()
        self._unloading: asyncio.TimerHandle | None = None

    async def abilities(self) -> Abilities:
        return Abilities(
            self._slots,
            self._window,
            compute_bound=True,
            grammar=True,
            prefill=True,
            probabilities=True,
        )

    async def prepare(self, host: Host) -> None:
        async with self._door:
            if self._engine and self._engine.child.alive:
                return
            source = self._source
            self._model = (
                source if isinstance(source, Path) else await source.ensure(self._cache, host)
            )
            if self._engine is None:
                self._prefixes = Prefixes(self._cache / "prefixes", self._model)
            host.status(f"Loading {self.label}")
            await self._restart(self._slots)

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        return await with_retries(lambda: self._attempt(request, on_text))

    def unload_if_idle(self) -> None:
        if self._engine and self._engine.idle and not self._door.locked():
            self._engine.child.kill()

    async def close(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        if self._engine:
            await self._engine.stop()

    async def _attempt(self, request: Request, on_text: OnText | None) -> Reply:
        prefix = Prefix(tuple(request.messages[: request.shared]), request.shared_is_public)
        slot = None
        try:
            with self._prefixes.awaited(prefix):
                async with self._door:
                    engine = await self._running()
                    conversation = await engine.render(request.messages)
                    prompt = conversation + as_text(request.prefill)
                    size = await engine.count_tokens(prompt)
                    engine = await self._with_room(engine, size, request.max_tokens)
                    slot = engine.take_slot(prompt)
                    if request.shared == len(request.messages):
                        await self._prefixes.load(engine, slot, prefix, conversation)
                    elif prefix.messages:
                        other = await engine.render([*prefix.messages, Message("user", "\x01")])
                        await self._prefixes.load(
                            engine, slot, prefix, commonprefix([prompt, other])
                        )
            return await _generate(engine, slot, prompt, size, request, on_text)
        finally:
            if slot:
                slot.busy = False
                self._slot_freed.set()
            self._unload_when_idle()

    async def _running(self) -> Engine:
        if self._engine and self._engine.child.alive:
            return self._engine
        return await self._restart(self._slots)

    async def _with_room(self, engine: Engine, prompt_tokens: int, reply_tokens: int) -> Engine:
        """Slots divide the window, so a long request needs an engine with fewer of them."""
        if prompt_tokens + min(reply_tokens, 64) > self._window:
            raise ModelError(
                f"The prompt has {prompt_tokens:,} tokens, and the model's window holds "
                f"{self._window:,}. Send less text, or use a model with a larger window."
            )
        slots = self._slots
        while slots > 1 and self._window // slots <= prompt_tokens + reply_tokens:
            slots //= 2
        could_widen = engine.idle and self._door.statistics().tasks_waiting > 0
        swap = slots < len(engine.slots) or (slots > len(engine.slots) and could_widen)
        while not engine.idle if swap else all(slot.busy for slot in engine.slots):
            self._slot_freed = anyio.Event()
            await self._slot_freed.wait()
        return await self._restart(slots) if swap else engine

    async def _restart(self, slots: int) -> Engine:
        await self.close()
        self._make_room()
        prefixes = self._prefixes
        self._engine = await Engine.start(
            self._model, self._endpoint, slots, prefixes.folder, prefixes.private_files
        )
        self._unload_when_idle()
        return self._engine

    def _unload_when_idle(self) -> None:
        if self._unloading:
            self._unloading.cancel()
        self._unloading = asyncio.get_running_loop().call_later(
            self._endpoint.idle_seconds, self.unload_if_idle
        )


async def _generate(
    engine: Engine, slot: Slot, prompt: str, size: int, request: Request, on_text: OnText | None
) -> Reply:
    transcript = Transcript(request, on_text)
    transcript.input_tokens = size

    def read(event: Event) -> bool:
        transcript.output_tokens = event.get("tokens_predicted")
        if not transcript.probabilities and (tokens := event.get("completion_probabilities")):
            transcript.probabilities = first_token_probabilities(tokens)
        if event.get("stop"):
            transcript.finish = "stop" if event["stop_type"] in ("eos", "word") else "length"
        slot.text += event["content"]
        return transcript.add(event["content"].replace("\u200b", ""))

    body = {
        "prompt": prompt,
        "n_predict": request.max_tokens,
        "temperature": request.temperature,
        "seed": -1 if request.seed is None else request.seed,
        "stop": list(request.stop),
        "repeat_penalty": 1.1 if request.avoid_repeats else 1.0,
        "n_probs": 20 if request.probabilities else 0,
    }
    await engine.complete(
        slot, body | ({"grammar": request.grammar} if request.grammar else {}), read
    )
    return transcript.reply(NAME)
