"""Merges each labelled pair of clauses as two documents of one clause.

python -m tests.benchmarks.merge_pairs PAIRS_FILE [--half even|odd] [--list]
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from thoughtls.strategies.merge import merge
from thoughtls.strategies.tools import Source

OUTCOMES = ("folded", "combined", "flagged", "both kept")


async def outcome(pair, tools):
    merged = await merge([Source("a", pair["a"]), Source("b", pair["b"])], tools)
    folded = {entry.source for entry in merged.clauses if entry.fate == "folded"}
    if merged.conflicts:
        return "flagged"
    return ("both kept", "folded", "combined")[len(folded)]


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
    if options.half:
        pairs = pairs[options.half == "odd" :: 2]
    async with real_tools() as tools:
        await measure(pairs, tools, options.list)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--half", choices=["even", "odd"], help="counting lines from zero")
    parser.add_argument("--list", action="store_true")
    anyio.run(main, parser.parse_args())
