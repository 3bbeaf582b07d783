"""Seconds from question to answer and to first text, one question at a time on a warm engine.

python -m tests.benchmarks.reason_timing DATA_FOLDER [--items 0-10] [--only first-text]
"""

import argparse
import inspect
import statistics
import textwrap
import time
from dataclasses import replace
from pathlib import Path

import anyio
import numpy as np

from tests.benchmarks.harness import QuietHost, real_tools
from tests.benchmarks.reason_report import SETS, paired
from tests.benchmarks.reason_sets import load
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.reason import Code, Question, reason
from thoughtls.strategies.tools import Source

SELECTED_LINES = 20
FIRST_TEXT_QUESTIONS = [
    (statistics.median_grouped, "What does this do?"),
    (textwrap.dedent, "Why is the margin compared twice?"),
    (inspect.getfile, "Is this thread-safe?"),
    (inspect.cleandoc, "What is the time complexity?"),
]


class FirstText(QuietHost):
    def __init__(self, scope):
        self.scope = scope
        self.at = None

    def preview(self, render):
        self.at = self.at or time.perf_counter()
        self.scope.cancel()


async def seconds_to_answer(question, tools):
    started = time.perf_counter()
    await reason(question, tools)
    return time.perf_counter() - started


async def seconds_to_first_text(question, tools):
    with anyio.CancelScope() as scope:
        progress, started = FirstText(scope), time.perf_counter()
        await reason(question, replace(tools, progress=progress))
    await anyio.sleep(0.5)
    return progress.at - started


async def warm(question, tools):
    """Reads the examples that the question will use, and none of its own text."""
    code = question.code and Code(Source("warm.py", "pass"))
    await seconds_to_first_text(replace(question, code=code), tools)


async def time_answers(tools, data, name, numbers):
    items = load(data, name)
    seconds = {}
    for style in ("auto", "full"):
        await warm(items[-1].asked(style=style), tools)
        seconds[style] = [
            await seconds_to_answer(items[number].asked(style=style), tools) for number in numbers
        ]
    auto, full = map(statistics.mean, seconds.values())
    ratio = paired(np.divide, seconds["full"], seconds["auto"], ".2f")
    print(f"{SETS[name]}: auto {auto:.2f} s, full {full:.2f} s, faster by {ratio}", flush=True)


async def time_first_text(tools):
    for function, text in FIRST_TEXT_QUESTIONS:
        selection = "".join(inspect.getsourcelines(function)[0][-SELECTED_LINES:])
        question = Question(text, Code(Source("selection.py", selection)))
        await warm(question, tools)
        ours = await seconds_to_first_text(question, tools)
        alone = [Message("system", ""), Message("user", f"{selection}\n{text}")]
        started = time.perf_counter()
        await tools.model.chat(Request(alone, max_tokens=1))
        bare = time.perf_counter() - started
        print(f"{text} first text {ours:.2f} s, alone {bare:.2f} s, {ours / bare:.2f}x", flush=True)


async def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--items", default="0-10", help="a half-open range")
    parser.add_argument("--only", nargs="+", choices=[*SETS, "first-text"])
    arguments = parser.parse_args()
    numbers = range(*map(int, arguments.items.split("-")))
    async with real_tools() as tools:
        for part in arguments.only or [*SETS, "first-text"]:
            if part in SETS:
                await time_answers(tools, arguments.data, part, numbers)
            else:
                await time_first_text(tools)


if __name__ == "__main__":
    anyio.run(main)
