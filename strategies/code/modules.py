"""Which files an import means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from thoughtls.strategies.code.grammars import family_of, grammar_for

_PACKAGE_FILES = ("__init__", "index", "mod", "init")
_ROOT_ALIAS = re.compile(r"^(?:[@~#]|\$lib)/")
_SCRIPT_SUFFIX = re.compile(r"\.[cm]?jsx?$")


class Modules:
    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths
        self._by_last_part: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in sorted(paths):
            folder, _, name = path.rpartition("/")
            stem = name.partition(".d.")[0] if ".d." in name else name.rpartition(".")[0]
            modules = [path, f"{folder}/{stem}"]
            if stem in _PACKAGE_FILES or name.endswith(".go"):
                modules.append(folder)
            for module in modules:
                self._by_last_part[module.rpartition("/")[2]].append((module, path))

    def ending_with(self, tail: str) -> list[str]:
        """The files whose path, with or without its extension, ends with these whole parts."""
        candidates = self._by_last_part.get(tail.rpartition("/")[2], ())
        return [path for module, path in candidates if f"/{module}".endswith(f"/{tail}")]

    def imported(self, module: str, importer: str, family: str) -> list[str]:
        """Nearest first. Nothing for a library."""
        if family == "javascript":
            module = _SCRIPT_SUFFIX.sub("", module)  # TypeScript names its compiled files.
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))
        if module.startswith("."):
            found = self.ending_with(beside.lstrip("/"))
        elif family == "python":
            found = [path for path in self.ending_with(module) if self._is_top(path, module)]
        elif family == "javascript":
            is_path = "/" in module
            found = self.ending_with(_ROOT_ALIAS.sub("", module)) if is_path else []
        elif family == "go":
            # The path starts with the module's address, which is not on disk.
            parts = module.split("/")
            tails = ["/".join(parts[at:]) for at in range(len(parts))] if parts[1:] else []
            found = next(filter(None, map(self.ending_with, tails)), [])
        else:
            found = self.ending_with(module)
        found = [path for path in found if family_of_path(path) in (family, "")]
        return sorted(found, key=lambda path: (distance(importer, path), path))

    def _is_top(self, path: str, module: str) -> bool:
        """`import json` does not mean a package's own `json.py`."""
        above = path.removesuffix("/__init__.py").rsplit("/", module.count("/") + 1)[0]
        return path.endswith((".py", ".pyi")) and f"{above}/__init__.py" not in self._paths


@lru_cache(4)
def modules_of(paths: frozenset[str]) -> Modules:
    return Modules(paths)


@lru_cache(50_000)
def family_of_path(path: str) -> str:
    return family_of(grammar_for("", path))


def distance(one: str, other: str) -> int:
    """The steps up and down from one file's folder to the other's."""
    return _folder_distance(one.rpartition("/")[0], other.rpartition("/")[0])


@lru_cache(20_000)
def _folder_distance(one: str, other: str) -> int:
    ups, downs = one.split("/"), other.split("/")
    return len(ups) + len(downs) - 2 * len(posixpath.commonprefix([ups, downs]))
