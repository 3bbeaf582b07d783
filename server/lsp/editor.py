"""The connected editor: what it has open, what it can do, and what it asked for."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from thoughtls.server.lsp.buffers import Address, Buffer, identity, path_of
from thoughtls.strategies.errors import InputError

if TYPE_CHECKING:
    from thoughtls.server.lsp.run import Run
    from thoughtls.server.settings import Layer
    from thoughtls.strategies.merge import Merged

_MERGES_REMEMBERED = 5
_HINTS_REMEMBERED = 500


@dataclass(frozen=True)
class RememberedMerge:
    merged: "Merged"
    sources: dict[str, Buffer]
    extracted: Collection[str]
    """The sources whose text is not what an editor would show of the file."""


class Hint(NamedTuple):
    address: Address
    text: str


class Change(NamedTuple):
    before: Buffer
    after: Buffer
    time: float


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.name = ""
        self.root = Path.cwd()
        self.options: dict[str, Any] = {}
        self.settings: object = {}
        self.buffers: dict[str, Buffer] = {}
        self.runs: dict[str, Run] = {}
        self.merges: deque[RememberedMerge] = deque(maxlen=_MERGES_REMEMBERED)
        self.hints: deque[Hint] = deque(maxlen=_HINTS_REMEMBERED)
        self.marked: set[str] = set()
        """The buffers that have diagnostics of ours."""
        self.extracted: set[str] = set()
        """Our own files with a source's text."""
        self.unplaced = ""
        """A result that the editor would take nowhere, until a later one lands."""
        self.last_change: Change | None = None
        self.on_close: list[Callable[[], Awaitable[None]]] = []
        self._addresses = WeakSet[Address]()
        self._changed = asyncio.Event()

    @property
    def shows_runs(self) -> bool:
        return self.options.get("runs") is True

    @property
    def folders(self) -> list[Path]:
        return [path for uri in self.server.workspace.folders if (path := path_of(uri))]

    def buffer(self, uri: str) -> Buffer | None:
        return self.buffers.get(identity(uri))

    def latest(self, snapshot: Buffer) -> Buffer | None:
        """The same buffer as it is now, under whatever name, unless it is closed."""
        return self.buffer(snapshot.uri_now)

    def followed(self, snapshot: Buffer) -> Buffer:
        """The snapshot with an address, which follows renames from now on."""
        address = Address(snapshot.uri)
        self._addresses.add(address)
        return replace(snapshot, address=address)

    def update(self, uri: str, buffer: Buffer | None) -> None:
        before = self.buffer(uri)
        self.last_change = Change(before, buffer, time.monotonic()) if before and buffer else None
        if buffer:
            self.buffers[identity(uri)] = buffer
        else:
            self.buffers.pop(identity(uri), None)
        self._wake()

    def rename(self, old: str, new: str) -> None:
        """Only what the server already holds follows: editors give the old name to new buffers."""
        for address in self._addresses:
            if identity(address.uri) == identity(old):
                address.uri = new
        if still_open := self.buffer(old):
            self.buffers[identity(old)] = self.followed(still_open)
        for run in self.runs.values():
            run.refresh()
        self._wake()

    def layer(self) -> "Layer":
        from thoughtls.server.settings import EDITOR, Layer

        if not isinstance(self.settings, dict):
            raise InputError("The editor's settings for thought-ls must be an object.")
        return Layer(EDITOR, self.settings)

    def folder_of(self, uri: str) -> Path:
        """The workspace folder that holds the file, or else the root."""
        file = path_of(uri)
        holding = [folder for folder in self.folders if file and file.is_relative_to(folder)]
        return max(holding, key=lambda folder: len(folder.parts), default=self.root)

    async def wait_until(self, holds: Callable[[], object], seconds: float) -> bool:
        """Looks again whenever a buffer changes."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds():
                    await self._changed.wait()
        return bool(holds())

    def worded(self, message: str) -> str:
        """Every message passes here, to name settings as this editor does and to hold no link."""
        from thoughtls.server.settings import Settings
        from thoughtls.server.spelling import Spelling

        given = self.options.get("spelling")
        patterns = {
            name: given[key]
            for name, key in (("setting", "setting"), ("api_key", "apiKey"))
            if isinstance(given, dict) and isinstance(given.get(key), str)
        }
        # Editors make links, even to commands, out of Markdown in a message.
        return Spelling(**patterns).respell(message, Settings.model_fields).replace("](", "] (")

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        text = self.worded(f"Thought: {message}")
        self.server.window_show_message(types.ShowMessageParams(kind, text))

    def cancel(self, run_id: object = None) -> None:
        for run in self.runs.values():
            if run_id in (None, run.id):
                run.cancel()

    async def close(self) -> None:
        self.cancel()
        await asyncio.gather(*(run.task for run in self.runs.values()), return_exceptions=True)
        for close in self.on_close:
            await close()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
