"""Seeded storms of typing, undo, renames, closing, cancel, overlapping runs and model faults."""

import random
import re
import threading
import time
from collections import Counter

import psutil

from tests.lsp_client import Client, span
from tests.mock_server import Raw, Say
from tests.scripts import helpful
from tests.waiting import eventually

INTERLEAVINGS = 1000
EDITORS = 2
AT_ONCE = 12
NAMES = ["Amber", "Birch", "Cedar"]


def faulty(seed):
    chance = random.Random(seed)
    faults = [
        Raw(429, "busy", {"retry-after": 0}),
        Raw(500, "broken", {"retry-after": 0}),
        Raw(200, b"\xff\x00garbage", {"retry-after": 0}),
        Say("LOST half", finish=None),
        Say("LOST stall", gate=threading.Event()),
    ]

    def script(call):
        if chance.random() < 0.12:
            return chance.choices(faults, [4, 4, 4, 1, 1])[0]
        return Say(helpful(call), pace=chance.choice([0, 0.005, 0.02]))

    return script


class Scene:
    """One buffer, and a record of what its user has typed."""

    def __init__(self, client, seed):
        self.client, self.chance = client, random.Random(seed)
        self.line_end = self.chance.choice(["\n", "\r\n"])
        self.own = [f"## {name} 😀" for name in NAMES]
        self.uri = client.open(f"{seed}.md", (self.line_end * 2).join(self.own) + self.line_end)
        self.runs, self.last_typed = [], None
        self.at_heading = None
        """The heading at whose end the cursor was left."""
        steps = [
            self.type_line,
            self.type_in_heading,
            self.type_on,
            self.rename,
            self.undo,
            self.expand,
            self.ask,
            self.cancel,
            self.close,
        ]
        self.steps = [self.expand, *self.chance.choices(steps, [6, 3, 4, 1, 2, 3, 1, 1, 0.5], k=6)]

    def step(self):
        action = self.steps.pop(0)
        if self.uri in self.client.texts:
            action()

    def edit(self, change):
        with self.client.lock:
            before = self.client.texts[self.uri]
            self.last_typed = (self.client.versions[self.uri] + 1, before, list(self.own))
            self.at_heading = None
            lines = before.split(self.line_end)
            change(lines)
            self.client.change(self.uri, self.line_end.join(lines))

    def type_line(self):
        def change(lines):
            self.own.append(f"typed {len(self.own)}")
            lines.insert(self.chance.randrange(len(lines) + 1), self.own[-1])

        self.edit(change)

    def type_in_heading(self):
        def change(lines):
            which = self.chance.randrange(len(NAMES))
            lines[lines.index(self.own[which])] += "é"
            self.own[which] += "é"

        self.edit(change)

    def type_on(self):
        """At the cursor, wherever a draft's landing has left it."""
        with self.client.lock:
            if self.at_heading is None:
                self.at_heading = self.chance.randrange(len(NAMES))
                heading = self.own[self.at_heading]
                end = self.client.texts[self.uri].index(heading) + len(heading)
                self.client.cursors[self.uri] = end
            self.own[self.at_heading] += "x"
            self.client.type(self.uri, "x")

    def rename(self):
        self.uri, self.last_typed = self.client.rename(self.uri, f"{self.uri}.md"), None

    def undo(self):
        with self.client.lock:
            if self.last_typed and self.last_typed[0] == self.client.versions[self.uri]:
                _, text, self.own = self.last_typed
                self.at_heading = None
                self.client.change(self.uri, text)

    def expand(self):
        self.runs.append(self.client.start("outlineExpand", uri=self.uri, range=span(0, 0, 99, 0)))

    def ask(self):
        self.runs.append(
            self.client.start(
                "conciseReason", uri=self.uri, range=span(0, 0, 99, 0), question="Why?"
            )
        )

    def cancel(self):
        self.client.execute("cancel", run=self.chance.choice(self.runs))

    def close(self):
        self.client.close(self.uri)

    def check(self):
        endings = [self.client.ending(run) for run in self.runs]
        assert not [each for each in endings if "Internal error" in each["message"]]
        if self.uri in self.client.texts:
            if self.at_heading is not None:
                self.type_on()
            lines = [line for line in self.client.texts[self.uri].split(self.line_end) if line]
            assert sorted(line for line in lines if not line.startswith("About ")) == sorted(
                self.own
            )
            section = None
            for line in lines:
                section = re.match(r"## (\w+)", line)[1] if line.startswith("## ") else section
                assert not line.startswith("About ") or line.startswith(f"About {section} ")
            bodies = Counter(line.split()[1] for line in lines if line.startswith("About "))
            assert set(bodies.values()) <= {1}
            if endings[0]["state"] == "done":
                assert len(bodies) == len(NAMES)
            self.close()
        return endings[0]["state"]


def test_no_keystroke_is_lost_no_text_misplaced_and_nothing_left_running(mock, tmp_path):
    mock.script = faulty(0)
    env = mock.env() | {"THOUGHT_LS_TIMEOUT": "0.4", "THOUGHT_LS_CONCURRENCY": "64"}
    states, unchecked = Counter(), []
    with Client(tmp_path, env) as one, Client(tmp_path, env, "utf-8") as other:
        for first in range(0, INTERLEAVINGS, AT_ONCE * EDITORS):
            chance = random.Random(first)
            scenes = [Scene((one, other)[n % EDITORS], first + n) for n in range(AT_ONCE * EDITORS)]
            while waiting := [scene for scene in scenes if scene.steps]:
                chance.choice(waiting).step()
                time.sleep(chance.choice([0, 0, 0.003]))
            # A closed buffer's draft waits a moment for a rename, so the next storms go on.
            unchecked.append(scenes)
            if len(unchecked) > 3:
                states.update(scene.check() for scene in unchecked.pop(0))
        states.update(scene.check() for scenes in unchecked for scene in scenes)
        eventually(lambda: not mock.streams)
        for client in (one, other):
            assert "Thought: Cancel" not in client.actions(client.open("end.md", "x"), span(0))
            assert not psutil.Process(client.process.pid).children()
    assert states["done"] > INTERLEAVINGS / 2
    assert states["cancelled"] > 0
