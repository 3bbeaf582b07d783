"""Structured concurrency that keeps results in order and errors unwrapped."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar, TypeVarTuple

import anyio

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


async def in_thread(work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    """For long computation, which would keep the server from answering the editor."""
    return await anyio.to_thread.run_sync(work, *arguments, abandon_on_cancel=True)


async def concurrently(
    work: Callable[[Item], Awaitable[Result]], items: Iterable[Item]
) -> list[Result]:
    """The first error cancels the rest, and is raised as it is."""
    results: dict[int, Result] = {}

    async def keep(index: int, item: Item) -> None:
        results[index] = await work(item)

    try:
        async with anyio.create_task_group() as group:
            for index, item in enumerate(items):
                group.start_soon(keep, index, item)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [results[index] for index in range(len(results))]
