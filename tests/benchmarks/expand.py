"""Outline-expand beside one plain call and Skeleton-of-Thought as published.

python -m tests.benchmarks.expand DATA_FOLDER [router] [hosted] [serial] [embedded] [--keep FILE]
"""

import argparse
import json
import random
import re
import time
from pathlib import Path
from statistics import mean, median

import anyio
from rapidfuzz import fuzz

from tests.benchmarks.harness import QuietHost, real_tools
from tests.benchmarks.plots import bars
from tests.mock_server import MockServer, Say
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.expand import Brief, expand
from thoughtls.strategies.expand.router import choose_route
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tasks import concurrently
from thoughtls.strategies.tools import Source, Tools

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
PLAIN = "Write a Markdown document of about 280 words, with section headings and no preamble."
# The published recipe's shape: two worked skeletons, then for each point a fresh prompt that
# repeats the instructions, the question and the skeleton.
SKELETON = """You plan answers. Give only the skeleton of an answer to the question, not its content: a numbered list of 3 to 10 points, each of just 3 to 5 words.

Question: What makes a good park?
Skeleton:
1. Shade and seating.
2. Safe play areas.
3. Clean, level paths.
4. Native planting.

Question: How can a household use less water?
Skeleton:
1. Fix leaking taps.
2. Take shorter showers.
3. Run full loads.
4. Collect rain water.
5. Water at dusk.

Question: {topic}
Skeleton:"""  # noqa: E501
POINT = """You write one point, and only that point, of a longer answer to this question.

{topic}

The skeleton of the answer is

{skeleton}

Continue point {number} alone. Keep it to one or two sentences, and do not go on to any other point.

{point}"""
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


async def ours(topic, model, watch, tokens):
    # Against a simulated server, the length that its sections have.
    length = "normal" if model.abilities.grammar else "long"
    draft = await expand(
        Brief(document=Source("a.md", ""), topic=topic, length=length), Tools(model, None, watch)
    )
    assert draft.complete, draft.problems
    # The title is the topic, which the model did not write.
    return draft.text.partition("\n")[2] if draft.route == "skeleton" else draft.text


async def one_call(topic, model, watch, tokens):
    """Held to the tokens that ours wrote, since a longer reply slows down as it grows."""
    messages = [Message("system", PLAIN), Message("user", topic)]
    request = Request(messages, tokens, temperature=0.3, shared=1, shared_is_public=True)
    return (await model.chat(request, watch.seen)).text


async def published(topic, model, watch, tokens):
    request = Request([Message("user", SKELETON.format(topic=topic))], 150, stop=["Question:"])
    points = re.findall(r"(?m)^\d+\. .*", (await model.chat(request, watch.seen)).text)[:10]

    async def continued(point):
        prompt = POINT.format(
            topic=topic, skeleton="\n".join(points), number=point.split(".")[0], point=point
        )
        return (await model.chat(Request([Message("user", prompt)], 160))).text

    texts = await concurrently(continued, points)
    return "\n\n".join(
        t if t.startswith(p[:-1]) else f"{p} {t}" for p, t in zip(points, texts, strict=True)
    )


async def measure(topic, tools, methods):
    row, tokens = {}, 2000
    for method in methods:
        budget, watch = Budget(tools.model), Stopwatch()
        text = await method(topic, budget, watch, tokens)
        seconds = time.perf_counter() - watch.started
        tokens = budget.usage.output_tokens if method is ours else tokens
        row[method.__name__] = {"text": text, "seconds": seconds, "first": watch.first_text}
    return row


async def batching_gain(tools):
    """The engine's tokens a second with every slot full, over one stream's: the ceiling."""

    async def rate(streams):
        stamps = []
        request = Request([Message("user", "Tell a long story.")], 40)
        await concurrently(
            lambda _: tools.model.chat(request, lambda _: stamps.append(time.perf_counter())),
            range(streams),
        )
        steady = stamps[2 * streams :]
        return (len(steady) - streams) / (steady[-1] - steady[streams - 1])

    return await rate(tools.model.abilities.slots) / await rate(1)


