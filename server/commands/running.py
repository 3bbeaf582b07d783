"""Gives a strategy its sources and tools. It is the only way from a command to a model."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path

from thoughtls.server import project, settings
from thoughtls.server.commands.command import Caller, Made, Result
from thoughtls.server.commands.table import Row
from thoughtls.server.gate import Gate, refuse_private_files, why_private
from thoughtls.server.inputs import Input
from thoughtls.server.providers.embedded.provider import Embedded
from thoughtls.server.providers.session import Session
from thoughtls.server.workspace import project_of
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.code import Workspace
from thoughtls.strategies.tools import Source, Tools


async def run_strategy(
    caller: Caller,
    row: Row,
    files: Sequence[Input],
    strategy: Callable[[list[Source], Tools], Awaitable[Made]],
) -> Result[Made]:
    """`files` are all those whose text the model may be shown."""
    sources = [file.source() for file in files]
    chosen = settings.load(row.name, caller.layer)
    return await _run(caller, chosen, files, [], lambda tools: strategy(sources, tools))


async def run_in_project(
    caller: Caller,
    row: Row,
    files: Sequence[Input],
    near: Path | None,
    strategy: Callable[[Workspace | None, Tools], Awaitable[Made]],
) -> Result[Made]:
    """The model may be shown `files`, and what the strategy finds in the project of `near`."""
    chosen = settings.load(row.name, caller.layer)
    for file in files:
        file.source()  # Refuses what is not text.
    found: list[str] = []
    buffers = caller.open_files() if caller.open_files else None
    workspace = project_of(near, caller.folder, buffers, chosen, found.append)
    return await _run(caller, chosen, files, found, lambda tools: strategy(workspace, tools))


async def _run(
    caller: Caller,
    chosen: settings.Settings,
    files: Sequence[Input],
    texts: list[str],
    strategy: Callable[[Tools], Awaitable[Made]],
) -> Result[Made]:
    """The gate learns secrets from `files`, and from whatever is added to `texts` meanwhile."""
    refuse_private_files(files, chosen)
    texts += [file.text for file in files]
    style = project.style_for(files[0].path.parent if files else caller.folder, chosen)
    session = await Session.open(caller.pool, chosen, caller.host)
    # Not from the settings: the user may have taken a server's model in place of a download.
    is_embedded = isinstance(caller.pool.provider(chosen), Embedded)
    gate = Gate(session, texts, chosen.cache_dir, is_embedded=is_embedded)
    budget = Budget(gate, chosen.max_calls, chosen.max_tokens)
    started = time.perf_counter()
    outcome = await strategy(Tools(budget, session, session, style.style_notes, style.prompts))
    seconds = time.perf_counter() - started - session.loading_seconds
    usage = replace(budget.usage, seconds=round(seconds, 3))
    notes = [note for file in files for note in file.notes]
    return Result(outcome, usage, masked=gate.masked, remarks=notes)


def without_private(
    caller: Caller, row: Row, files: Sequence[Input]
) -> tuple[list[Input], list[str]]:
    """The files that a model may be shown, and a remark on each of the others."""
    chosen = settings.load(row.name, caller.layer)
    kept, remarks = [], []
    for file in files:
        if reason := why_private(file.path, file.text, chosen):
            remarks.append(f"Left out {file.name}: {reason}.")
        else:
            kept.append(file)
    return kept, remarks
