"""Finished runs, kept in memory so that a question can be followed up or asked again."""

from collections import OrderedDict
from typing import TYPE_CHECKING, NamedTuple

from thoughtls.server.commands.command import Command
from thoughtls.strategies.errors import InputError

if TYPE_CHECKING:
    from thoughtls.strategies.tools import Outcome

_TURNS_KEPT = 20


class Turn(NamedTuple):
    command: Command
    outcome: "Outcome"


class Threads:
    def __init__(self) -> None:
        self._turns = OrderedDict[str, Turn]()

    def keep(self, run_id: str, turn: Turn) -> None:
        self._turns[run_id] = turn
        if len(self._turns) > _TURNS_KEPT:
            self._turns.popitem(last=False)

    def recall(self, run_id: str) -> Turn:
        if run_id not in self._turns:
            raise InputError("That answer is no longer kept. Ask the question afresh.")
        return self._turns[run_id]
