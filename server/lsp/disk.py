"""Files that a command names but the editor does not have open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import anyio

from thoughtls.server.inputs import Input, is_html, read_document, read_picture
from thoughtls.server.lsp.buffers import Buffer, path_of
from thoughtls.strategies.errors import InputError

_NEVER_TEXT = (".docx", ".pdf")


def is_never_text(uri: str) -> bool:
    """An editor that opens such a file sends its bytes, garbled, so the buffer is of no use."""
    return uri.startswith("file:") and uri.lower().endswith(_NEVER_TEXT)


def without_text(uri: str, root: Path) -> Input:
    _existing(uri)
    return Buffer(uri, 0, "").as_input(root)


async def read_again(closed: Buffer) -> Buffer:
    uri = closed.uri_now
    file = await anyio.to_thread.run_sync(read_document, str(_existing(uri)), True)
    return Buffer(uri, 0, file.text)


@dataclass(frozen=True)
class Unread:
    """Reading a long PDF takes seconds, so these inputs stand in until the run reads them."""

    files: Sequence[Input] = ()
    pictures: Sequence[Input] = ()
    keep_html: bool = False

    def read(self) -> dict[Input, Input]:
        return {file: self._read(file) for file in (*self.files, *self.pictures)}

    def is_extracted(self, file: Input) -> bool:
        """Whether its lines are other than those that an editor would show."""
        is_converted = is_never_text(file.uri) or (is_html(file.name) and not self.keep_html)
        return is_converted and any(file.uri == each.uri for each in self.files)

    def _read(self, file: Input) -> Input:
        path = str(file.path)
        found = read_picture(path) if file in self.pictures else read_document(path, self.keep_html)
        notes = tuple(note.replace(found.name, file.name) for note in found.notes)
        return replace(found, name=file.name, uri=file.uri, notes=notes)


def _existing(uri: str) -> Path:
    if not (path := path_of(uri)):
        raise InputError(f"{uri} is not open in the editor. Open it, and try again.")
    if not path.is_file():
        raise InputError(f"{path} is not open in the editor, and there is no such file.")
    return path
