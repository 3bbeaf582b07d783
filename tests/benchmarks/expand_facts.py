"""Outline-expand from sources, beside one plain call: facts kept, numbers made up, and time.

python -m tests.benchmarks.expand_facts RESULTS.json [--most N] [--all]
"""

import argparse
import json
import re
import time
import tomllib
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from thoughtls.strategies.expand import Brief, expand
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tools import Source

SOURCES = tomllib.loads(Path(__file__).with_name("expand_sources.toml").read_text())["source"]
PLAIN = (
    "Write the document that is asked for in Markdown, with section headings and no preamble. "
    "Keep every fact of the notes, and add none. Be concise, and write in the request's language."
)
WARM_UP = {"name": "a.md", "topic": "Garden rules", "text": "- gate shuts 6pm"}


async def ours(source, tools):
    notes = [Source(source["name"], source["text"])]
    brief = Brief(document=Source("a.md", ""), topic=source["topic"], sources=notes)
    draft = await expand(brief, tools)
    return {"text": draft.text, "unused": draft.unused, "unsupported": draft.unsupported}


async def one_call(source, tools, tokens=1200):
    asked = f"{source['topic']}\n\nNotes:\n{source['text']}"
    messages = [Message("system", PLAIN), Message("user", asked)]
    reply = await tools.model.chat(Request(messages, tokens, shared=1, shared_is_public=True))
    return {"text": reply.text, "complete": reply.complete}


def lost(source, text):
    """A statement is read with the heading and the list items above it."""
    statements, above = [], {}
    for line in filter(str.strip, text.replace("*", "").split("\n")[1:]):
        depth = -1 if line.startswith("#") else len(line) - len(line.lstrip())
        above = {at: words for at, words in above.items() if at < depth}
        context = " ".join(above.values())
        statements += [
            f"{context} {each}" for each in re.split(r"(?<=[a-z)]{3}\.) (?=[A-Z])", line)
        ]
        above[depth] = line
    return [
        key
        for key in source["keys"]
        if not any(all(re.search(p, s, re.I) for p in key.split(" & ")) for s in statements)
    ]


def new_numbers(source, text):
    """Candidates to read, since 15:00 may stand for 3pm."""
    unnumbered = re.sub(r"(?m)^[#*\s]*\d+(?:\.\d+)*\.? ", "", text)
    return sorted(set(re.findall(r"\d+", unnumbered)) - set(re.findall(r"\d+", source["text"])))


def report(rows):
    sources = [each for each in SOURCES if each["name"] in rows]
    facts = sum(len(each["keys"]) for each in sources)
    for method in ("ours", "one_call"):
        missing = seconds = 0
        for source in sources:
            run = rows[source["name"]][method]
            keys, numbers = lost(source, run["text"]), new_numbers(source, run["text"])
            missing, seconds = missing + len(keys), seconds + run["seconds"]
            print(f"  {source['name']}: {run['seconds']:.0f} s, lost {keys}, new numbers {numbers}")
        print(f"{method}: {facts - missing} of {facts} facts in {seconds:.0f} s")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="keeps the drafts, to resume and to read")
    parser.add_argument("--most", type=int, help="sources to add this time")
    parser.add_argument("--all", action="store_true", help="not only the held-out sources")
    given = parser.parse_args()
    rows = json.loads(given.results.read_text()) if given.results.exists() else {}
    wanted = [each for each in SOURCES if given.all or each.get("held_out")]
    if waiting := [each for each in wanted if each["name"] not in rows][: given.most]:
        async with real_tools() as tools:
            # Loads the encoders and caches the fixed instructions, as any earlier run would have.
            await ours(WARM_UP, tools)
            await one_call(WARM_UP, tools, 1)
            for source in waiting:
                row = {}
                for method in (ours, one_call):
                    started = time.perf_counter()
                    run = await method(source, tools)
                    row[method.__name__] = run | {"seconds": time.perf_counter() - started}
                rows[source["name"]] = row
                given.results.write_text(json.dumps(rows))
    report(rows)


if __name__ == "__main__":
    anyio.run(main)
