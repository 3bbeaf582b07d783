"""git's merge driver: merges into our file, and fails while a conflict is open."""

import sys
from dataclasses import replace
from pathlib import PurePath

from thoughtls.server.commands.saving import replace_text
from thoughtls.server.inputs import read_file
from thoughtls.strategies.merge.kinds import refuse_bad_input
from thoughtls.strategies.merge.versions import merge_versions


async def merge_for_git(base: str, ours: str, theirs: str, path: str) -> int:
    """git's temporary names say nothing, so the sources are named for their roles."""
    files = {"base": read_file(base), "ours": read_file(ours), "theirs": read_file(theirs)}
    old, *versions = (
        replace(file.source(), name=role + PurePath(path).suffix) for role, file in files.items()
    )
    refuse_bad_input(versions, old, "versions")
    merged = merge_versions(versions, old, first_wins=False)
    if merged.complete:
        replace_text(files["ours"], merged.text)
    open_conflicts = [f"Open conflicts: {len(merged.conflicts)}."] if merged.conflicts else []
    for remark in (*merged.problems, *merged.notes, *open_conflicts):
        print(f"thought-ls: {path}: {remark}", file=sys.stderr)
    return int(bool(merged.conflicts or merged.problems))
