"""Keeps providers between runs, so that connections and keys are reused."""

from pathlib import Path
from typing import Protocol

from thoughtls.server.providers.anthropic import Anthropic
from thoughtls.server.providers.embedded.provider import Embedded
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.ollama import Ollama
from thoughtls.server.providers.openai import OpenAI
from thoughtls.server.settings import Endpoint, Settings
from thoughtls.strategies.model import Abilities, OnText, Reply, Request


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
        self.in_place_of_default: Endpoint | None = None
        """A local server's model that the user took instead of a download."""

    def provider(self, settings: Settings) -> Provider:
        if self.in_place_of_default and settings.provider == "embedded" and not settings.model:
            chosen = self.in_place_of_default.model_dump(exclude_unset=True)
            settings = settings.model_copy(
                update=chosen | {"api_key": None, "api_key_command": None}
            )
        key = (settings.endpoint, settings.cache_dir)
        if key not in self._providers:
            self._providers[key] = self._create(settings)
        return self._providers[key]

    async def close(self) -> None:
        while self._providers:
            await self._providers.popitem()[1].close()

    def _create(self, settings: Settings) -> Provider:
        match settings.provider:
            case "embedded":
                return Embedded(settings)
            case "openai":
                return OpenAI(settings.endpoint)
            case "anthropic":
                return Anthropic(settings.endpoint)
            case "ollama":
                return Ollama(settings.endpoint)
