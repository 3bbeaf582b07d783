"""What a provider may ask of whoever started the run."""

from collections.abc import Sequence
from typing import Protocol

from thoughtls.strategies.tools import Progress


class Host(Progress, Protocol):
    def using(self, model: str, local: bool) -> None: ...

    async def allow_download(self, question: str) -> bool: ...

    async def choose(self, question: str, options: Sequence[str]) -> int | None:
        """None if the user would not say, or cannot be asked."""
