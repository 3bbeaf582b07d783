"""Child processes that talk in lines of JSON, and end when their parent does."""

import asyncio
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

LONGEST_LINE = 2**28
# -P: a module in the user's project must not shadow one of ours.
PYTHON = (sys.executable, "-P", "-m")


class Child:
    """The parent's end."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._killed = False

    @classmethod
    async def start(
        cls,
        module: str,
        job: Mapping[str, Any],
        defaults: Mapping[str, str],
        log: IO[bytes] | int = asyncio.subprocess.DEVNULL,
    ) -> "Child":
        """The job goes through a pipe, since any user can read a process's arguments."""
        process = await asyncio.create_subprocess_exec(
            *PYTHON,
            f"{__package__}.{module}",
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            limit=LONGEST_LINE,
            env={**defaults, **os.environ},
        )
        child = cls(process)
        child.send(job)
        return child

    def send(self, message: Mapping[str, Any]) -> None:
        assert self._process.stdin
        line = json.dumps(message, ensure_ascii=False) + "\n"
        self._process.stdin.write(line.encode(errors="replace"))

    @property
    def alive(self) -> bool:
        return self._process.returncode is None and not self._killed

    async def receive(self) -> dict[str, Any]:
        """Empty once the child has ended."""
        assert self._process.stdout
        message: dict[str, Any] = json.loads(await self._process.stdout.readline() or "{}")
        return message

    def kill(self) -> None:
        self._killed = True
        with suppress(ProcessLookupError):
            self._process.kill()

    async def end(self) -> None:
        self.kill()
        await self._process.wait()


class Parent:
    """The child's end."""

    def __init__(self, on_orphaned: Callable[[dict[str, Any]], None] = lambda job: None) -> None:
        if sys.platform == "win32":
            # There, importing it hangs once another thread is blocked on standard input.
            import numpy  # noqa: F401
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Native code prints where it likes.
        self._channel = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)
        self._lines = os.fdopen(os.dup(0), "rb")
        self.job: dict[str, Any] = json.loads(self._lines.readline())
        self.requests = SimpleQueue[dict[str, Any]]()
        threading.Thread(target=self._listen, args=(on_orphaned,), daemon=True).start()

    def send(self, **message: object) -> None:
        print(json.dumps(message), file=self._channel)

    def _listen(self, on_orphaned: Callable[[dict[str, Any]], None]) -> None:
        try:
            # The pipe closes however the parent ends, even by SIGKILL.
            for line in self._lines:
                self.requests.put(json.loads(line))
            on_orphaned(self.job)
        finally:
            os._exit(0)
