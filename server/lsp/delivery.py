"""Takes a run's result to the user. Each method says where it went, unless that is plain to see."""

import anyio

from thoughtls.server.commands import Result, saving
from thoughtls.server.commands.expand import Expand
from thoughtls.server.commands.merge import Merge
from thoughtls.server.lsp.arguments import Asked
from thoughtls.server.lsp.diagnostics import hint_at
from thoughtls.server.lsp.editor import Editor, RememberedMerge
from thoughtls.server.lsp.landing import Drafted, Landing
from thoughtls.server.lsp.new_buffers import NewBuffers
from thoughtls.server.lsp.private_files import PrivateFiles
from thoughtls.server.lsp.showing import show
from thoughtls.strategies.errors import ThoughtError, describe
from thoughtls.strategies.merge import Merged
from thoughtls.strategies.reason import Answer
from thoughtls.strategies.tools import Outcome


class Delivery:
    def __init__(self, editor: Editor, files: PrivateFiles) -> None:
        self._editor = editor
        self._files = files
        self._new = NewBuffers(editor, files)
        self._landing = Landing(editor)

    async def draft(self, asked: Asked, result: Result[Outcome]) -> str:
        editor, then, command = self._editor, asked.edited, asked.command
        assert then and isinstance(command, Expand) and command.selection
        if not result.placements:
            return ""
        # A topic at a cursor is a text of its own. With a selection, it only describes that.
        is_cursor = command.selection.start == command.selection.end
        purpose = command.revise, command.topic if is_cursor else None
        landed = await self._landing.land(
            Drafted(then, result.placements, purpose), "Thought: expand"
        )
        drafted = "\n\n".join(each.text for each in landed.placed)
        hint_at(editor, then, result.details["unsupported"], drafted)
        now, said = editor.latest(then) or then, []
        if landed.repeated:
            said.append(f"Skipped {_sections(len(landed.repeated))} that another run had written.")
        if not landed.without_place:
            editor.unplaced = ""
        elif landed.placed or landed.repeated:
            editor.unplaced = "\n\n".join(each.text for each in landed.without_place)
            said.append(
                f"The draft is in {now.name}, except for {_sections(len(landed.without_place))} "
                "whose place was deleted. The code action “Insert the last result here” has that."
            )
        else:
            wanted = now.as_input(editor.root).path.with_name("draft.md")
            # Without the focus, since the user may be typing.
            name = await self._new.open(wanted, result.outcome.text, focus=False)
            said.append(f"The draft could not go into {now.name}, so it is in {name}.")
        return " ".join(said)

    async def answer(self, answer: Answer) -> str:
        if self._editor.shows_runs:
            return ""
        name = await self._new.open(self._editor.root / "answer.md", answer.text, focus=False)
        said = f"{' '.join(answer.answer.split())[:200]} (in full in {name})"
        return f"{said} A code action on that code applies the fix." if answer.fix else said

    async def merge(self, asked: Asked, result: Result[Outcome]) -> str:
        merged, command = result.outcome, asked.command
        assert isinstance(merged, Merged) and isinstance(command, Merge)
        files = result.sources
        sources = {name: asked.buffers[file.uri] for name, file in files.items()}
        extracted = [name for name, file in files.items() if asked.unread.is_extracted(file)]
        self._editor.merges.append(RememberedMerge(merged, sources, extracted))
        folder = next(iter(files.values())).path.parent
        is_a_page = command.report and command.report.is_a_page
        if result.report and not is_a_page:
            await self._new.open(folder / "merge-report.md", result.report, focus=False)
        if asked.output:
            try:
                await anyio.to_thread.run_sync(saving.save_as_word, asked.output, merged, files)
            except Exception as error:
                name = await self._new.open(folder / "merged.md", merged.text)
                raise ThoughtError(f"{describe(error)} The merge is in {name} instead.") from None
            said = f"Saved {asked.output}."
        else:
            said = f"Merged into {await self._new.open(folder / 'merged.md', merged.text)}."
        if result.report and is_a_page:
            said += f" {await self._review_page(result.report)}"
        return said.strip()

    async def _review_page(self, html: str) -> str:
        try:
            path = await anyio.to_thread.run_sync(self._files.page, "merge.html", html)
        except OSError as error:
            return f"Cannot write the review page in {error.filename}: {error.strerror}."
        if await show(self._editor, path.as_uri(), external=True):
            return ""
        return f"Open the review page in a browser: {path}"


def _sections(count: int) -> str:
    return "1 section" if count == 1 else f"{count} sections"
