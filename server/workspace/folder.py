"""A project on disk, with the editor's buffers in place of their files."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from thoughtls.server.gate import why_private
from thoughtls.server.inputs import Input, read_document
from thoughtls.server.settings import Settings
from thoughtls.server.workspace.index import Index, index_of
from thoughtls.server.workspace.listing import LARGEST_FILE_BYTES, Listing, list_files, would_list
from thoughtls.server.workspace.roots import root_for
from thoughtls.strategies.code.files import File, is_code
from thoughtls.strategies.errors import InputError


def project_of(
    file: Path | None,
    folder: Path,
    buffers: Sequence[Input] | None,
    settings: Settings,
    on_send: Callable[[str], None],
) -> "ProjectFolder | None":
    """`folder` is where the user works. `buffers` is None on the command line.

    `on_send` is given the text of each file of which the model is to see a part.
    """
    root = root_for(file, folder, stay_in_folder=buffers is not None)
    if not root:
        return None
    near = file.parent if file else folder
    return ProjectFolder(root, folder.resolve(), near.resolve(), buffers, settings, on_send)


def as_file(given: Input) -> File:
    path = given.path.resolve().as_posix()
    return File(path, given.name, given.text, given.uri, given.language)


@dataclass
class ProjectFolder:
    """The `Workspace` of one question. It touches the disk only when it is asked something."""

    _root: Path
    _folder: Path
    _near: Path
    _open: Sequence[Input] | None
    _settings: Settings
    _on_send: Callable[[str], None]

    def root(self) -> str:
        return self._root.as_posix()

    def paths(self) -> Collection[str]:
        return self._versions.keys()

    def with_word(self, word: str) -> Collection[str]:
        return self._index.with_word(word)

    def with_part(self, part: str) -> Collection[str]:
        return self._index.with_part(part)

    def passing(self, test: Callable[[str], object], paths: Iterable[str]) -> Iterator[str]:
        listed = (path for path in paths if path in self._versions)
        return (path for path in listed if test(self._code_in(path).decode(errors="replace")))

    def read(self, path: str) -> File | None:
        if path not in self._versions:
            return None
        try:
            file = self._buffers.get(path) or read_document(path)
        except InputError:
            return None
        if "\0" in file.text or why_private(Path(path), file.text, self._settings):
            return None
        base = self._folder if Path(path).is_relative_to(self._folder) else self._root
        name = Path(path).relative_to(base).as_posix()
        link = "" if self._open is None else file.uri or Path(path).as_uri()
        return File(path, name, file.text, link, file.language)

    def will_send(self, files: Sequence[File]) -> None:
        for file in files:
            self._on_send(file.text)

    def is_complete(self) -> bool:
        return self._listing.is_complete

    @cached_property
    def _listing(self) -> Listing:
        return list_files(self._root, self._near)

    @cached_property
    def _buffers(self) -> dict[str, Input]:
        real = {b.path.resolve(): b for b in self._open or () if b.uri.startswith("file:")}
        return {
            path.as_posix(): buffer
            for path, buffer in real.items()
            if len(buffer.text) <= LARGEST_FILE_BYTES
            and (
                path.as_posix() in self._listing.stamps
                or (not os.path.lexists(path) and would_list(path, self._root))
            )
        }

    @cached_property
    def _versions(self) -> dict[str, Hashable]:
        return {**self._listing.stamps, **{path: b.text for path, b in self._buffers.items()}}

    @cached_property
    def _index(self) -> Index:
        index = index_of(self._root)
        index.update(self._versions, self._code_in)
        return index

    def _code_in(self, path: str) -> bytes:
        if is_code(path):
            if buffer := self._buffers.get(path):
                return buffer.text.encode(errors="replace")
            with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123 (Faster.)
                return file.read()
        return b""
