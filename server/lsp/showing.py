"""Asks the editor to show a document or make an edit, and checks that it did."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.editor import Editor
from thoughtls.strategies.expand.placement import Edit

SECONDS_TO_SHOW = 10
SECONDS_FOR_AN_ECHO = 1.5
_SECONDS_OF_RETRIES = 120
"""Typing faster than an edit's round trip makes every edit stale, until the first pause."""


async def show(
    editor: Editor,
    uri: str,
    *,
    focus: bool | None = None,
    external: bool | None = None,
    selection: types.Range | None = None,
) -> bool:
    # Whatever the capabilities say: Helix can do this but does not advertise it.
    with suppress(JsonRpcException, TimeoutError):
        params = types.ShowDocumentParams(uri, external, focus, selection)
        shown = editor.server.window_show_document_async(params)
        return (await asyncio.wait_for(shown, SECONDS_TO_SHOW)).success
    return False


async def edit_latest(
    editor: Editor,
    then: Buffer,
    edits_in: Callable[[Buffer], Awaitable[Sequence[Edit]]],
    label: str,
) -> bool:
    """Makes one versioned edit to the buffer as it is now, computing a stale one again."""
    deadline = time.monotonic() + _SECONDS_OF_RETRIES
    while time.monotonic() < deadline:
        # While it is saved under another name, a buffer is closed for a moment.
        await editor.wait_until(lambda: editor.latest(then), SECONDS_FOR_AN_ECHO)
        if not (now := editor.latest(then)) or not (edits := await edits_in(now)):
            break
        if editor.latest(then) is not now:
            continue
        spans = now.ranges([(edit.start, edit.end) for edit in edits])
        changes = [
            (span, _text_of(edit, now, editor)) for span, edit in zip(spans, edits, strict=True)
        ]
        if await apply(editor, now.edit(changes), label):
            return editor.shows_runs or await _arrived(editor, now, edits[0])
        if not await is_edited(editor, now):
            break
    return False


async def apply(editor: Editor, edit: types.WorkspaceEdit, label: str) -> bool:
    with suppress(JsonRpcException):
        params = types.ApplyWorkspaceEditParams(edit, label)
        return (await editor.server.workspace_apply_edit_async(params)).applied
    return False


async def is_edited(editor: Editor, buffer: Buffer) -> bool:
    """Waits for the change that made an edit stale."""
    return await editor.wait_until(lambda: editor.latest(buffer) is not buffer, SECONDS_FOR_AN_ECHO)


def _text_of(edit: Edit, buffer: Buffer, editor: Editor) -> str:
    """Below the last line, stock Neovim takes a final line end for one more, empty line."""
    is_below = edit.start == len(buffer.text) and buffer.text.endswith("\n")
    is_stock_neovim = editor.name == "Neovim" and not editor.shows_runs
    return edit.text.removesuffix("\n") if is_below and is_stock_neovim else edit.text


async def _arrived(editor: Editor, before: Buffer, edit: Edit) -> bool:
    """Stock Neovim drops a stale edit and says that it applied it. Its next change tells."""

    def holds_text() -> bool:
        now = editor.latest(before)
        return now is not None and now is not before and edit.text.strip() in now.text

    arrived = await editor.wait_until(holds_text, SECONDS_FOR_AN_ECHO)
    return arrived or editor.latest(before) is before
