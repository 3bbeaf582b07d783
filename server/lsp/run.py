"""One command at work in the background: its progress, preview, cancel and ending."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

import anyio
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from thoughtls.server.commands import Result
from thoughtls.server.following import follow
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.editor import Editor, unlinked
from thoughtls.strategies.errors import describe
from thoughtls.strategies.tools import Outcome

_SECONDS_BETWEEN_REPORTS = 0.05
_KINDS = {"failed": types.MessageType.Error, "incomplete": types.MessageType.Warning}


class Run:
    def __init__(
        self,
        editor: Editor,
        run_id: str,
        command: str,
        work: Callable[["Run"], Awaitable[str]],
        origin: tuple[Buffer, int] | None = None,
    ) -> None:
        """`work` sets `result`, delivers it, and says where it went if that needs saying."""
        self.id = run_id
        self.state = "running"
        self.message = "Starting"
        self.result: Result[Outcome] | None = None
        self.question: str | None = None
        self._editor = editor
        self._command = command
        self._origin = origin
        self._line = origin[1] if origin else 0
        self._followed: Buffer | None = None
        self._model: dict[str, object] = {"model": "", "local": True}
        self._fraction: float | None = None
        self._render: Callable[[], str] = str
        self._changed = asyncio.Event()
        self._has_progress = False
        self._scope = anyio.CancelScope()
        editor.runs[run_id] = self
        self.task = asyncio.ensure_future(self._run(work))

    def cancel(self) -> None:
        self._scope.cancel()

    def using(self, model: str, local: bool) -> None:
        self._model = {"model": model, "local": local}
        self._changed.set()

    def status(self, message: str, fraction: float | None = None) -> None:
        self.message, self._fraction = message, fraction
        self._changed.set()

    def preview(self, render: Callable[[], str]) -> None:
        self._render = render
        self._changed.set()

    async def allow_download(self, question: str) -> bool:
        self.status("Waiting for permission to download")
        return await self.choose(question, ["Download", "Not now"]) == 0

    async def choose(self, question: str, options: Sequence[str]) -> int | None:
        actions = [types.MessageActionItem(option) for option in options]
        params = types.ShowMessageRequestParams(types.MessageType.Info, question, actions)
        with suppress(JsonRpcException):
            chosen = await self._editor.server.window_show_message_request_async(params)
            return actions.index(chosen) if chosen in actions else None
        return None

    async def _run(self, work: Callable[["Run"], Awaitable[str]]) -> None:
        reporting = asyncio.ensure_future(self._report_changes())
        ending = "cancelled", "Cancelled"
        try:
            with self._scope:
                remark = await work(self)
                assert self.result
                state = "done" if self.result.outcome.complete else "incomplete"
                ending = state, f"{remark} {self.result.summary()}".strip()
        except Exception as error:
            ending = "failed", describe(error)
        reporting.cancel()
        del self._editor.runs[self.id]
        self.state, self.message = ending[0], unlinked(ending[1])
        if self._has_progress:
            self._progress(types.WorkDoneProgressEnd(message=self.message))
        if self._editor.shows_runs:
            self._notify()
        else:
            kind = _KINDS.get(self.state, types.MessageType.Info)
            self._editor.tell(f"Thought: {self.message}", kind)

    async def _report_changes(self) -> None:
        server = self._editor.server
        if self._editor.shows_runs:
            self._notify()
        window = server.client_capabilities.window
        if window and window.work_done_progress:
            with suppress(JsonRpcException):
                await server.window_work_done_progress_create_async(
                    types.WorkDoneProgressCreateParams(self.id)
                )
                self._progress(
                    types.WorkDoneProgressBegin(f"Thought: {self._command}", cancellable=True)
                )
                self._has_progress = True
        reported = None
        while await self._changed.wait():
            self._changed.clear()
            started = time.perf_counter()
            if self._has_progress and reported != (self.message, self._fraction):
                reported = (self.message, self._fraction)
                percent = None if self._fraction is None else round(100 * self._fraction)
                self._progress(
                    types.WorkDoneProgressReport(message=self.message, percentage=percent)
                )
            if self._editor.shows_runs:
                self._notify()
            # A large preview may take no more than a tenth of the time.
            await asyncio.sleep(max(_SECONDS_BETWEEN_REPORTS, 10 * (time.perf_counter() - started)))

    def _progress(self, value: object) -> None:
        self._editor.server.progress(types.ProgressParams(self.id, value))

    def _notify(self) -> None:
        state: dict[str, Any] = {
            "id": self.id,
            "command": self._command,
            "state": self.state,
            "message": self.message,
            **self._model,
            "preview": self.result.outcome.text if self.result else self._render(),
        }
        if self.question:
            state["question"] = self.question
        if self._origin:
            then, line = self._origin
            if (now := self._editor.buffer(then.uri)) and now is not self._followed:
                (found,) = follow(then.lines, now.lines, [line])
                self._followed, self._line = now, self._line if found is None else max(0, found)
            state |= {"uri": then.uri, "line": self._line}
        if self.result and self.state != "running":
            state["result"] = self.result.to_json()
        self._editor.server.protocol.notify("thought/run", state)
