"""What a provider may ask of whoever started the run."""

from typing import Protocol

from thoughtls.strategies.tools import Progress


class Host(Progress, Protocol):
    def using(self, model: str, local: bool) -> None: ...

    async def allow_download(self, question: str) -> bool: ...
