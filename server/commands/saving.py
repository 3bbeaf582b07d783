"""Puts a result into a file without losing anything of the user's."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from thoughtls.server.inputs import Input, line_end_of, normalised
from thoughtls.strategies.errors import InputError, ThoughtError

if TYPE_CHECKING:
    from thoughtls.strategies.expand.placement import Placement
    from thoughtls.strategies.merge import Merged


def check_target(target: Path, sources: Sequence[Input], may_be_word: bool = False) -> None:
    """Before the run, so that no work is wasted."""
    if is_word(target) and not may_be_word:
        raise InputError(
            f"Only a merged document can be saved as Word. Give {target} another suffix."
        )
    if target.suffix.lower() == ".pdf":
        raise InputError(f"No result can be saved as PDF. Give {target} another suffix.")
    if target.is_dir() or not target.absolute().parent.is_dir():
        raise InputError(f"Cannot write {target}. Name a file in a folder that exists.")
    if any(is_saved_at(source, target) for source in sources):
        raise InputError(f"{target} is a source, and sources are never changed. Name another file.")


def is_saved_at(file: Input, target: Path) -> bool:
    return target.exists() and file.path.exists() and file.path.samefile(target)


def is_word(file: Path) -> bool:
    return file.suffix.lower() == ".docx"


def save_as_word(target: Path, merged: "Merged", sources: Mapping[str, Input]) -> None:
    from thoughtls.server.formats.word.writing import write

    spine = sources[merged.sources[0].name]
    try:
        original = spine.path.read_bytes() if is_word(spine.path) else None
    except OSError as error:
        raise ThoughtError(f"{spine.name} can no longer be read: {error.strerror}.") from None
    save(target, write(merged, original, {name: each.comments for name, each in sources.items()}))


def save(target: Path, content: str | bytes) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if target.is_file():
            _replace(target.resolve(), data)
        else:
            target.write_bytes(data)
    except OSError as error:
        raise ThoughtError(f"Cannot write {target}: {error.strerror}. Name another file.") from None


def save_in_place(file: Input, placements: "Sequence[Placement]") -> None:
    """Into the file as it is now, which may have been saved since it was read."""
    from thoughtls.server.following import rebased
    from thoughtls.strategies.expand.placement import placed

    try:
        raw = file.path.read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        raise ThoughtError(f"{file.name} can no longer be read, so it is left alone.") from None
    lines = normalised(raw).split("\n")
    if moved := rebased(file.text.split("\n"), lines, placements):
        _save_like(raw, file.path, placed(lines, [*moved.values()]).removesuffix("\n") + "\n")
    if any(placement not in moved for placement in placements):
        raise ThoughtError(
            f"{file.name} was changed during the run, and part of the result has no place in it."
        )


def replace_text(file: Input, text: str) -> None:
    """Unless the file was saved since it was read."""
    raw = file.path.read_bytes().decode(errors="replace")
    if normalised(raw) != file.text:
        raise ThoughtError(f"{file.name} was changed meanwhile, so it is left alone.")
    _save_like(raw, file.path, text)


def _save_like(raw: str, file: Path, text: str) -> None:
    """With the line ends and byte-order mark that the file had."""
    mark = "\ufeff" if raw.startswith("\ufeff") else ""
    save(file, mark + text.replace("\n", line_end_of(raw)))


def _replace(file: Path, data: bytes) -> None:
    """It may be the user's outline, which a full disk must not empty."""
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        partial.touch(mode=0o600, exist_ok=False)
        partial.write_bytes(data)
        shutil.copymode(file, partial)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
