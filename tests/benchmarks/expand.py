"""Outline-expand with no sources beside one plain call, and its router.

python -m tests.benchmarks.expand DATA_FOLDER [router] [hosted] [serial] [embedded] [--keep FILE]
"""

import argparse
import json
import random
import re
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

import anyio
from rapidfuzz import fuzz

from tests.benchmarks.harness import QuietHost, real_tools
from tests.mock_server import MockServer, Say
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.expand import Brief, expand
from thoughtls.strategies.expand.router import kind_of
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tasks import concurrently
from thoughtls.strategies.tools import Source

TOPICS = [
    "Incident response policy for a small web shop",
    "How to run a useful retrospective",
    "Guide to choosing a message queue",
    "Data retention policy for a clinic",
    "Ways to cut a cloud bill",
    "Proposal for a four-day work week",
    "Accessibility guidelines for a mobile app",
    "Risks of migrating a monolith to services",
    "Handbook for volunteers at a food bank",
    "Plan for moving an office of fifty people",
]
# Model-written and model-labelled: whether each request splits into independent points.
OTHER_LANGUAGES = {
    "Welche Vor- und Nachteile hat eine Wärmepumpe?": True,
    "Richtlinie für mobiles Arbeiten": True,
    "Schreibe ein Gedicht über den Herbst.": False,
    "Wie viel sind 15 Prozent von 240?": False,
    "Comment réduire le gaspillage dans une cantine ?": True,
    "Rédige un courriel pour reporter la réunion de lundi.": False,
    "Écris une fonction Python qui trie une liste de dates.": False,
    "¿Por qué sube el precio de la vivienda?": True,
    "Eres un pirata. Cuéntame tu mejor día en el mar.": False,
    "Piano di emergenza per una scuola": True,
    "Quem pintou a Mona Lisa?": False,
    "Как подготовиться к собеседованию?": True,
    "Напиши письмо соседу с просьбой не шуметь.": False,
    "远程办公对城市有哪些影响？": True,
    "解方程 2x + 3 = 11": False,
    "新入社員の研修計画": True,
}
PLAIN = "Write a Markdown document of about 280 words, with section headings and no preamble."
CHATTER = re.compile(
    r"(?im)^\W*(sure|certainly|of course|here is|here's|point \d)|let me know|hope this"
)


class Stopwatch(QuietHost):
    """Notes when the first word that the model wrote can be seen."""

    def __init__(self):
        self.started, self.first_text = time.perf_counter(), None

    def preview(self, render):
        if self.first_text is None and len(render().strip().split("\n")) > 1:
            self.seen()

    def seen(self, text=None):
        self.first_text = self.first_text or time.perf_counter() - self.started


async def ours(topic, tools, watch, tokens):
    # Against a simulated server, the length that its sections have.
    length = "normal" if tools.model.abilities.grammar else "long"
    draft = await expand(
        Brief(document=Source("a.md", ""), topic=topic, length=length),
        replace(tools, progress=watch),
    )
    assert draft.complete, draft.problems
    # The title is the topic, which the model did not write.
    return draft.text.partition("\n")[2] if draft.route == "skeleton" else draft.text


async def one_call(topic, tools, watch, tokens):
    """Held to the tokens that ours wrote, since a longer reply slows down as it grows."""
    messages = [Message("system", PLAIN), Message("user", topic)]
    request = Request(messages, tokens, temperature=0.3, shared=1, shared_is_public=True)
    return (await tools.model.chat(request, watch.seen)).text


async def measure(topic, tools, methods):
    row, tokens = {}, 2000
    for method in methods:
        budget, watch = Budget(tools.model), Stopwatch()
        text = await method(topic, replace(tools, model=budget), watch, tokens)
        seconds = time.perf_counter() - watch.started
        tokens = budget.usage.output_tokens if method is ours else tokens
        row[method.__name__] = {"text": text, "seconds": seconds, "first": watch.first_text}
    return row


async def embedded(keep, most):
    rows = json.loads(keep.read_text()) if keep and keep.exists() else {}
    if waiting := [topic for topic in TOPICS if topic not in rows][:most]:
        async with real_tools() as tools:
            await warm_up(tools)
            for topic in waiting:
                rows[topic] = await measure(topic, tools, [ours, one_call])
                if keep:
                    keep.write_text(json.dumps(rows))
    report("Embedded", list(rows.values()))
    ratios = sorted(speed([row["ours"]]) / speed([row["one_call"]]) for row in rows.values())
    print(f"  by topic: {ratios[0]:.2f}x to {ratios[-1]:.2f}x, median {median(ratios):.2f}x")


async def warm_up(tools):
    """Fills the cache of fixed instructions, as any earlier run would have."""
    await kind_of("Gardens", tools)
    await expand(Brief(document=Source("a.md", ""), topic="Gardens", skeleton_only=True), tools)
    await one_call("Gardens", tools, Stopwatch(), 1)


