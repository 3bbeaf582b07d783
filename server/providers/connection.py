"""HTTP to one model server: streams of JSON events, with a timeout on silence."""

import ipaddress
import json
import ssl
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import urlsplit

import anyio
import httpx
import truststore

from thoughtls.server.providers.faults import PassingFault, Silence, fault_for
from thoughtls.strategies.errors import ModelError

Event = dict[str, Any]
_LONGEST_LINE = 4_000_000
_TIMEOUTS_WITHOUT_TEXT = 5
"""How long pings and thinking can keep a stream alive: ten minutes by default."""


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost"


@dataclass(eq=False)
class _Stream:
    silence: anyio.CancelScope
    no_text: anyio.CancelScope
    queued: bool = True
    """Nothing at all has come yet."""
    has_text: bool = False


class Connection:
    def __init__(self, base_url: str, timeout: float, name: str | None = None) -> None:
        self.name = name or urlsplit(base_url).netloc
        self.key = ""
        """Kept out of every message."""
        self.was_down = False
        """Whether the last probe found the server not started, or still loading."""
        self._timeout = timeout
        self._streams: set[_Stream] = set()
        self._url = httpx.URL(base_url)
        self._client = httpx.AsyncClient(
            trust_env=not is_loopback(base_url),
            verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            timeout=httpx.Timeout(None, connect=15),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=32),
        )

    async def stream(
        self,
        path: str,
        headers: Mapping[str, str],
        body: Event,
        on_event: Callable[[Event], bool],
        text_so_far: Callable[[], str] | None = None,
    ) -> None:
        """Hands over each server-sent or line-delimited event until `on_event` answers True.

        With `text_so_far`, only an event that changes it shows that the reply is advancing.
        """
        now, patience = anyio.current_time(), _TIMEOUTS_WITHOUT_TEXT * self._timeout
        stream = _Stream(
            anyio.CancelScope(deadline=now + self._timeout),
            anyio.CancelScope(deadline=now + patience),
        )

        def handle(event: Event) -> bool:
            before = text_so_far() if text_so_far else None
            is_done = on_event(event)
            if not text_so_far or text_so_far() != before:
                self._advanced(stream)
            return is_done

        self._streams.add(stream)
        try:
            with stream.no_text, stream.silence:
                async with self._client.stream(
                    "POST",
                    self._address(path),
                    headers={"content-type": "application/json", **headers},
                    content=json.dumps(body, ensure_ascii=False).encode(errors="replace"),
                ) as response:
                    if response.status_code != 200:
                        await response.aread()
                        raise self._fault(response, response.text)
                    await self._read(response, stream, handle)
                return
        except httpx.HTTPError as error:
            raise self._unreachable(error) from None
        finally:
            self._streams.discard(stream)
        if stream.no_text.cancelled_caught:
            raise ModelError(
                f"{self.name} sent no text for {patience:g} s. If the model is only slow, raise "
                "`timeout`."
            )
        raise Silence(
            f"{self.name} was silent for {self._timeout:g} s. If the model is only slow, "
            "raise `timeout`.",
            wait=0,
            attempts=2,
        )

    async def fetch(self, path: str, headers: Mapping[str, str], body: Event) -> Event:
        """For a reply that is one JSON object."""
        events: list[Event] = []

        def keep(event: Event) -> bool:
            events.append(event)
            return False

        await self.stream(path, headers, body, keep)
        if not events:
            raise PassingFault(f"{self.name} sent an empty reply. Try again.")
        return events[0]

    async def probe(
        self, path: str, headers: Mapping[str, str] | None = None, body: Event | None = None
    ) -> Event:
        """A page at the server's root, or nothing if it has no such page. A body is posted."""
        with suppress(httpx.HTTPError, ValueError), anyio.move_on_after(2):
            try:
                response = await self._client.request(
                    "POST" if body else "GET", self._url.join(path), headers=headers, json=body
                )
            except httpx.ConnectError:
                self.was_down = True
                raise
            self.was_down = response.status_code == httpx.codes.SERVICE_UNAVAILABLE
            if response.is_success and isinstance(page := response.json(), dict):
                return page
        return {}

    async def close(self) -> None:
        await self._client.aclose()

    def _address(self, path: str) -> httpx.URL:
        # Azure's base URL ends in a query.
        root, mark, query = str(self._url).partition("?")
        return httpx.URL(root.rstrip("/") + path + mark + query)

    async def _read(
        self, response: httpx.Response, stream: _Stream, on_event: Callable[[Event], bool]
    ) -> None:
        unread = b""
        async with aclosing(self._lines(response, stream)) as lines:
            async for line in lines:
                data = line.removeprefix(b"data:").strip()
                if data == b"[DONE]" or line.startswith((b":", b"event:", b"id:", b"retry:")):
                    continue
                try:
                    event = json.loads(data)
                    if event.get("error") or (event.get("x_groq") or {}).get("error"):
                        raise self._fault(response, data.decode())
                    if on_event(event):
                        return
                except (ValueError, TypeError, LookupError, AttributeError):
                    unread = (unread + data)[:4000]
        if unread:
            # Skipping a damaged event could leave a hole in the text.
            raise self._fault(response, unread.decode(errors="replace"))

    async def _lines(self, response: httpx.Response, stream: _Stream) -> AsyncGenerator[bytes]:
        # Not `aiter_lines`, which also splits at U+2028 inside a JSON string.
        rest = b""
        async with aclosing(cast(AsyncGenerator[bytes], response.aiter_bytes())) as chunks:
            async for chunk in chunks:
                self._heard(stream)
                *lines, rest = (rest + chunk).split(b"\n")
                if len(rest) > _LONGEST_LINE:
                    raise ModelError(f"{self.name} does not speak this protocol. Check `base_url`.")
                for line in filter(bytes.strip, lines):
                    yield line
        if rest.strip():
            yield rest

    def _heard(self, speaker: _Stream) -> None:
        """A server that is talking is not stalled, so whatever waits in its queue waits on."""
        deadline = anyio.current_time() + self._timeout
        speaker.silence.deadline = deadline
        for stream in self._streams:
            if stream.queued:
                stream.silence.deadline = deadline
        speaker.queued = False

    def _advanced(self, speaker: _Stream) -> None:
        """Likewise, a stream that has had only pings may be waiting for this one's slot."""
        deadline = anyio.current_time() + _TIMEOUTS_WITHOUT_TEXT * self._timeout
        for stream in self._streams:
            if stream is speaker or not stream.has_text:
                stream.no_text.deadline = deadline
        speaker.has_text = True

    def _fault(self, response: httpx.Response, body: str) -> ModelError:
        return fault_for(self.name, response.status_code, self._redacted(body), response.headers)

    def _unreachable(self, error: httpx.HTTPError) -> ModelError:
        reason = self._redacted(str(error) or type(error).__name__).rstrip(".")
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            message = f"Cannot reach {self.name} ({reason}). Start the server, or check `base_url`."
            return PassingFault(message, attempts=2)
        return PassingFault(f"{self.name} dropped the connection ({reason}). Try again.")

    def _redacted(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text
