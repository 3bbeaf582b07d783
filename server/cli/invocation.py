"""One run from the command line: reads the files, runs the command, and writes the result."""

import json
import logging
import os
import re
import shutil
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, TypeVarTuple

import anyio

from thoughtls.server import commands
from thoughtls.server.cli.terminal import Terminal
from thoughtls.server.inputs import Input, read_file
from thoughtls.server.providers.pool import Pool
from thoughtls.server.settings import Layer, validated
from thoughtls.strategies.errors import InputError, ThoughtError, describe
from thoughtls.strategies.tools import Outcome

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
        self.caller = commands.Caller(Pool(), self._terminal, flags, Path.cwd())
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

    async def expand(
        self, topic: str | None, file: str | None, sources: list[str], flags: dict[str, Any]
    ) -> int:
        if topic == "-" and not file:
            topic, file = None, "-"
        options = validated(commands.ExpandOptions, flags | {"prompt": _typed(topic)}, "the flags")
        _read_once([topic, file, *sources])
        document = read_file(file) if file else Input("draft.md", Path.cwd() / "draft.md", "")
        material = [read_file(name) for name in sources]
        _check_target(self._output, material)
        whole = (0, len(document.text))
        return self._deliver(await commands.expand(self.caller, options, document, whole, material))

    async def reason(
        self, question: str, file: str | None, lines: str | None, flags: dict[str, Any]
    ) -> int:
        _read_once([question, file])
        options = validated(
            commands.ReasonOptions, flags | {"question": _typed(question)}, "the flags"
        )
        code = read_file(file) if file else None
        _check_target(self._output, [code] if code else [])
        selection = _offsets(lines, code) if lines else (0, None)
        return self._deliver(await commands.reason(self.caller, options, code, selection))

    async def merge(self, names: list[str], prefer: str | None, report: Path | None) -> int:
        _read_once(names)
        files = [read_file(name) for name in names]
        _check_target(self._output, files)
        _check_target(report, files)
        if report and self._output and report.resolve() == self._output.resolve():
            raise InputError("--report and -o name the same file. Give each its own.")
        preferred = None
        if prefer:
            same = (file for file in files if file.path.resolve() == Path(prefer).resolve())
            preferred = next(same, replace(files[0], name=prefer))
        result = await commands.merge(self.caller, files, preferred)
        status = self._deliver(result)
        if report:
            _write(report, result.outcome.report(result.usage))
        return status

    def _deliver(self, result: commands.Result[Outcome]) -> int:
        self._terminal.close()
        text = result.outcome.text
        if self._as_json:
            text = json.dumps(result.to_json(), ensure_ascii=False, indent=2) + "\n"
        elif sys.stdout.isatty() and not self._output:
            text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
        try:
            _write(self._output, text)
        except ThoughtError:
            _write(None, text)
            raise
        self._terminal.say(result.summary())
        return 0 if result.outcome.complete else 1


def _typed(argument: str | None) -> str | None:
    return read_file("-").text if argument == "-" else argument


def _read_once(names: Sequence[str | None]) -> None:
    if names.count("-") > 1:
        raise InputError("Standard input can be read only once. Use - for one argument.")


def _offsets(lines: str, file: Input | None) -> tuple[int, int]:
    if not file:
        raise InputError("--lines needs --file.")
    text = file.text.removesuffix("\n").split("\n")
    given = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", lines)
    first, last = (int(given[1]), int(given[2] or given[1])) if given else (0, 0)
    if not 1 <= first <= min(last, len(text)):
        raise InputError(f"--lines must be A-B, within the {len(text)} lines of {file.name}.")
    return sum(len(line) + 1 for line in text[: first - 1]), len("\n".join(text[:last]))


def _check_target(target: Path | None, sources: Sequence[Input]) -> None:
    """Before the run, so that no work is wasted."""
    if target is None or target.name == "-":
        return
    if target.is_dir() or not target.absolute().parent.is_dir():
        raise InputError(f"Cannot write {target}. Name a file in a folder that exists.")
    if target.exists() and any(s.path.exists() and s.path.samefile(target) for s in sources):
        raise InputError(f"{target} is a source, and sources are never changed. Name another file.")


def _write(target: Path | None, text: str) -> None:
    data = text.encode(errors="replace")
    if target is None or target.name == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
        return
    try:
        if target.is_file():
            _replace(target.resolve(), data)
        else:
            target.write_bytes(data)
    except OSError as error:
        raise ThoughtError(f"Cannot write {target}: {error.strerror}. Name another file.") from None


def _replace(file: Path, data: bytes) -> None:
    """It may be the user's outline, which a full disk must not empty."""
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        partial.touch(mode=0o600, exist_ok=False)
        partial.write_bytes(data)
        shutil.copymode(file, partial)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
