"""The three commands, as both the CLI and the language server run them."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import anyio
from pydantic import Field

from thoughtls.server import project, settings
from thoughtls.server.inputs import Input
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.pool import Pool
from thoughtls.server.providers.session import Session
from thoughtls.strategies import expand as expanding
from thoughtls.strategies import limits
from thoughtls.strategies import reason as reasoning
from thoughtls.strategies.budget import Budget, Usage
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.tools import Outcome, Source, Tools

if TYPE_CHECKING:
    from thoughtls.strategies.merge import Merged

Made = TypeVar("Made", bound=Outcome, covariant=True)


class ExpandOptions(settings.Strict):
    prompt: str | None = None
    checklist: bool = False
    route: expanding.Route = "auto"
    polish: bool = False
    length: expanding.Length = "normal"
    points: int = Field(default=10, ge=2, le=limits.OUTLINE_POINTS)
    skeleton: bool = False
    revise: expanding.Revision | None = None


class ReasonOptions(settings.Strict):
    question: str | None = None
    style: reasoning.Style = "auto"
    depth: reasoning.Depth = "quick"


@dataclass(frozen=True)
class Caller:
    pool: Pool
    host: Host
    layer: settings.Layer
    folder: Path
    """Whose project settings apply when the command has no file."""


@dataclass(frozen=True)
class Result(Generic[Made]):
    outcome: Made
    usage: Usage
    details: Callable[[], dict[str, Any]]

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.outcome.text,
            "complete": self.outcome.complete,
            "problems": list(self.outcome.problems),
            "usage": asdict(self.usage),
            **self.details(),
        }

    def summary(self) -> str:
        if self.outcome.complete:
            return str(self.usage)
        return f"Incomplete. {' '.join(self.outcome.problems)} ({self.usage})"


async def expand(
    caller: Caller,
    options: ExpandOptions,
    document: Input,
    selection: tuple[int, int],
    material: Sequence[Input] = (),
) -> Result[expanding.Draft]:
    def draft(sources: list[Source], tools: Tools) -> Awaitable[expanding.Draft]:
        brief = expanding.Brief(
            document=sources[0],
            language=document.language,
            start=selection[0],
            end=selection[1],
            topic=options.prompt or "",
            skeleton_only=options.skeleton,
            sources=sources[1:],
            **options.model_dump(
                include={"checklist", "route", "polish", "length", "points", "revise"}
            ),
        )
        return expanding.expand(brief, tools)

    outcome, usage = await _run(caller, "expand", [document, *material], draft)
    return Result(outcome, usage, lambda: {"route": outcome.route})


async def reason(
    caller: Caller,
    options: ReasonOptions,
    file: Input | None = None,
    selection: tuple[int, int | None] = (0, None),
    diagnostics: Sequence[reasoning.Diagnostic] = (),
    thread: reasoning.Thread | None = None,
) -> Result[reasoning.Answer]:
    def answer(sources: list[Source], tools: Tools) -> Awaitable[reasoning.Answer]:
        code = None
        if file:
            code = reasoning.Code(sources[0], file.language, *selection, file.uri, diagnostics)
        question = reasoning.Question(
            options.question or "", code, options.style, options.depth, thread
        )
        return reasoning.reason(question, tools)

    outcome, usage = await _run(caller, "reason", [file] if file else [], answer)
    return Result(outcome, usage, lambda: {"style": outcome.style, "answer": outcome.answer})


async def merge(caller: Caller, files: Sequence[Input], prefer: Input | None) -> "Result[Merged]":
    """Sources are named as `source_names` says."""
    if prefer and prefer not in files:
        raise InputError(f"{prefer.name} is preferred, but is not one of the documents to merge.")

    async def merged(sources: list[Source], tools: Tools) -> "Merged":
        # Its libraries take long enough to import that an editor would notice.
        await anyio.to_thread.run_sync(import_module, "thoughtls.strategies.merge.plan")
        from thoughtls.strategies.merge import merge

        names = source_names(files)
        named = [replace(source, name=name) for source, name in zip(sources, names, strict=True)]
        return await merge(named, tools, names[files.index(prefer)] if prefer else None)

    def details() -> dict[str, Any]:
        return {
            "conflicts": [
                {"versions": [{"source": v.source, "text": v.text} for v in conflict.versions]}
                for conflict in outcome.conflicts
            ],
            "clauses": [
                {key: getattr(clause, key) for key in ("source", "line", "text", "fate", "into")}
                for clause in outcome.clauses
            ],
        }

    outcome, usage = await _run(caller, "merge", files, merged)
    return Result(outcome, usage, details)


def source_names(files: Sequence[Input]) -> list[str]:
    """File names, with only as many folders as tell them apart: they end up in the document."""
    for depth in range(1, 5):
        names = ["/".join(Path(file.name).parts[-depth:]) for file in files]
        if len(set(names)) == len({file.path for file in files}):
            break
    earlier = [names[:index].count(name) for index, name in enumerate(names)]
    return [f"{name} ({n + 1})" if n else name for name, n in zip(names, earlier, strict=True)]


async def _run(
    caller: Caller,
    command: str,
    files: Sequence[Input],
    strategy: Callable[[list[Source], Tools], Awaitable[Made]],
) -> tuple[Made, Usage]:
    chosen = settings.load(command, caller.layer)
    for file in files:
        project.refuse_if_private(file.name, file.path, file.text, chosen)
    sources = [file.source() for file in files]
    style = project.style_for(files[0].path.parent if files else caller.folder, chosen)
    session = await Session.open(caller.pool, chosen, caller.host)
    budget = Budget(session, chosen.max_calls, chosen.max_tokens)
    started = time.perf_counter()
    outcome = await strategy(
        sources, Tools(budget, session, session, style.style_notes, style.prompts)
    )
    seconds = time.perf_counter() - started - session.loading_seconds
    return outcome, replace(budget.usage, seconds=round(seconds, 3))
