"""A project's files, as a strategy sees them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from thoughtls.strategies.code.grammars import grammar_for

_OTHER_CODE = re.compile(
    r"\.(?:swift|scala|dart|exs?|erl|hs|ml|clj|zig|jl|r|pl|pm|mm?|fs|vb|groovy|vue|svelte|sql"
    r"|proto|ps1|vim|el)\Z"
)


@dataclass(frozen=True)
class File:
    path: str
    """Absolute, with forward slashes. It tells files apart, and no model sees it."""
    name: str = field(compare=False)
    text: str = field(compare=False, repr=False)
    link: str = field(default="", compare=False)
    """Its URI, for links to its lines."""
    language: str = field(default="", compare=False)
    """An LSP language id, or empty to go by the extension."""

    @property
    def grammar(self) -> str | None:
        return grammar_for(self.language, self.name)


class Workspace(Protocol):
    """A project, for the length of one question. Any method may block."""

    def root(self) -> str: ...

    def paths(self) -> Collection[str]:
        """Its code and its configuration."""

    def with_word(self, word: str) -> Collection[str]:
        """The code files in which this is a whole name, in any letter case."""

    def with_part(self, part: str) -> Collection[str]:
        """The code files in which this is part of a name, in any letter case."""

    def passing(self, test: Callable[[str], object], paths: Iterable[str]) -> Iterator[str]:
        """Far cheaper than `read`. The test may be given private text, and must keep none."""

    def read(self, path: str) -> File | None:
        """Nothing if it is not one of `paths`, or if no model may see it."""

    def will_send(self, files: Sequence[File]) -> None:
        """Names the files of which a model is to see parts, so that their secrets are masked."""

    def is_complete(self) -> bool:
        """False if the project is too large for all of it to be searched."""


def is_code(name: str) -> bool:
    return bool(grammar_for("", name) or _OTHER_CODE.search(name))
