"""A project's files: not what git ignores, nor what is hidden, installed or behind a link."""

import os
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from thoughtls.server.workspace.roots import REPOSITORY_MARKS
from thoughtls.strategies.code.files import is_code

MOST_FILES = 20_000
LARGEST_FILE_BYTES = 500_000
_MOST_ENTRIES = 200_000
_INSTALLED = {"node_modules", "bower_components", "site-packages", "__pycache__"}
_CONFIGURATION = re.compile(r"\.(?:json|ya?ml|toml|ini|cfg)\Z")
_BUNDLE = re.compile(r"[.-](?:min|bundle)\.[cm]?js\Z")

Stamp = tuple[int, int, int]
"""Changes whenever the file does."""
_Rules = tuple[tuple[str, str], ...]
"""The folder and text of each ignore file in force, outermost first."""


@dataclass(frozen=True)
class Listing:
    stamps: dict[str, Stamp]
    is_complete: bool


def list_files(root: Path, first: Path) -> Listing:
    """Begins with the way to `first`, so that a project past the limit loses what is far away."""
    stamps: dict[str, Stamp] = {}
    pending = deque([(root.as_posix(), _rules_above(root))])
    wanted, seen = f"{first.as_posix()}/", 0
    while pending and len(stamps) < MOST_FILES and seen < _MOST_ENTRIES:
        folder, rules = pending.popleft()
        entries = {}
        with suppress(OSError), os.scandir(folder) as found:
            entries = {entry.name: entry for entry in found}
        seen += len(entries)
        if "pyvenv.cfg" in entries and folder != root.as_posix():
            continue
        if ".gitignore" in entries:
            rules = (*rules, (folder, _text_of(Path(folder, ".gitignore"))))
        folders = frozenset(n for n, e in entries.items() if e.is_dir(follow_symlinks=False))
        for name in _kept(folder, frozenset(entries), folders, rules):
            path, entry = f"{folder}/{name}", entries[name]
            if name in folders:
                is_near = wanted.startswith(f"{path}/")
                (pending.appendleft if is_near else pending.append)((path, rules))
            elif entry.is_file(follow_symlinks=False):
                try:
                    status = entry.stat(follow_symlinks=False)
                except OSError:
                    continue
                if status.st_size <= LARGEST_FILE_BYTES:
                    stamps[path] = status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return Listing(stamps, not pending)


def would_list(path: Path, root: Path) -> bool:
    """For a buffer that is not on disk yet."""
    if not path.is_relative_to(root):
        return False
    folder, rules = root, _rules_above(root)
    for name in path.relative_to(root).parts:
        rules = (*rules, (folder.as_posix(), _text_of(folder / ".gitignore")))
        names = frozenset([name])
        folders = frozenset() if folder / name == path else names
        if not _kept(folder.as_posix(), names, folders, rules):
            return False
        folder /= name
    return True


@lru_cache(MOST_FILES)
def _kept(folder: str, names: frozenset[str], folders: frozenset[str], rules: _Rules) -> list[str]:
    """Remembered, since matching patterns costs far more than listing a folder."""
    return [
        name
        for name in sorted(names)
        if not name.startswith(".")
        and (name not in _INSTALLED if name in folders else _is_wanted(name))
        and not _is_ignored(f"{folder}/{name}{'/' if name in folders else ''}", rules)
    ]


def _is_wanted(name: str) -> bool:
    return bool(is_code(name) or _CONFIGURATION.search(name)) and not _BUNDLE.search(name)


def _is_ignored(path: str, rules: _Rules) -> bool:
    for folder, text in reversed(rules):
        verdict = _spec(text).check_file(path[len(folder) + 1 :]).include
        if verdict is not None:
            return verdict
    return False


@lru_cache(1000)
def _spec(text: str) -> GitIgnoreSpec:
    """Git passes over a line that it cannot read, and heeds the others."""
    lines = []
    for line in text.splitlines():
        with suppress(ValueError, re.error):
            GitIgnoreSpec.from_lines([line])
            lines.append(line)
    return GitIgnoreSpec.from_lines(lines)


def _rules_above(root: Path) -> _Rules:
    """The user's own, and those of the repository that the root is or lies in."""
    folders = [root, *root.parents]
    tops = (each for each in folders if any((each / mark).exists() for mark in REPOSITORY_MARKS))
    top = next(tops, root)
    if top == Path.home().resolve():
        top = root  # A repository of dotfiles ignores everything else.
    configuration = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    files = [(top, configuration / "git/ignore"), (top, top / ".git/info/exclude")]
    files += [(each, each / ".gitignore") for each in folders[folders.index(top) : 0 : -1]]
    return tuple((folder.as_posix(), text) for folder, file in files if (text := _text_of(file)))


def _text_of(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            return file.read_text("utf-8-sig", errors="replace")
    return ""
