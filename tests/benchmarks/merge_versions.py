"""The merge of versions on real git conflicts, beside git and wiggle, and on long documents.

    python -m tests.benchmarks.merge_versions CONFLICTS.jsonl.xz [--third 0|1|2]...

Each line holds `base`, `ours`, `theirs`, and `merged` as the maintainers resolved it.
"""

import argparse
import json
import lzma
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

COMMAND = str(Path(sys.executable).with_name("thought-ls"))
TOOLS = {
    "git": ["git", "merge-file", "-p", "ours.md", "base.md", "theirs.md"],
    "wiggle": ["wiggle", "--merge", "ours.md", "base.md", "theirs.md"],
    "thought-ls": [COMMAND, "merge", "ours.md", "theirs.md", "--base", "base.md"],
}
OUTCOMES = ("As the maintainers", "But for white space", "Otherwise", "Held back")


def run(tool, versions):
    with tempfile.TemporaryDirectory() as folder:
        for name in ("base", "ours", "theirs"):
            Path(folder, f"{name}.md").write_bytes(versions[name].encode())
        started = time.perf_counter()
        done = subprocess.run(TOOLS[tool], cwd=folder, capture_output=True, check=False)
        seconds = time.perf_counter() - started
    text = done.stdout.decode(errors="replace")
    return None if done.returncode or "thought-ls:conflict" in text else text, seconds


def outcome(text, wanted):
    if text is None:
        return "Held back"
    if text.splitlines() == wanted.splitlines():
        return "As the maintainers"
    return "But for white space" if text.split() == wanted.split() else "Otherwise"


def long_versions(words):
    """Each side edits one paragraph in fifty."""
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("aeioubdklmnrst", k=6)) for _ in range(3000)]

    def sentence():
        return " ".join(chance.choices(vocabulary, k=20)).capitalize() + "."

    base = [" ".join(sentence() for _ in range(3)) for _ in range(words // 60)]
    ours, theirs = (
        [f"{each} {sentence()}" if n % 50 == start else each for n, each in enumerate(base)]
        for start in (0, 25)
    )
    sides = {"base": base, "ours": ours, "theirs": theirs}
    return {name: "\n\n".join(paragraphs) + "\n" for name, paragraphs in sides.items()}


def main(options):
    with lzma.open(options.conflicts, "rt", encoding="utf-8") as lines:
        cases = [json.loads(line) for n, line in enumerate(lines) if n % 3 in options.third]
    print("| " + " | ".join(["Tool", *OUTCOMES, "Seconds, 5,000 words", "50,000 words"]) + " |")
    for tool in TOOLS:
        counts = Counter(outcome(run(tool, case)[0], case["merged"]) for case in cases)
        times = [median(run(tool, long_versions(n))[1] for _ in range(3)) for n in (5000, 50_000)]
        cells = [tool, *(str(counts[each]) for each in OUTCOMES), *(f"{t:.2f}" for t in times)]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conflicts", type=Path)
    parser.add_argument("--third", type=int, action="append")
    arguments = parser.parse_args()
    arguments.third = arguments.third or [0, 1, 2]
    main(arguments)
