"""Puts a result into the editor as one edit, or into a new buffer if it has no place left."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from thoughtls.server.commands.saving import rebased
from thoughtls.server.lsp.buffers import Buffer, workspace_edit
from thoughtls.server.lsp.editor import Editor
from thoughtls.strategies.errors import ThoughtError
from thoughtls.strategies.expand.placement import Placement, edits_for

_SECONDS_OF_RETRIES = 120
"""Typing faster than an edit's round trip makes every edit stale, until the first pause."""
_SECONDS_TO_SHOW = 10
_SECONDS_FOR_AN_ECHO = 1.5


async def land(editor: Editor, then: Buffer, placements: Sequence[Placement], label: str) -> bool:
    """Whether all of it is now in the buffer."""
    deadline = time.monotonic() + _SECONDS_OF_RETRIES
    while (now := editor.buffer(then.uri)) and time.monotonic() < deadline:
        moved = rebased(then.lines, now.lines, placements)
        if not moved:
            break
        edits = edits_for(now.lines, moved)
        spans = now.ranges([(edit.start, edit.end) for edit in edits])
        changes = [(span, edit.text) for span, edit in zip(spans, edits, strict=True)]
        if await _apply(editor, now.edit(changes), label):
            arrived = editor.shows_runs or await _arrived(editor, now, moved[0].text)
            return arrived and len(moved) == len(placements)
        if not await _changes(editor, now):
            break
    return False


async def open_new(editor: Editor, folder: Path, stem: str, text: str, focus: bool = True) -> str:
    """Gives the new buffer's name. Nothing is written to disk."""
    path, uri = _unused_name(editor, folder, stem)
    editor.unplaced = text
    if await show(editor, uri, focus=focus):
        await editor.wait_until(lambda: editor.buffer(uri), _SECONDS_FOR_AN_ECHO)
    start = types.Position(0, 0)
    for _ in range(5):
        buffer = editor.buffer(uri)
        if buffer:
            fitted = text.removesuffix("\n") if buffer.text == "\n" else text
            edit = buffer.edit([(types.Range(start, start), fitted)])
        else:
            # Some editors open a buffer only when asked to edit it.
            edit = workspace_edit(uri, None, [types.TextEdit(types.Range(start, start), text)])
        if await _apply(editor, edit, f"Thought: {stem}"):
            editor.unplaced = ""
            return path.name
        if not (buffer and await _changes(editor, buffer)):
            break
    raise ThoughtError(
        "The editor refused the result. It is kept: use the code action “Insert the last result "
        "here” in any buffer, or the command thought.lastResult."
    )


async def show(
    editor: Editor, uri: str, *, focus: bool | None = None, external: bool | None = None
) -> bool:
    # Whatever the capabilities say: Helix can do this but does not advertise it.
    with suppress(JsonRpcException, TimeoutError):
        params = types.ShowDocumentParams(uri, external=external, take_focus=focus)
        shown = editor.server.window_show_document_async(params)
        return (await asyncio.wait_for(shown, _SECONDS_TO_SHOW)).success
    return False


async def _apply(editor: Editor, edit: types.WorkspaceEdit, label: str) -> bool:
    with suppress(JsonRpcException):
        params = types.ApplyWorkspaceEditParams(edit, label)
        return (await editor.server.workspace_apply_edit_async(params)).applied
    return False


async def _changes(editor: Editor, buffer: Buffer) -> bool:
    return await editor.wait_until(
        lambda: editor.buffer(buffer.uri) is not buffer, _SECONDS_FOR_AN_ECHO
    )


async def _arrived(editor: Editor, before: Buffer, text: str) -> bool:
    """Stock Neovim drops a stale edit and says that it applied it. Its next change tells."""

    def holds_text() -> bool:
        now = editor.buffer(before.uri)
        return now is not None and now is not before and text in now.text

    arrived = await editor.wait_until(holds_text, _SECONDS_FOR_AN_ECHO)
    return arrived or editor.buffer(before.uri) is before


def _unused_name(editor: Editor, folder: Path, stem: str) -> tuple[Path, str]:
    """Not on disk either, since saving an untitled buffer can overwrite without asking."""
    for number in count(editor.names_used[stem] + 1):
        path = folder / (f"{stem}.md" if number == 1 else f"{stem}-{number}.md")
        untitled = "untitled:" + path.as_uri().removeprefix("file://")
        if not (path.exists() or editor.buffer(path.as_uri()) or editor.buffer(untitled)):
            break
    editor.names_used[stem] = number
    return path, untitled if editor.options.get("newBuffer") == "untitled" else path.as_uri()
