"""Review pages: the one result that goes to disk, since a browser cannot read a buffer."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from thoughtls.server.lsp.editor import Editor
from thoughtls.server.lsp.landing import show

_SECONDS_UNTIL_ABANDONED = 24 * 3600


class Pages:
    """They hold the user's text, so only the user can read them, and they go with the server."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._written: list[Path] = []
        editor.on_close.append(self._remove)

    async def open(self, cache: Path, html: str) -> str:
        """Says where the page is, if the editor did not show it."""
        folder = cache / "pages"
        try:
            path = self._write(folder, html)
        except OSError as error:
            return f"Cannot write the review page in {folder}: {error.strerror}."
        if await show(self._editor, path.as_uri(), external=True):
            return ""
        return f"Open the review page in a browser: {path}"

    def _write(self, folder: Path, html: str) -> Path:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A server that was killed leaves its pages behind. A recent one may be a live server's.
        for old in folder.glob("merge-*.html"):
            with suppress(OSError):
                if time.time() - old.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                    old.unlink()
        descriptor, name = tempfile.mkstemp(".html", "merge-", folder)
        self._written.append(Path(name))
        with os.fdopen(descriptor, "wb") as file:
            file.write(html.encode(errors="replace"))
        return Path(name)

    async def _remove(self) -> None:
        for path in self._written:
            with suppress(OSError):
                path.unlink()
