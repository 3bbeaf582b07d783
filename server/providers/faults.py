"""Turns what a server says went wrong into one message, and retries what may pass."""

import json
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import anyio

from thoughtls.strategies.errors import ModelError

T = TypeVar("T")
LONGEST_WAIT = 120
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|spend_limit|credit balance")
_TOO_LONG = re.compile(
    r"exceed_context_size|context_length_exceeded|(context|input) (length|window)"
    r"|prompt is too long|maximum context"
)


class PassingFault(ModelError):
    """Another attempt may work."""

    def __init__(self, message: str, wait: float | None = None, attempts: int = 3) -> None:
        super().__init__(message)
        self.wait = wait
        self.attempts = attempts


class Silence(PassingFault):
    """Nothing came within the timeout."""


class Rejection(ModelError):
    """The server did not accept the request as it was worded."""


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    failures = 0
    while True:
        try:
            return await attempt()
        except PassingFault as fault:
            failures += 1
            if failures >= fault.attempts:
                raise
            backoff = 0.25 * 2**failures * random.uniform(0.75, 1)
            await anyio.sleep(backoff if fault.wait is None else fault.wait)


def fault_for(server: str, status: int, body: str, headers: Mapping[str, str]) -> ModelError:
    """`status` is 200 for an error inside a stream. `body` must hold no key."""
    detail = _detail(body)
    said = f"{server} answered{'' if status == 200 else f' {status}'}: {detail}"
    if status == 402 or _NO_CREDIT.search(body):
        return ModelError(f"{said}. The account has no credit left: add some, or change provider.")
    if status in (401, 403):
        return ModelError(f"{said}. Check THOUGHT_LS_API_KEY or api_key_command.")
    if status != 429 and _TOO_LONG.search(body):
        return ModelError(f"{said}. Send less text, or set context_tokens to the model's window.")
    if status == 404 or 300 <= status < 400:
        return ModelError(f"{said}. Check the model and base_url settings.")
    should_retry = headers.get("x-should-retry")
    passing = status in (200, 408, 409, 429) or status >= 500
    if should_retry == "false" or not (passing or should_retry == "true"):
        return Rejection(f"{said}. Check the model and provider settings.")
    wait = _retry_after(headers)
    if wait is not None and wait > LONGEST_WAIT:
        return ModelError(f"{said}. Try again in {wait:.0f} s.")
    if status == 429:
        return PassingFault(f"{said}. Try again later, or lower concurrency.", wait, attempts=5)
    return PassingFault(f"{said}. Try again later.", wait)


def _detail(body: str) -> str:
    found: Any = body
    with suppress(ValueError):
        found = json.loads(body)
    if isinstance(found, list) and found:
        found = found[0]
    for key in ("error", "message"):
        if isinstance(found, dict):
            found = found.get(key) or found
    printable = "".join(c if c.isprintable() else " " for c in str(found)[:300])
    return " ".join(printable.split()).rstrip(".") or "no reason given"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
