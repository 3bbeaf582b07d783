"""Turns an editor's command into a run, and the run's result into edits and buffers."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from uuid import uuid4

from lsprotocol import types

from thoughtls.server import commands, project, settings
from thoughtls.server.lsp import actions, arguments
from thoughtls.server.lsp.buffers import Buffer, identity
from thoughtls.server.lsp.editor import Editor, RememberedMerge
from thoughtls.server.lsp.landing import land, open_new
from thoughtls.server.lsp.run import Run
from thoughtls.server.providers.discovery import local_models
from thoughtls.server.providers.pool import Pool
from thoughtls.strategies.errors import InputError, ThoughtError
from thoughtls.strategies.reason import Answer, Diagnostic
from thoughtls.strategies.tools import Outcome

_THREADS_REMEMBERED = 20
Work = Callable[[Run], Awaitable[str]]


@dataclass(frozen=True)
class _Asked:
    """A question that can be asked again with other options, or followed up."""

    ask: Callable[[commands.Caller, commands.ReasonOptions], Awaitable[commands.Result[Answer]]]
    question: str | None
    origin: tuple[Buffer, int] | None
    answer: Answer | None = None


class Dispatcher:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._pool = Pool()
        self._asked = OrderedDict[str, _Asked]()
        self._last: commands.Result[Outcome] | None = None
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
        origin = f"the argument of {command}"

        def find(uri: str) -> Buffer:
            if identity(uri) not in buffers:
                raise InputError(f"{uri} is not open in the editor. Open it, and try again.")
            return buffers[identity(uri)]

        match command:
            case actions.EXPAND:
                expand = settings.validated(arguments.Expand, argument, origin)
                buffer = find(expand.uri)
                work = partial(self._expand, expand, buffer, [find(uri) for uri in expand.sources])
                return await self._start("expand", expand, work, _origin(buffer, expand.range))
            case actions.REASON:
                reason = settings.validated(arguments.Reason, argument, origin)
                asked = self._question(reason, find)
                return await self._start(
                    "reason", reason, partial(self._reason, reason, asked), asked.origin
                )
            case actions.MERGE:
                merge = settings.validated(arguments.Merge, argument, origin)
                sources = list(dict.fromkeys(map(find, merge.uris)))
                prefer = find(merge.prefer) if merge.prefer else None
                return await self._start(
                    "merge", merge, partial(self._merge, merge, sources, prefer)
                )
            case actions.CANCEL:
                return self._editor.cancel(
                    argument.get("run") if isinstance(argument, dict) else argument
                )
            case "thought.lastResult":
                return self._last and self._last.to_json()
            case "thought.models":
                return await self._models()
        raise InputError(f"There is no command {command}.")

    async def _start(
        self,
        command: str,
        given: arguments.Arguments,
        work: Work,
        origin: tuple[Buffer, int] | None = None,
    ) -> dict[str, Any]:
        run = Run(self._editor, uuid4().hex[:12], command, work, origin)
        if not given.wait:
            return {"run": run.id}
        try:
            await asyncio.shield(run.task)
        finally:
            run.cancel()
        if run.state in ("failed", "cancelled") or not run.result:
            raise ThoughtError(run.message)
        return {"run": run.id, **run.result.to_json()}

    async def _expand(
        self, given: arguments.Expand, buffer: Buffer, material: list[Buffer], run: Run
    ) -> str:
        root = self._editor.root
        document, selection = buffer.as_input(root), buffer.selection(given.range.to_lsp())
        result = self._last = run.result = await commands.expand(
            self._caller(run),
            given,
            document,
            selection,
            [each.as_input(root) for each in material],
        )
        if await land(self._editor, buffer, result.outcome.placements, "Thought: expand"):
            return ""
        name = await open_new(self._editor, document.path.parent, "draft", result.outcome.text)
        return f"The draft could not go into {buffer.name}, so it is in {name}."

    def _question(self, given: arguments.Reason, find: Callable[[str], Buffer]) -> _Asked:
        if given.follow_up:
            if not (earlier := self._asked.get(given.follow_up)) or not earlier.answer:
                raise InputError("That answer is no longer kept. Ask the question afresh.")
            if given.question is None:
                return earlier
            return _Asked(
                partial(commands.reason, thread=earlier.answer.thread),
                given.question,
                earlier.origin,
            )
        if not given.uri or not given.range:
            raise InputError(f"In the argument of {actions.REASON}, uri and range are required.")
        buffer = find(given.uri)
        ask = partial(
            commands.reason,
            file=buffer.as_input(self._editor.root),
            selection=buffer.selection(given.range.to_lsp()),
            diagnostics=[Diagnostic(d.range.start.line + 1, d.message) for d in given.diagnostics],
        )
        return _Asked(ask, given.question, _origin(buffer, given.range))

    async def _reason(self, given: arguments.Reason, asked: _Asked, run: Run) -> str:
        run.question = asked.question
        options = given.model_copy(update={"question": asked.question})
        result = self._last = run.result = await asked.ask(self._caller(run), options)
        self._asked[run.id] = replace(asked, answer=result.outcome)
        if len(self._asked) > _THREADS_REMEMBERED:
            self._asked.popitem(last=False)
        if self._editor.shows_runs:
            return ""
        name = await open_new(
            self._editor, self._editor.root, "answer", result.outcome.text, focus=False
        )
        return f"{' '.join(result.outcome.answer.split())[:200]} (in full in {name})"

    async def _merge(
        self, given: arguments.Merge, buffers: list[Buffer], prefer: Buffer | None, run: Run
    ) -> str:
        editor, remarks = self._editor, []
        inputs = {buffer: buffer.as_input(editor.root) for buffer in buffers}
        if given.skip_private:
            chosen = settings.load("merge", self._layer())
            for buffer, file in list(inputs.items()):
                if reason := project.why_private(file.path, file.text, chosen):
                    remarks.append(f"Left out {file.name}: {reason}.")
                    del inputs[buffer]
        files = list(inputs.values())
        result = self._last = run.result = await commands.merge(
            self._caller(run), files, prefer.as_input(editor.root) if prefer else None
        )
        merged, folder = result.outcome, files[0].path.parent
        editor.merges.append(
            RememberedMerge(merged, dict(zip(commands.source_names(files), inputs, strict=True)))
        )
        if given.report:
            await open_new(editor, folder, "merge-report", merged.report(result.usage), focus=False)
        name = await open_new(editor, folder, "merged", merged.text)
        return " ".join([f"Merged into {name}.", *remarks])

    async def _models(self) -> dict[str, Any]:
        def described(chosen: settings.Settings) -> dict[str, Any]:
            provider = self._pool.provider(chosen)
            values = chosen.model_dump(include={"provider", "base_url", "model"}, exclude_none=True)
            return {"label": provider.label, "local": provider.local, "settings": values}

        current = settings.load(None, self._layer())
        choices = [
            settings.Settings(**endpoint.model_dump(), cache_dir=current.cache_dir)
            for endpoint in (settings.Endpoint(), *await local_models(current))
        ]
        return {"current": described(current), "choices": [described(each) for each in choices]}

    def _caller(self, run: Run) -> commands.Caller:
        return commands.Caller(self._pool, run, self._layer(), self._editor.root)

    def _layer(self) -> settings.Layer:
        if not isinstance(self._editor.settings, dict):
            raise InputError("The editor's settings for thought-ls must be an object.")
        return settings.Layer("the editor's settings", self._editor.settings)


def _origin(buffer: Buffer, span: arguments.Range) -> tuple[Buffer, int]:
    return buffer, buffer.place(span.start.to_lsp())[0]
