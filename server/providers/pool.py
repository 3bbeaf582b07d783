"""Keeps providers between runs, so that connections, keys and a loaded model are reused."""

from typing import TYPE_CHECKING, Protocol

from thoughtls.server.providers.anthropic import Anthropic
from thoughtls.server.providers.embedded.provider import Embedded
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.ollama import Ollama
from thoughtls.server.providers.openai import OpenAI
from thoughtls.server.settings import Endpoint, Settings
from thoughtls.strategies.model import Abilities, OnText, Reply, Request

if TYPE_CHECKING:
    from pathlib import Path

    from thoughtls.server.providers.embedded.encoders import EncoderProcess


class Provider(Protocol):
    label: str
    local: bool
    """Whether text stays on this machine."""

    async def abilities(self) -> Abilities: ...

    async def prepare(self, host: Host) -> None:
        """Downloads and loads whatever `chat` needs."""

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply: ...

    async def close(self) -> None: ...


class Pool:
    def __init__(self) -> None:
        self._providers: dict[tuple[Endpoint, Path], Provider] = {}
        self._encoders: dict[Path, EncoderProcess] = {}

    def provider(self, settings: Settings) -> Provider:
        key = (settings.endpoint, settings.cache_dir)
        if key not in self._providers:
            self._providers[key] = self._create(settings)
        return self._providers[key]

    def encoders(self, settings: Settings) -> "EncoderProcess":
        from thoughtls.server.providers.embedded.encoders import EncoderProcess

        return self._encoders.setdefault(settings.cache_dir, EncoderProcess(settings.cache_dir))

    async def close(self) -> None:
        while self._providers:
            await self._providers.popitem()[1].close()
        while self._encoders:
            await self._encoders.popitem()[1].close()

    def _create(self, settings: Settings) -> Provider:
        match settings.provider:
            case "embedded":
                return Embedded(settings.endpoint, settings.cache_dir, self._unload_idle_engines)
            case "openai":
                return OpenAI(settings.endpoint)
            case "anthropic":
                return Anthropic(settings.endpoint)
            case "ollama":
                return Ollama(settings.endpoint)

    def _unload_idle_engines(self) -> None:
        """After a change of settings, the last model would hold its gigabytes beside the next."""
        for provider in self._providers.values():
            if isinstance(provider, Embedded):
                provider.unload_if_idle()
