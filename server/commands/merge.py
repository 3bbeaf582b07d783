"""merge-documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from thoughtls.server.commands.command import Caller, Command, Result
from thoughtls.server.commands.options import Option, Report
from thoughtls.server.commands.table import MERGE
from thoughtls.server.inputs import Input
from thoughtls.strategies.choices import MergeDepth, MergeKind
from thoughtls.strategies.errors import InputError

if TYPE_CHECKING:
    from thoughtls.strategies.merge import Merged
    from thoughtls.strategies.tools import Source, Tools


@dataclass(frozen=True, kw_only=True)
class Merge(Command):
    files: Annotated[
        Sequence[Input], Option("The documents.", "files", "uris", metavar="FILE FILE...")
    ]
    kind: Annotated[MergeKind, Option("What the documents are to each other.")] = "auto"
    base: Annotated[Input | None, Option("The version that they were all edited from.")] = None
    depth: Annotated[MergeDepth, Option("With graph, the model also drafts.")] = "quick"
    prefer: Annotated[Input | None, Option("It wins each conflict.", among_inputs=True)] = None
    report: Annotated[Report | None, Option("Write the ledger here, as .md or .html.")] = None
    skip_private: Annotated[bool, Option(only_in="editor")] = False

    async def run(self, caller: Caller) -> "Result[Merged]":
        import anyio

        from thoughtls.server.commands.running import run_strategy, without_private
        from thoughtls.strategies import merge as merging

        files, left_out = (
            without_private(caller, MERGE, self.files) if self.skip_private else (self.files, [])
        )
        if self.prefer and self.prefer not in files:
            raise InputError(
                f"{self.prefer.name} is preferred, but is not one of the documents to merge."
            )
        files = [*files, *filter(None, [self.base])]
        names = _source_names(files)
        prefer = names[files.index(self.prefer)] if self.prefer else None

        async def merged(sources: "list[Source]", tools: "Tools") -> "Merged":
            # Its libraries take long enough to import that an editor would notice.
            merge = await anyio.to_thread.run_sync(lambda: merging.merge)
            named = [replace(each, name=name) for each, name in zip(sources, names, strict=True)]
            base = named.pop() if self.base else None
            made = await merge(named, tools, prefer, self.depth, self.kind, base)
            on_reading = [note for file in files for note in file.notes]
            return replace(made, notes=[*on_reading, *made.notes])

        result = await run_strategy(caller, MERGE, files, merged)
        return replace(
            result,
            details=_details(result.outcome),
            remarks=[*left_out, _closing_words(result.outcome)],
            report=await anyio.to_thread.run_sync(_report, result, self.report)
            if self.report
            else None,
            sources=dict(zip(names, files, strict=True)),
        )


def _report(result: "Result[Merged]", wanted: Report) -> str:
    from thoughtls.strategies.merge.write.page import page
    from thoughtls.strategies.merge.write.report import report

    return page(result.outcome) if wanted.is_a_page else report(result.outcome, result.usage)


def _closing_words(merged: "Merged") -> str:
    def counted(count: int, noun: str) -> str:
        return f"{count} {noun}{'' if count == 1 else 's'}"

    parts = [counted(len(merged.conflicts), "conflict")]
    if merged.kind == "separate":
        parts.append(f"{counted(merged.rewordings, 'rewording')} folded")
    if merged.notes:
        parts.append(f"{counted(len(merged.notes), 'note')} to check in the report")
    kind = "separate documents" if merged.kind == "separate" else "versions of one document"
    return f"Read as {kind}: {', '.join(parts)}."


def _details(merged: "Merged") -> dict[str, Any]:
    return {
        "kind": merged.kind,
        "notes": list(merged.notes),
        "conflicts": [
            {"versions": [{"source": v.source, "text": v.text} for v in conflict.versions]}
            for conflict in merged.conflicts
        ],
        "clauses": [
            {
                key: getattr(clause, key)
                for key in ("source", "line", "text", "fate", "into", "change")
            }
            for clause in merged.clauses
        ],
    }


def _source_names(files: Sequence[Input]) -> list[str]:
    """File names, with only as many folders as tell them apart: they end up in the document."""
    for depth in range(1, 5):
        names = ["/".join(Path(file.name).parts[-depth:]) for file in files]
        if len(set(names)) == len({file.path for file in files}):
            break
    earlier = [names[:index].count(name) for index, name in enumerate(names)]
    return [f"{name} ({n + 1})" if n else name for name, n in zip(names, earlier, strict=True)]
