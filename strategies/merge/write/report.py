"""The report: conflicts, notes, the ledger and the thought graph, as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from thoughtls.strategies.budget import Usage
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.merge.result import Merged


def report(merged: Merged, usage: Usage) -> str:
    return "\n\n".join(_sections(merged, usage)) + "\n"


def _sections(merged: Merged, usage: Usage) -> Iterator[str]:
    fates = Counter(entry.fate for entry in merged.clauses)
    counts = ", ".join(f"{count} {fate}" for fate, count in fates.most_common())
    yield f"# Merge report\n\n{len(merged.clauses)} source clauses: {counts}.\n\nCost: {usage}."
    yield from (f"**Incomplete:** {_as_text(problem)}" for problem in merged.problems)
    if merged.notes:
        yield "## To check"
        yield "\n".join(f"- {_as_text(note)}" for note in merged.notes)
    yield "## Conflicts"
    for number, conflict in enumerate(merged.conflicts, 1):
        yield f"### Open conflict {number}"
        yield _listed((version.source, version.text) for version in conflict.versions)
    overruled = [entry for entry in merged.clauses if entry.fate == "overruled"]
    if overruled:
        yield "### Overruled"
        yield _listed(
            (f"{each.source}:{each.line}, by {each.into}", each.text) for each in overruled
        )
    elif not merged.conflicts:
        yield "None was found."
    if changes := [entry for entry in merged.clauses if entry.change and entry.fate != "replaced"]:
        yield "## Changes to the base"
        shown = [
            each
            for each in changes
            if each.fate != "deleted" or each.source == merged.sources[-1].name
        ]
        yield _listed((f"{each.source}:{each.line}, {each.change}", each.text) for each in shown)
    if merged.renamed:
        yield "## Names"
        yield "\n".join(f"- {old} is now {new}." for old, new in merged.renamed.items())
    rows = (
        " | ".join(
            map(_as_text, (each.source, str(each.line), each.fate, each.into or "", each.text))
        )
        for each in merged.clauses
    )
    yield "## Ledger"
    yield "| Source | Line | Fate | Into | Clause |\n|---|---|---|---|---|\n" + "\n".join(
        f"| {row} |" for row in rows
    )
    if merged.graph:
        yield "## Thought graph\n\n" + fenced(merged.graph, "mermaid")


def _listed(named: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- **{_as_text(name)}:** {_as_text(text)}" for name, text in named)


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(text.split()))
