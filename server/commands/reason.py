"""concise-reason."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from thoughtls.server.commands.command import Caller, Command, Result
from thoughtls.server.commands.options import Diagnostic, Option, Selection
from thoughtls.server.commands.table import REASON
from thoughtls.server.commands.threads import Turn
from thoughtls.server.inputs import Input, Picture
from thoughtls.strategies import limits
from thoughtls.strategies.choices import Depth, Style
from thoughtls.strategies.errors import InputError

if TYPE_CHECKING:
    from thoughtls.strategies.code import Workspace
    from thoughtls.strategies.reason import Answer, Question, Thread
    from thoughtls.strategies.tools import Tools


@dataclass(frozen=True, kw_only=True)
class Reason(Command):
    question: Annotated[
        str | None,
        Option("The question; - reads it from standard input.", "question", required_in="cli"),
    ] = None
    files: Annotated[
        Sequence[Input],
        Option(
            "What it is about. Any after the first are sources.",
            "--file",
            only_in="cli",
            is_code=True,
        ),
    ] = ()
    file: Annotated[Input | None, Option(key="uri", only_in="editor", is_code=True)] = None
    selection: Annotated[
        Selection | None, Option("Only these lines of it.", flag="--lines", key="range")
    ] = None
    sources: Annotated[
        Sequence[Input], Option("Another file to read; repeatable.", flag="--source")
    ] = ()
    images: Annotated[
        Sequence[Picture],
        Option("A screenshot or diagram; repeatable.", flag="--image", most=limits.IMAGES),
    ] = ()
    diff: Annotated[bool, Option("Ask for a change, and print it as a patch.")] = False
    style: Annotated[Style, Option()] = "auto"
    depth: Annotated[Depth, Option()] = "quick"
    diagnostics: Annotated[Sequence[Diagnostic], Option(only_in="editor")] = ()
    follow_up: Annotated[Turn | None, Option(only_in="editor")] = None

    def filled_in(self) -> Self:
        if self.follow_up:
            return self._continuing(self.follow_up)
        file = self.files[0] if self.files else self.file
        if self.diff and not file:
            raise InputError("A change needs the code to change. Name its file.")
        return replace(self, files=(), file=file, sources=[*self.files[1:], *self.sources])

    def _continuing(self, turn: Turn) -> Self:
        """A follow-up is about its thread's files, which are therefore checked again.

        Without a question, it asks the last one again with its own options.
        """
        earlier = turn.command
        assert isinstance(earlier, Reason)
        same = replace(
            self,
            file=earlier.file,
            selection=earlier.selection,
            diagnostics=earlier.diagnostics,
            sources=[*earlier.sources, *self.sources],
            images=[*earlier.images, *self.images],
        )
        if self.question is None:
            diff = self.diff or earlier.diff
            return replace(same, question=earlier.question, diff=diff, follow_up=earlier.follow_up)
        # The outcome holds the whole thread, so older turns need not be kept alive.
        return replace(same, follow_up=turn._replace(command=replace(earlier, follow_up=None)))

    async def run(self, caller: Caller) -> "Result[Answer]":
        from thoughtls.server.commands.running import run_in_project
        from thoughtls.strategies import reason as reasoning

        thread = None
        if self.follow_up:
            assert isinstance(self.follow_up.outcome, reasoning.Answer)
            thread = self.follow_up.outcome.thread

        def answer(workspace: "Workspace | None", tools: "Tools") -> "Awaitable[Answer]":
            return reasoning.reason(self._question(thread, workspace), tools)

        named = [*filter(None, [self.file]), *self.sources, *self.images]
        files = [*named, *_sent_in(thread).values()]
        near = self.file.path if self.file else None
        result = await run_in_project(caller, REASON, files, near, answer)
        made = result.outcome
        details = self._details(made)
        patch = None
        if self.diff:
            patch = details["fix"]["diff"] if details["fix"] else ""
        return replace(result, details=details, sources=_sent_in(made.thread), patch=patch)

    def _question(self, thread: "Thread | None", workspace: "Workspace | None") -> "Question":
        from thoughtls.server.workspace import as_file
        from thoughtls.strategies import reason as reasoning

        code = None
        if file := self.file:
            start, end = self.selection or (0, None)
            reported = [reasoning.Diagnostic(*each) for each in self.diagnostics]
            path = as_file(file).path
            code = reasoning.Code(
                file.source(), file.language, start, end, file.uri, reported, path
            )
        scope = reasoning.Scope(code, [as_file(each) for each in self.sources], workspace)
        seen = [image for turn in (thread.turns if thread else ()) for image in turn.images]
        images = [each.image for each in self.images if each.image not in seen]
        return reasoning.Question(
            self.question or "", scope, self.style, self.depth, thread, self.diff, images
        )

    def _details(self, answer: "Answer") -> dict[str, Any]:
        from thoughtls.server.commands.patches import patch_for

        context, fix = answer.thread.context, None
        if answer.fix and self.file:
            text, start, end = self.file.text, answer.fix.start, answer.fix.end
            lines = range(text.count("\n", 0, start), text.count("\n", 0, max(start, end - 1)) + 1)
            diff = patch_for(self.file, start, end, answer.fix.code)
            fix = {**_place(self.file.name, lines), "code": answer.fix.code, "diff": diff}
        return {
            "style": answer.style,
            "answer": answer.answer,
            "plain": answer.plain,
            "code": answer.code,
            "fix": fix,
            "sent": [_place(file.name, lines) for file, lines in (context.sent if context else ())],
        }


def _sent_in(thread: "Thread | None") -> dict[str, Input]:
    """The files of which it holds a part, as they were then."""
    files = thread.context.rows if thread and thread.context else ()
    return {f.name: Input(f.name, Path(f.path), f.text, f.language, f.link) for f in files}


def _place(name: str, lines: range) -> dict[str, Any]:
    return {"file": name, "first_line": lines.start + 1, "last_line": lines.stop}
