"""How a command declares an option, and the kinds of value that each adapter must supply.

An option is a field `name: Annotated[Kind, Option(...)]`. Its kind is one of:

| Kind                   | On the command line | From an editor  |
| `Input`                | a file's name       | a buffer's URI  |
| `Picture`              | an image's name     | a file's URI    |
| `Selection`            | lines A-B           | a range         |
| `Report`               | where to write it   | true, or "html" |
| `Diagnostic`           |                     | a diagnostic    |
| `Turn`                 |                     | a run's id      |
| str, int, bool, choice | itself              | itself          |

It may be wrapped in `Sequence[...]` or `... | None`.
"""

from collections.abc import Sequence
from dataclasses import MISSING, fields
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

Adapter = Literal["cli", "editor"]


class Option(NamedTuple):
    help: str = ""
    flag: str = ""
    """Its name on the command line, if not `--its-name`. One without dashes is an argument."""
    key: str = ""
    """Its name in an editor's argument, if not `itsName`."""
    metavar: str | None = None
    only_in: Adapter | None = None
    required_in: Adapter | None = None
    """Despite its default."""
    least: int | None = None
    most: int | None = None
    """Bounds of a number, or of how many values a sequence has."""
    edited: bool = False
    """This file is the one that the result changes, and so the only input it may be saved over."""
    is_code: bool = False
    """With this file, a web page is read as its source, tags and all."""
    among_inputs: bool = False
    """It points at a file that another option names."""


class Selection(NamedTuple):
    """Offsets into the command's first file. They are equal for a cursor."""

    start: int
    end: int


class Diagnostic(NamedTuple):
    line: int
    """Counted from 1."""
    message: str


class Report(NamedTuple):
    suffix: str = ".md"
    """Of the file that is to hold it, in lower case."""

    @property
    def is_a_page(self) -> bool:
        return self.suffix in (".html", ".htm")


class Declared(NamedTuple):
    """One option of one command, as an adapter sees it."""

    name: str
    kind: Any
    many: bool
    default: Any
    required: bool
    option: Option

    @property
    def flag(self) -> str:
        return self.option.flag or "--" + self.name.replace("_", "-")

    @property
    def key(self) -> str:
        first, *rest = self.name.split("_")
        return self.option.key or first + "".join(map(str.title, rest))


def options_of(command: type[Any], adapter: Adapter) -> list[Declared]:
    declared = []
    for field in fields(command):
        kind, option = get_args(field.type)
        if option.only_in not in (None, adapter):
            continue
        many = get_origin(kind) is Sequence
        if many or get_origin(kind) in (Union, UnionType):
            (kind,) = (each for each in get_args(kind) if each is not NoneType)
        required = field.default is MISSING or option.required_in == adapter
        declared.append(Declared(field.name, kind, many, field.default, required, option))
    return declared
