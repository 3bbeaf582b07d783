"""The user's one engine: a process that owns the local models and serves every client.

The first client starts it. It ends when idle, when told to, or when its folder is deleted.
"""

import asyncio
import json
import os
import secrets
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import anyio
from filelock import FileLock, Timeout

from thoughtls.server import VERSION
from thoughtls.server.providers.embedded.chat import Chat
from thoughtls.server.providers.embedded.children import LONGEST_LINE
from thoughtls.server.providers.embedded.encoding import Encoding
from thoughtls.server.providers.embedded.link import Address, Event, Folder, installed_build
from thoughtls.server.providers.faults import PassingFault
from thoughtls.strategies.errors import describe

_FIRST_JOB_SECONDS = 30
_HEARTBEAT_SECONDS = 1
_LOOK_SECONDS = 0.25
_STOPPED = "The engine was stopped. Run the command again to start it."


def main() -> None:
    os.umask(0o077)
    cache = Path(sys.argv[1])
    folder = Folder(cache)
    try:
        # A client that is only looking holds the lock for an instant.
        with FileLock(folder.lock, timeout=0.2):
            folder.address.unlink(missing_ok=True)
            asyncio.run(_Service(cache, folder).serve())
    except Timeout:
        print("ready")


class _Service:
    def __init__(self, cache: Path, folder: Folder) -> None:
        self._folder = folder
        self._chat = Chat(cache / "prefixes")
        self._encoding = Encoding()
        self._key, self._proof = secrets.token_hex(32), secrets.token_hex(32)
        self._jobs: set[anyio.CancelScope] = set()
        self._ends_at = time.monotonic() + _FIRST_JOB_SECONDS
        self._retiring = False
        self._stopped = asyncio.Event()

    async def serve(self) -> None:
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(self._stopped.set))
        server = await asyncio.start_server(self._attend, "127.0.0.1", 0, limit=LONGEST_LINE)
        port = server.sockets[0].getsockname()[1]
        address = Address(os.getpid(), port, self._key, self._proof, installed_build(), VERSION)
        self._folder.address.write_text(json.dumps(vars(address)))
        print("ready", flush=True)
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        try:
            while not self._is_done() and self._folder.read() == address:
                with anyio.move_on_after(_LOOK_SECONDS):
                    await self._stopped.wait()
        finally:
            server.close()
            self._retiring = True
            for job in self._jobs:
                job.cancel()
            while self._jobs:
                await anyio.sleep(0.01)
            await self._chat.close()
            await self._encoding.close()
            if self._folder.read() == address:
                self._folder.address.unlink()

    def _is_done(self) -> bool:
        is_due = self._retiring or time.monotonic() > self._ends_at
        return self._stopped.is_set() or (is_due and not self._jobs)

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def send(**message: object) -> None:
            writer.write(json.dumps(message).encode() + b"\n")

        with suppress(OSError, EOFError, ValueError):
            with anyio.fail_after(_FIRST_JOB_SECONDS):
                shown = await reader.readexactly(len(self._key))
            if secrets.compare_digest(shown, self._key.encode()):
                writer.write(self._proof.encode())
                await self._answer(json.loads(await reader.readline()), reader, send)
        writer.close()

    async def _answer(
        self, job: Event, reader: asyncio.StreamReader, send: Callable[..., None]
    ) -> None:
        match job["job"]:
            case "status":
                send(result={"pid": os.getpid(), "model": self._chat.loaded})
            case "stop":
                self._stopped.set()
                send(result={})
            case "retire":
                self._retiring = True
                send(result={})
            case _ if self._retiring:
                send(result={"retiring": True})
            case _:
                await self._while_wanted(job, reader, send)

    async def _while_wanted(
        self, job: Event, reader: asyncio.StreamReader, send: Callable[..., None]
    ) -> None:
        """A client cancels by hanging up, so one that is killed does too."""

        async def watch() -> None:
            with suppress(OSError):
                while not reader.at_eof():
                    with anyio.move_on_after(_HEARTBEAT_SECONDS):
                        await reader.read()
                    send()
            scope.cancel()

        with anyio.CancelScope() as scope:
            self._jobs.add(scope)
            watching = asyncio.ensure_future(watch())
            try:
                send(result=await self._work(job, lambda event: send(event=event)) or {})
            except Exception as error:
                attempts = error.attempts if isinstance(error, PassingFault) else 0
                send(error=describe(error), attempts=attempts)
            finally:
                watching.cancel()
                self._jobs.remove(scope)
                self._ends_at = time.monotonic() + job["idle_seconds"]
        if scope.cancelled_caught:
            send(error=_STOPPED, attempts=0)

    async def _work(self, job: Event, emit: Callable[[Event], None]) -> Event | None:
        match job["job"]:
            case "load":
                await self._chat.load(job)
            case "chat":
                await self._chat.answer(job, emit)
            case _:
                return await self._encoding.rows(job)
        return None
