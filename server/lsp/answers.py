"""Recent answers, with the texts that they were about, so that their links and fixes stay true."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from lsprotocol import types

from thoughtls.server.commands import Command, Result
from thoughtls.server.commands.reason import Reason
from thoughtls.server.commands.threads import Threads, Turn
from thoughtls.server.following import nearest
from thoughtls.server.inputs import Input
from thoughtls.server.lsp.arguments import Asked
from thoughtls.server.lsp.buffers import Buffer, identity
from thoughtls.server.lsp.disk import is_never_text, read_again
from thoughtls.server.lsp.editor import Editor
from thoughtls.server.lsp.fixes import Suggestion
from thoughtls.server.lsp.private_files import PrivateFiles
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.reason import Answer
from thoughtls.strategies.tools import Outcome

_KEPT = 20


@dataclass(frozen=True)
class _Kept:
    files: Mapping[str, Buffer]
    """As they were read, by the identity of the URI that the answer's links have."""
    suggestion: Suggestion | None = None


class Answers:
    def __init__(self, editor: Editor, files: PrivateFiles) -> None:
        self.threads = Threads()
        self._editor = editor
        self._files = files
        self._kept = OrderedDict[str, _Kept]()

    def begin(self, run: str, asked: Asked) -> Asked:
        """Gives a follow-up its thread's buffers, which have followed any renames."""
        command = asked.command
        if not isinstance(command, Reason):
            return asked
        earlier = self._kept.get(str(asked.details.get("followUp")), _Kept({})).files
        buffers = {**asked.buffers, **{buffer.uri: buffer for buffer in earlier.values()}}
        self._store(run, _Kept({identity(uri): buffer for uri, buffer in buffers.items()}))
        if command.follow_up:
            self.threads.keep(run, command.follow_up)
        return replace(asked, buffers=buffers)

    def keep_question(self, run: str, command: Command) -> None:
        """A follow-up that fails can be asked again, or followed from the answer before it."""
        if isinstance(command, Reason) and command.follow_up:
            self.threads.keep(run, Turn(command, command.follow_up.outcome))

    def keep(self, run: str, asked: Asked, result: Result[Outcome]) -> None:
        command, answer = asked.command, result.outcome
        assert isinstance(command, Reason) and isinstance(answer, Answer)
        self.threads.keep(run, Turn(command, answer))
        files = {identity(uri): buffer for uri, buffer in asked.buffers.items()}
        for file in filter(None, [*result.sources.values(), command.file]):
            snapshot = self._snapshot(file, files)
            files[identity(snapshot.uri)] = snapshot
        suggestion = None
        if answer.fix and command.file:
            suggestion = Suggestion(files[identity(command.file.uri)], answer.fix)
        self._store(run, _Kept(files, suggestion))

    def suggestion(self, run: str) -> Suggestion:
        if not (kept := self._kept.get(run)):
            raise InputError("That answer's fix is no longer kept. Ask for it again.")
        if not kept.suggestion:
            raise InputError("That answer holds no change to apply.")
        return kept.suggestion

    def with_fixes_at(self, buffer: Buffer, at: types.Range) -> Iterator[str]:
        """The runs whose fixes are for this place, newest first."""
        start, end = buffer.selection(at)
        for run, kept in reversed(self._kept.items()):
            fix = kept.suggestion
            if fix and self._editor.latest(fix.buffer) is buffer and fix.is_at(buffer, start, end):
                yield run

    async def locate(self, run: str, uri: str, line: int) -> dict[str, object]:
        """A link that cannot be followed still leads where it did."""
        kept = self._kept.get(run)
        if not (then := kept and kept.files.get(identity(uri))):
            return {"uri": uri, "line": line}
        if is_never_text(uri):
            return {"uri": await self._files.extracted(then), "line": line}
        try:
            now = self._editor.latest(then) or await read_again(then)
        except InputError:
            return {"uri": then.uri_now, "line": line}
        return {"uri": now.uri, "line": nearest(then.lines, now.lines, line)}

    def _snapshot(self, file: Input, known: Mapping[str, Buffer]) -> Buffer:
        uri = file.uri or file.path.as_uri()
        buffer = known.get(identity(uri)) or self._editor.followed(Buffer(uri, 0, file.text))
        return buffer if buffer.text == file.text else replace(buffer, raw=file.text)

    def _store(self, run: str, kept: _Kept) -> None:
        self._kept[run] = kept
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
