"""A change that an answer suggests, followed through the user's edits until it is applied."""

from dataclasses import dataclass

import anyio
from rapidfuzz.distance import Postfix, Prefix

from thoughtls.server.commands.patches import patch_for
from thoughtls.server.following import follow
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.disk import read_again
from thoughtls.server.lsp.editor import Editor
from thoughtls.server.lsp.showing import SECONDS_TO_SHOW, edit_latest, show
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.expand.placement import Edit
from thoughtls.strategies.reason.fix import Fix


@dataclass(frozen=True)
class Suggestion:
    buffer: Buffer
    """The text that the fix was written for."""
    fix: Fix

    def edit_in(self, now: Buffer) -> Edit:
        """Refuses unless every line that it touches is as it was."""
        then, fix = self.buffer, self.fix
        first = then.text.count("\n", 0, fix.start)
        last = then.text.count("\n", 0, max(fix.start, fix.end - 1))
        (line,) = follow(then.lines, now.lines, [first])
        if line is None or now.lines[line:][: last - first + 1] != then.lines[first : last + 1]:
            raise InputError(
                f"The text that this fix is for has changed in {now.name}. Ask again for a new fix."
            )
        shift = now.line_start(line) - then.line_start(first)
        start, end = fix.start + shift, fix.end + shift
        # A fix that only adds code leaves the old lines as they were.
        reach = len(fix.code) - (end - start)
        if reach > 0 and fix.code in now.text[max(0, start - reach) : end + reach]:
            raise InputError(f"This fix is already in {now.name}.")
        return Edit(start, end, fix.code)

    def is_at(self, now: Buffer, start: int, end: int) -> bool:
        """Whether it can be applied, and is on the lines from offset `start` to `end`."""
        if self.buffer.text[self.fix.start : self.fix.end] not in now.text:
            return False
        try:
            edit = self.edit_in(now)
        except InputError:
            return False
        between = now.text[end : edit.start] + now.text[max(edit.start, edit.end - 1) : start]
        return "\n" not in between

    async def preview(self, editor: Editor) -> dict[str, str]:
        now = editor.latest(self.buffer) or await read_again(self.buffer)
        edit = self.edit_in(now)
        after = now.text[: edit.start] + edit.text + now.text[edit.end :]
        file = now.as_input(editor.root)
        diff = await anyio.to_thread.run_sync(patch_for, file, edit.start, edit.end, edit.text)
        return {"uri": now.uri, "before": now.text, "after": after, "diff": diff}

    async def apply(self, editor: Editor) -> None:
        if not editor.latest(self.buffer):
            # Opens the file only for a fix that still fits it.
            self.edit_in(await read_again(self.buffer))
            if await show(editor, self.buffer.uri_now, focus=True):
                await editor.wait_until(lambda: editor.latest(self.buffer), SECONDS_TO_SHOW)

        async def edits_in(now: Buffer) -> list[Edit]:
            return [_narrowed(self.edit_in(now), now.text)]

        if not await edit_latest(editor, self.buffer, edits_in, "Thought: fix"):
            raise InputError(
                f"The editor did not take the fix. Open {self.buffer.name} for editing, "
                "and try again."
            )


def _narrowed(edit: Edit, text: str) -> Edit:
    """Without the whole lines that stay as they are, so that the marks and cursors there do."""
    old, new = (each.splitlines(keepends=True) for each in (text[edit.start : edit.end], edit.text))
    above = Prefix.similarity(old, new)
    below = Postfix.similarity(old[above:], new[above:])
    head, tail = len("".join(old[:above])), len("".join(old[len(old) - below :]))
    return Edit(edit.start + head, edit.end - tail, edit.text[head : len(edit.text) - tail])
