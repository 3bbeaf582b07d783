"""Serves `workspace/executeCommand`: starts a run, or answers at once."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pydantic import Field, NonNegativeInt

from thoughtls.server import settings
from thoughtls.server.commands import Caller, Result
from thoughtls.server.commands.table import TABLE, Row
from thoughtls.server.inputs import Input
from thoughtls.server.lsp import actions, diagnostics, models
from thoughtls.server.lsp.answers import Answers
from thoughtls.server.lsp.arguments import Asked, read_argument
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.delivery import Delivery
from thoughtls.server.lsp.editor import Editor
from thoughtls.server.lsp.private_files import PrivateFiles
from thoughtls.server.lsp.run import Run
from thoughtls.server.lsp.showing import show
from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.pool import Pool
from thoughtls.server.settings import Strict, validated
from thoughtls.strategies.errors import InputError, ThoughtError
from thoughtls.strategies.reason import Answer
from thoughtls.strategies.tools import Outcome

_ROWS = {row.editor_name: row for row in TABLE}


class _OfRun(Strict):
    run: str


class _Answered(_OfRun):
    option: NonNegativeInt | None = None


class _Link(_OfRun):
    uri: str
    line: NonNegativeInt


class _Renamed(Strict):
    old: str = Field(alias="from")
    new: str = Field(alias="to")


class Dispatcher:
    def __init__(self, editor: Editor) -> None:
        self.files = PrivateFiles(editor)
        self.answers = Answers(editor, self.files)
        self._editor = editor
        self._pool = Pool()
        self._delivery = Delivery(editor, self.files)
        self._drafting: dict[Run, Asked] = {}
        self._last: Result[Outcome] | None = None
        editor.on_close.append(self._pool.close)

    def check_settings(self) -> None:
        try:
            settings.load(None, self._editor.layer())
        except InputError as error:
            self._editor.tell(str(error), types.MessageType.Error)

    async def execute(
        self, command: str, given: Sequence[Any], buffers: Mapping[str, Buffer]
    ) -> Any:
        """`buffers` are as they were when the command arrived."""
        editor, origin = self._editor, f"the argument of {command}"
        # Lua cannot tell an empty object from an empty list.
        argument = (given[0] or {}) if given else {}
        if row := _ROWS.get(command):
            asked = read_argument(row, argument, buffers, editor.root, self.answers.threads)
            return await self._start(row, asked)
        match command:
            case actions.CANCEL:
                editor.cancel(argument.get("run") if isinstance(argument, dict) else argument)
            case "thought.answer":
                answered = validated(_Answered, argument, origin)
                if run := editor.runs.get(answered.run):
                    run.answer(answered.option)
            case "thought.renamed":
                renamed = validated(_Renamed, argument, origin)
                editor.rename(renamed.old, renamed.new)
                if buffer := editor.buffer(renamed.new):
                    diagnostics.publish(editor, buffer.uri)
            case "thought.previewFix":
                fix = self.answers.suggestion(validated(_OfRun, argument, origin).run)
                return await fix.preview(editor)
            case actions.APPLY_FIX:
                await self.answers.suggestion(validated(_OfRun, argument, origin).run).apply(editor)
            case "thought.locate":
                place = validated(_Link, argument, origin)
                return await self.answers.locate(place.run, place.uri, place.line)
            case "thought.lastResult":
                return self._last and self._last.to_json()
            case "thought.status":
                return await models.status(editor, self._pool)
            case "thought.models":
                return await models.choices(editor, self._pool)
            case "thought.stopEngine":
                return await link.stop(models.salvaged_settings(editor).cache_dir)
            case _:
                raise InputError(f"There is no command {command}.")
        return None

    async def _start(self, row: Row, asked: Asked) -> dict[str, Any]:
        for run, earlier in self._drafting.items():
            # The key was pressed twice.
            if earlier == asked and not (asked.wait or run.is_cancelled):
                return {"run": run.id}
        run_id = uuid4().hex[:12]
        asked = self.answers.begin(run_id, asked)
        run = Run(self._editor, run_id, row.name, partial(self._work, asked), asked.origin)
        run.details |= asked.details
        if asked.edited:
            self._drafting[run] = asked
            run.task.add_done_callback(lambda _: self._drafting.pop(run))
        if not asked.wait:
            return {"run": run.id}
        try:
            await asyncio.shield(run.task)
        finally:
            run.cancel()
        if run.state in ("failed", "cancelled") or not run.result:
            raise ThoughtError(run.message)
        return {"run": run.id, **run.result.to_json()}

    async def _work(self, asked: Asked, run: Run) -> str:
        """Says where the result went, unless that is plain to see."""
        editor = self._editor
        await self._deselect(asked)
        asked = await asked.with_files_read(editor, run)
        self.answers.keep_question(run.id, asked.command)
        folder = editor.folder_of(asked.origin[0].uri if asked.origin else "")
        caller = Caller(self._pool, run, editor.layer(), folder, self._open_files)
        result = self._last = run.result = await asked.command.run(caller)
        if isinstance(result.outcome, Answer):
            self.answers.keep(run.id, asked, result)
            return await self._delivery.answer(result.outcome)
        if asked.edited:
            if said := await self._delivery.draft(asked, result):
                run.details["attention"] = True
            return said
        said = await self._delivery.merge(asked, result)
        if asked.output:
            run.details["output"] = asked.output.as_uri()
        return said

    async def _deselect(self, asked: Asked) -> None:
        """A selection would grow over the draft, and the next key erase both.

        A client that shows runs sees to that itself, when the draft lands.
        """
        editor, buffer, selection = self._editor, asked.edited, asked.selection
        window = editor.server.client_capabilities.window
        can_select = window and window.show_document and window.show_document.support
        if editor.shows_runs or asked.wait or not can_select:
            return
        if buffer and selection and selection.start < selection.end:
            (cursor,) = buffer.ranges([(selection.end, selection.end)])
            await show(editor, buffer.uri, focus=True, selection=cursor)

    def _open_files(self) -> list[Input]:
        return [buffer.as_input(self._editor.root) for buffer in self._editor.buffers.values()]
