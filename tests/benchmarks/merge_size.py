"""Time and memory of the merge's own code as the input grows, with a scripted model.

    python -m tests.benchmarks.merge_size [--real-encoders] [--many]

Generated contracts share their clauses: a third word for word, a third with another amount,
and a third not at all. Each size runs in a process of its own. There are two contracts, or
twenty with `--many`.
"""

import random
import resource
import subprocess
import sys
import time
from dataclasses import replace

import anyio

from tests.benchmarks.harness import real_tools
from tests.fakes import scripted_tools
from thoughtls.strategies.merge import merge
from thoughtls.strategies.tools import Source

SIZES = (10_000, 100_000)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


def contract(number, words):
    lines = [f"# Contract {number}"]
    for index in range(words // 21):
        chance = random.Random(index if index % 3 else f"{number} {index}")
        noun = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(6)]
        days = 10 + (number % 3 if index % 3 == 1 else 0)
        if index % 8 == 0:
            lines.append(f"## {''.join(random.Random(-index).choices(SYLLABLES, k=4)).title()}")
        lines.append(
            "The Supplier shall deliver the {} and the {} to the {} of the {} within ".format(*noun)
            + f"{days} days of {noun[4]} {noun[5]}."
        )
    return Source(f"{number}.md", "\n\n".join(lines))


async def measure(words):
    count = 20 if "--many" in sys.argv else 2
    sources = [contract(number, words // count) for number in range(count)]
    tools = scripted_tools(lambda _: "No", small=True)
    async with real_tools(load=False) as real:
        if "--real-encoders" in sys.argv:
            tools = replace(tools, encoders=real.encoders)
            await tools.encoders.embed(["Loads the embedder."])
        started = time.perf_counter()
        merged = await merge(sources, tools, kind="separate")
        seconds = time.perf_counter() - started
    assert merged.complete, merged.problems
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    words = sum(len(source.text.split()) for source in sources)
    print(f"| {words:,} | {len(merged.clauses):,} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    if sys.argv[-1].isdigit():
        anyio.run(measure, int(sys.argv[-1]))
    else:
        print("| Words | Clauses | Seconds | Peak MB |", flush=True)
        for size in SIZES:
            subprocess.run(
                [sys.executable, "-m", __spec__.name, *sys.argv[1:], str(size)], check=True
            )
