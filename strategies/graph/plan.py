"""Plans: graphs of operations, built by chaining and run with independent steps in parallel.

A step that the model fails yields no thought and is noted in the trace, so a plan degrades
rather than dies. To cap a plan's calls and tokens, give its steps a `Budget` as their model.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any, Generic, TypeVar

import anyio

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.graph.thoughts import Selector, Thought, Trace
from thoughtls.strategies.tasks import concurrently

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True, eq=False)
class Plan(Generic[T]):
    inputs: Sequence["Plan[Any]"]
    operate: Callable[[list[Thought[Any]], Trace], Awaitable[list[Thought[T]]]]

    @staticmethod
    def of(*values: U, name: str = "input") -> "Plan[U]":
        async def operate(_: list[Thought[Any]], trace: Trace) -> list[Thought[U]]:
            return [trace.add(value, name) for value in values]

        return Plan((), operate)

    @staticmethod
    def starting_at(thoughts: list[Thought[U]]) -> "Plan[U]":
        """Goes on from thoughts that the trace already holds."""

        async def operate(_: list[Thought[Any]], __: Trace) -> list[Thought[U]]:
            return thoughts

        return Plan((), operate)

    def generate(
        self,
        write: Callable[[T, int], Awaitable[U]],
        count: int = 1,
        *,
        more: Callable[[list[U]], int] = lambda _: 0,
        name: str = "generate",
    ) -> "Plan[U]":
        """`count` numbered children of each thought, then further waves of `more(values)`."""

        async def operate(parents: list[Thought[T]], trace: Trace) -> list[Thought[U]]:
            async def children_of(parent: Thought[T]) -> list[Thought[U]]:
                children: list[Thought[U]] = []
                wave = range(count)
                while wave:
                    born = await _each(
                        lambda index: _attempt(write(parent.value, index), name, [parent], trace),
                        wave,
                    )
                    children += born
                    further = more([child.value for child in children]) if born else 0
                    wave = range(wave.stop, wave.stop + further)
                return children

            return await _each(children_of, parents)

        return Plan((self,), operate)

    def aggregate(
        self, combine: Callable[[list[T]], Awaitable[U]], *, name: str = "aggregate"
    ) -> "Plan[U]":
        """One child of all the thoughts, if there are any."""

        async def operate(parents: list[Thought[T]], trace: Trace) -> list[Thought[U]]:
            if not parents:
                return []
            return await _attempt(combine([each.value for each in parents]), name, parents, trace)

        return Plan((self,), operate)

    def refine(
        self,
        improve: Callable[[T], Awaitable[T]],
        *,
        unless: Callable[[Thought[T]], bool] = lambda _: False,
        name: str = "refine",
    ) -> "Plan[T]":
        """Replaces each thought by a better one. It stays if `unless` holds or the model fails."""

        async def operate(parents: list[Thought[T]], trace: Trace) -> list[Thought[T]]:
            async def refined(parent: Thought[T]) -> list[Thought[T]]:
                if unless(parent):
                    return [parent]
                return await _attempt(improve(parent.value), name, [parent], trace) or [parent]

            return await _each(refined, parents)

        return Plan((self,), operate)

    def score(self, measure: Callable[[T], float | Awaitable[float]]) -> "Plan[T]":
        """Gives each thought this score, in place of any earlier one."""
        return self._assess("score", measure, skip=lambda _: False)

    def validate(self, check: Callable[[T], bool | Awaitable[bool]]) -> "Plan[T]":
        """A thought is valid if it passes this check and every earlier one."""
        return self._assess("valid", check, skip=lambda thought: thought.valid is False)

    def select(self, selector: Selector[T]) -> "Plan[T]":
        async def operate(thoughts: list[Thought[T]], _: Trace) -> list[Thought[T]]:
            return selector(thoughts)

        return Plan((self,), operate)

    def join(self, *others: "Plan[T]") -> "Plan[T]":
        """The thoughts of several branches, which run concurrently."""

        async def operate(thoughts: list[Thought[T]], _: Trace) -> list[Thought[T]]:
            return list(dict.fromkeys(thoughts))

        return Plan((self, *others), operate)

    def repeat(
        self,
        steps: Callable[["Plan[T]"], "Plan[T]"],
        *,
        until: Callable[[list[Thought[T]]], bool],
        at_most: int,
    ) -> "Plan[T]":
        """Adapts to the scores: applies `steps` again while `until` does not hold."""

        async def operate(thoughts: list[Thought[T]], trace: Trace) -> list[Thought[T]]:
            for _ in range(at_most):
                if until(thoughts):
                    break
                thoughts = await steps(Plan.starting_at(thoughts)).run(trace)
            return thoughts

        return Plan((self,), operate)

    async def run(self, trace: Trace) -> list[Thought[T]]:
        """Runs each operation once, as soon as its inputs are ready."""
        results: dict[Plan[Any], list[Thought[Any]]] = {}
        locks: dict[Plan[Any], anyio.Lock] = {}

        async def evaluate(plan: Plan[Any]) -> list[Thought[Any]]:
            async with locks.setdefault(plan, anyio.Lock()):
                if plan not in results:
                    results[plan] = await plan.operate(await _each(evaluate, plan.inputs), trace)
                return results[plan]

        return await evaluate(self)

    def _assess(
        self, attribute: str, judge: Callable[[T], object], skip: Callable[[Thought[T]], bool]
    ) -> "Plan[T]":
        async def operate(thoughts: list[Thought[T]], trace: Trace) -> list[Thought[T]]:
            async def assessed(thought: Thought[T]) -> list[Thought[T]]:
                if not skip(thought):
                    try:
                        found = judge(thought.value)
                        setattr(thought, attribute, await found if isawaitable(found) else found)
                    except ModelError as error:
                        # An earlier result must not pass for this one.
                        setattr(thought, attribute, None if attribute == "score" else False)
                        trace.failures.append(str(error))
                return [thought]

            return await _each(assessed, thoughts)

        return Plan((self,), operate)


async def _attempt(
    work: Awaitable[U], name: str, parents: Sequence[Thought[Any]], trace: Trace
) -> list[Thought[U]]:
    try:
        return [trace.add(await work, name, parents)]
    except ModelError as error:
        trace.failures.append(str(error))
        return []


async def _each(work: Callable[[T], Awaitable[list[U]]], items: Sequence[T]) -> list[U]:
    if len(items) == 1:
        return await work(items[0])
    return [result for results in await concurrently(work, items) for result in results]
