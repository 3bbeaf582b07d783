"""Turns an editor's command into a run, and the run's result into edits and buffers."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

from lsprotocol import types

from thoughtls.server import settings
from thoughtls.server.commands import Caller, Result
from thoughtls.server.commands.table import TABLE, Row
from thoughtls.server.commands.threads import Threads, Turn
from thoughtls.server.lsp import actions
from thoughtls.server.lsp.arguments import Asked, read_argument
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.editor import Editor, RememberedMerge
from thoughtls.server.lsp.landing import land, open_new
from thoughtls.server.lsp.pages import Pages
from thoughtls.server.lsp.run import Run
from thoughtls.server.providers.discovery import local_models
from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.pool import Pool
from thoughtls.server.providers.remote import RemoteProvider
from thoughtls.strategies.errors import InputError, ThoughtError
from thoughtls.strategies.merge import Merged
from thoughtls.strategies.reason import Answer
from thoughtls.strategies.tasks import concurrently
from thoughtls.strategies.tools import Outcome

_ROWS = {row.editor_name: row for row in TABLE}


class Dispatcher:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._pool = Pool()
        self._threads = Threads()
        self._pages = Pages(editor)
        self._last: Result[Outcome] | None = None
        editor.on_close.append(self._pool.close)

    def check_settings(self) -> None:
        try:
            settings.load(None, self._layer())
        except InputError as error:
            self._editor.tell(f"Thought: {error}", types.MessageType.Error)

    async def execute(
        self, command: str, given: Sequence[Any], buffers: Mapping[str, Buffer]
    ) -> Any:
        """`buffers` are as they were when the command arrived."""
        # Lua cannot tell an empty object from an empty list.
        argument = (given[0] or {}) if given else {}
        if row := _ROWS.get(command):
            asked = read_argument(row, argument, buffers, self._editor.root, self._threads)
            return await self._start(row, asked)
        match command:
            case actions.CANCEL:
                return self._editor.cancel(
                    argument.get("run") if isinstance(argument, dict) else argument
                )
            case "thought.lastResult":
                return self._last and self._last.to_json()
            case "thought.models":
                return await self._models()
            case "thought.stopEngine":
                return await link.stop(settings.load(None, self._layer()).cache_dir)
        raise InputError(f"There is no command {command}.")

    async def _start(self, row: Row, asked: Asked) -> dict[str, Any]:
        work = partial(self._work, row, asked)
        run = Run(self._editor, uuid4().hex[:12], row.name, work, asked.origin)
        run.question = vars(asked.command).get("question")
        if not asked.wait:
            return {"run": run.id}
        try:
            await asyncio.shield(run.task)
        finally:
            run.cancel()
        if run.state in ("failed", "cancelled") or not run.result:
            raise ThoughtError(run.message)
        return {"run": run.id, **run.result.to_json()}

    async def _work(self, row: Row, asked: Asked, run: Run) -> str:
        """Says where the result went, unless that is plain to see."""
        caller = Caller(self._pool, run, self._layer(), self._editor.root)
        result = self._last = run.result = await asked.command.run(caller)
        if isinstance(result.outcome, Answer):
            self._threads.keep(run.id, Turn(asked.command, result.outcome))
            return await self._show_answer(result.outcome)
        if asked.edited:
            return await self._edit(asked.edited, result, f"Thought: {row.name}")
        assert isinstance(result.outcome, Merged)
        return await self._open_merge(result.outcome, result, asked)

    async def _edit(self, buffer: Buffer, result: Result[Outcome], label: str) -> str:
        if await land(self._editor, buffer, result.placements, label):
            return ""
        folder = buffer.as_input(self._editor.root).path.parent
        name = await open_new(self._editor, folder, "draft", result.outcome.text)
        return f"The draft could not go into {buffer.name}, so it is in {name}."

    async def _show_answer(self, answer: Answer) -> str:
        if self._editor.shows_runs:
            return ""
        name = await open_new(self._editor, self._editor.root, "answer", answer.text, focus=False)
        return f"{' '.join(answer.answer.split())[:200]} (in full in {name})"

    async def _open_merge(self, merged: Merged, result: Result[Outcome], asked: Asked) -> str:
        editor, folder = self._editor, next(iter(result.sources.values())).path.parent
        sources = {name: asked.buffers[file.uri] for name, file in result.sources.items()}
        editor.merges.append(RememberedMerge(merged, sources))
        wanted = vars(asked.command)["report"]
        if result.report and not wanted.is_a_page:
            await open_new(editor, folder, "merge-report", result.report, focus=False)
        said = f"Merged into {await open_new(editor, folder, 'merged', merged.text)}."
        if result.report and wanted.is_a_page:
            cache = settings.load(None, self._layer()).cache_dir
            said += f" {await self._pages.open(cache, result.report)}"
        return said.strip()

    async def _models(self) -> dict[str, Any]:
        async def described(chosen: settings.Settings) -> dict[str, Any]:
            provider = self._pool.provider(chosen)
            if isinstance(provider, RemoteProvider):
                await provider.locate()
            values = chosen.model_dump(include={"provider", "base_url", "model"}, exclude_none=True)
            return {"label": provider.label, "local": provider.local, "settings": values}

        current = settings.load(None, self._layer())
        choices = [
            settings.Settings(**endpoint.model_dump(), cache_dir=current.cache_dir)
            for endpoint in (settings.Endpoint(), *await local_models(current))
        ]
        chosen, *others = await concurrently(described, [current, *choices])
        return {"current": chosen, "choices": others}

    def _layer(self) -> settings.Layer:
        if not isinstance(self._editor.settings, dict):
            raise InputError("The editor's settings for thought-ls must be an object.")
        return settings.Layer("the editor's settings", self._editor.settings)
