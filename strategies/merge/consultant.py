"""The chat model, within an allowance of tokens. What that does not stretch to stays as written."""

import re
from collections.abc import Sequence
from typing import Literal

import anyio

from thoughtls.strategies.choices import MergeDepth
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message, Request, estimate_prompt_tokens, estimate_tokens
from thoughtls.strategies.tools import Tools

_LOCAL_SHARE = {"quick": 0.7, "graph": 10.0}
_LOCAL_TOKENS = {"quick": range(700, 6_000), "graph": range(7_000, 30_000)}
"""A model on this machine may spend that share of the sources' length, within this range."""
_REMOTE_TOKENS = {"quick": 100_000, "graph": 400_000}


class Consultant:
    def __init__(self, tools: Tools, depth: MergeDepth, source_tokens: int) -> None:
        self.failures: list[str] = []
        self.depth, self._tools = depth, tools
        abilities, limits = tools.model.abilities, _LOCAL_TOKENS[depth]
        local = min(max(int(_LOCAL_SHARE[depth] * source_tokens), limits.start), limits.stop)
        self._left = local if abilities.compute_bound else _REMOTE_TOKENS[depth]
        if abilities.small and depth == "quick":
            self._left = 0
        self._slots = anyio.Semaphore(abilities.slots)

    @property
    def has_allowance(self) -> bool:
        return self._left > 0 and not self.failures

    async def agrees(self, question: Literal["contradict", "covers"], one: str, other: str) -> bool:
        prompt = self._tools.prompt
        messages = [
            Message("system", prompt("merge/answer")),
            Message("user", prompt(f"merge/{question}", one=one, other=other)),
        ]
        answer = await self._reply(Request(messages, 3, f"merge {question}"), may_be_cut=True)
        return bool(re.match(r"\W*yes\b", answer, re.IGNORECASE))

    async def draft(self, one: str, other: str, attempt: int, revising: Sequence[str] = ()) -> str:
        """`revising` is an earlier draft, and the words that it lacks. Empty if there is none."""
        prompt = self._tools.prompt
        messages = [
            Message("system", prompt("merge/editor")),
            Message("user", prompt("merge/draft", one=one, other=other)),
        ]
        if revising:
            missing = prompt("merge/refine", missing=", ".join(revising[1:]))
            messages += [Message("assistant", revising[0]), Message("user", missing)]
        request = Request(
            messages,
            estimate_tokens(one + other),
            "merge refine" if revising else "merge draft",
            temperature=0.7 if attempt else 0.0,
            seed=attempt,
            stop=["\n"],
            shared=2,
        )
        return await self._reply(request)

    async def _reply(self, request: Request, may_be_cut: bool = False) -> str:
        """After one failure the rest get no reply, and do not wait out their own retries."""
        async with self._slots:
            cost = estimate_prompt_tokens(request.messages) + request.max_tokens
            if self.failures or cost > self._left:
                return ""
            self._left -= cost
            try:
                reply = await self._tools.model.chat(request)
            except ModelError as error:
                self.failures.append(str(error))
                return ""
        return reply.text.strip() if reply.complete or may_be_cut else ""
