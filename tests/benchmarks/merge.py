"""The merge on sets of documents that have a key of provisions, conflicts and repeats.

    python -m tests.benchmarks.merge DATA_FOLDER [SET ...] [--depth quick|graph] [--keep FOLDER]

A set is a folder with `documents/` and `key.json`. `--keep` saves each merge and its report.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from tests.benchmarks.merge_scores import load_set, score
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.merge import merge
from thoughtls.strategies.merge.write.report import report

SHARES = {
    "Provisions kept": ("kept", "provisions"),
    "Conflicts kept whole": ("whole", "conflicts"),
    "Conflicts flagged": ("flagged", "conflicts"),
    "Flags in the key": ("listed", "flags"),
    "Repeats folded": ("folded", "repeats"),
}


async def measure(folder, tools, options):
    sources, key = load_set(folder)
    model = Budget(tools.model)
    started = time.perf_counter()
    merged = await merge(sources, replace(tools, model=model), depth=options.depth, kind="separate")
    seconds = time.perf_counter() - started
    assert merged.complete, merged.problems
    if options.keep:
        text = f"{merged.text}\n\n{report(merged, model.usage)}"
        (options.keep / f"{folder.name}-{options.depth}.md").write_text(text, "utf-8")
    flags = [" ".join(version.text for version in each.versions) for each in merged.conflicts]
    tokens = model.usage.input_tokens + model.usage.output_tokens
    return {**score(key, sources, merged.text, flags), "seconds": seconds, "tokens": tokens}


def row(name, counts):
    shares = [f"{counts[part]} of {counts[whole]}" for part, whole in SHARES.values()]
    return (
        "| "
        + " | ".join([name, *shares, f"{counts['seconds']:.1f}", f"{counts['tokens']:,}"])
        + " |"
    )


async def main(options):
    names = options.sets or sorted(key.parent.name for key in options.data.glob("*/key.json"))
    print("| " + " | ".join(["Set", *SHARES, "Seconds", "Tokens"]) + " |")
    total = Counter()
    async with real_tools(load=options.depth == "graph") as tools:
        await tools.encoders.embed(["Loads the embedder."])
        await tools.encoders.entail([("Loads the model.", "It loads.")])
        for name in names:
            counts = await measure(options.data / name, tools, options)
            total.update(counts)
            print(row(name, counts), flush=True)
    print(row("All", total))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--depth", choices=["quick", "graph"], default="quick")
    parser.add_argument("--keep", type=Path)
    anyio.run(main, parser.parse_args())
