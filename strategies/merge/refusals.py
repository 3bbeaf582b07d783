"""Input that a merge refuses at once."""

from collections.abc import Sequence

from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.tools import Source


def refuse_bad_input(sources: Sequence[Source]) -> None:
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
