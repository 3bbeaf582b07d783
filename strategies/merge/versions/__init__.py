"""Merges versions of one document. Every difference is somebody's edit, so no model is needed."""

from collections.abc import Sequence

from thoughtls.strategies.merge.marks import find_conflicts
from thoughtls.strategies.merge.patchwork import Patchwork
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.merge.versions.marking import joined
from thoughtls.strategies.merge.versions.moves import in_one_order
from thoughtls.strategies.merge.versions.parts import Edition
from thoughtls.strategies.merge.versions.sameness import Sameness
from thoughtls.strategies.merge.versions.weaving import Weaver
from thoughtls.strategies.merge.write.audit import audited
from thoughtls.strategies.tools import Source


def merge_versions(versions: Sequence[Source], base: Source | None, first_wins: bool) -> Merged:
    # Two files that were added apart have an empty base, which says nothing of either.
    base = base if base and base.text.strip() else None
    sources = [*versions, *filter(None, [base])]
    editions = [Edition.of(number, source) for number, source in enumerate(sources)]
    sides, reference = editions[: len(versions)], editions[-1 if base else 0]

    order = in_one_order(reference.blocks, [side.blocks for side in sides], bool(base))
    sameness = Sameness(reference, order.diffs)
    weaver = Weaver([side.name for side in sides], order, sameness, bool(base), first_wins)
    woven = weaver.document()
    tail = weaver.spacing(
        reference.piece(reference.tail), (each.piece(each.tail) for each in sides)
    )
    result = Patchwork([*joined(woven.strands), tail])

    renumbered = [each.name for each in sameness.renumbered]
    notes = []
    if len(renumbered) > 1 or (renumbered and woven.conflicts and not base):
        notes = [
            f"Clauses are renumbered in {' and '.join(renumbered)}. "
            "Check the numbers and references once the conflicts are settled."
        ]
    # A version that leaves a code fence open would hide its own mark.
    is_unreadable = len(find_conflicts(result.text)) != woven.conflicts
    problems = [
        "A conflict could not be marked, since a code fence in it is not closed."
    ] * is_unreadable
    clauses = [
        clause.origin for each in editions for block in each.blocks for clause in block.clauses
    ]
    return audited(
        "versions", sources, result, clauses, woven.fates, problems=problems, notes=notes
    )
