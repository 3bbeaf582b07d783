"""How the engine shares the machine, each figure beside its own baseline in the same run.

python -m tests.benchmarks.engine [busy] [clients] [copying] [memory] [build --build FOLDER]
"""

import argparse
import inspect
import json
import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from statistics import median
from unittest.mock import patch

import anyio
import psutil

from tests.benchmarks.harness import real_tools
from tests.lsp_client import PROGRAM
from thoughtls.server import settings
from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.embedded.downloads import DEFAULT_MODEL, locate
from thoughtls.server.providers.embedded.llama import Llama, Setup
from thoughtls.strategies.model import Message, Request

ROUNDS = 3
STORY = "Tell a long story about a lighthouse."
CLAUSES = (
    "The supplier shall deliver the goods to the buyer's warehouse within thirty days of each "
    "order, and shall bear the risk of loss until the buyer has signed for them. The buyer shall "
    "inspect the goods within five working days and report any defect in writing."
)
COPYING = {
    "code": f"Add type hints. Reply with the code alone.\n\n{inspect.getsource(shlex.quote)}",
    "prose": f"Reply with this text, with 'vendor' in place of 'supplier'.\n\n{CLAUSES}",
}
FRESH = {
    "story": STORY,
    "explanation": "Explain how a hash table handles collisions.",
    "sums": "A job copies 6 files of 40 MB at 8 MB a second. Work out how long it takes.",
}
# Prints when each of its tokens arrived. It starts on a line of input, so that two start together.
CLIENT = """
import sys, time, anyio
from tests.benchmarks.harness import real_tools
from thoughtls.strategies.model import Message, Request
async def main():
    async with real_tools() as tools:
        print(flush=True), input()
        await tools.model.chat(Request([Message("user", sys.argv[1])], 60), lambda _: print(time.time()))
anyio.run(main)
"""  # noqa: E501


def cache():
    return settings.load().cache_dir


@contextmanager
def busy_cores(count):
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


@asynccontextmanager
async def llama_cpp(speculates=True, **variables):
    """As the engine starts it, but for one change. Gives tokens a second, read and written."""
    setup = Setup(str(locate(DEFAULT_MODEL).path(cache())), 0, 8192, 4, None)
    with patch.dict(os.environ, variables):
        llama = await Llama.start(setup, setup.slots, 120, cache(), speculates)

    async def rates(text, tokens, **options):
        prompt = await llama.render([Message("user", text)], set())
        body = {"prompt": prompt, "n_predict": tokens, "temperature": 0, **options}
        timings = (await llama.call("/completion", body))["timings"]
        return timings["prompt_per_second"], timings["predicted_per_second"]

    try:
        await rates("Hello", 2)
        yield rates
    finally:
        await llama.stop()


async def busy():
    async with llama_cpp() as ours, llama_cpp(GOMP_SPINCOUNT="300000") as untuned:
        for name, rates, rounds in (("ours", ours, ROUNDS), ("OpenMP's default", untuned, 1)):
            runs = {0: [], 1: [], 2: []}
            for count in [*runs] * rounds:
                with busy_cores(count):
                    runs[count].append((await rates(STORY, 24 if rates is ours else 12))[1])
            idle, *shared = map(median, runs.values())
            beside = ", ".join(f"{rate:.1f} ({rate / idle:.0%})" for rate in shared)
            print(f"{name}: {idle:.1f} tokens a second idle; beside one and two busy: {beside}")


async def copying():
    async with llama_cpp() as ours, llama_cpp(speculates=False) as plain:
        for name, text in (COPYING | FRESH).items():
            tokens = 120 if name in COPYING else 60
            with_it, without = [(await rates(text, tokens))[1] for rates in (ours, plain)]
            print(f"{name}: {with_it:.1f} tokens a second, {with_it / without:.2f}x {without:.1f}")


async def build(folder):
    async with llama_cpp() as wheel, llama_cpp(PYTHONPATH=folder) as built:
        runs = {wheel: [], built: []}
        for rates in [*runs] * ROUNDS:
            runs[rates].append(await rates(f"{CLAUSES} {STORY}", 32, cache_prompt=False))
    for name, results in zip(("wheel", "built"), runs.values(), strict=True):
        read, written = map(median, zip(*results, strict=True))
        print(f"{name}: {read:.1f} tokens a second read, {written:.1f} written")


def together(topics):
    """Tokens a second over all the clients, from the first token to the last."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    running = [subprocess.Popen([sys.executable, "-c", CLIENT, topic], **pipes) for topic in topics]
    for client in running:
        client.stdout.readline()
    for client in running:
        print(file=client.stdin, flush=True)
    stamps = [float(line) for client in running for line in client.communicate()[0].split()]
    return (len(stamps) - len(topics)) / (max(stamps) - min(stamps))


async def clients():
    topics = [STORY, "Tell a long story about a bakery."]
    runs = [(together(topics[:1]), together(topics)) for _ in range(ROUNDS)]
    one, two = map(median, zip(*runs, strict=True))
    print(f"one client: {one:.1f} tokens a second; two together: {two:.1f}, {two / one:.2f}x")
    await link.stop(cache())
    for call in range(1 + ROUNDS):
        started = time.perf_counter()
        command = [PROGRAM, "reason", f"What is {call + 12} times 7?", "--json", "--verbose"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        seconds = time.perf_counter() - started
        assert json.loads(done.stdout)["answer"]
        calls = sum(map(float, re.findall(r": ([\d.]+) s, \d+ tokens in", done.stderr)))
        print(f"CLI call {call + 1}: {seconds:.2f} s, {seconds - calls:.2f} s outside model calls")


async def memory():
    def show(what, started):
        engine = psutil.Process(link.Folder(cache()).read().pid)
        size = sum(each.memory_info().rss for each in (engine, *engine.children()))
        print(f"{what}: {time.perf_counter() - started:.1f} s, {size / 1e9:.2f} GB in all")

    await link.stop(cache())
    sentences = [f"{number}. {' '.join(CLAUSES.split()[:39])}" for number in range(300)]
    async with real_tools(load=False) as tools:
        started = time.perf_counter()
        await tools.model.chat(Request([Message("user", "Hello")], 1))
        show("load the chat model and answer", started)
        started = time.perf_counter()
        await tools.encoders.embed(sentences)
        show("load, and embed 300 sentences of 40 words", started)
        started = time.perf_counter()
        await tools.encoders.entail(list(zip(sentences[:200], sentences[100:], strict=True)))
        show("load, and judge 200 pairs of them", started)


async def main():
    parts = {part.__name__: part for part in (busy, clients, copying, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--build", help="a folder that holds xllamacpp built for this processor")
    given = parser.parse_args()
    try:
        for name in given.parts:
            await (build(given.build) if name == "build" else parts[name]())
    finally:
        await link.stop(cache())


if __name__ == "__main__":
    anyio.run(main)
