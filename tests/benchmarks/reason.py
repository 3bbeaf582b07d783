"""How often concise-reason is right, and for how many written tokens.

    python -m tests.benchmarks.reason projects PROJECTS RESULTS [--half tuning]
    python -m tests.benchmarks.reason gsm8k|cruxeval DATA RESULTS [--items 0-100]

Each answer is appended to a file in RESULTS, so a stopped run goes on where it was.
"""

import argparse
import json
import statistics
import time
from dataclasses import replace
from pathlib import Path

import anyio

from tests.benchmarks import reason_questions, reason_sets
from tests.benchmarks.context import ROOM, scope_for
from tests.benchmarks.harness import real_tools
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.reason import Question, reason
from thoughtls.strategies.reason.context import gather

PLAIN_REPLY_TOKENS = 500


async def answer_in(setting, item, tools):
    """The whole reply, and the part of it that is scored."""
    if isinstance(item, reason_sets.Item):
        question = item.asked()
    else:
        question = Question(item.ask, scope_for(item))
    if setting != "plain":
        answer = await reason(replace(question, style=setting), tools)
        return answer.plain, answer.answer
    context = gather(question.scope, question.text, ROOM, tools.model.abilities)
    turn = Message("user", f"{context.text}\n{question.text}" if context else question.text)
    text = (await tools.model.chat(Request([turn], PLAIN_REPLY_TOKENS))).text
    # A long reply quotes the code, so it is asked for its conclusion, which costs it no tokens.
    request = Message("user", "Sum up your answer to my question in one sentence.")
    summary = Request([turn, Message("assistant", text), request], 80, label="summary")
    return text, (await tools.model.chat(summary)).text


class Uncounted:
    """Counts every call but the one that only serves the scoring."""

    def __init__(self, model):
        self.budget, self._model, self.abilities = Budget(model), model, model.abilities

    async def chat(self, request, on_text=None):
        model = self._model if request.label == "summary" else self.budget
        return await model.chat(request, on_text)


def recorded(file):
    rows = map(json.loads, file.read_text("utf-8").splitlines() if file.exists() else ())
    return {row["item"]: row for row in rows}


async def run(items, files, seconds):
    pending = iter([(n, each) for n in items for each in files if n not in recorded(files[each])])
    deadline = time.monotonic() + seconds

    async def work(tools):
        for number, setting in pending:
            model = Uncounted(tools.model)
            text, answer = await answer_in(setting, items[number], replace(tools, model=model))
            tokens = model.budget.usage.output_tokens
            row = {"item": number, "tokens": tokens, "answer": answer, "text": text}
            with files[setting].open("a", encoding="utf-8") as file:
                print(json.dumps(row), file=file)
            if time.monotonic() > deadline:
                return

    async with real_tools() as tools, anyio.create_task_group() as group:
        for _ in range(tools.model.abilities.slots):
            group.start_soon(work, tools)


def report(items, files):
    """On the items that every setting has answered."""
    rows = {setting: recorded(file) for setting, file in files.items()}
    numbers = [number for number in items if all(number in each for each in rows.values())]
    for setting, answers in rows.items() if numbers else ():
        wrong = [n for n in numbers if not items[n].is_right(answers[n]["answer"])]
        tokens = statistics.mean(answers[number]["tokens"] for number in numbers)
        right = f"{len(numbers) - len(wrong)} of {len(numbers)} right"
        print(f"{setting}: {right}, on {tokens:.1f} written tokens. Wrong:", *wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["projects", "gsm8k", "cruxeval"])
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--half", choices=reason_questions.HALVES, default="held-out")
    parser.add_argument("--items", default="0-100", help="a half-open range")
    parser.add_argument("--only", nargs="+", help="styles, or plain")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="0 only reports")
    given = parser.parse_args()
    if given.set == "projects":
        items = {each.number: each for each in reason_questions.load(given.data, given.half)}
    else:
        loaded = reason_sets.load(given.data, given.set)
        items = {number: loaded[number] for number in range(*map(int, given.items.split("-")))}
    settings = given.only or ["auto", "plain" if given.set == "projects" else "full"]
    files = {setting: given.results / f"{given.set}-{setting}.jsonl" for setting in settings}
    given.results.mkdir(parents=True, exist_ok=True)
    if given.seconds:
        anyio.run(run, items, files, given.seconds)
    report(items, files)


if __name__ == "__main__":
    main()
