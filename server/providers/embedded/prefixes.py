"""Reads a shared prompt prefix once, and copies its cache to other slots through a file.

A prefix that holds the user's text is deleted as soon as no request waits for it.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from thoughtls.server.providers.embedded.llama import Llama, Slot
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message

_PUBLIC_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Prefix:
    messages: Sequence[Message]
    public: bool


class Prefixes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._waiting = Counter[Prefix]()
        self._private: dict[Prefix, Path] = {}
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Only a power cut, or killing the engine and llama.cpp at once, leaves these.
        for file in folder.glob("private-*"):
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
                if file := self._private.pop(prefix, None):
                    file.unlink(missing_ok=True)

    async def load(self, llama: Llama, slot: Slot, prefix: Prefix, text: str) -> None:
        """Leaves `text` in the slot's cache, if that saves reading it again."""
        model = (llama.setup.model, llama.setup.modified)
        digest = hashlib.sha256(ascii((model, text)).encode()).hexdigest()[:32]
        private = self.folder / f"private-{digest}"
        file = self.folder / f"public-{digest}" if prefix.public else private
        if (earlier := self._private.get(prefix, private)) != private:
            earlier.unlink(missing_ok=True)
        self._private[prefix] = private
        if file.exists():
            if slot.text.startswith(text) or await self._restore(llama, slot, file):
                slot.text = text
                return
        elif not prefix.public and self._waiting[prefix] == 1:
            return
        await llama.complete(slot, {"prompt": text, "n_predict": 0}, lambda _: False)
        # A full disk only costs speed.
        with suppress(ModelError, OSError):
            try:
                await llama.call(f"/slots/{slot.number}?action=save", {"filename": private.name})
            except BaseException:
                private.unlink(missing_ok=True)
                raise
            private.replace(file)
            self._trim()

    async def _restore(self, llama: Llama, slot: Slot, file: Path) -> bool:
        try:
            await llama.call(f"/slots/{slot.number}?action=restore", {"filename": file.name})
            file.touch()
        except ModelError:
            return False
        return True

    def _trim(self) -> None:
        total = 0
        for file, size, _ in sorted(self._files("public-*"), key=lambda found: -found[2]):
            total += size
            if total > _PUBLIC_BYTES:
                file.unlink(missing_ok=True)

    def _files(self, pattern: str) -> Iterator[tuple[Path, int, float]]:
        for file in self.folder.glob(pattern):
            # Another machine may share the folder.
            with suppress(FileNotFoundError):
                status = file.stat()
                yield file, status.st_size, status.st_mtime