def simulated_reply(call):
    """Eight sections of 110 to 130 tokens, a word a token, whichever way they are asked for."""
    titles = [f"Aspect {name} of it" for name in "ABCDEFGH"]
    sizes = dict(zip(titles, [110, 130, 115, 125, 120, 120, 118, 122], strict=True))

    def body(title):
        chance = random.Random(title)
        return (
            " ".join(
                "".join(chance.choices("abcdefgh", k=5)) for _ in range(sizes[title])
            ).capitalize()
            + "."
        )

    if "List the sections" in call.last:
        text = "\n".join(f"- {title}" for title in titles)
    elif asked := re.search(r'section "(.*)"', call.last):
        text = body(asked[1])
    else:
        text = "\n\n".join(f"## {title}\n\n{body(title)}" for title in titles)
    return Say(text, wait=0.4, pace=1 / 50)


async def simulated(name, provider, slots):
    async def alone(topic, method):
        with MockServer(simulated_reply, slots=slots) as mock:
            url = mock.env(provider)["THOUGHT_LS_BASE_URL"]
            async with real_tools(load=False, provider=provider, base_url=url, model="m") as tools:
                return await measure(topic, tools, [method])

    async def each_topic(method):
        # Single streams mostly sleep, so those overlap, each on a server of its own.
        if method is one_call or slots:
            return await concurrently(lambda topic: alone(topic, method), TOPICS)
        return [await alone(topic, method) for topic in TOPICS]

    rows = [a | b for a, b in zip(await each_topic(ours), await each_topic(one_call), strict=True)]
    report(name, rows)
    if not slots:
        ideal = 2 * 0.4 + (8 * 5 + 130) / 50
        over = mean(row["ours"]["seconds"] for row in rows) / ideal - 1
        print(f"  over the skeleton plus the slowest section ({ideal:.2f} s): {over:.1%}")


def report(title, rows):
    print(f"{title}, {len(rows)} topics")
    speeds = {}
    for name in ("ours", "one_call"):
        runs = [row[name] for row in rows]
        speeds[name] = speed(runs)
        print(
            f"  {name:10} {speeds[name]:6.1f} words/s, "
            f"ours is {speeds['ours'] / speeds[name]:.2f}x; "
            f"{mean(map(words, runs)):.0f} words; "
            f"first text {median(run['first'] for run in runs):.2f} s; "
            f"repeated sentences {mean(repetition(run['text']) for run in runs):.1%}; "
            f"chatter in {sum(bool(CHATTER.search(run['text'])) for run in runs)}"
        )


def words(run):
    return len(re.findall(r"[^\W\d_][\w'’-]*", run["text"]))


def speed(runs):
    return sum(map(words, runs)) / sum(run["seconds"] for run in runs)


def repetition(text):
    """Looser than the product's own filter, which would otherwise score zero by construction."""
    said = [s.lower() for s in re.split(r"(?<=[.!?])\s+|\n", text) if len(s.split()) > 5]
    repeats = sum(
        any(fuzz.token_sort_ratio(s, other) >= 75 for other in said[:n]) for n, s in enumerate(said)
    )
    return repeats / max(1, len(said))


async def router(data, keep, most):
    """The odd lines of the paper's requests are left out: the prompt was built on them."""
    lines = (data / "expand/vicuna-80.jsonl").read_text().splitlines()
    sets = {
        "Vicuna-80, even lines": {x["request"]: x["splits"] for x in map(json.loads, lines[1::2])},
        "Other languages": OTHER_LANGUAGES,
    }
    kinds = json.loads(keep.read_text()) if keep and keep.exists() else {}
    async with real_tools() as tools:
        for request in [each for labels in sets.values() for each in labels if each not in kinds][
            :most
        ]:
            kinds[request] = await kind_of(request, tools)
            if keep:
                keep.write_text(json.dumps(kinds))
    for name, labels in sets.items():
        agree = [(kinds[each] != "whole") == labels[each] for each in labels if each in kinds]
        print(f"Router, {name}: {sum(agree)} of {len(agree)} agree")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["router", "hosted", "serial", "embedded"])
    parser.add_argument("--keep", type=Path, help="keeps the embedded runs, to resume and to read")
    parser.add_argument("--most", type=int, help="items to add to the kept runs this time")
    given = parser.parse_args()
    if "router" in given.parts:
        await router(given.data, given.keep and given.keep.with_suffix(".routes"), given.most)
    if "embedded" in given.parts:
        await embedded(given.keep, given.most)
    if "hosted" in given.parts:
        await simulated("Hosted (simulated)", "openai", None)
    if "serial" in given.parts:
        await simulated("One at a time (simulated)", "ollama", 1)


if __name__ == "__main__":
    anyio.run(main)
