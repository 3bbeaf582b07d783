"""concise-reason."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

from thoughtls.server.commands.command import Caller, Command, Result
from thoughtls.server.commands.options import Diagnostic, Option, Selection
from thoughtls.server.commands.table import REASON
from thoughtls.server.commands.threads import Turn
from thoughtls.server.inputs import Input
from thoughtls.strategies.choices import Depth, Style

if TYPE_CHECKING:
    from thoughtls.strategies.reason import Answer
    from thoughtls.strategies.tools import Source, Tools


@dataclass(frozen=True, kw_only=True)
class Reason(Command):
    question: Annotated[
        str | None,
        Option("The question; - reads it from standard input.", "question", required_in="cli"),
    ] = None
    file: Annotated[Input | None, Option("What it is about.", key="uri")] = None
    selection: Annotated[
        Selection | None, Option("Only these lines of it.", flag="--lines", key="range")
    ] = None
    style: Annotated[Style, Option()] = "auto"
    depth: Annotated[Depth, Option()] = "quick"
    diagnostics: Annotated[Sequence[Diagnostic], Option(only_in="editor")] = ()
    follow_up: Annotated[Turn | None, Option(only_in="editor")] = None

    def filled_in(self) -> Self:
        """A follow-up is about its thread's file, which is therefore checked again.

        Without a question, it asks the last one again with its own options.
        """
        if not self.follow_up:
            return self
        earlier = self.follow_up.command
        assert isinstance(earlier, Reason)
        same = replace(
            self, file=earlier.file, selection=earlier.selection, diagnostics=earlier.diagnostics
        )
        if self.question is None:
            return replace(same, question=earlier.question, follow_up=earlier.follow_up)
        # The outcome holds the whole thread, so older turns need not be kept alive.
        return replace(
            same, follow_up=self.follow_up._replace(command=replace(earlier, follow_up=None))
        )

    async def run(self, caller: Caller) -> "Result[Answer]":
        from thoughtls.server.commands.running import run_strategy
        from thoughtls.strategies import reason as reasoning

        def answer(sources: "list[Source]", tools: "Tools") -> "Awaitable[Answer]":
            code = thread = None
            if self.follow_up:
                assert isinstance(self.follow_up.outcome, reasoning.Answer)
                thread = self.follow_up.outcome.thread
            elif file := self.file:
                start, end = self.selection or (0, None)
                reported = [reasoning.Diagnostic(*each) for each in self.diagnostics]
                code = reasoning.Code(sources[0], file.language, start, end, file.uri, reported)
            question = reasoning.Question(
                self.question or "", reasoning.Scope(code), self.style, self.depth, thread
            )
            return reasoning.reason(question, tools)

        result = await run_strategy(caller, REASON, [self.file] if self.file else [], answer)
        made = result.outcome
        return replace(result, details={"style": made.style, "answer": made.answer})
