"""The merge, step by step: extract, group, judge, draft, polish, and audit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from anyio import to_thread

from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.graph import Trace
from thoughtls.strategies.merge.audit import audited
from thoughtls.strategies.merge.consult import Consultation
from thoughtls.strategies.merge.document import Document
from thoughtls.strategies.merge.extract import extract
from thoughtls.strategies.merge.groups import Groups
from thoughtls.strategies.merge.judge import Judge
from thoughtls.strategies.merge.meaning import Meanings
from thoughtls.strategies.merge.names import separate_labels, unify_parties
from thoughtls.strategies.merge.pairs import candidate_pairs, texts_to_embed
from thoughtls.strategies.merge.questions import Allowance, Questions
from thoughtls.strategies.merge.references import References
from thoughtls.strategies.merge.render import render
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.merge.sections import Sections
from thoughtls.strategies.model import estimate_tokens
from thoughtls.strategies.tools import Source, Tools

T = TypeVar("T")


async def merge(sources: Sequence[Source], tools: Tools, prefer: str | None = None) -> Merged:
    trace, status = Trace(), tools.progress.status
    await _compute(_refuse_bad_input, sources)

    status("Extracting clauses", 0.0)
    documents = await _compute(_extract_all, sources)
    renamed = await _compute(unify_parties, documents)
    extracted = [trace.add(each, f"extract {each.name}") for each in documents]

    status("Grouping by meaning", 0.1)
    meanings = Meanings(tools.encoders)
    try:
        await meanings.learn(await _compute(texts_to_embed, documents))
    except ModelError as error:
        trace.failures.append(str(error))
    references = await _compute(References, documents)
    sections = await _compute(Sections, documents, meanings)
    groups = await _compute(Groups, documents, sections, references)
    judge = Judge(groups, sections, await _compute(candidate_pairs, groups, sections, meanings))
    grouped = trace.add(groups, f"group into {len(judge.pairs)} candidate pairs", extracted)
    polish = partial(render, documents, references, judge)

    status("Judging clauses", 0.4)
    await _compute(judge.fold_the_certain)
    so_far = await _compute(polish)
    tools.progress.preview(lambda: so_far.text)
    size = sum(estimate_tokens(source.text) for source in sources)
    model = Consultation(Questions(tools, Allowance(tools, size)), judge, meanings, trace, grouped)
    await model.fold_the_doubtful(await _compute(judge.doubtful_folds))
    await _compute(judge.flag_conflicts)
    await model.flag_contradictions(await _compute(judge.unsettled))

    status("Drafting overlaps", 0.7)
    await model.combine(await _compute(judge.overlapping))

    status("Polishing", 0.9)
    if prefer:
        await _compute(groups.settle, prefer)
    trace.add(groups, "polish and audit", [grouped])
    return await _compute(audited, documents, groups, await _compute(polish), renamed, trace)


def _extract_all(sources: Sequence[Source]) -> list[Document]:
    """Sources with sections come first, since they give the outline."""
    documents = [extract(source) for source in sources]
    documents.sort(key=lambda each: -min(2, sum(bool(block.title) for block in each.blocks())))
    separate_labels(documents)
    return documents


def _refuse_bad_input(sources: Sequence[Source]) -> None:
    if len(sources) < 2:
        given = f"only {sources[0].name} was" if sources else "none was"
        raise InputError(f"A merge needs at least two documents, and {given} given.")
    words = 0
    for count, source in enumerate(sources, 1):
        # Scripts without spaces, and files that are not prose, count by their length.
        words += max(len(source.text.split()), len(source.text.encode(errors="replace")) // 12)
        if not source.text.strip():
            raise InputError(f"{source.name} is empty. Leave it out of the merge.")
        if count > limits.MERGE_SOURCES or words > limits.MERGE_WORDS:
            raise InputError(
                f"{source.name} takes the merge past its limit of {limits.MERGE_SOURCES} documents "
                f"and {limits.MERGE_WORDS:,} words in all. Merge fewer or shorter documents."
            )


async def _compute(work: Callable[..., T], *arguments: object) -> T:
    return await to_thread.run_sync(partial(work, *arguments), abandon_on_cancel=True)
