"""Whether pairs of real NDAs have their different governing laws and terms flagged.

    python -m tests.benchmarks.merge_ndas FOLDER NAME NAME... [--list]

The folder holds NAME.txt for each, and `labels.json` with each one's `jurisdiction` and `term`.
Every pair of the named NDAs is merged. `--list` prints each flag, to be read.
"""

import argparse
import json
import re
import time
from itertools import combinations
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from thoughtls.strategies.merge import merge
from thoughtls.strategies.merge.read.wording import wording_of
from thoughtls.strategies.text.languages import language_named
from thoughtls.strategies.tools import Source


def letters(text):
    return re.sub(r"[\W_]", "", text.lower())


def periods(text):
    return wording_of(text.replace("_", " "), language_named("English")).amounts("period")


QUESTIONS = {
    "jurisdiction": lambda label, text: letters(label) in letters(text),
    "term": lambda label, text: periods(label) <= periods(text),
}


async def main(options):
    labels = json.loads((options.folder / "labels.json").read_text("utf-8"))
    found, flags, seconds = {question: [] for question in QUESTIONS}, [], []
    async with real_tools(load=False) as tools:
        for pair in combinations(options.names, 2):
            files = [options.folder / f"{name}.txt" for name in pair]
            started = time.perf_counter()
            merged = await merge([Source(f.name, f.read_text("utf-8")) for f in files], tools)
            seconds.append(time.perf_counter() - started)
            assert merged.complete, merged.problems
            conflicts = [[version.text for version in each.versions] for each in merged.conflicts]
            flags.append(len(conflicts))
            for question, holds in QUESTIONS.items():
                answers = [labels[name][question] for name in pair]
                if not holds(*answers):
                    found[question].append(
                        any(all(map(holds, answers, each)) for each in conflicts)
                    )
            for texts in conflicts if options.list else ():
                print(*pair, *texts, sep="\n    ", flush=True)
    for question, flagged in found.items():
        print(f"{question}: {sum(flagged)} of {len(flagged)} flagged")
    print(f"{sum(flags)} flags in {len(flags)} pairs, at most {max(flags)}")
    print(f"at most {max(seconds):.1f} s a pair")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--list", action="store_true")
    anyio.run(main, parser.parse_args())
