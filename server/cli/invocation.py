"""One run from the command line: runs the command, and writes the result."""

import json
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVarTuple, cast

import anyio

from thoughtls.server.cli.output import as_file, write
from thoughtls.server.cli.reading import Asked, read_flags
from thoughtls.server.cli.terminal import Terminal
from thoughtls.server.commands import Caller, saving
from thoughtls.server.commands.table import MERGE, Row
from thoughtls.server.inputs import Input
from thoughtls.server.providers.pool import Pool
from thoughtls.server.settings import Layer
from thoughtls.strategies.errors import InputError, ThoughtError, describe

if TYPE_CHECKING:
    from thoughtls.strategies.merge import Merged

Arguments = TypeVarTuple("Arguments")


class Invocation:
    def __init__(
        self,
        provider: str | None,
        model: str | None,
        base_url: str | None,
        output: Path | None = None,
        as_json: bool = False,
        verbose: bool = False,
    ) -> None:
        flags = Layer("the flags", {"provider": provider, "model": model, "base_url": base_url})
        self._terminal = Terminal()
        self._output = output
        self._as_json = as_json
        self.caller = Caller(Pool(), self._terminal, flags, Path.cwd())
        if verbose:
            logging.basicConfig(format="%(message)s")
            logging.getLogger("thoughtls").setLevel(logging.INFO)

    def finish(
        self, command: Callable[[*Arguments], Awaitable[int]], *arguments: *Arguments
    ) -> NoReturn:
        """Runs it, and exits with its status."""

        async def run() -> int:
            try:
                return await command(*arguments)
            finally:
                self._terminal.close()
                await self.caller.pool.close()

        try:
            status = anyio.run(run)
        except KeyboardInterrupt:
            status = 130
        except BrokenPipeError:
            os._exit(141)
        except Exception as error:
            self._terminal.say(f"thought-ls: {describe(error)}")
            status = 2 if isinstance(error, InputError) else 1
        sys.exit(status)

    async def command(self, row: Row, flags: dict[str, Any]) -> int:
        asked = read_flags(row, flags)
        edited = self._checked_targets(asked, row is MERGE and not self._as_json)
        result = await asked.command.run(self.caller)
        self._terminal.close()
        text = result.outcome.text
        if self._as_json:
            text = json.dumps(result.to_json(), ensure_ascii=False, indent=2) + "\n"
        elif result.patch is not None:
            self._terminal.say(result.details["plain"])
            text = result.patch
        try:
            if edited:
                saving.save_in_place(edited, result.placements)
            elif self._output and saving.is_word(self._output):
                merged = cast("Merged", result.outcome)
                saving.save_as_word(self._output, merged, result.sources)
            else:
                write(self._output, text)
        except Exception as error:
            write(None, text)
            raise ThoughtError(
                f"{describe(error)} The whole result is on standard output."
            ) from None
        self._terminal.say(result.summary())
        if result.report is not None:
            write(asked.report, result.report)
        return 0 if result.outcome.complete and result.patch != "" else 1

    def _checked_targets(self, asked: Asked, may_be_word: bool) -> Input | None:
        """Gives the edited file, if the result is to go back into it."""
        output, report, edited = as_file(self._output), as_file(asked.report), asked.edited
        if report:
            saving.check_target(report, [*asked.sources, *filter(None, [edited])])
        if not output:
            return None
        saving.check_target(output, asked.sources, may_be_word)
        if report and report.resolve() == output.resolve():
            raise InputError("--report and -o name the same file. Give each its own.")
        if not (edited and saving.is_saved_at(edited, output)):
            return None
        if self._as_json:
            raise InputError(f"--json would replace {output} by JSON. Give -o another file.")
        return edited
