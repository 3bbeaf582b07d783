"""Which files hold which names. It is kept in memory, and reads again only what has changed."""

import string
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

_NAME_BYTES = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_SEPARATE_NAMES = bytes(byte if byte in _NAME_BYTES else ord(" ") for byte in range(256)).lower()
_PROJECTS_KEPT = 4
_STALE_FILES_KEPT = 1000


class Index:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._versions: dict[str, Hashable] = {}
        self._numbers: dict[str, int] = {}
        self._paths: list[str] = []
        """By number. That of a file which has since changed is empty."""
        # Packed, since the garbage collector would go through millions of numbers in lists.
        self._files_of: dict[bytes, bytearray] = defaultdict(bytearray)
        self._all_names = b""

    def update(self, versions: Mapping[str, Hashable], read: Callable[[str], bytes]) -> None:
        with self._lock:
            if len(self._paths) > 2 * len(versions) + _STALE_FILES_KEPT:
                for table in (self._versions, self._numbers, self._paths, self._files_of):
                    table.clear()
            known = len(self._files_of)
            for path in self._versions.keys() - versions.keys():
                self._forget(path)
            for path, version in versions.items():
                if self._versions.get(path) != version:
                    self._forget(path)
                    self._add(path, read(path))
                    self._versions[path] = version
            if len(self._files_of) != known:
                self._all_names = b" %b " % b" ".join(self._files_of)

    def with_word(self, word: str) -> set[str]:
        with self._lock:
            return self._holding([word.encode(errors="replace").translate(_SEPARATE_NAMES).strip()])

    def with_part(self, part: str) -> set[str]:
        with self._lock:
            wanted, names, found = part.encode(errors="replace").lower(), self._all_names, []
            at = names.find(wanted) if wanted.strip() else -1
            while at >= 0:
                end = names.index(b" ", at)
                found.append(names[names.rindex(b" ", 0, at) + 1 : end])
                at = names.find(wanted, end + 1)
            return self._holding(found)

    def _add(self, path: str, data: bytes) -> None:
        self._numbers[path] = len(self._paths)
        packed = len(self._paths).to_bytes(4, sys.byteorder)
        self._paths.append(path)
        files_of = self._files_of
        for name in set(data.translate(_SEPARATE_NAMES).split()):
            files_of[name] += packed

    def _holding(self, names: Iterable[bytes]) -> set[str]:
        packed = b"".join([self._files_of.get(name, b"") for name in names])
        return set(map(self._paths.__getitem__, set(memoryview(packed).cast("I")))) - {""}

    def _forget(self, path: str) -> None:
        if path in self._numbers:
            self._paths[self._numbers.pop(path)] = ""
            del self._versions[path]


@lru_cache(_PROJECTS_KEPT)
def index_of(root: Path) -> Index:
    return Index()
