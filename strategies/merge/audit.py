"""Checks the finished text against the sources, clause by clause, and writes the ledger."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from thoughtls.strategies.graph import Trace
from thoughtls.strategies.merge.document import Clause, Document
from thoughtls.strategies.merge.groups import Group, Groups
from thoughtls.strategies.merge.ledger import Entry, Index, Provenance
from thoughtls.strategies.merge.marks import find_conflicts
from thoughtls.strategies.merge.render import Rendering
from thoughtls.strategies.merge.result import Merged, Settled

_GRAPH_SIZE = 150
"""Mermaid refuses to draw much more."""


class _UnaccountedError(Exception):
    """A clause is neither in the text nor folded into one that is."""


def audited(
    documents: Sequence[Document],
    groups: Groups,
    rendering: Rendering,
    renamed: Mapping[str, str],
    trace: Trace,
) -> Merged:
    """The merge if every clause is accounted for, and otherwise the sources end to end."""
    problems = list(dict.fromkeys(trace.failures))
    try:
        text, (ledger, index) = rendering.text, _audit(documents, groups, rendering)
    except _UnaccountedError as error:
        text, index = "\n\n".join(each.text for each in documents), Index()
        ledger = [Entry(c.source, c.line, c.text, "kept") for d in documents for c in d.clauses()]
        problems.append(f"The merge lost track of {error}, so the sources are joined unmerged.")
    *steps, last = trace.thoughts
    shown = steps[:_GRAPH_SIZE]
    last.parents = [*last.parents, *(thought for thought in shown if thought.valid)]
    return Merged(
        text=text,
        problems=problems,
        conflicts=find_conflicts(text),
        clauses=ledger,
        settled=[
            Settled(group.version, [each.version for each in group.rivals if each is not group])
            for group in groups
            if group.winner is group
        ],
        renamed=renamed,
        graph=Trace([*shown, last]).mermaid(),
        index=index,
    )


def _audit(
    documents: Sequence[Document], groups: Groups, rendering: Rendering
) -> tuple[list[Entry], Index]:
    said = {group for group, _ in rendering.written}
    entries = {
        clause: _entry(clause, groups, said) for each in documents for clause in each.clauses()
    }
    index = Index()
    lines = rendering.text.split("\n")
    for (group, words), spans in zip(rendering.written, _locate(rendering, lines), strict=True):
        behind = [c for each in (group.rivals if group.winner else [group]) for c in each.members]
        hidden = {rendering.reword(clause): clause for clause in behind}
        restorable = [
            (entries[clause], _joint(clause) + wording)
            for wording, clause in hidden.items()
            if wording not in (words, group.wording) and "\n" not in wording
        ]
        for number, start, end in spans:
            at_end = restorable if number == spans[-1][0] else []
            index.add(lines[number], Provenance([entries[c] for c in behind], start, end, at_end))
    return list(entries.values()), index


def _entry(clause: Clause, groups: Groups, said: set[Group]) -> Entry:
    group = groups[clause]
    shown = group.winner or group
    if shown not in said and clause is clause.block.title:
        # Everything under this title is said in other sections.
        inside = (groups[c] for title in group.members for c in title.block.all_clauses())
        shown = next((g.winner or g for g in inside if (g.winner or g) in said), shown)
    if shown not in said:
        raise _UnaccountedError(clause.name)
    if clause is shown.keeper and not shown.draft:
        fate = "conflict" if shown.rivals and not shown.winner else "kept"
        return Entry(clause.source, clause.line, clause.text, fate)
    fate = "overruled" if group.winner not in (None, group) else "folded"
    name = " + ".join(each.name for each in shown.members) if shown.draft else shown.keeper.name
    return Entry(clause.source, clause.line, clause.text, fate, name)


def _joint(clause: Clause) -> str:
    return " / " if clause is clause.block.title else "; " if clause.block.tail else " "


def _locate(rendering: Rendering, lines: list[str]) -> Iterator[list[tuple[int, int, int]]]:
    """The line and columns of each piece of each wording, found afresh and whatever the spacing."""
    words = [(n, word) for n, line in enumerate(lines) for word in re.finditer(r"\S+", line)]
    offsets = list(accumulate((len(word[0]) for _, word in words), initial=0))
    squeezed = "".join(word[0] for _, word in words)
    cursor = 0
    for group, wording in rendering.written:
        wanted = "".join(wording.split())
        start = squeezed.find(wanted, cursor)
        if start < 0:
            raise _UnaccountedError(group.keeper.name)
        cursor = start + len(wanted)
        spans: dict[int, tuple[int, int, int]] = {}
        for at in range(bisect_right(offsets, start) - 1, bisect_right(offsets, cursor - 1)):
            number, word = words[at]
            first = (
                spans[number][1] if number in spans else word.start() + max(0, start - offsets[at])
            )
            spans[number] = number, first, min(word.end(), word.start() + cursor - offsets[at])
        yield list(spans.values())
