"""A fix as a patch that `git apply` and `patch -p1` take."""

import re
from contextlib import suppress
from difflib import unified_diff

from thoughtls.server.inputs import Input, line_end_of, normalised

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def patch_for(file: Input, start: int, end: int, code: str) -> str:
    """The offsets are in `file.text`. The patch has the line ends of the file on disk."""
    raw = _as_saved(file)
    mark = "\ufeff" if raw.startswith("\ufeff") else ""

    def in_raw(offset: int) -> int:
        lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", raw[len(mark) :])
        row, column = (
            file.text.count("\n", 0, offset),
            offset - file.text.rfind("\n", 0, offset) - 1,
        )
        return len(mark) + sum(map(len, lines[:row])) + column

    after = raw[: in_raw(start)] + code.replace("\n", line_end_of(raw)) + raw[in_raw(end) :]
    name = file.name.removeprefix("./").lstrip("/")
    name += "\t" if " " in name else ""
    lines = unified_diff(_LINE.findall(raw), _LINE.findall(after), f"a/{name}", f"b/{name}")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _as_saved(file: Input) -> str:
    with suppress(OSError, UnicodeDecodeError):
        if file.path.is_file() and normalised(raw := file.path.read_bytes().decode()) == file.text:
            return raw
    return file.text
