"""Settles a merged document's conflicts: one by one at the keyboard, or all at once."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from thoughtls.server.cli.output import as_file, printable, write
from thoughtls.server.commands import saving
from thoughtls.server.inputs import Input, read_file
from thoughtls.strategies.errors import InputError, ThoughtError
from thoughtls.strategies.merge.differences import differing_words
from thoughtls.strategies.merge.marks import MarkedConflict, find_conflicts
from thoughtls.strategies.merge.settling import Choice, settled, taking

_CONTEXT = 160


async def resolve(name: str, take: str | None, keep_all: bool, output: Path | None) -> int:
    """The status is 1 while a conflict stays open."""
    if take and keep_all:
        raise InputError("Give --take or --keep-all, not both.")
    if name == "-" and not (take or keep_all):
        raise InputError("Standard input is needed for your choices. Name a file, or give --take.")
    file = read_file(name)
    conflicts = find_conflicts(file.source().text)
    if target := as_file(output):
        saving.check_target(target, [])
    if take or keep_all:
        choices = (
            taking(conflicts, _source(take, conflicts)) if take else [(c, None) for c in conflicts]
        )
    else:
        choices = [*_asked(file, conflicts)]
        if choices and not output and sys.stdout.isatty():
            output = (
                file.path if _answer(f"Save to {file.name}? [y]es, [n]o", "yn") == "y" else None
            )
    _deliver(file, settled(file.text, choices), output)
    print(f"{len(choices)} settled, {len(conflicts) - len(choices)} open.", file=sys.stderr)
    return int(len(choices) < len(conflicts))


def _source(wanted: str, conflicts: Sequence[MarkedConflict]) -> str:
    """A mark names its source by the end of its path."""
    names = [*dict.fromkeys(version.source for each in conflicts for version in each.versions)]
    given = PurePath(wanted).parts
    found = [name for name in names if name == wanted] or [
        name for name in names if given[-len(PurePath(name).parts) :] == PurePath(name).parts
    ]
    if names and len(found) != 1:
        listed = printable(", ".join(names))
        raise InputError(f"--take {wanted} names none of the sources in the conflicts: {listed}.")
    return found[0] if found else wanted


def _asked(file: Input, conflicts: Sequence[MarkedConflict]) -> Iterator[Choice]:
    text = printable(file.text)
    for number, conflict in enumerate(conflicts):
        _show(text, conflicts, number)
        keys = [str(each + 1) for each in range(len(conflict.versions))]
        answer = _answer(
            f"Take [{'], ['.join(keys)}], keep [a]ll, [s]kip or [q]uit", [*keys, *"asq"]
        )
        if answer in ("q", None):
            return
        if answer != "s":
            yield conflict, keys.index(answer) if answer in keys else None


def _show(text: str, conflicts: Sequence[MarkedConflict], number: int) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    console, conflict = Console(stderr=True), conflicts[number]
    line = text.count("\n", 0, conflict.start) + 1
    console.rule(Text(f"Conflict {number + 1} of {len(conflicts)}, line {line}"), align="left")
    since = max(conflicts[number - 1].end if number else 0, conflict.start - _CONTEXT)
    console.print(Text(text[since : conflict.start].strip().rpartition("\n")[2], "dim"))
    texts = [printable(version.text) for version in conflict.versions]
    for index, (version, words) in enumerate(zip(conflict.versions, texts, strict=True)):
        places = [span.start for source, span in conflict.anchors if source == version.source]
        moved = "".join(f", which has it at line {text.count(chr(10), 0, at) + 1}" for at in places)
        console.print(Text(printable(f"{index + 1}. {version.source}{moved}"), "bold"))
        shown = Text(words) if words else Text("(no such text)", "italic")
        for start, end in differing_words(words, [each for each in texts if each]):
            shown.stylize("reverse", start, end)
        console.print(Padding.indent(shown, 3))


def _answer(question: str, keys: Sequence[str]) -> str | None:
    """None at the end of input."""
    while True:
        print(f"{question}: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return None
        if line.strip().lower() in [*keys]:
            return line.strip().lower()


def _deliver(file: Input, text: str, output: Path | None) -> None:
    try:
        if output and saving.is_saved_at(file, output):
            saving.replace_text(file, text)
        else:
            write(output, text)
    except ThoughtError as error:
        write(None, text)
        raise ThoughtError(f"{error} The whole result is on standard output.") from None
