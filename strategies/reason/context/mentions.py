"""What a question points at outright: names, files, lines and the frames of a stack trace."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thoughtls.strategies.code import File
from thoughtls.strategies.code.project import Project
from thoughtls.strategies.code.references import Reference

LINE_REFERENCE = re.compile(
    r"(?:\b(?:lines?|zeilen?|rig(?:a|he)|line[ae]|líneas?|lignes?) |\bL(?=\d+\b))"
    r"(?P<first>\d{1,7})(?: ?[-–] ?L?(?P<last>\d{1,7}))?\b"
    r"|\b(?P<counted>\d{1,7})(?:번째 ?|번 )?(?:줄|행|라인)",
    re.IGNORECASE,
)
_PATH = r"(?<![\w./\\@-])(?P<path>[\w./\\@-]{0,300}\w\.[A-Za-z]\w{0,5})\b"
_PLACE = re.compile(
    rf"(?:\bline (?P<before>\d{{1,7}}) (?:of|in) `?)?{_PATH}"
    r"""(?:(?:[`"']?,? (?:on )?line |: ?line |[:(])(?P<line>\d{1,7})"""
    r"(?:, in \S+\n +(?!File )(?P<quoted>.+))?)?"
)
_NAME = re.compile(
    r"(?<![\w$/\\])(?:(?P<receiver>[\w$]+)(?:\.|::|->|#))?(?P<name>[A-Za-z_$][\w$]*+)"
    r"(?!\.\w|::\w|[/\\])(?P<call>\()?",
    re.ASCII,
)
_CODE_SHAPED = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_CODE_SPAN = re.compile(r"`[^`\n]+`")
_MOST_PLACES = 12
_MOST_NAMES = 20


class Place(NamedTuple):
    file: File
    row: int | None


class Mention(NamedTuple):
    reference: Reference
    is_code: bool
    """It is written as code, and so cannot be an ordinary word."""


def first_line(reference: re.Match[str]) -> int:
    return int(reference["first"] or reference["counted"])


def without_places(question: str) -> str:
    return _PLACE.sub(lambda found: "" if found["line"] else found[0], question)


def places_in(question: str, project: Project) -> list[Place]:
    """For a stack trace, the innermost frame first."""
    matches = list(_PLACE.finditer(question))
    if "most recent call last" in question:
        matches.reverse()
    places: dict[Place, None] = {}
    for match in matches:
        if len(places) < _MOST_PLACES and (file := _file_at(match["path"], project)):
            line = match["line"] or match["before"]
            places[Place(file, _row(file, int(line), match["quoted"]) if line else None)] = None
    return list(places)


def names_in_question(question: str) -> list[Mention]:
    question = without_places(question)
    spans = {found["name"] for found in _NAME.finditer(" ".join(_CODE_SPAN.findall(question)))}
    mentions = dict.fromkeys(_mentions(question, spans))
    return sorted(mentions, key=lambda each: not each.is_code)[:_MOST_NAMES]


def _mentions(question: str, in_spans: set[str]) -> Iterator[Mention]:
    for found in _NAME.finditer(question):
        name, receiver, is_called = found["name"], found["receiver"] or "", bool(found["call"])
        if len(name) > 1:
            is_code = bool(is_called or receiver or name in in_spans or _CODE_SHAPED.search(name))
            yield Mention(Reference(name, receiver, is_called=is_called), is_code)
        if receiver[:1].isupper():
            yield Mention(Reference(receiver), True)


def _file_at(written: str, project: Project) -> File | None:
    """A trace may come from another machine, so the longest tail that the project has decides."""
    parts = [part for part in re.split(r"[/\\]", written) if part not in ("", ".", "..")]
    installed = [at for at, part in enumerate(parts) if part in ("site-packages", "node_modules")]
    # A library's `utils.py` is not the project's, unless the project is that library.
    library = parts[installed[-1] + 1] if installed and parts[installed[-1] + 1 :] else ""
    for at in range(len(parts)):
        paths = [p for p in project.modules.ending_with("/".join(parts[at:])) if library in p]
        if paths := [path for path in paths if path.endswith(parts[-1])]:
            return next(project.files(sorted(paths, key=lambda p: (project.is_test(p), p))), None)
    return None


def _row(file: File, line: int, quoted: str | None) -> int | None:
    """The file may have changed since the trace, which Python's quoted line gives away."""
    lines = file.text.split("\n")
    same = [row for row, text in enumerate(lines) if quoted and text.strip() == quoted.strip()]
    if same:
        return min(same, key=lambda row: abs(row + 1 - line))
    return line - 1 if 0 < line <= len(lines) else None
