"""outline-expand."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from thoughtls.server.commands.command import Caller, Command, Result
from thoughtls.server.commands.options import Option, Selection
from thoughtls.server.commands.table import EXPAND
from thoughtls.server.inputs import Input
from thoughtls.strategies import limits
from thoughtls.strategies.choices import Length, Revision, Route

if TYPE_CHECKING:
    from thoughtls.strategies.expand import Draft
    from thoughtls.strategies.tools import Source, Tools

_QUOTED = 3
_QUOTED_LENGTH = 60


@dataclass(frozen=True, kw_only=True)
class Expand(Command):
    topic: Annotated[
        str | None, Option("What to draft; - reads it from standard input.", "topic", "prompt")
    ] = None
    document: Annotated[
        Input | None,
        Option(
            "Fill its empty sections.",
            flag="--file",
            key="uri",
            metavar="OUTLINE",
            required_in="editor",
            edited=True,
        ),
    ] = None
    selection: Annotated[
        Selection | None, Option(key="range", only_in="editor", required_in="editor")
    ] = None
    checklist: Annotated[bool, Option("Write - [ ] items.")] = False
    route: Annotated[Route, Option()] = "auto"
    polish: Annotated[bool, Option("Best of three outlines, then refine.")] = False
    length: Annotated[Length, Option()] = "normal"
    points: Annotated[
        int, Option("The most sections for a topic.", least=2, most=limits.OUTLINE_POINTS)
    ] = 10
    skeleton: Annotated[bool, Option("Write the outline alone.")] = False
    docstring: Annotated[bool, Option("Write docstrings for the functions that have none.")] = False
    revise: Annotated[Revision | None, Option(only_in="editor")] = None
    sources: Annotated[Sequence[Input], Option("Material; repeatable.", flag="--source")] = ()

    async def run(self, caller: Caller) -> "Result[Draft]":
        from thoughtls.server.commands.running import run_strategy, without_private
        from thoughtls.strategies.expand import Brief, expand

        document = self.document or Input("draft.md", caller.folder / "draft.md", "")
        start, end = self.selection or (0, len(document.text))

        git = next((each for each in document.path.parents if each.name == ".git"), None)

        def is_private(name: str) -> bool:
            file = Input(name, (git.parent if git else caller.folder) / name, "")
            return not without_private(caller, EXPAND, [file])[0]

        def draft(sources: "list[Source]", tools: "Tools") -> "Awaitable[Draft]":
            brief = Brief(
                document=sources[0],
                language=document.language,
                start=start,
                end=end,
                topic=self.topic or "",
                checklist=self.checklist,
                route=self.route,
                polish=self.polish,
                length=self.length,
                points=self.points,
                skeleton_only=self.skeleton,
                docstring=self.docstring,
                revise=self.revise,
                sources=sources[1:],
                is_private=is_private,
            )
            return expand(brief, tools)

        result = await run_strategy(caller, EXPAND, [document, *self.sources], draft)
        made = result.outcome
        details = {
            "route": made.route,
            "unused": list(made.unused),
            "unsupported": list(made.unsupported),
        }
        remarks = [
            *result.remarks,
            *made.remarks,
            *_naming("Left out of the draft", made.unused),
            *_naming("Check against your sources and text", made.unsupported),
        ]
        return replace(result, details=details, remarks=remarks, placements=made.placements)


def _naming(label: str, sentences: Sequence[str]) -> list[str]:
    """A remark that quotes the start of the first few."""
    firsts = (each.removesuffix(".") for each in sentences[:_QUOTED])
    quoted = [f'"{s}"' if len(s) <= _QUOTED_LENGTH else f'"{s[:_QUOTED_LENGTH]}…"' for s in firsts]
    more = f" and {len(sentences) - _QUOTED:,} more" if len(sentences) > _QUOTED else ""
    return [f"{label}: {', '.join(quoted)}{more}."] if sentences else []
