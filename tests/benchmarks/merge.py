"""The merge beside one-shot merging, concatenation and the paper's whole-document graph.

    python -m tests.benchmarks.merge DATA_FOLDER [SET ...] [--replies FOLDER] [--plot FILE]

A set is a folder with `documents/` and `key.json`. One-shot replies take minutes, so `--replies`
keeps them, with their timings, for later runs.
"""

import argparse
import json
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import anyio

from tests.benchmarks.harness import real_tools
from tests.benchmarks.merge_scores import concatenate, load_set, score
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.merge import merge
from thoughtls.strategies.model import Message, Request, estimate_tokens

ONE_SHOT = """Merge the documents below into one document. Keep every provision and detail, and say
each thing once. Where the documents disagree, keep every version in one paragraph that starts with
CONFLICT. Reply with the merged document alone."""

SHARES = {
    "Provisions kept": ("kept", "provisions"),
    "Conflicts kept whole": ("whole", "conflicts"),
    "Conflicts flagged": ("flagged", "conflicts"),
    "Flags in the key": ("listed", "flags"),
    "Repeats folded": ("folded", "repeats"),
}


async def clause_by_clause(sources, key, tools):
    model = Budget(tools.model)
    started = time.perf_counter()
    merged = await merge(sources, replace(tools, model=model))
    seconds = time.perf_counter() - started
    assert merged.complete, merged.problems
    flags = [" ".join(version.text for version in each.versions) for each in merged.conflicts]
    tokens = model.usage.input_tokens + model.usage.output_tokens
    return {**score(key, sources, merged.text, flags), "seconds": seconds, "tokens": tokens}


async def one_shot(sources, tools):
    documents = "\n\n".join(f"<document>\n{source.text}\n</document>" for source in sources)
    messages = [Message("user", f"{ONE_SHOT}\n\n{documents}\n\nNow write the merged document.")]
    room = estimate_tokens(documents) * 3 // 4
    # A long request makes the embedded engine reload, which is kept out of the timing.
    await tools.model.chat(Request([Message("user", "Hello")], 7000, until=lambda _: True))
    started = time.perf_counter()
    reply = await tools.model.chat(Request(messages, room))
    return {**vars(reply), "seconds": time.perf_counter() - started}


def whole_document_graph_tokens(read, written):
    """Five drafts, five aggregates of the best three, ten refinements, and each of these scored.

    Replayed with the one-shot reply as every draft. Samples share their prompt, and the scoring
    instructions and scores are left out, all of which favours the graph.
    """
    drafts = read + 5 * written
    aggregates = read + 3 * written + 5 * written
    refinements = read + written + 10 * written
    return drafts + aggregates + refinements + 20 * (read + written)


async def baselines(name, sources, key, tools, replies):
    saved = replies and replies / f"{name}.json"
    reply = json.loads(saved.read_text()) if saved and saved.exists() else None
    reply = reply or await one_shot(sources, tools)
    if saved:
        saved.write_text(json.dumps(reply))
    flags = [each for each in reply["text"].split("\n\n") if "CONFLICT" in each]
    read, written = reply["input_tokens"], reply["output_tokens"]
    cost = {"seconds": reply["seconds"], "tokens": read + written}
    return {
        "one-shot": {**score(key, sources, reply["text"], flags), **cost},
        "concatenation": score(key, sources, concatenate(sources)),
        "whole-document graph": {"tokens": whole_document_graph_tokens(read, written)},
    }


def row(name, method, counts):
    shares = [f"{counts[a]} of {counts[b]}" if counts.get(b) else "" for a, b in SHARES.values()]
    cost = [f"{round(counts[u], 1):,}" if counts.get(u) else "" for u in ("seconds", "tokens")]
    return "| " + " | ".join([name, method, *shares, *cost]) + " |"


def plot(totals, file):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "merge", "font.size": 9})
    measures = [name for name in SHARES if name != "Flags in the key"]
    figure, axes = plt.subplots(figsize=(6.4, 2.6), layout="constrained")
    for offset, method in enumerate(("thought-ls", "one-shot", "concatenation")):
        shares = [100 * totals[method][a] / totals[method][b] for a, b in map(SHARES.get, measures)]
        places = [index + (offset - 1) * 0.27 for index in range(len(measures))]
        axes.bar_label(axes.bar(places, shares, 0.25, label=method), fmt="%.0f")
    axes.set(xticks=range(len(measures)), xticklabels=measures, ylabel="%", ylim=(0, 112))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(file, metadata={"Date": None})


async def main(options):
    names = options.sets or sorted(key.parent.name for key in options.data.glob("*/key.json"))
    sets = {name: load_set(options.data / name) for name in names}
    results = {name: {} for name in names}
    async with real_tools() as tools:
        await tools.encoders.embed(["Loads the embedder."])
        for name in [] if options.baselines_only else names:
            results[name]["thought-ls"] = await clause_by_clause(*sets[name], tools)
        for name in [] if options.no_baselines else names:
            results[name] |= await baselines(name, *sets[name], tools, options.replies)
    print("| " + " | ".join(["Set", "Method", *SHARES, "Seconds", "Tokens"]) + " |")
    totals = {}
    for name, methods in results.items():
        for method, counts in methods.items():
            totals.setdefault(method, Counter()).update(counts)
            print(row(name, method, counts))
    for method, counts in totals.items():
        print(row("All", method, counts))
    if options.plot:
        plot(totals, options.plot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--baselines-only", action="store_true")
    parser.add_argument("--no-baselines", action="store_true")
    parser.add_argument("--plot", type=Path)
    anyio.run(main, parser.parse_args())
