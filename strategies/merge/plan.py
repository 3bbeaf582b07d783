"""The merge, step by step: extract, group, judge, draft, polish, and audit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from anyio import to_thread

from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.graph import Trace
from thoughtls.strategies.merge.audit import audit
from thoughtls.strategies.merge.document import Document
from thoughtls.strategies.merge.extract import extract
from thoughtls.strategies.merge.groups import Groups
from thoughtls.strategies.merge.judge import Judge
from thoughtls.strategies.merge.marks import Version, find_conflicts
from thoughtls.strategies.merge.meaning import Meanings
from thoughtls.strategies.merge.names import separate_labels, unify_parties
from thoughtls.strategies.merge.pairs import candidate_pairs
from thoughtls.strategies.merge.references import References
from thoughtls.strategies.merge.render import render
from thoughtls.strategies.merge.result import Merged, Settled
from thoughtls.strategies.merge.sections import Sections
from thoughtls.strategies.tools import Source, Tools

T = TypeVar("T")


async def merge(sources: Sequence[Source], tools: Tools, prefer: str | None = None) -> Merged:
    trace = Trace()
    documents, renamed = await _compute(_extract_all, sources)
    references = References(documents)
    meanings = Meanings(tools.embedder)
    try:
        await meanings.learn(c.wording for d in documents for c in d.clauses())
    except ModelError as error:
        trace.failures.append(str(error))
    sections = await _compute(Sections, documents, meanings)
    groups = await _compute(Groups, documents, sections, references)
    judge = Judge(
        groups, sections, meanings, await _compute(candidate_pairs, groups, sections, meanings)
    )
    for step in (
        judge.fold_the_certain,
        judge.flag_conflicts,
        judge.fold_the_certain,
        judge.flag_conflicts,
        judge.flag_conflicting_blocks,
    ):
        await _compute(step)
    if prefer:
        groups.settle(prefer)
    rendering = await _compute(render, documents, sections, groups, references)
    ledger, index = await _compute(audit, documents, groups, rendering)
    return Merged(
        text=rendering.text,
        problems=list(dict.fromkeys(trace.failures)),
        conflicts=find_conflicts(rendering.text),
        clauses=ledger,
        renamed=renamed,
        graph=trace.mermaid(),
        index=index,
    )


def _extract_all(sources: Sequence[Source]) -> tuple[list[Document], dict[str, str]]:
    _refuse_bad_input(sources)
    documents = [extract(source) for source in sources]
    # The first source that has sections gives the outline.
    first = max(documents, key=lambda each: min(3, sum(bool(b.title) for b in each.blocks())))
    documents.sort(key=lambda document: document is not first)
    separate_labels(documents)
    return documents, unify_parties(documents)


def _refuse_bad_input(sources: Sequence[Source]) -> None:
    if len(sources) < 2:
        given = f"only {sources[0].name} was" if sources else "none was"
        raise InputError(f"A merge needs at least two documents, and {given} given.")
    words = 0
    for count, source in enumerate(sources, 1):
        words += len(source.text.split())
        if not source.text.strip():
            raise InputError(f"{source.name} is empty. Leave it out of the merge.")
        if count > limits.MERGE_SOURCES or words > limits.MERGE_WORDS:
            raise InputError(
                f"{source.name} takes the merge past its limit of {limits.MERGE_SOURCES} documents "
                f"and {limits.MERGE_WORDS:,} words in all. Merge fewer or shorter documents."
            )


async def _compute(work: Callable[..., T], *arguments: object) -> T:
    return await to_thread.run_sync(partial(work, *arguments), abandon_on_cancel=True)
