"""Asks the model yes-or-no questions, within an allowance of tokens.

A small model cannot tell a paraphrase from a contradiction, but it does rank pairs of words. So it
is asked about the words that differ, and its answers are read against pairs with known answers.
"""

import re
from math import exp, log
from statistics import mean

import anyio

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message, Reply, Request, estimate_prompt_tokens
from thoughtls.strategies.tasks import concurrently
from thoughtls.strategies.tools import Tools

_KNOWN_SYNONYMS = [("answer", "reply"), ("mend", "restore")]
_KNOWN_OTHERS = [("cash", "cheque"), ("build", "test")]
_LOCAL_SHARE = 0.7
_LOCAL_TOKENS = range(700, 6_000)
"""A model on this machine may read that share of the sources' length, within this range."""
_REMOTE_TOKENS = 100_000


class Allowance:
    """What the tokens do not stretch to stays in its sources' words."""

    def __init__(self, tools: Tools, source_tokens: int) -> None:
        local = min(max(int(_LOCAL_SHARE * source_tokens), _LOCAL_TOKENS.start), _LOCAL_TOKENS.stop)
        self.left = local if tools.model.abilities.compute_bound else _REMOTE_TOKENS

    def spend(self, tokens: int) -> bool:
        affordable = tokens <= self.left
        self.left -= tokens * affordable
        return affordable


class Questions:
    def __init__(self, tools: Tools, allowance: Allowance) -> None:
        self.tools, self.allowance = tools, allowance
        self._answers: dict[str, float] = {}
        self._bar: float | None = None
        self._calibrating = anyio.Lock()
        self._slots = anyio.Semaphore(tools.model.abilities.slots)
        self._failure: ModelError | None = None

    async def chat(self, request: Request) -> Reply:
        """After one failure the rest fail at once, without waiting out their own retries."""
        async with self._slots:
            if self._failure:
                raise self._failure
            try:
                return await self.tools.model.chat(request)
            except ModelError as error:
                self._failure = error
                raise

    async def chance(self, question: str, one: str, other: str) -> float:
        """Of a yes. Zero once the allowance is spent."""
        prompt = self.tools.prompt(f"merge/{question}", one=one, other=other)
        messages = [Message("system", self.tools.prompt("merge/answer")), Message("user", prompt)]
        if prompt not in self._answers and self.allowance.spend(estimate_prompt_tokens(messages)):
            room = 1 if self.tools.model.abilities.probabilities else 4
            request = Request(messages, room, f"merge {question}", probabilities=True)
            self._answers[prompt] = _chance_of_yes(await self.chat(request))
        return self._answers.get(prompt, 0.0)

    async def are_synonyms(self, one: str, other: str) -> bool:
        async with self._calibrating:
            if self._bar is None:
                self._bar = await self._calibrate()
        return self._bar < 1 and await self.chance("synonyms", one, other) >= self._bar

    async def _calibrate(self) -> float:
        """As sure as of known synonyms. Out of reach if the model cannot tell those from others."""
        chances = await concurrently(
            lambda pair: self.chance("synonyms", *pair), _KNOWN_SYNONYMS + _KNOWN_OTHERS
        )
        odds = [log((chance + 0.001) / (1.001 - chance)) for chance in chances]
        yes, no = mean(odds[: len(_KNOWN_SYNONYMS)]), mean(odds[len(_KNOWN_SYNONYMS) :])
        return min(0.5, 1 / (1 + exp(-yes))) if yes > no + 1 else 1.0


def _chance_of_yes(reply: Reply) -> float:
    yes, no = (
        sum(
            chance for token, chance in reply.probabilities.items() if token.strip().lower() == word
        )
        for word in ("yes", "no")
    )
    if yes + no > 0.1:
        return yes / (yes + no)
    return float(bool(re.match(r"\W*yes\b", reply.text, re.IGNORECASE)))
