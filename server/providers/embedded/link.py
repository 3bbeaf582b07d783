"""How clients find, start and talk to the user's engine: one connection for each job.

The engine holds a lock, and writes its port and two secrets in a folder that only its user can
read. The client shows one secret and the engine the other, so whatever takes over a dead
engine's port is sent no text.
"""

import asyncio
import hashlib
import json
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import anyio

from thoughtls import server
from thoughtls.server.providers.embedded.children import LONGEST_LINE, PYTHON
from thoughtls.server.providers.faults import PassingFault, Silence
from thoughtls.server.settings import Settings
from thoughtls.strategies.errors import ModelError

NAME = "The embedded model"
Event = dict[str, Any]
_SECONDS_BETWEEN_LOOKS = 0.05
_PATIENCE_SECONDS = 5
"""An engine that is well speaks every second, whatever its models are doing."""


@dataclass(frozen=True)
class Address:
    pid: int
    port: int
    key: str
    proof: str
    build: str
    version: str


class Folder:
    """Where an engine says that it runs. Machines that share a home folder each have their own."""

    def __init__(self, cache: Path) -> None:
        self.path = cache / "engine" / socket.gethostname()
        self.lock = self.path / "lock"
        self.address = self.path / "address.json"

    def read(self) -> Address | None:
        with suppress(OSError, ValueError, TypeError):
            return Address(**json.loads(self.address.read_bytes()))
        return None

    def is_taken(self) -> bool:
        from filelock import FileLock, Timeout

        if not self.path.exists():
            return False
        with suppress(Timeout), FileLock(self.lock, blocking=False):
            return False
        return True


def installed_build() -> str:
    """Changes with our engine's code and with llama.cpp's, so an upgrade replaces the engine."""
    digest = hashlib.sha256(Path(server.__file__).read_bytes())
    for file in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(file.read_bytes())
    llama = find_spec("xllamacpp")
    for folder in (llama and llama.submodule_search_locations) or ():
        sizes = sorted(file.stat().st_size for file in Path(folder).glob("*.*"))
        digest.update(str(sizes).encode())
    return digest.hexdigest()


async def ask(
    settings: Settings, job: Mapping[str, Any], on_event: Callable[[Event], bool] = lambda _: False
) -> Event:
    """Hands over the job's events until `on_event` answers True, or returns its result."""
    folder, timeout = Folder(settings.cache_dir), max(settings.timeout, _PATIENCE_SECONDS)
    while True:
        line = await _line_to_current_engine(folder, timeout)
        result = await line.run({"idle_seconds": settings.idle_seconds, **job}, on_event)
        if "retiring" not in result:
            return result
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)


async def status(cache: Path) -> Event | None:
    """Starts nothing."""
    with suppress(ModelError):
        if line := await _Line.open(Folder(cache), _PATIENCE_SECONDS, kill_if_hung=False):
            return await line.run({"job": "status"})
    return None


async def stop(cache: Path) -> bool:
    """Ends the engine and whatever it is doing. False if none was running."""
    folder = Folder(cache)
    was_running = folder.is_taken()
    deadline = anyio.current_time() + 3 * _PATIENCE_SECONDS
    while folder.is_taken():
        if anyio.current_time() > deadline:
            raise _out_of_reach(folder)
        with suppress(ModelError):
            if line := await _Line.open(folder, _PATIENCE_SECONDS):
                await line.run({"job": "stop"})
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
    return was_running


