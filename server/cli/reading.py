"""Turns a command's flags into the command: files are read, and lines become offsets."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thoughtls.server.commands import Command
from thoughtls.server.commands.checking import checked
from thoughtls.server.commands.html import is_about_markup
from thoughtls.server.commands.options import Declared, Report, Selection, options_of
from thoughtls.server.commands.table import Row
from thoughtls.server.inputs import Input, Picture, read_document, read_file, read_picture
from thoughtls.strategies.errors import InputError

_SHAPES = dict.fromkeys((Input, Picture, Selection, Report), str)


@dataclass(frozen=True)
class Asked:
    command: Command
    edited: Input | None
    sources: list[Input]
    """The other files."""
    report: Path | None


def read_flags(row: Row, flags: dict[str, Any]) -> Asked:
    declared = options_of(row.load(), "cli")
    options = {each.flag.removeprefix("--"): each for each in declared}
    given = checked(
        options, _SHAPES, {flag: flags[each.name] for flag, each in options.items()}, "the flags"
    )
    edited = next((each.name for each in declared if each.option.edited), "")
    piped = [each.name for each in declared if each.kind is str and given.get(each.name) == "-"]
    if piped and edited and edited not in given:
        # What is piped in may be an outline as well as a topic.
        given[edited] = given.pop(piped[0])

    reader = _Reader(is_about_markup(declared, given))
    values: dict[str, Any] = {}
    for each in declared:
        if (value := given.get(each.name)) is not None:
            values[each.name] = (
                [reader.value(each, item) for item in value]
                if each.many
                else reader.value(each, value)
            )
    sources = [file for file in reader.files if file is not values.get(edited)]
    return Asked(row.load()(**values).filled_in(), values.get(edited), sources, reader.report)


class _Reader:
    def __init__(self, keep_html: bool) -> None:
        self._keep_html = keep_html
        self.files: list[Input] = []
        self.report: Path | None = None
        self._has_read_stdin = False

    def value(self, declared: Declared, given: Any) -> object:
        if declared.kind is Input and declared.option.among_inputs:
            same = (file for file in self.files if file.path.resolve() == Path(given).resolve())
            return next(same, Input(given, Path(given).absolute(), ""))
        if declared.kind is Input:
            self.files.append(self._read(given, as_it_is=declared.option.edited))
            return self.files[-1]
        if declared.kind is Picture:
            self.files.append(read_picture(given))
            return self.files[-1]
        if declared.kind is Selection:
            return _selection(given, self.files[0] if self.files else None)
        if declared.kind is Report:
            self.report = Path(given)
            return Report(self.report.suffix.lower())
        return self._read(given, as_it_is=False).text if given == "-" else given

    def _read(self, name: str, as_it_is: bool) -> Input:
        if name == "-" and self._has_read_stdin:
            raise InputError("Standard input can be read only once. Use - for one argument.")
        self._has_read_stdin |= name == "-"
        return read_file(name) if as_it_is else read_document(name, self._keep_html)


def _selection(lines: str, file: Input | None) -> Selection:
    if not file:
        raise InputError("--lines needs --file.")
    text = file.text.removesuffix("\n").split("\n")
    given = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", lines)
    first, last = (int(given[1]), int(given[2] or given[1])) if given else (0, 0)
    if not 1 <= first <= min(last, len(text)):
        raise InputError(f"--lines must be A-B, within the {len(text)} lines of {file.name}.")
    return Selection(sum(len(line) + 1 for line in text[: first - 1]), len("\n".join(text[:last])))
