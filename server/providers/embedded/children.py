"""Child processes that talk in lines of JSON, and end when their parent does."""

import asyncio
import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Any


class Child:
    """The parent's end."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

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
            # -P: a module in the user's project must not shadow one of ours.
            *(sys.executable, "-P", "-m", f"{__package__}.{module}"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            env={**defaults, **os.environ},
        )
        assert process.stdin
        process.stdin.write(json.dumps(job).encode() + b"\n")
        return cls(process)

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    async def receive(self) -> dict[str, Any]:
        """Empty once the child has ended."""
        assert self._process.stdout
        message: dict[str, Any] = json.loads(await self._process.stdout.readline() or "{}")
        return message

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()

    async def end(self) -> None:
        self.kill()
        await self._process.communicate()


def join_parent(
    on_orphaned: Callable[[dict[str, Any]], None] = lambda job: None,
) -> tuple[dict[str, Any], Callable[..., None]]:
    """The child's end: its job, and a function that sends its keyword arguments to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Native code prints where it likes.
    channel = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    job = json.loads(sys.stdin.readline())

    def watch() -> None:
        # The pipe closes however the parent ends, even by SIGKILL.
        os.read(0, 1)
        try:
            on_orphaned(job)
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    return job, lambda **message: print(json.dumps(message), file=channel)
