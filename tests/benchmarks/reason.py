"""How often concise-reason is right, and for how many tokens.

    python -m tests.benchmarks.reason DATA_FOLDER RESULTS_FOLDER [--items 0-100] [--only auto]

Each answer is appended to the results folder, so a stopped run goes on where it was.
"""

import argparse
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from tests.benchmarks.reason_report import REPORTED, SETS, recorded
from tests.benchmarks.reason_sets import baseline, load
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.reason import reason


async def product(item, tools, **options):
    answer = await reason(item.asked(**options), tools)
    return answer.text, answer.answer


SETTINGS = {
    "full": partial(product, style="full"),
    "auto": product,
    "vote": partial(product, depth="vote"),
    "answer-only": partial(baseline, drafts=False),
    "plain-draft": partial(baseline, drafts=True),
    **{depth: partial(product, depth=depth) for depth in ("refine", "debate", "graph")},
}


async def run(tools, items, numbers, results, name, setting):
    pending = iter(sorted(set(numbers) - set(recorded(results, name, setting))))

    async def work():
        for number in pending:
            budget = Budget(tools.model)
            text, answer = await SETTINGS[setting](items[number], replace(tools, model=budget))
            row = {
                "item": number,
                "right": items[number].is_right(answer),
                "tokens": budget.usage.output_tokens,
                "calls": budget.usage.calls,
                "answer": answer,
                "text": text,
            }
            with (results / f"{name}-{setting}.jsonl").open("a", encoding="utf-8") as file:
                print(json.dumps(row), file=file)

    async with anyio.create_task_group() as group:
        for _ in range(tools.model.abilities.slots):
            group.start_soon(work)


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
    async with real_tools() as tools:
        for setting in arguments.only:
            for name in arguments.sets:
                items = load(arguments.data, name)
                await run(tools, items, numbers, arguments.results, name, setting)


if __name__ == "__main__":
    anyio.run(main)
