"""The engine's chat model: loads the one that is asked for, and gives out its slots."""

from collections.abc import Callable
from os.path import commonprefix
from pathlib import Path

import anyio

from thoughtls.server.providers.connection import Event
from thoughtls.server.providers.embedded.llama import Llama, Setup, Slot
from thoughtls.server.providers.embedded.prefixes import Prefix, Prefixes
from thoughtls.server.providers.embedded.templates import as_text
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import IMAGE_TOKENS, Image, Message

_PASSED_ON = ("content", "tokens_predicted", "completion_probabilities", "stop", "stop_type")


class Chat:
    def __init__(self, prefixes: Path) -> None:
        self._prefixes = Prefixes(prefixes)
        self._llama: Llama | None = None
        self._door = anyio.Lock()
        """Requests pass one at a time, so none overtakes and the model can be swapped."""
        self._slot_freed = anyio.Event()

    @property
    def loaded(self) -> str | None:
        return self._llama.setup.model if self._llama and self._llama.child.alive else None

    async def load(self, job: Event) -> None:
        async with self._door:
            await self._running(job)

    async def answer(self, job: Event, emit: Callable[[Event], None]) -> None:
        messages = [
            Message(each["role"], each["content"], tuple(Image(**i) for i in each["images"]))
            for each in job["messages"]
        ]
        images = [image for message in messages for image in message.images]
        # A slot that has seen an image cannot be saved.
        prefix = Prefix(() if images else tuple(messages[: job["shared"]]), job["shared_is_public"])
        slot: Slot | None = None

        def pass_on(event: Event) -> bool:
            assert slot
            slot.text += event["content"]
            emit({key: event[key] for key in _PASSED_ON if key in event})
            return False

        try:
            with self._prefixes.awaited(prefix):
                async with self._door:
                    llama = await self._running(job)
                    texts = [job["prefill"], *(message.content for message in messages)]
                    control = await llama.control_tokens("\n".join(texts))
                    conversation = await llama.render(messages, control)
                    prompt = conversation + as_text(job["prefill"], control)
                    size = await llama.count_tokens(prompt) + IMAGE_TOKENS * len(images)
                    llama = await self._with_room(llama, job, size)
                    slot = llama.take_slot(prompt)
                    if prefix.messages:
                        # The same roles, since some templates insist that they alternate.
                        others = [Message(each.role, "\x01") for each in messages[job["shared"] :]]
                        other = await llama.render([*prefix.messages, *others], control)
                        shared = commonprefix([conversation, other])
                        await self._prefixes.load(llama, slot, prefix, shared)
            emit({"content": "", "prompt_tokens": size})
            await llama.complete(slot, {"prompt": prompt, **job["sampling"]}, pass_on, images)
        finally:
            if slot:
                slot.busy = False
                self._slot_freed.set()

    async def close(self) -> None:
        if self._llama:
            await self._llama.stop()

    async def _running(self, job: Event) -> Llama:
        setup, llama = Setup(**job["setup"]), self._llama
        if llama and llama.child.alive and llama.setup == setup:
            return llama
        return await self._restart(job, setup.slots)

    async def _with_room(self, llama: Llama, job: Event, prompt_tokens: int) -> Llama:
        """Slots divide the window, so a long request needs llama.cpp to have fewer of them."""
        window, slots = llama.setup.context_tokens, llama.setup.slots
        reply_tokens = job["sampling"]["n_predict"]
        if prompt_tokens + min(reply_tokens, 64) > window:
            raise ModelError(
                f"The prompt has {prompt_tokens:,} tokens, and the model's window holds "
                f"{window:,}. Send less text, or use a model with a larger window."
            )
        while slots > 1 and window // slots <= prompt_tokens + reply_tokens:
            slots //= 2
        could_widen = llama.idle and self._door.statistics().tasks_waiting > 0
        if slots < len(llama.slots) or (slots > len(llama.slots) and could_widen):
            return await self._restart(job, slots)
        await self._until(lambda: not all(slot.busy for slot in llama.slots))
        return llama

    async def _restart(self, job: Event, slots: int) -> Llama:
        """Lets the calls under way finish first, whichever client they are for."""
        await self._until(lambda: self._llama is None or self._llama.idle)
        await self.close()
        setup = Setup(**job["setup"])
        self._llama = await Llama.start(setup, slots, job["timeout"], self._prefixes.folder)
        return self._llama

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._slot_freed = anyio.Event()
            await self._slot_freed.wait()
