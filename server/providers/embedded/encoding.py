"""The engine's end of the encoders: one child process, and one batch at a time."""

import anyio

from thoughtls.server.providers.embedded.children import Child
from thoughtls.server.providers.embedded.link import Event
from thoughtls.server.providers.faults import PassingFault

_TUNING = {
    # The child gives each core a batch of its own.
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # Lets the batches reuse the memory that loading the tokenizers has freed.
    "MALLOC_ARENA_MAX": "1",
}


class Encoding:
    def __init__(self) -> None:
        self._child: Child | None = None
        self._turn = anyio.Lock()

    async def rows(self, job: Event) -> Event:
        async with self._turn:
            if not (self._child and self._child.alive):
                await self.close()
                self._child = await Child.start("encoder_child", {}, _TUNING)
            try:
                self._child.send(job)
                if reply := await self._child.receive():
                    return reply
                stopped = f"An encoder stopped. If it does again, delete {job['folder']}."
                raise PassingFault(stopped, attempts=2)
            except BaseException:
                # After a cancel, its answer would be taken for the next one.
                self._child.kill()
                raise

    async def close(self) -> None:
        if self._child:
            await self._child.end()
