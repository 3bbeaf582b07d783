"""What every command is, who runs it, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

if TYPE_CHECKING:
    from thoughtls.server.inputs import Input
    from thoughtls.server.providers.host import Host
    from thoughtls.server.providers.pool import Pool
    from thoughtls.server.settings import Layer
    from thoughtls.strategies.budget import Usage
    from thoughtls.strategies.expand.placement import Placement
    from thoughtls.strategies.tools import Outcome

Made = TypeVar("Made", bound="Outcome", covariant=True)


class Command(ABC):
    """A frozen dataclass whose fields are its options, declared as options.py says."""

    def filled_in(self) -> Self:
        """With what its options imply. An error here refuses the command before a run starts."""
        return self

    @abstractmethod
    async def run(self, caller: "Caller") -> "Result[Outcome]": ...


@dataclass(frozen=True)
class Caller:
    pool: "Pool"
    host: "Host"
    layer: "Layer"
    folder: Path
    """Whose project settings apply when the command has no file, and where code is looked for."""
    open_files: "Callable[[], Sequence[Input]] | None" = None
    """Gives an editor's buffers as they are now, which are read in place of their files."""


@dataclass(frozen=True)
class Result(Generic[Made]):
    outcome: Made
    usage: "Usage"
    masked: int = 0
    """How many secrets the model saw only as masks."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """The command's own JSON fields."""
    remarks: Sequence[str] = ()
    """The command's own sentences in the closing line."""
    placements: "Sequence[Placement]" = ()
    """The result as changes to the edited file, if the command has one."""
    report: str | None = None
    patch: str | None = None
    """What the command line prints in place of the text. Empty if no change could be made."""
    sources: "Mapping[str, Input]" = field(default_factory=dict)
    """The inputs, by the names that the result gives them."""

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.outcome.text,
            "complete": self.outcome.complete,
            "problems": list(self.outcome.problems),
            "usage": asdict(self.usage),
            "masked": self.masked,
            **self.details,
        }

    def summary(self) -> str:
        """The closing line."""
        remarks = list(self.remarks)
        if self.masked:
            secrets = "1 secret" if self.masked == 1 else f"{self.masked} secrets"
            remarks.append(f"Masked {secrets} in what the model received.")
        if self.outcome.complete:
            return " ".join([*remarks, str(self.usage)])
        return " ".join(["Incomplete.", *self.outcome.problems, *remarks, f"({self.usage})"])
