"""One run's view of the models, which are prepared only if the run turns out to need them."""

import re
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

import anyio

from thoughtls.server.providers.host import Host
from thoughtls.server.providers.offer import offer_before_download
from thoughtls.server.providers.pool import Pool
from thoughtls.server.settings import Settings
from thoughtls.strategies.errors import InputError, ModelError, ThoughtError
from thoughtls.strategies.model import Abilities, OnText, Reply, Request

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from thoughtls.server.providers.embedded.encoders import Encoder

_ABOUT_IMAGES = re.compile(r"image|vision|multi-?modal", re.IGNORECASE)


class Session:
    """A run's `Model`, `Encoders` and `Progress`, since preparing the two interrupts the third."""

    def __init__(self, pool: Pool, settings: Settings, host: Host, abilities: Abilities) -> None:
        self.abilities = abilities
        self.loading_seconds = 0.0
        self._settings = settings
        self._provider = pool.provider(settings)
        self._host = host
        self._status: tuple[str, float | None] = ("Calling the model", None)
        self._prepared: dict[object, ThoughtError | None] = {}
        self._preparing = anyio.Lock(fast_acquire=True)

    @classmethod
    async def open(cls, pool: Pool, settings: Settings, host: Host) -> "Session":
        await offer_before_download(pool, settings, host)
        provider = pool.provider(settings)
        abilities = await provider.abilities()
        host.using(provider.label, provider.local)
        return cls(pool, settings, host, abilities)

    def status(self, message: str, fraction: float | None = None) -> None:
        self._status = (message, fraction)
        self._host.status(message, fraction)

    def preview(self, render: Callable[[], str]) -> None:
        self._host.preview(render)

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        remedy = "Ask without the image, or set `model` to a vision model."
        if request.images and self.abilities.blind:
            raise InputError(f"{self._provider.label} cannot see images. {remedy}")
        await self._once(self._provider, self._provider.prepare)
        try:
            return await self._provider.chat(request, on_text)
        except ModelError as error:
            if request.images and _ABOUT_IMAGES.search(str(error)):
                raise ModelError(
                    f"{self._provider.label} cannot see this image. {remedy} ({error})"
                ) from None
            raise

    @property
    def downloaded(self) -> bool:
        from thoughtls.server.providers.embedded.encoders import EMBEDDER, ENTAILER

        cache = self._settings.cache_dir
        return all(each.download.path(cache).exists() for each in (EMBEDDER, ENTAILER))

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        from thoughtls.server.providers.embedded.encoders import EMBEDDER

        return await self._encode(EMBEDDER, texts)

    async def entail(self, pairs: Sequence[tuple[str, str]]) -> "NDArray[np.float32]":
        from thoughtls.server.providers.embedded.encoders import ENTAILER

        return await self._encode(ENTAILER, pairs)

    async def _encode(self, encoder: "Encoder", inputs: Sequence[object]) -> "NDArray[np.float32]":
        if inputs:
            cache = self._settings.cache_dir
            await self._once(encoder, lambda host: encoder.download.ensure(cache, host))
        return await encoder.encode(self._settings, inputs)

    async def _once(self, model: object, prepare: Callable[[Host], Awaitable[object]]) -> None:
        """A failure is remembered too, so that a user who declined is not asked again."""
        async with self._preparing:
            if model not in self._prepared:
                started = time.perf_counter()
                try:
                    await prepare(self._host)
                    self._prepared[model] = None
                except ThoughtError as error:
                    self._prepared[model] = error
                self._host.status(*self._status)
                self.loading_seconds += time.perf_counter() - started
        if failure := self._prepared[model]:
            raise failure
