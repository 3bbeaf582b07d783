"""Counts what a run asks of its model, and caps it."""

import logging
import time
from dataclasses import dataclass

from thoughtls.strategies.errors import BudgetError
from thoughtls.strategies.model import Abilities, Model, OnText, Reply, Request

log = logging.getLogger(__name__)


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    def __str__(self) -> str:
        if not self.calls:
            return f"No model calls, {self.seconds:.1f} s"
        calls = "1 call" if self.calls == 1 else f"{self.calls} calls"
        tokens = f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out"
        return f"{calls}, {tokens}, {self.seconds:.1f} s"


class Budget:
    """A model that refuses new calls once a cap is reached. Budgets nest."""

    def __init__(self, model: Model, calls: int | None = None, tokens: int | None = None) -> None:
        self.usage = Usage()
        self._model = model
        self._calls = calls
        self._tokens = tokens

    @property
    def abilities(self) -> Abilities:
        return self._model.abilities

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        usage = self.usage
        if self._calls is not None and usage.calls >= self._calls:
            raise BudgetError(f"The run reached its cap of {self._calls} calls (`max_calls`).")
        if self._tokens is not None and usage.input_tokens + usage.output_tokens >= self._tokens:
            raise BudgetError(f"The run reached its cap of {self._tokens} tokens (`max_tokens`).")
        usage.calls += 1
        started = time.perf_counter()
        reply = await self._model.chat(request, on_text)
        usage.input_tokens += reply.input_tokens
        usage.output_tokens += reply.output_tokens
        log.info(
            "%s: %.2f s, %d tokens in, %d out",
            request.label or "call",
            time.perf_counter() - started,
            reply.input_tokens,
            reply.output_tokens,
        )
        return reply
