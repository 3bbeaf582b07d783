"""Sends text to the file that a flag names, or else to standard output."""

import re
import sys
from pathlib import Path

from thoughtls.server.commands import saving

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def as_file(target: Path | None) -> Path | None:
    return None if target is None or target.name == "-" else target


def printable(text: str) -> str:
    """A terminal would obey control codes."""
    return _CONTROLS.sub("\ufffd", text)


def write(target: Path | None, text: str) -> None:
    if file := as_file(target):
        saving.save(file, text)
        return
    if sys.stdout.isatty():
        text = printable(text)
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.flush()
