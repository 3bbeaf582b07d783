"""Runs the server on standard input and output, and ends it cleanly however the editor goes."""

import asyncio
import gc
import logging
import os
import re
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from pygls.io_ import StdoutWriter, run_async

from thoughtls.server.lsp.features import create_server


class _Input(asyncio.StreamReader):
    async def readline(self) -> bytes:
        # Lets the last message's handler take its snapshot before the next message changes it.
        await asyncio.sleep(0)
        line = await super().readline()
        # pygls knows this header in one spelling only.
        return re.sub(rb"(?i)^content-length:\s*(\d+)\s*$", rb"Content-Length: \1\r\n", line)


class _Output(StdoutWriter):
    def write(self, data: bytes) -> None:
        # The editor is gone, and the end of input will say so.
        with suppress(OSError, ValueError):
            super().write(data)


def serve() -> NoReturn:
    # Whatever a library prints must not land in the protocol.
    output = _Output(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("thoughtls").setLevel(logging.INFO)
    # It logs whole messages, and so documents and keys.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    # While a worker thread computes, the editor's requests get their turn sooner.
    sys.setswitchinterval(0.0005)
    if sys.platform == "win32":
        # There, importing it hangs once another thread is blocked on standard input.
        import numpy  # noqa: F401
    gc.freeze()
    asyncio.run(_serve(output))


async def _serve(output: _Output) -> NoReturn:
    loop, reader = asyncio.get_running_loop(), _Input()
    server, editor = create_server()
    server.protocol.set_writer(output)

    def pump() -> None:
        while data := os.read(0, 1 << 20):
            loop.call_soon_threadsafe(reader.feed_data, data)
        loop.call_soon_threadsafe(reader.feed_eof)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(reader.feed_eof))
    threading.Thread(target=pump, daemon=True).start()
    status = 0
    try:
        await run_async(threading.Event(), reader, server.protocol, logging.getLogger("pygls"))
    except SystemExit as ending:
        status = int(ending.code or 0)
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(editor.close(), 2)
        # A worker thread may be mid-computation, and nobody wants its result.
        os._exit(status)
