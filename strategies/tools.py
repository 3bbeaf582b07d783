"""What a strategy is handed, and what every strategy hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Template
from typing import Protocol

from thoughtls.strategies.model import Encoders, Model


@dataclass(frozen=True)
class Source:
    """A file or buffer, with LF line ends and no byte-order mark."""

    name: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Outcome:
    text: str
    """Markdown."""
    problems: Sequence[str] = ()
    """Why a part did not finish, in words for the user."""

    @property
    def complete(self) -> bool:
        return not self.problems


class Progress(Protocol):
    def status(self, message: str, fraction: float | None = None) -> None: ...

    def preview(self, render: Callable[[], str]) -> None:
        """Says the result so far has changed. Rendered only when someone looks, so call freely."""


@dataclass(frozen=True)
class Tools:
    model: Model
    encoders: Encoders
    progress: Progress
    style_notes: str = ""
    prompt_overrides: Mapping[str, str] = field(default_factory=dict)

    def prompt(self, name: str, /, **values: object) -> str:
        """Fills the `$names` of a prompt such as "expand/point". Values are not scanned again."""
        template = self.prompt_overrides.get(name) or _packaged_prompt(name)
        return Template(template).safe_substitute(values).strip()


def prompt_names() -> list[str]:
    files = Path(__file__).parent.glob("*/prompts/*.txt")
    return sorted(f"{file.parent.parent.name}/{file.stem}" for file in files)


@cache
def _packaged_prompt(name: str) -> str:
    strategy, stem = name.split("/")
    return (Path(__file__).parent / strategy / "prompts" / f"{stem}.txt").read_text("utf-8")
