"""Checks the input, and tells versions of one document from separate documents."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib import import_module

from thoughtls.strategies import limits
from thoughtls.strategies.choices import MergeDepth, MergeKind
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.merge.marks import find_conflicts
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.merge.versions import merge_versions
from thoughtls.strategies.tasks import in_thread
from thoughtls.strategies.text.inline import TYPOGRAPHY
from thoughtls.strategies.tools import Source, Tools

_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W_]+|[^\s*_]")
_SENTENCE_END = re.compile(r"\n\s*(?:[-*+#|]+|\**[\d.)]+\**)\s|(?<=[.!?。])(?=\s)|\n(?=\s*\n)")
_EQUAL_SENTENCES = 0.5
_EQUAL_PHRASES = 0.6
"""The share of the text that versions have in common, in whole sentences or in runs of words."""
_FEW_SENTENCES, _UNDER_ONE_TITLE = 20, 0.35
"""A few edits touch half the sentences of a short document, but seldom its title."""
_PHRASE = 5


async def merge(
    sources: Sequence[Source],
    tools: Tools,
    prefer: str | None = None,
    depth: MergeDepth = "quick",
    kind: MergeKind = "auto",
    base: Source | None = None,
) -> Merged:
    """The preferred source is the spine, and else the first."""
    await in_thread(refuse_bad_input, sources, base, kind)
    sources = sorted(sources, key=lambda source: source.name != prefer)
    if base or kind == "versions" or (kind == "auto" and await in_thread(_are_versions, sources)):
        return await in_thread(merge_versions, sources, base, bool(prefer))
    # Its libraries take long enough to import that an editor would notice.
    await in_thread(import_module, "thoughtls.strategies.merge.method")
    from thoughtls.strategies.merge.method import merge_separate

    return await merge_separate(sources, tools, depth, bool(prefer))


def _are_versions(sources: Sequence[Source]) -> bool:
    if any(find_conflicts(source.text) for source in sources):
        return False
    first, *rest = (f"\n{source.text}".translate(TYPOGRAPHY) for source in sources)
    sentences = _sentences(first)
    is_short = len(sentences) <= _FEW_SENTENCES
    return all(
        _shared(sentences, _sentences(text))
        >= (_UNDER_ONE_TITLE if is_short and _title(first) == _title(text) else _EQUAL_SENTENCES)
        or _shared(_phrases(first), _phrases(text)) >= _EQUAL_PHRASES
        for text in rest
    )


def _title(text: str) -> list[str]:
    return _WORD.findall(text.lstrip().partition("\n")[0])


def _sentences(text: str) -> Counter[str]:
    counts = Counter[str]()
    for words in map(_WORD.findall, _SENTENCE_END.split(text)):
        counts[" ".join(words)] += len(words)
    return counts


def _phrases(text: str) -> Counter[str]:
    words = _WORD.findall(text)
    return Counter(" ".join(words[n : n + _PHRASE]) for n in range(len(words) - _PHRASE + 1))


def _shared(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / max(1, one.total() + other.total())


def refuse_bad_input(sources: Sequence[Source], base: Source | None, kind: MergeKind) -> None:
    if len(sources) < 2:
        given = f"only {sources[0].name} was" if sources else "none was"
        raise InputError(f"A merge needs at least two documents, and {given} given.")
    if base and kind == "separate":
        raise InputError(
            "A base belongs to versions of one document. Leave out the base or the kind."
        )
    words = 0
    for count, source in enumerate([*sources, *filter(None, [base])], 1):
        # Scripts without spaces, and files that are not prose, count by their length.
        words += max(len(source.text.split()), len(source.text.encode(errors="replace")) // 12)
        if not source.text.strip() and not base:
            raise InputError(f"{source.name} is empty. Leave it out of the merge.")
        if count > limits.MERGE_SOURCES or words > limits.MERGE_WORDS:
            raise InputError(
                f"{source.name} takes the merge past its limit of {limits.MERGE_SOURCES} documents "
                f"and {limits.MERGE_WORDS:,} words in all. Merge fewer or shorter documents."
            )
        if (base or kind == "versions") and find_conflicts(source.text):
            raise InputError(
                f"{source.name} has open conflicts. Settle them before you merge it again."
            )
