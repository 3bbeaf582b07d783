"""Merges each labelled pair of clauses as two documents of one clause.

python -m tests.benchmarks.merge_pairs PAIRS_FILE [--third 0|1|2]... [--list]
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from thoughtls.strategies.merge import merge
from thoughtls.strategies.tools import Source

OUTCOMES = ("folded", "flagged", "both kept")


async def outcome(pair, tools):
    merged = await merge([Source("a", pair["a"]), Source("b", pair["b"])], tools, kind="separate")
    if merged.conflicts:
        return "flagged"
    return "folded" if any(entry.fate == "folded" for entry in merged.clauses) else "both kept"


async def measure(pairs, tools, listed):
    counts = {}
    for pair in pairs:
        found = await outcome(pair, tools)
        counts.setdefault(pair["label"], Counter())[found] += 1
        if listed:
            print(pair["label"], found, repr(pair["a"]), repr(pair["b"]), sep=" | ")
    print("| " + " | ".join(["Label", *OUTCOMES]) + " |")
    for label, found in sorted(counts.items()):
        print("| " + " | ".join([label, *(str(found[each]) for each in OUTCOMES)]) + " |")


async def main(options):
    pairs = [json.loads(line) for line in options.pairs.read_text("utf-8").splitlines()]
    pairs = [pair for line, pair in enumerate(pairs) if line % 3 in (options.third or range(3))]
    async with real_tools(load=False) as tools:
        await measure(pairs, tools, options.list)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--third", type=int, action="append", help="of lines counted from zero")
    parser.add_argument("--list", action="store_true")
    anyio.run(main, parser.parse_args())
