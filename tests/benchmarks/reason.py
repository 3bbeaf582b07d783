"""How often concise-reason is right, and for how many tokens.

    python -m tests.benchmarks.reason DATA_FOLDER RESULTS_FOLDER [--items 0-100] [--only auto]

Each answer is appended to the results folder, so a stopped run goes on where it was.
"""

import argparse
import json
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from tests.benchmarks.reason_report import REPORTED, SETS, recorded
from tests.benchmarks.reason_sets import baseline, load
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.reason import reason


async def concise(item, tools, **options):
    answer = await reason(item.asked(**options), tools)
    return answer.text, answer.answer


SETTINGS = {
    "full": partial(concise, style="full"),
    "auto": concise,
    "vote": partial(concise, depth="vote"),
    "answer-only": partial(baseline, drafts=False),
    "plain-draft": partial(baseline, drafts=True),
    **{depth: partial(concise, depth=depth) for depth in ("refine", "debate", "graph")},
}


class Replaying:
    """A vote opens with the very calls that `auto` made, so they are counted again but run once."""

    def __init__(self, model):
        self.abilities = model.abilities
        self._model = model
        self._replies = {}

    async def chat(self, request, on_text=None):
        key = repr(replace(request, until=None))
        if key not in self._replies:
            self._replies[key] = await self._model.chat(request, on_text)
        return self._replies[key]


async def ask(item, number, name, settings, results, tools):
    model = Replaying(tools.model)
    for setting in settings:
        if number in recorded(results, name, setting):
            continue
        budget = Budget(model)
        text, answer = await SETTINGS[setting](item, replace(tools, model=budget))
        row = {
            "item": number,
            "right": item.is_right(answer),
            "tokens": budget.usage.output_tokens,
            "calls": budget.usage.calls,
            "answer": answer,
            "text": text,
        }
        with (results / f"{name}-{setting}.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(row), file=file)


async def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--items", default="0-100", help="a half-open range")
    parser.add_argument("--only", nargs="*", choices=SETTINGS, default=REPORTED)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    numbers = range(*map(int, arguments.items.split("-")))
    items = {name: load(arguments.data, name) for name in arguments.sets}
    pending = product(numbers, items)

    async def work(tools):
        for number, name in pending:
            await ask(items[name][number], number, name, arguments.only, arguments.results, tools)

    async with real_tools() as tools, anyio.create_task_group() as group:
        for _ in range(tools.model.abilities.slots):
            group.start_soon(work, tools)


if __name__ == "__main__":
    anyio.run(main)
