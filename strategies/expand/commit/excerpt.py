"""Fits a diff into the room that a prompt has, and counts what is left out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from thoughtls.strategies.expand.fitting import lines_that_fit
from thoughtls.strategies.model import estimate_tokens

_GENERATED = re.compile(r"(?:[.-]lock(?:\.\w+)?|\.sum|\.min\.\w+|\.map|\.snap|\.svg)$")
_STATUS = re.compile(r"new file|deleted file|rename from .*|new mode .*|Binary")
_LONGEST_LINE = 200


@dataclass(frozen=True)
class Excerpt:
    text: str
    note: str = ""
    """Tells the user what the model did not see."""


@dataclass
class _File:
    names: list[str]
    status: list[str] = field(default_factory=list)
    hunks: list[str] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return f"File {self.names[-1]}" + "".join(f" ({each})" for each in self.status)


def excerpt_of_diff(diff: Sequence[str], room: int, is_private: Callable[[str], bool]) -> Excerpt:
    """Unchanged lines go first. Then the files share the room equally, small ones staying whole."""
    files = _files(diff)
    named = files[: len(lines_that_fit([file.heading for file in files], room // 2))]
    room -= sum(estimate_tokens(file.heading) for file in named)
    private = [file for file in named if any(map(is_private, file.names))]
    shown = [
        [] if file in private or _GENERATED.search(file.names[-1]) else file.hunks for file in named
    ]
    if sum(map(_size, shown)) > room:
        shown = [[line[:_LONGEST_LINE] for line in each if _is_telling(line)] for each in shown]
        by_size = sorted(range(len(shown)), key=lambda index: _size(shown[index]))
        for done, index in enumerate(by_size):
            shown[index] = lines_that_fit(shown[index], room // (len(shown) - done))
            room -= _size(shown[index])
    parts = ["\n".join([file.heading, *lines]) for file, lines in zip(named, shown, strict=True)]
    seen, total = sum(map(_changes, shown)), sum(_changes(file.hunks) for file in files)
    notes = [
        f"Kept the lines of {file.names[-1]} from the model: it is private." for file in private
    ]
    if seen < total or len(named) < len(files):
        notes.append(
            f"The model read {seen:,} of the {total:,} changed lines, and the names of "
            f"{len(named):,} of the {len(files):,} files."
        )
    return Excerpt("\n\n".join(parts), " ".join(notes))


def excerpt_of_list(files: Sequence[str], room: int) -> Excerpt:
    named = lines_that_fit(files, room)
    return Excerpt(
        "\n".join(named),
        f"The model saw only the names of {len(named):,} of the {len(files):,} files. "
        "With git commit --verbose it reads the changes too.",
    )


def _files(diff: Sequence[str]) -> list[_File]:
    files: list[_File] = []
    for line in diff:
        if line.startswith("diff --"):
            paths = line.split(" ", 2)[-1].replace('"', "")
            half = len(paths) // 2
            # Without prefixes, as under `diff.noprefix`, a path is simply written twice.
            is_bare = paths[:half] == paths[half + 1 :]
            names = [paths[:half]] if is_bare else re.split(r"(?:^| )\w/", paths)
            files.append(_File([name for name in names if name] or [paths]))
        elif files[-1].hunks or line.startswith("@@"):
            files[-1].hunks.append(re.sub(r"^@@.*?@@", "@@", line))
        elif status := _STATUS.match(line):
            files[-1].status.append(status[0].lower())
    return files


def _is_telling(line: str) -> bool:
    return line.startswith(("+", "-", "@@")) and bool(line[1:].strip("@ \t"))


def _changes(lines: Sequence[str]) -> int:
    return sum(line.startswith(("+", "-")) and _is_telling(line) for line in lines)


def _size(lines: Sequence[str]) -> int:
    return sum(map(estimate_tokens, lines))
