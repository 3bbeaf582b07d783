"""Anthropic's Messages API."""

from collections.abc import Mapping

import anyio

from thoughtls.server.providers.connection import Event
from thoughtls.server.providers.remote import RemoteProvider
from thoughtls.server.providers.transcript import Transcript
from thoughtls.server.settings import Endpoint
from thoughtls.strategies.model import (
    Abilities,
    Image,
    Message,
    OnText,
    Reply,
    Request,
    estimate_prompt_tokens,
)

_FINISHES = {
    "end_turn": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
}
_PROMPT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_SHORTEST_CACHED_PREFIX = 1024


class Anthropic(RemoteProvider):
    default_url = "https://api.anthropic.com"
    key_variable = "ANTHROPIC_API_KEY"
    path = "/v1/messages"

    def __init__(self, endpoint: Endpoint) -> None:
        base_url = endpoint.base_url and endpoint.base_url.removesuffix("/v1")
        super().__init__(endpoint.model_copy(update={"base_url": base_url}))
        self.thinks, self.thinks_untagged = True, False
        self._being_cached: dict[tuple[Message, ...], anyio.Event] = {}

    async def discover(self) -> Abilities:
        self.named_model()
        return Abilities(slots=10, context_tokens=200_000)

    def headers(self) -> Mapping[str, str]:
        return {"x-api-key": self.connection.key, "anthropic-version": "2026-10-21"}

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        """A cached prefix can be read only once its first reply streams, so one call leads."""
        prefix = tuple(request.messages[: request.shared])
        if cached := self._being_cached.get(prefix):
            await cached.wait()
        if cached or estimate_prompt_tokens(prefix) < _SHORTEST_CACHED_PREFIX:
            return await super().chat(request, on_text)
        streaming = self._being_cached[prefix] = anyio.Event()

        def lead(text: str) -> None:
            streaming.set()
            if on_text:
                on_text(text)

        try:
            return await super().chat(request, lead)
        finally:
            streaming.set()
            del self._being_cached[prefix]

    def body(self, request: Request, max_tokens: int) -> Event:
        system, messages = [], []
        for count, message in enumerate(request.messages, start=1):
            block: Event = {"type": "text", "text": message.content}
            if count == request.shared:
                block["cache_control"] = {"type": "ephemeral"}
            if message.role == "system":
                system.append(block)
            else:
                blocks = [*map(_image_block, message.images), block]
                messages.append({"role": message.role, "content": blocks})
        body = {"model": self.named_model(), "messages": messages, "max_tokens": max_tokens}
        return body | {"stream": True} | ({"system": system} if system else {})

    def read(self, event: Event, transcript: Transcript) -> str:
        match event:
            case {"type": "message_start", "message": {"usage": usage}}:
                transcript.input_tokens = sum(usage.get(count) or 0 for count in _PROMPT_COUNTS)
            case {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}:
                return str(text)
            case {"type": "content_block_delta", "delta": {"thinking": str(thinking)}}:
                transcript.add_thinking(thinking)
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                transcript.finish = _FINISHES.get(reason, reason)
                transcript.output_tokens = int(event.get("usage", {}).get("output_tokens", 0))
        return ""


def _image_block(image: Image) -> Event:
    source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
    return {"type": "image", "source": source}
