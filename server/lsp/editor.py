"""The connected editor: what it has open, what it can do, and what it asked for."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from thoughtls.server.lsp.buffers import Buffer, identity

if TYPE_CHECKING:
    from thoughtls.server.lsp.run import Run
    from thoughtls.strategies.merge import Merged

_MERGES_REMEMBERED = 5


def unlinked(message: str) -> str:
    """Editors make links, even to commands, out of Markdown in a message."""
    return message.replace("](", "] (")


@dataclass(frozen=True)
class RememberedMerge:
    merged: "Merged"
    sources: dict[str, Buffer]


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.root = Path.cwd()
        self.options: dict[str, Any] = {}
        self.settings: object = {}
        self.buffers: dict[str, Buffer] = {}
        self.runs: dict[str, Run] = {}
        self.merges: deque[RememberedMerge] = deque(maxlen=_MERGES_REMEMBERED)
        self.unplaced = ""
        """A result that the editor would take nowhere, until a later one lands."""
        self.names_used = Counter[str]()
        self.on_close: list[Callable[[], Awaitable[None]]] = []
        self._changed = asyncio.Event()

    @property
    def shows_runs(self) -> bool:
        return self.options.get("runs") is True

    def buffer(self, uri: str) -> Buffer | None:
        return self.buffers.get(identity(uri))

    def update(self, uri: str, buffer: Buffer | None) -> None:
        if buffer:
            self.buffers[identity(uri)] = buffer
        else:
            self.buffers.pop(identity(uri), None)
        self._changed.set()
        self._changed = asyncio.Event()

    async def wait_until(self, holds: Callable[[], object], seconds: float) -> bool:
        """Looks again whenever a buffer changes."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds():
                    await self._changed.wait()
        return bool(holds())

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, unlinked(message)))

    def cancel(self, run_id: object = None) -> None:
        for run in self.runs.values():
            if run_id in (None, run.id):
                run.cancel()

    async def close(self) -> None:
        self.cancel()
        await asyncio.gather(*(run.task for run in self.runs.values()), return_exceptions=True)
        for close in self.on_close:
            await close()
