"""One running llama.cpp child, and what each of its slots has read."""

import secrets
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import Path

from thoughtls.server.providers.connection import Connection, Event
from thoughtls.server.providers.embedded.children import Child
from thoughtls.server.providers.embedded.link import NAME
from thoughtls.server.providers.embedded.templates import BRACKETED, as_text, way_to_answer
from thoughtls.server.providers.faults import Silence
from thoughtls.server.providers.openai import LLAMA_HEADERS, as_turn
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Image, Message

_TUNING = {
    # Huge pages made reading a prompt a quarter faster. Other C libraries ignore the variable.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    # By default a thread spins for milliseconds at each barrier, on the core that its partner
    # needs when any other program is busy.
    "GOMP_SPINCOUNT": "500",
}
_WORTH_KEEPING = 200
"""In characters: more than the preamble that a template puts before every prompt."""


@dataclass(frozen=True)
class Setup:
    """Clients that agree on this share a loaded model."""

    model: str
    modified: int
    context_tokens: int
    slots: int
    threads: int | None
    projector: str | None = None


@dataclass(eq=False)
class Slot:
    number: int
    text: str = ""
    busy: bool = False


class Llama:
    def __init__(self, setup: Setup, child: Child, connection: Connection, slots: int) -> None:
        self.setup = setup
        self.child = child
        self.slots = [Slot(number) for number in range(slots)]
        """Least recently used first."""
        self._connection = connection
        self._headers = {"authorization": f"Bearer {connection.key}", **LLAMA_HEADERS}

    @classmethod
    async def start(
        cls, setup: Setup, slots: int, timeout: float, prefixes: Path, speculates: bool = True
    ) -> "Llama":
        key = secrets.token_urlsafe(32)
        job = vars(setup) | {
            "key": key,
            "slots": slots,
            "prefixes": str(prefixes),
            "speculates": speculates,
        }
        with tempfile.TemporaryFile() as log:
            child = await Child.start("llama_child", job, _TUNING, log)
            try:
                url = (await child.receive()).get("url")
            except BaseException:
                child.kill()
                raise
            if not url:
                await child.end()
                log.seek(0)
                lines = log.read().decode(errors="replace").strip().splitlines()
                reason = lines[0][:200] if lines else "the engine crashed"
                raise ModelError(
                    f"Cannot load {setup.model}: {reason}. "
                    "Check that it is a whole GGUF file, and that it fits in memory."
                )
        connection = Connection(url, timeout, NAME)
        connection.key = key
        return cls(setup, child, connection, slots)

    @property
    def idle(self) -> bool:
        return not any(slot.busy for slot in self.slots)

    def take_slot(self, prompt: str) -> Slot:
        """The free slot that has read most of the prompt, else the one unused for longest."""

        def already_read(slot: Slot) -> int:
            length = len(commonprefix([slot.text, prompt]))
            return length if length >= _WORTH_KEEPING else 0

        slot = max((slot for slot in self.slots if not slot.busy), key=already_read)
        self.slots.remove(slot)
        self.slots.append(slot)
        slot.busy = True
        return slot

    async def control_tokens(self, text: str) -> set[str]:
        """Those that the text spells."""
        if not (candidates := set(BRACKETED.findall(text))):
            return set()
        body = {"content": "\n".join(candidates), "with_pieces": True}
        tokens = (await self.call("/tokenize", body))["tokens"]
        return candidates.intersection(str(token["piece"]) for token in tokens)

    async def render(self, messages: Sequence[Message], control_tokens: set[str]) -> str:
        """Up to where the answer starts."""
        texts = [as_text(each.content, control_tokens, each.role == "system") for each in messages]
        turns = [
            as_turn(replace(each, content=text)) for each, text in zip(messages, texts, strict=True)
        ]
        body = {"messages": turns, "chat_template_kwargs": {"enable_thinking": False}}
        prompt = str((await self.call("/apply-template", body))["prompt"])
        return prompt + way_to_answer(prompt)

    async def count_tokens(self, text: str) -> int:
        return len((await self.call("/tokenize", {"content": text, "add_special": True}))["tokens"])

    async def complete(
        self,
        slot: Slot,
        body: Event,
        on_event: Callable[[Event], bool],
        images: Sequence[Image] = (),
    ) -> None:
        """`images` go where `render` left a marker for each."""
        slot.text = body["prompt"]
        if images:
            data = [image.base64 for image in images]
            body = body | {"prompt": {"prompt_string": slot.text, "multimodal_data": data}}
        # Progress events keep a long prompt from looking like silence.
        fixed = {"id_slot": slot.number, "stream": True, "return_progress": True}
        with self._killed_if_silent():
            await self._connection.stream("/completion", self._headers, body | fixed, on_event)

    async def call(self, path: str, body: Event) -> Event:
        with self._killed_if_silent():
            return await self._connection.fetch(path, self._headers, body)

    async def stop(self) -> None:
        await self.child.end()
        await self._connection.close()

    @contextmanager
    def _killed_if_silent(self) -> Iterator[None]:
        """A hung llama.cpp does not recover, so the next attempt starts a new one."""
        try:
            yield
        except Silence:
            self.child.kill()
            raise
