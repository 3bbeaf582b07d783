"""Each command beside the same weights in real Ollama, with a plain prompt.

    python -m tests.benchmarks.ollama DATA RESULTS [expand] [gsm8k] [cruxeval] [merge] [--items N]

The two take turns on each item. Results are appended to RESULTS, so a stopped run goes on.
"""

import argparse
import json
import re
import time
from functools import partial
from pathlib import Path
from statistics import mean

import anyio
import httpx

from tests.benchmarks.expand import CHATTER, PLAIN, TOPICS, repetition, words
from tests.benchmarks.harness import real_tools
from tests.benchmarks.merge_scores import load_set, score
from tests.benchmarks.reason_sets import load
from tests.server.real_servers import ollama
from thoughtls.server import settings
from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.embedded.downloads import DEFAULT_MODEL, locate
from thoughtls.strategies.expand import Brief, expand
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.merge import merge
from thoughtls.strategies.reason import reason
from thoughtls.strategies.reason.reading import read
from thoughtls.strategies.tools import Source

# The model's own template with thinking off, which is by far its faster mode.
TEMPLATE = (
    "<|im_start|>system\n## Metadata\n\nKnowledge Cutoff Date: June 2025\n"
    "Reasoning Mode: /no_think\n\n## Custom Instructions\n\n"
    "You are a helpful AI assistant named SmolLM, trained by Hugging Face.\n\n"
    "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n"
)
ANSWER_LINE = "End your reply with a line that holds #### and the answer alone."
MERGE = (
    "Merge the documents below into one. Keep every provision and detail, and say each thing once. "
    "Where they disagree, keep every version in one paragraph that starts with CONFLICT. "
    "Reply with the merged document alone."
)
# The sets whose one-shot merge fits Ollama's default window of 4,096 tokens.
MERGE_SETS = ("got-0", "got-1")


def ask_ollama(server, prompt, tokens):
    body = {"model": server["model"], "prompt": TEMPLATE.format(prompt), "raw": True}
    body |= {"stream": False, "options": {"temperature": 0, "num_predict": tokens}}
    url = f"{server['base_url']}/api/generate"
    return httpx.post(url, json=body, timeout=None, trust_env=False).json()["response"]


class Expand:
    def __init__(self, data):
        self.items = TOPICS

    async def warm(self, tools):
        await expand(Brief(document=Source("a.md", ""), topic="Gardens", skeleton_only=True), tools)

    async def ours(self, topic, tools):
        draft = await expand(Brief(document=Source("a.md", ""), topic=topic), tools)
        return self._scored(draft.text)

    async def theirs(self, topic, ask):
        return self._scored(ask(f"{PLAIN}\n\n{topic}", 1200))

    def _scored(self, text):
        counts = {"words": words({"text": text}), "repeated": repetition(text)}
        return {"text": text, "chatter": bool(CHATTER.search(text)), **counts}


def is_right(item, answer):
    """A plain prompt does not say to quote a string."""
    bare = re.sub(r"^The answer is:? *", "", answer)
    return any(map(item.is_right, (answer, bare, repr(bare))))


class Reason:
    def __init__(self, name, data):
        self.items = load(data / "reason", name)

    async def warm(self, tools):
        await reason(self.items[-1].asked(), tools)

    async def ours(self, item, tools):
        answer = await reason(item.asked(), tools)
        return {"text": answer.text, "right": is_right(item, answer.answer)}

    async def theirs(self, item, ask):
        code = f"{fenced(item.code, 'python')}\n" if item.code else ""
        text = ask(f"{code}{item.question}\n{ANSWER_LINE}", 800)
        return {"text": text, "right": is_right(item, read(text).answer)}


class Merge:
    def __init__(self, data):
        self.items = [load_set(data / "merge" / name) for name in MERGE_SETS]

    async def warm(self, tools):
        await tools.encoders.embed(["Hello"])
        await tools.encoders.entail([("Hello", "Hello")])

    async def ours(self, item, tools):
        sources, key = item
        merged = await merge(sources, tools)
        flags = [" ".join(version.text for version in each.versions) for each in merged.conflicts]
        return {"text": merged.text, **score(key, sources, merged.text, flags)}

    async def theirs(self, item, ask):
        sources, key = item
        documents = "\n\n".join(f"<document>\n{source.text}\n</document>" for source in sources)
        text = ask(f"{MERGE}\n\n{documents}\n\nNow write the merged document.", 1100)
        flags = [each for each in text.split("\n\n") if "CONFLICT" in each]
        return {"text": text, **score(key, sources, text, flags)}


TASKS = {
    "expand": Expand,
    "gsm8k": partial(Reason, "gsm8k"),
    "cruxeval": partial(Reason, "cruxeval"),
    "merge": Merge,
}


def recorded(file):
    return list(map(json.loads, file.read_text("utf-8").splitlines())) if file.exists() else []


async def measure(task, file, count, tools, ask, deadline):
    if not (waiting := task.items[:count][len(recorded(file)) :]):
        return
    await task.warm(tools)
    for item in waiting:
        if time.monotonic() > deadline:
            return
        row = {}
        for name, method, helper in (("ours", task.ours, tools), ("ollama", task.theirs, ask)):
            started = time.perf_counter()
            row[name] = await method(item, helper) | {"seconds": time.perf_counter() - started}
        with file.open("a", encoding="utf-8") as results:
            print(json.dumps(row), file=results)


def report(name, rows):
    seconds = {side: mean(row[side]["seconds"] for row in rows) for side in rows[0]}
    print(f"{name}, {len(rows)} items: {seconds['ollama'] / seconds['ours']:.2f}x as fast")
    for side in seconds:
        measures = [key for key in rows[0][side] if key != "text"]
        totals = {key: round(sum(row[side].get(key, 0) for row in rows), 2) for key in measures}
        print(f"  {side}, in all: {totals}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("tasks", nargs="*", default=list(TASKS))
    parser.add_argument("--items", type=int, default=20, help="of each task")
    parser.add_argument("--seconds", type=float, default=1e9, help="start no item after this long")
    given = parser.parse_args()
    deadline, cache = time.monotonic() + given.seconds, settings.load().cache_dir
    given.results.mkdir(parents=True, exist_ok=True)
    async with real_tools() as tools:
        with ollama(locate(DEFAULT_MODEL).path(cache), given.results.absolute()) as server:
            ask = partial(ask_ollama, server)
            ask("Hello", 1)
            for name in given.tasks:
                file = given.results / f"{name}.jsonl"
                await measure(TASKS[name](given.data), file, given.items, tools, ask, deadline)
                if rows := recorded(file):
                    report(name, rows)
    await link.stop(cache)


if __name__ == "__main__":
    anyio.run(main)