@dataclass
class _Line:
    folder: Folder
    address: Address
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    timeout: float

    @classmethod
    async def open(
        cls, folder: Folder, timeout: float, kill_if_hung: bool = True
    ) -> "_Line | None":
        if not (address := folder.read()):
            return None
        try:
            streams = await asyncio.open_connection("127.0.0.1", address.port, limit=LONGEST_LINE)
        except OSError:
            return None
        line = cls(folder, address, *streams, timeout)
        is_ours = False
        try:
            line.writer.write(address.key.encode())
            with anyio.move_on_after(timeout) as silence, suppress(OSError, EOFError):
                is_ours = (
                    await line.reader.readexactly(len(address.proof)) == address.proof.encode()
                )
        finally:
            if not is_ours:
                line.writer.close()
        if silence.cancelled_caught and kill_if_hung:
            _kill(folder, address)
        return line if is_ours else None

    async def run(
        self, job: Mapping[str, Any], on_event: Callable[[Event], bool] = lambda _: False
    ) -> Event:
        try:
            self.writer.write(json.dumps(job).encode() + b"\n")
            while True:
                match await self._receive():
                    case {"event": event} if on_event(event):
                        await self._hang_up()
                        return {}
                    case {"result": dict(result)}:
                        return result
                    case {"error": message, "attempts": attempts}:
                        raise (
                            PassingFault(message, 0, attempts) if attempts else ModelError(message)
                        )
        finally:
            self.writer.close()

    async def _receive(self) -> Event:
        with anyio.move_on_after(self.timeout) as silence, suppress(OSError, ValueError):
            message: Event = json.loads(await self.reader.readline())
            return message
        if silence.cancelled_caught:
            _kill(self.folder, self.address)
            raise Silence(f"{NAME} was silent for {self.timeout:g} s. Try again.", 0, attempts=2)
        raise PassingFault(f"{NAME} stopped unexpectedly. Try again.", 0)

    async def _hang_up(self) -> None:
        """Waits until the slot is free, so that a call that goes on from here gets the same one."""
        with anyio.move_on_after(_PATIENCE_SECONDS), suppress(OSError):
            self.writer.write_eof()
            await self.reader.read()


async def _line_to_current_engine(folder: Folder, timeout: float) -> _Line:
    deadline = anyio.current_time() + 2 * timeout
    while anyio.current_time() < deadline:
        if line := await _Line.open(folder, timeout):
            if line.address.build == installed_build():
                if line.address.version == server.VERSION:
                    return line
                line.writer.close()
                raise ModelError("thought-ls has been upgraded. Restart your editor.")
            # It ends once its calls under way have, however long that takes.
            with suppress(ModelError):
                await line.run({"job": "retire"})
            deadline = anyio.current_time() + 2 * timeout
        elif not folder.is_taken():
            await anyio.to_thread.run_sync(_start, folder, abandon_on_cancel=True)
            continue
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
    raise _out_of_reach(folder)


def _out_of_reach(folder: Folder) -> ModelError:
    return ModelError(
        f"An engine holds {folder.lock} but cannot be reached, as when it runs in another "
        "container. Delete that folder to end it, or set `cache_dir`."
    )


def _start(folder: Folder) -> None:
    """Returns once an engine is listening, or the new one has found that another came first."""
    try:
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.path.chmod(0o700)
    except OSError as error:
        raise ModelError(
            f"Cannot write to {folder.path}: {error.strerror}. Set `cache_dir`."
        ) from None
    engine = subprocess.Popen(
        [*PYTHON, f"{__package__}.launch", folder.path.parent.parent],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # It outlives this client, so it must hold neither the client's folder nor its keys.
        cwd=folder.path.anchor,
        env={k: v for k, v in os.environ.items() if not k.endswith(("KEY", "TOKEN", "COMMAND"))},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=engine.wait, daemon=True).start()
    assert engine.stdout
    last = "it crashed"
    with engine.stdout:
        for line in engine.stdout:
            if (last := line.decode(errors="replace").strip()) == "ready":
                return
    raise ModelError(f"Cannot start the engine: {last[:200]}. Try reinstalling thought-ls.")


def _kill(folder: Folder, address: Address) -> None:
    # While the lock is held and the address stands, that process id is still the engine's.
    if folder.is_taken() and folder.read() == address:
        with suppress(OSError):
            os.kill(address.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
