"""Reads a shared prompt prefix once, and copies its cache to other slots through a file.

A prefix that holds the user's text is deleted as soon as no request waits for it.
"""

import hashlib
import secrets
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from thoughtls.server.providers.embedded.engine import Engine, Slot
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message

_PUBLIC_BYTES = 1_000_000_000
_ABANDONED_AFTER_SECONDS = 3600


@dataclass(frozen=True)
class Prefix:
    messages: Sequence[Message]
    public: bool


class Prefixes:
    def __init__(self, folder: Path, model: Path) -> None:
        self.folder = folder
        self._owner = f"private-{secrets.token_hex(8)}-"
        self.private_files = self._owner + "*"
        self._model = f"{model} {model.stat().st_mtime_ns}"
        self._waiting = Counter[Prefix]()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Only a power cut, or killing parent and child at once, leaves these.
        for file, _, modified in self._files("private-*"):
            if modified < time.time() - _ABANDONED_AFTER_SECONDS:
                file.unlink(missing_ok=True)

    @contextmanager
    def awaited(self, prefix: Prefix) -> Iterator[None]:
        self._waiting[prefix] += 1
        try:
            yield
        finally:
            self._waiting[prefix] -= 1
            if not self._waiting[prefix]:
                del self._waiting[prefix]
                (self.folder / (self._owner + self._digest(prefix))).unlink(missing_ok=True)

    async def load(self, engine: Engine, slot: Slot, prefix: Prefix, text: str) -> None:
        """Leaves `text` in the slot's cache, if that saves reading it again."""
        private = self.folder / (self._owner + self._digest(prefix))
        file = self.folder / f"public-{self._digest(prefix)}" if prefix.public else private
        if file.exists():
            if slot.text.startswith(text) or await self._restore(engine, slot, file):
                slot.text = text
                return
        elif not prefix.public and self._waiting[prefix] == 1:
            return
        await engine.complete(slot, {"prompt": text, "n_predict": 0}, lambda _: False)
        # A full disk only costs speed.
        with suppress(ModelError, OSError):
            try:
                await engine.call(f"/slots/{slot.number}?action=save", {"filename": private.name})
            except BaseException:
                private.unlink(missing_ok=True)
                raise
            private.replace(file)
            self._trim()

    async def _restore(self, engine: Engine, slot: Slot, file: Path) -> bool:
        try:
            await engine.call(f"/slots/{slot.number}?action=restore", {"filename": file.name})
            file.touch()
        except ModelError:
            return False
        return True

    def _digest(self, prefix: Prefix) -> str:
        return hashlib.sha256(ascii((self._model, prefix)).encode()).hexdigest()[:32]

    def _trim(self) -> None:
        total = 0
        for file, size, _ in sorted(self._files("public-*"), key=lambda found: -found[2]):
            total += size
            if total > _PUBLIC_BYTES:
                file.unlink(missing_ok=True)

    def _files(self, pattern: str) -> Iterator[tuple[Path, int, float]]:
        for file in self.folder.glob(pattern):
            # Another editor shares the folder.
            with suppress(FileNotFoundError):
                status = file.stat()
                yield file, status.st_size, status.st_mtime
