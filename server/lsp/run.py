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
from thoughtls.server.lsp.editor import Editor
from thoughtls.strategies.errors import InputError, describe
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
        self.details: dict[str, object] = {}
        """More fields for `thought/run`."""
        self._editor = editor
        self._command = command
        self._origin = origin
        self._line = origin[1] if origin else 0
        self._followed: Buffer | None = None
        self._model: dict[str, object] = {"model": "", "local": True}
        self._fraction: float | None = None
        self._render: Callable[[], str] = str
        self._changed = asyncio.Event()
        self._asking: dict[str, Any] | None = None
        self._answer: asyncio.Future[int | None] | None = None
        self._has_progress = False
        self._scope = anyio.CancelScope()
        editor.runs[run_id] = self
        self.task = asyncio.ensure_future(self._run(work))

    def cancel(self) -> None:
        self._scope.cancel()

    @property
    def is_cancelled(self) -> bool:
        return self._scope.cancel_called

    def refresh(self) -> None:
        self._changed.set()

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
        """Asks in a message and in `thought/run`. The first answer counts."""
        question = self._editor.worded(question)
        answer = self._answer = asyncio.Future[int | None]()
        self._asking = {"question": question, "options": list(options)}
        self._changed.set()
        actions = [types.MessageActionItem(option) for option in options]

        async def ask_in_a_message() -> None:
            params = types.ShowMessageRequestParams(types.MessageType.Info, question, actions)
            try:
                chosen = await self._editor.server.window_show_message_request_async(params)
            except JsonRpcException:
                if self._editor.shows_runs:
                    return
                chosen = None
            if not answer.done():
                answer.set_result(actions.index(chosen) if chosen in actions else None)

        asking = asyncio.ensure_future(ask_in_a_message())
        try:
            return await answer
        finally:
            asking.cancel()
            self._asking = None
            self._changed.set()

    def answer(self, option: int | None) -> None:
        """An answer that comes too late is no fault, since the user was asked in two places."""
        if self._asking and self._answer and not self._answer.done():
            if option is not None and option >= len(self._asking["options"]):
                raise InputError(f"The question has no option {option}.")
            self._answer.set_result(option)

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
        self.state, self.message = ending
        if self._has_progress:
            self._progress(types.WorkDoneProgressEnd(message=self._editor.worded(self.message)))
        if self._editor.shows_runs:
            self._notify()
        else:
            kind = _KINDS.get(self.state, types.MessageType.Info)
            self._editor.tell(self.message, kind)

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
            "message": self._editor.worded(self.message),
            **self._model,
            **self.details,
            "preview": self.result.outcome.text if self.result else self._render(),
        }
        if self._asking:
            state["asking"] = self._asking
        if self._origin:
            then, line = self._origin
            if (now := self._editor.latest(then)) and now is not self._followed:
                (found,) = follow(then.lines, now.lines, [line])
                self._followed, self._line = now, self._line if found is None else max(0, found)
            state |= {"uri": now.uri if now else then.uri_now, "line": self._line}
        if self.result and self.state != "running":
            state["result"] = self.result.to_json()
        self._editor.server.protocol.notify("thought/run", state)
