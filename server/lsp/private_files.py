"""Files in the cache, for what cannot be shown in a new buffer. Only the user can read them."""

import asyncio
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from thoughtls.server.lsp.buffers import Buffer, identity
from thoughtls.server.lsp.editor import Editor
from thoughtls.server.lsp.models import salvaged_settings

_SECONDS_UNTIL_ABANDONED = 24 * 3600
_PAGES, _RESULTS = "pages", "results"


class PrivateFiles:
    """Each has a folder of its own, so that it can keep a plain name. They go with the server."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._written: dict[Path, bytes] = {}
        self._extracted: dict[tuple[str, str], Path] = {}
        editor.on_close.append(self._remove)

    async def extracted(self, source: Buffer) -> str:
        """The URI of a read-only file with the text of a source that an editor cannot show."""
        path = self._extracted.get(key := (source.name, source.text))
        if not (path and path.exists()):
            path = await asyncio.to_thread(self.page, f"{source.name}.md", source.text)
            self._extracted[key] = path
            self._editor.extracted.add(identity(path.as_uri()))
        return path.as_uri()

    def page(self, name: str, text: str) -> Path:
        """A read-only file, such as a review page."""
        folder = salvaged_settings(self._editor).cache_dir / _PAGES
        # A server that was killed leaves its pages behind. A recent one may be a live server's.
        for old in folder.glob("*"):
            with suppress(OSError):
                if time.time() - old.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                    _delete(old)
        path = self._write(folder, name, text)
        path.chmod(stat.S_IRUSR)
        return path

    def result(self, name: str, text: str) -> Path:
        """A file that the user may work in. It stays if they have, or still have it open."""
        return self._write(salvaged_settings(self._editor).cache_dir / _RESULTS, name, text)

    def _write(self, folder: Path, name: str, text: str) -> Path:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=folder)) / name
        self._written[path] = text.encode(errors="replace")
        path.touch(mode=0o600)
        path.write_bytes(self._written[path])
        return path

    async def _remove(self) -> None:
        for path, content in self._written.items():
            with suppress(OSError):
                is_in_use = path.parents[1].name == _RESULTS and self._editor.buffer(path.as_uri())
                if not is_in_use and path.read_bytes() == content:
                    # Windows does not delete a read-only file.
                    path.chmod(stat.S_IWUSR)
                    path.unlink()
                    path.parent.rmdir()


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
