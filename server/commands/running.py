"""Gives a strategy its sources and tools. It is the only way from a command to a model."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from thoughtls.server import project, settings
from thoughtls.server.commands.command import Caller, Made, Result
from thoughtls.server.commands.table import Row
from thoughtls.server.gate import Gate, refuse_private_files, why_private
from thoughtls.server.inputs import Input
from thoughtls.server.providers.embedded.provider import Embedded
from thoughtls.server.providers.session import Session
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.tools import Source, Tools


async def run_strategy(
    caller: Caller,
    row: Row,
    files: Sequence[Input],
    strategy: Callable[[list[Source], Tools], Awaitable[Made]],
) -> Result[Made]:
    """`files` are all those whose text the model may be shown."""
    chosen = settings.load(row.name, caller.layer)
    refuse_private_files(files, chosen)
    sources = [file.source() for file in files]
    style = project.style_for(files[0].path.parent if files else caller.folder, chosen)
    session = await Session.open(caller.pool, chosen, caller.host)
    # Not from the settings: the user may have taken a server's model in place of a download.
    is_embedded = isinstance(caller.pool.provider(chosen), Embedded)
    gate = Gate(session, [each.text for each in sources], chosen.cache_dir, is_embedded=is_embedded)
    budget = Budget(gate, chosen.max_calls, chosen.max_tokens)
    started = time.perf_counter()
    outcome = await strategy(
        sources, Tools(budget, session, session, style.style_notes, style.prompts)
    )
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
