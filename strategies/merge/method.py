"""Merges separate documents, step by step: each later source patches the first, the spine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from thoughtls.strategies.choices import MergeDepth
from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.graph import Trace
from thoughtls.strategies.merge.align import Alignment, align
from thoughtls.strategies.merge.align.similarity import texts_to_embed
from thoughtls.strategies.merge.combine import plans
from thoughtls.strategies.merge.combine.candidates import Drafter
from thoughtls.strategies.merge.consultant import Consultant
from thoughtls.strategies.merge.judge import judge
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.ledger import Fate, Lines
from thoughtls.strategies.merge.patchwork import Origin, Patch
from thoughtls.strategies.merge.read import read_later, read_spine
from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.merge.write import notes
from thoughtls.strategies.merge.write.audit import audited
from thoughtls.strategies.merge.write.layout import Layout, lay_out
from thoughtls.strategies.merge.write.marking import marked, unwrapped
from thoughtls.strategies.model import estimate_tokens
from thoughtls.strategies.tasks import concurrently, in_thread
from thoughtls.strategies.tools import Source, Tools

_MODEL_DRAFTS = {"quick": 1, "graph": 3}
_THOUGHTS_DRAWN = 150


@dataclass(frozen=True)
class _Run:
    sources: Sequence[Source]
    """The spine first."""
    lines: Lines
    first_wins: bool


@dataclass(frozen=True)
class _SoFar:
    document: Document
    clauses: Sequence[Origin]
    fates: Sequence[Fate] = ()
    notes: Sequence[str] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)


async def merge_separate(
    sources: Sequence[Source], tools: Tools, depth: MergeDepth, first_wins: bool
) -> Merged:
    run, trace = _Run(sources, Lines(sources), first_wins), Trace()
    encodings = Encodings(tools.encoders)
    consultant = Consultant(tools, depth, sum(estimate_tokens(each.text) for each in sources))

    spine = await in_thread(read_spine, sources[0])
    so_far = _SoFar(spine, spine.clause_origins())
    merged = trace.add(None, f"read {sources[0].name}")
    for number, source in enumerate(sources[1:], 1):
        tools.progress.status(f"Aligning {source.name}", (number - 1) / (len(sources) - 1))
        other, renamed = await in_thread(read_later, number, source, so_far.document)
        meanings = await encodings.embed(texts_to_embed(so_far.document, other))
        alignment = await in_thread(align, so_far.document, other, meanings)

        tools.progress.status(f"Judging {source.name}", (number - 0.6) / (len(sources) - 1))
        judgement = await judge(alignment, encodings, consultant)
        judged = trace.add(None, f"align and judge {source.name}", [merged])

        tools.progress.status(f"Combining {source.name}", (number - 0.3) / (len(sources) - 1))
        drafter = Drafter(alignment, encodings, consultant, _MODEL_DRAFTS[depth])
        topics = plans(alignment, judgement, drafter, trace, judged)
        best = await concurrently(lambda plan: plan.run(trace), topics)
        verdicts = [verdict for (thought,) in best for verdict in thought.value.verdicts]

        so_far = await in_thread(_written, run, so_far, alignment, verdicts, renamed)
        merged = trace.add(
            None, f"patch with {source.name}", [each for (each,) in best] or [judged]
        )
        tools.progress.preview(so_far.document.text.__str__)
    problems = [*encodings.failures, *consultant.failures]
    return await in_thread(_finished, run, so_far, problems, trace)


def _written(
    run: _Run,
    so_far: _SoFar,
    alignment: Alignment,
    verdicts: Sequence[Verdict],
    renamed: Mapping[str, str],
) -> _SoFar:
    spine, other = so_far.document, alignment.other.document
    layout = lay_out(alignment, verdicts)
    applied = [
        each
        for verdict in (*verdicts, *layout.titles)
        for each in _applied(run, alignment, layout, verdict)
    ]
    patches = [*(each for each in applied if isinstance(each, Patch)), *layout.patches]
    return _SoFar(
        spine.reread(spine.patchwork.patched(patches)),
        [*so_far.clauses, *other.clause_origins()],
        [*so_far.fates, *(each for each in applied if isinstance(each, Fate))],
        [*so_far.notes, *notes.on_references(other, layout.references, run.lines)],
        {**so_far.renamed, **renamed},
    )


def _applied(
    run: _Run, alignment: Alignment, layout: Layout, verdict: Verdict
) -> Iterator[Patch | Fate]:
    spine, other = alignment.spine.document, alignment.other.document
    ours = spine.patchwork.origins(verdict.span(verdict.ours))
    theirs = other.patchwork.origins(verdict.span(verdict.theirs))
    match verdict.kind:
        case "same" | "covered":
            yield Fate("folded", theirs, ours[0], is_reworded=verdict.kind == "covered")
        case "conflict" if run.first_wins and ours[0].source == 0:
            yield Fate("overruled", theirs, ours[0])
        case "conflict":
            names = run.sources[ours[0].source].name, run.sources[theirs[0].source].name
            yield marked(verdict, layout.mover, names)
            yield Fate("conflict", [*ours, *theirs])
        case "combined" if verdict.draft:
            yield spine.patchwork.rewrite(verdict.ours.span, verdict.draft)
            yield Fate("folded", ours, partner=theirs[0])
            yield Fate("folded", theirs, partner=ours[0], is_reworded=True)
        case "combined":
            yield Patch(verdict.ours.span, unwrapped(layout.mover.excerpt(verdict.theirs.span)))
            yield Fate("folded", ours, theirs[0], is_reworded=True)


def _finished(run: _Run, so_far: _SoFar, problems: list[str], trace: Trace) -> Merged:
    document = so_far.document
    found = [*so_far.notes, *notes.on_definitions(document, run.lines)]
    merged = audited(
        "separate", run.sources, document.patchwork, so_far.clauses, so_far.fates, problems, found
    )
    return replace(
        merged, renamed=so_far.renamed, graph=Trace(trace.thoughts[:_THOUGHTS_DRAWN]).mermaid()
    )
