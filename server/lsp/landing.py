"""Puts a draft into the buffer that asked for it, around whatever was typed meanwhile."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Postfix

from thoughtls.server.following import follow, rebased
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.editor import Editor
from thoughtls.server.lsp.showing import edit_latest
from thoughtls.strategies.expand.placement import Edit, Placement, edits_for

_SECONDS_OF_PAUSE = 1.0
_OPENING = 40
"""The characters by which a draft's text is recognised, even if the user has typed on in it."""


@dataclass(frozen=True, eq=False)
class Drafted:
    buffer: Buffer
    """As it was when the draft was asked for."""
    placements: Sequence[Placement]
    purpose: Hashable
    """Equal for two drafts of which one place should get only one."""


@dataclass(frozen=True)
class Landed:
    placed: Sequence[Placement] = ()
    repeated: Sequence[Placement] = ()
    """Left out, because another run had written there."""
    without_place: Sequence[Placement] = ()


class Landing:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._overlapping: list[Drafted] = []
        """The drafts that have ended since a run last ended alone."""

    async def land(self, draft: Drafted, label: str) -> Landed:
        then, landed = draft.buffer, Landed(without_place=draft.placements)

        async def edits_in(now: Buffer) -> list[Edit]:
            nonlocal landed
            repeated = self._repeated(draft, now)
            wanted = [each for each in draft.placements if each not in repeated]
            moved = rebased(then.lines, now.lines, wanted)
            lost = [each for each in wanted if each not in moved]
            landed = Landed(list(moved.values()), repeated, lost)
            edits = edits_for(now.lines, landed.placed)
            await self._wait_for_a_pause(now, edits)
            return edits

        self._overlapping.append(draft)
        is_applied = await edit_latest(self._editor, then, edits_in, label)
        if len(self._editor.runs) == 1:
            self._overlapping.clear()
        if is_applied:
            return landed
        lost = [each for each in draft.placements if each not in landed.repeated]
        return Landed((), landed.repeated, lost)

    def _repeated(self, draft: Drafted, now: Buffer) -> list[Placement]:
        """Judged by the text, so that a draft which was refused or undone does not count."""
        taken = set()
        for other in self._overlapping:
            is_rival = other is not draft and other.purpose == draft.purpose
            if is_rival and self._editor.latest(other.buffer) is now:
                for each, line in zip(other.placements, _lines_now(other, now), strict=True):
                    opening = each.text.strip()[:_OPENING]
                    if now.text.count(opening) > draft.buffer.text.count(opening):
                        taken.add(line)
        if not (taken := taken - {None}):
            return []
        lines = _lines_now(draft, now)
        return [each for each, line in zip(draft.placements, lines, strict=True) if line in taken]

    async def _wait_for_a_pause(self, now: Buffer, edits: Sequence[Edit]) -> None:
        """An edit at the very place where the user types would carry their cursor along."""
        if not (change := self._editor.last_change) or change.after is not now:
            return
        seconds = change.time + _SECONDS_OF_PAUSE - time.monotonic()
        if seconds > 0 and _cursor_after(change.before.text, now.text) in {e.start for e in edits}:
            await self._editor.wait_until(lambda: self._editor.latest(now) is not now, seconds)


def _lines_now(draft: Drafted, now: Buffer) -> list[int | None]:
    return follow(draft.buffer.lines, now.lines, [each.after for each in draft.placements])


def _cursor_after(before: str, after: str) -> int:
    """Where one change leaves the cursor. Among equal characters, as early as it could be."""
    return len(after) - Postfix.similarity(before, after)
