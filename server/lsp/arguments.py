"""The shapes of the commands' arguments."""

from typing import Any

from lsprotocol import types
from pydantic import BaseModel, Field, NonNegativeInt, model_validator

from thoughtls.server.commands import ExpandOptions, ReasonOptions
from thoughtls.server.settings import Strict


class Position(BaseModel):
    line: NonNegativeInt
    character: NonNegativeInt

    def to_lsp(self) -> types.Position:
        largest = 2**31 - 1
        return types.Position(min(self.line, largest), min(self.character, largest))


class Range(BaseModel):
    start: Position
    end: Position

    def to_lsp(self) -> types.Range:
        return types.Range(self.start.to_lsp(), self.end.to_lsp())


class Diagnostic(BaseModel):
    range: Range
    message: str


class Arguments(Strict):
    wait: bool = False

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, given: Any) -> Any:
        return (
            {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given
        )


class Expand(Arguments, ExpandOptions):
    uri: str
    range: Range
    sources: list[str] = Field(default=[])


class Reason(Arguments, ReasonOptions):
    uri: str | None = None
    range: Range | None = None
    diagnostics: list[Diagnostic] = Field(default=[])
    follow_up: str | None = Field(default=None, alias="followUp")


class Merge(Arguments):
    uris: list[str]
    prefer: str | None = None
    report: bool = False
    skip_private: bool = Field(default=False, alias="skipPrivate")
