"""One running llama.cpp child, and what each of its slots has read."""

import re
import secrets
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path

from thoughtls.server.providers.connection import Connection, Event
from thoughtls.server.providers.embedded.children import Child
from thoughtls.server.providers.faults import Silence
from thoughtls.server.providers.openai import LLAMA_HEADERS
from thoughtls.server.settings import Endpoint
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message

NAME = "The embedded model"
CONTEXT_TOKENS = 8192
# Huge pages made reading a prompt a quarter faster. Other C libraries ignore the variable.
_TUNING = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
_WORTH_KEEPING = 200
_CONTROL_TOKEN = re.compile(r"<(?=\||(?:filename|reponame|[a-z]+(?:_[a-z]+)+)>)")


def as_text(text: str) -> str:
    """Breaks up what spells a control token. Replies are rid of the invisible space again."""
    return _CONTROL_TOKEN.sub("<\u200b", text)


@dataclass(eq=False)
class Slot:
    number: int
    text: str = ""
    busy: bool = False


class Engine:
    def __init__(self, child: Child, connection: Connection, slots: int) -> None:
        self.child = child
        self.slots = [Slot(number) for number in range(slots)]
        """Least recently used first."""
        self._connection = connection
        self._headers = {"authorization": f"Bearer {connection.key}", **LLAMA_HEADERS}

    @classmethod
    async def start(
        cls, model: Path, endpoint: Endpoint, slots: int, prefixes: Path, private_files: str
    ) -> "Engine":
        key = secrets.token_urlsafe(32)
        job = {
            "model": str(model),
            "key": key,
            "slots": slots,
            "context_tokens": endpoint.context_tokens or CONTEXT_TOKENS,
            "threads": endpoint.threads,
            "prefixes": str(prefixes),
            "private_files": private_files,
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
                raise ModelError(
                    f"Cannot load {model}: {lines[0][:200] if lines else 'the engine crashed'}. "
                    "Check that it is a whole GGUF file, and that it fits in memory."
                )
        connection = Connection(url, endpoint.timeout, NAME)
        connection.key = key
        return cls(child, connection, slots)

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

    async def render(self, messages: Sequence[Message]) -> str:
        turns = [{"role": each.role, "content": as_text(each.content)} for each in messages]
        body = {"messages": turns, "chat_template_kwargs": {"enable_thinking": False}}
        return str((await self.call("/apply-template", body))["prompt"])

    async def count_tokens(self, text: str) -> int:
        return len((await self.call("/tokenize", {"content": text, "add_special": True}))["tokens"])

    async def complete(self, slot: Slot, body: Event, on_event: Callable[[Event], bool]) -> None:
        slot.text = body["prompt"]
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
        """A hung engine does not recover, so the next attempt starts a new one."""
        try:
            yield
        except Silence:
            self.child.kill()
            raise