async def embedded(keep, most):
    rows = json.loads(keep.read_text()) if keep and keep.exists() else {}
    if waiting := [topic for topic in TOPICS if topic not in rows][:most]:
        async with real_tools() as tools:
            for system in (ours, one_call):
                # Fills the cache of fixed instructions, as any earlier run would have.
                with anyio.CancelScope() as scope:
                    watch = Stopwatch()
                    watch.seen = lambda *_, scope=scope: scope.cancel()
                    await system("Gardening", tools.model, watch, 1)
            for topic in waiting:
                rows[topic] = await measure(topic, tools, [ours, one_call, published])
                rows[topic]["ceiling"] = await batching_gain(tools)
                if keep:
                    keep.write_text(json.dumps(rows))
    speeds = report("Embedded", list(rows.values()))
    for name in ("one_call", "published"):
        ratios = sorted(speed([row["ours"]]) / speed([row[name]]) for row in rows.values())
        spread = f"{ratios[0]:.2f}x to {ratios[-1]:.2f}x"
        print(f"  over {name} by topic: {spread}, median {median(ratios):.2f}x")
    ceiling = median(row["ceiling"] for row in rows.values())
    print(f"  ceiling (full slots over one stream): {ceiling:.2f}x")
    return speeds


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
    speeds = report(name, rows)
    if not slots:
        ideal = 2 * 0.4 + (8 * 5 + 130) / 50
        over = mean(row["ours"]["seconds"] for row in rows) / ideal - 1
        print(f"  over the skeleton plus the slowest section ({ideal:.2f} s): {over:.1%}")
    return speeds


def report(title, rows):
    print(f"{title}, {len(rows)} topics")
    speeds = {}
    for name in ("ours", "one_call", "published"):
        if not (runs := [row[name] for row in rows if name in row]):
            continue
        speeds[name] = speed(runs)
        print(
            f"  {name:10} {speeds[name]:6.1f} words/s, "
            f"ours is {speeds['ours'] / speeds[name]:.2f}x; "
            f"{mean(map(words, runs)):.0f} words; "
            f"first text {median(run['first'] for run in runs):.2f} s; "
            f"repeated sentences {mean(repetition(run['text']) for run in runs):.1%}; "
            f"chatter in {sum(bool(CHATTER.search(run['text'])) for run in runs)}"
        )
    return speeds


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


def router(data):
    items = [
        json.loads(line) for line in (data / "expand/vicuna-80.jsonl").read_text().splitlines()
    ]
    started = time.perf_counter()
    splits = [choose_route(item["request"]) == "skeleton" for item in items]
    each = (time.perf_counter() - started) / len(items)
    agree = sum(split == item["splits"] for split, item in zip(splits, items, strict=True))
    wrongly = sum(split and not item["splits"] for split, item in zip(splits, items, strict=True))
    print(
        f"Router: {agree} of {len(items)} agree, {wrongly} split wrongly, {each * 1000:.2f} ms each"
    )


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["router", "hosted", "serial", "embedded"])
    parser.add_argument("--keep", type=Path, help="keeps the embedded runs, to resume and to read")
    parser.add_argument("--most", type=int, help="topics to add to the embedded runs this time")
    parser.add_argument("--plot", type=Path)
    given, panels = parser.parse_args(), {}
    if "router" in given.parts:
        router(given.data)
    if "embedded" in given.parts:
        panels["Embedded"] = await embedded(given.keep, given.most)
    if "hosted" in given.parts:
        panels["Hosted (simulated)"] = await simulated("Hosted (simulated)", "openai", None)
    if "serial" in given.parts:
        panels["One at a time (simulated)"] = await simulated(
            "One at a time (simulated)", "ollama", 1
        )
    if given.plot:
        bars(given.plot, panels, "words a second")


if __name__ == "__main__":
    anyio.run(main)
