"""Scripted stand-ins for what a strategy is handed."""

import re
import zlib
from inspect import isawaitable

import anyio
import numpy as np

from thoughtls.strategies.model import Abilities, Reply
from thoughtls.strategies.tools import Tools


class ScriptedModel:
    """Answers with `script(request)`: a string or a Reply, now or awaited. It may raise."""

    def __init__(self, script, **abilities):
        self.script = script
        self.abilities = Abilities(**abilities)
        self.requests = []

    async def chat(self, request, on_text=None):
        self.requests.append(request)
        await anyio.lowlevel.checkpoint()
        reply = self.script(request)
        reply = await reply if isawaitable(reply) else reply
        if isinstance(reply, str):
            reply = Reply(reply, input_tokens=100, output_tokens=len(reply.split()))
        for word in re.finditer(r"\S+|\s+", reply.text):
            so_far = reply.text[: word.end()]
            if on_text:
                on_text(so_far)
            if request.until and request.until(so_far):
                return Reply(so_far, input_tokens=100, output_tokens=len(so_far.split()))
        return reply


class WordEncoders:
    """Texts are as close as the words that they share."""

    downloaded = True

    async def embed(self, texts):
        rows = np.full((len(texts), 384), 1e-6, np.float32)
        for row, text in zip(rows, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                row[zlib.crc32(word.encode()) % 384] += 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    async def entail(self, pairs):
        """Entailed when every word of the hypothesis is in the premise, else neutral."""
        rows = np.zeros((len(pairs), 3), np.float32)
        for row, pair in zip(rows, pairs, strict=True):
            premise, hypothesis = (set(re.findall(r"\w+", text.lower())) for text in pair)
            row[1 if hypothesis <= premise else 2] = 1
        return rows


class RecordedProgress:
    def __init__(self):
        self.statuses = []
        self.render = lambda: ""

    def status(self, message, fraction=None):
        self.statuses.append(message)

    def preview(self, render):
        self.render = render


def scripted_tools(script, **abilities):
    return Tools(ScriptedModel(script, **abilities), WordEncoders(), RecordedProgress())
