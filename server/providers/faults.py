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

from thoughtls.server.spelling import KEY_REMEDY
from thoughtls.strategies.errors import ModelError

T = TypeVar("T")
LONGEST_WAIT = 120
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|spend_limit|credit balance")
# Google's details, which may be quoted inside another server's error.
_RETRY_DELAY = re.compile(r"retryDelay[\\\"\s:]+(\d+(?:\.\d+)?)s")
_DAILY_QUOTA = re.compile(r"quotaId[\\\"\s:]+\w*PerDay")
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
    status = _status_in(body) if status == 200 else status
    said = f"{server} answered{'' if status == 200 else f' {status}'}: {detail}"
    if status == 402 or _NO_CREDIT.search(body):
        return ModelError(f"{said}. The account has no credit left: add some, or change provider.")
    if status in (401, 403):
        return ModelError(f"{said}. {KEY_REMEDY}, or check `api_key_command`.")
    if status != 429 and _TOO_LONG.search(body):
        return ModelError(f"{said}. Send less text, or set `context_tokens` to the model's window.")
    if status == 404 or 300 <= status < 400:
        return ModelError(f"{said}. Check `model` and `base_url`.")
    should_retry = headers.get("x-should-retry")
    passing = status in (200, 408, 409, 429) or status >= 500
    if should_retry == "false" or not (passing or should_retry == "true"):
        return Rejection(f"{said}. Check `model` and `provider`.")
    if status == 429 and _DAILY_QUOTA.search(body):
        return ModelError(f"{said}. The quota for the day is used up: wait, or change model.")
    wait = _retry_after(headers, body)
    if wait is not None and wait > LONGEST_WAIT:
        return ModelError(f"{said}. Try again in {wait:.0f} s.")
    if status == 429:
        return PassingFault(f"{said}. Try again later, or lower `concurrency`.", wait, attempts=5)
    return PassingFault(f"{said}. Try again later.", wait)


def _parsed(text: Any) -> Any:
    """Google wraps an error in a list."""
    with suppress(ValueError, TypeError):
        text = json.loads(text)
    return text[0] if isinstance(text, list) and text else text


def _cause(error: Any) -> Any:
    match _parsed(error):
        # OpenRouter's own message says only that the provider behind it failed.
        case {"metadata": {"raw": inner}} if inner:
            return _cause(inner)
        case {"error": inner} if inner:
            return _cause(inner)
        case {"message": message} if message:
            return message
        case other:
            return other


def _detail(body: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in str(_cause(body))[:300])
    return " ".join(printable.split()).rstrip(".") or "no reason given"


def _status_in(body: str) -> int:
    """An error inside a stream may carry the status that came too late for the headers."""
    match _parsed(body):
        case {"error": {"code": int(code)}} if 400 <= code < 600:
            return code
    return 200


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    # Gemini cuts its delay to whole seconds.
    return float(delay[1]) + 1 if (delay := _RETRY_DELAY.search(body)) else None
