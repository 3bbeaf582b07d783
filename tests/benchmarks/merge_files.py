"""Whether real files come through a merge with an unrelated note, as either source.

    python -m tests.benchmarks.merge_files FILE...

A `.jsonl` file is taken for many, each in a line's `markdown` field.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import anyio
from markdown_it import MarkdownIt

from tests.benchmarks.harness import real_tools
from tests.strategies.merge.helpers import in_order
from thoughtls.strategies.merge import merge
from thoughtls.strategies.tools import Source

NOTE = Source("zoo.md", "# Zoo\n\n## Feeding\n\nQuokkas nibble leaves.\n")


def sources(path):
    text = path.read_text("utf-8")
    if path.suffix != ".jsonl":
        return [Source(path.name, text)]
    lines = enumerate(text.splitlines(), 1)
    return [Source(f"{number}.md", json.loads(line)["markdown"]) for number, line in lines]


def structure(text):
    tokens = (
        MarkdownIt().enable("table").parse(re.sub(r"\A---\n\w+:.*?\n---\n", "", text, flags=re.S))
    )
    return [(each.type, each.content) for each in tokens if each.type != "inline"]


async def faults(source, tools):
    first, later = await merge([source, NOTE], tools), await merge([NOTE, source], tools)
    if not in_order(source.text.rstrip("\n").split("\n"), first.text.split("\n")):
        yield "lines changed as the spine"
    if not in_order(re.findall(r"\w+", source.text), re.findall(r"\w+", later.text)):
        yield "words changed as a later source"
    if source.name.endswith(".md") and not in_order(structure(source.text), structure(later.text)):
        yield "structure changed as a later source"
    if first.problems or later.problems:
        yield "incomplete"


async def main(paths):
    counts = Counter()
    async with real_tools(load=False) as tools:
        for source in (each for path in paths for each in sources(path) if each.text.strip()):
            counts["files"] += 1
            async for fault in faults(source, tools):
                counts[fault] += 1
                print(f"{source.name}: {fault}", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    anyio.run(main, [*map(Path, sys.argv[1:])])
