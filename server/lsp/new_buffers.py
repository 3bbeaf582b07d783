"""Opens a result as a document of its own."""

import asyncio
from collections import Counter
from itertools import count
from pathlib import Path

from lsprotocol import types

from thoughtls.server.lsp.buffers import workspace_edit
from thoughtls.server.lsp.editor import Editor
from thoughtls.server.lsp.private_files import PrivateFiles
from thoughtls.server.lsp.showing import (
    SECONDS_FOR_AN_ECHO,
    SECONDS_TO_SHOW,
    apply,
    is_edited,
    show,
)
from thoughtls.strategies.errors import ThoughtError

_ATTEMPTS = 5
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))
_REFUSED = (
    "The editor refused the result. It is kept: use the code action “Insert the last result "
    "here” in any buffer, or the command thought.lastResult."
)


class NewBuffers:
    def __init__(self, editor: Editor, files: PrivateFiles) -> None:
        self._editor = editor
        self._files = files
        self._names_used = Counter[str]()
        self._opens_none = False
        """The editor has shown that it opens only files that exist, as JetBrains' LSP4IJ does."""

    async def open(self, wanted: Path, text: str, focus: bool = True) -> str:
        """Says where the text is: in an unsaved buffer if the editor opens one, else in a file."""
        editor = self._editor
        path, uri = self._unused_name(wanted)
        editor.unplaced = text
        if not self._opens_none and await self._fill(uri, text, focus):
            editor.unplaced = ""
            return path.name
        if editor.buffer(uri):
            raise ThoughtError(_REFUSED)
        self._opens_none = not editor.shows_runs
        try:
            file = await asyncio.to_thread(self._files.result, path.name, text)
        except OSError:
            raise ThoughtError(_REFUSED) from None
        if await show(editor, file.as_uri(), focus=focus):
            editor.unplaced = ""
        return f"{file} (a temporary file: save it elsewhere to keep it)"

    async def _fill(self, uri: str, text: str, focus: bool) -> bool:
        editor = self._editor

        async def opens() -> bool:
            # A client that shows runs is known to open buffers, so it can only be slow.
            seconds = SECONDS_TO_SHOW if editor.shows_runs else SECONDS_FOR_AN_ECHO
            return await editor.wait_until(lambda: editor.buffer(uri), seconds)

        if not (await show(editor, uri, focus=focus) and await opens()):
            # Some editors open a buffer only when asked to edit it. Others only say that they did.
            edit = workspace_edit(uri, None, [types.TextEdit(_TOP, text)])
            return await apply(editor, edit, "Thought") and await opens()
        for _ in range(_ATTEMPTS):
            if not (buffer := editor.buffer(uri)):
                break
            fitted = text.removesuffix("\n") if buffer.text == "\n" else text
            if await apply(editor, buffer.edit([(_TOP, fitted)]), "Thought"):
                return True
            if not await is_edited(editor, buffer):
                break
        return False

    def _unused_name(self, wanted: Path) -> tuple[Path, str]:
        """Not on disk either, since saving an untitled buffer can overwrite without asking."""
        editor = self._editor
        for number in count(self._names_used[wanted.name] + 1):
            path = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
            untitled = "untitled:" + path.as_uri().removeprefix("file://")
            if not (path.exists() or editor.buffer(path.as_uri()) or editor.buffer(untitled)):
                break
        self._names_used[wanted.name] = number
        return path, untitled if editor.options.get("newBuffer") == "untitled" else path.as_uri()
