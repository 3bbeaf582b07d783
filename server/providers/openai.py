"""Chat Completions, as OpenAI and the servers compatible with it speak it."""

import math
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from thoughtls.server.providers.connection import Event, is_loopback
from thoughtls.server.providers.embedded.templates import way_to_answer
from thoughtls.server.providers.faults import Rejection
from thoughtls.server.providers.remote import RemoteProvider
from thoughtls.server.providers.transcript import Transcript
from thoughtls.server.settings import Endpoint
from thoughtls.strategies.model import Abilities, Message, OnText, Reply, Request

_OPTIONAL = ("temperature", "seed", "stream_options")
_OTHER_LIMIT_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
# Any other host under azure.com is someone's own machine, or takes a Bearer key.
_AZURE_OPENAI = re.compile(r"\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)\Z")
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
_OLLAMA_PORT = 11434
LLAMA_HEADERS = {"connection": "close"}
"""llama.cpp hangs up after a stream without saying so, and a reused connection then fails."""


class OpenAI(RemoteProvider):
    default_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    path = "/chat/completions"

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._host = urlsplit(self.url).hostname or ""
        self._azure = bool(_AZURE_OPENAI.search(self._host))
        self._llama = self._answers_first = False
        self.thinks = self._azure or self.url == self.default_url
        self.thinks_untagged = False if self.url == self.default_url else None
        self._limit_name = "max_completion_tokens" if self.thinks else "max_tokens"
        self._refused: set[str] = set()

    async def discover(self) -> Abilities:
        if not is_loopback(self.url) and self.url.startswith("https"):
            self.named_model()
            if self._azure or self._host in ("api.openai.com", "openrouter.ai"):
                return Abilities(slots=10)
        elif urlsplit(self.url).port == _OLLAMA_PORT:
            return Abilities(slots=1, context_tokens=4096, compute_bound=True)
        elif abilities := await self._as_llama_cpp():
            return abilities
        listed = await self.connection.probe(f"{self.root}/v1/models", self.headers())
        size = _window_in(listed.get("data"), self.endpoint.model)
        return Abilities(slots=16, context_tokens=size) if size else Abilities(slots=10)

    async def _as_llama_cpp(self) -> Abilities | None:
        match described := await self.connection.probe("/props", self.headers()):
            case {"total_slots": int(slots), "default_generation_settings": {"n_ctx": int(size)}}:
                self._llama = True
                direct = self._answers_first = not await self._template_opens_thinking()
                self.thinks |= not direct
                return Abilities(
                    max(1, slots),
                    size or 4096,
                    grammar=direct,
                    probabilities=direct,
                    blind=described.get("modalities", {}).get("vision") is False,
                )
        return None

    async def _template_opens_thinking(self) -> bool:
        """A grammar would then bind the thinking, and the first token would not be the answer's."""
        body = {"messages": [{"role": "user", "content": "Hi"}], **_NO_THINKING}
        page = await self.connection.probe("/apply-template", self.headers(), body)
        return bool(way_to_answer(str(page.get("prompt"))))

    def headers(self) -> Mapping[str, str]:
        if self._azure:
            return {"api-key": self.connection.key}
        return {**super().headers(), **(LLAMA_HEADERS if self._llama else {})}

    def body(self, request: Request, max_tokens: int) -> Event:
        body: Event = {
            "model": self.endpoint.model,
            "messages": [as_turn(message) for message in request.messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            self._limit_name: max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
        }
        if self._llama:
            body |= _NO_THINKING
        if self._answers_first:
            body["grammar"] = request.grammar
            if request.probabilities:
                body |= {"logprobs": True, "top_logprobs": 20}
        if self._host == "openrouter.ai":
            body["plugins"] = [{"id": "context-compression", "enabled": False}]
        return {k: v for k, v in body.items() if v is not None and k not in self._refused}

    async def attempt(self, request: Request, on_text: OnText | None) -> Reply:
        """Which options a model takes changes too often to list, so its refusals teach us."""
        limit_names_tried = set()
        while True:
            sent, limit_name = self.body(request, 1), self._limit_name
            limit_names_tried.add(limit_name)
            try:
                return await super().attempt(request, on_text)
            except Rejection as rejection:
                named = {name for name in _OPTIONAL if name in sent and name in str(rejection)}
                self._refused |= named
                # Either way round, a server that wants the other name speaks of the newer one.
                other = _OTHER_LIMIT_NAME[limit_name]
                if "max_completion_tokens" in str(rejection) and other not in limit_names_tried:
                    self._limit_name = other
                elif not named:
                    raise

    def read(self, event: Event, transcript: Transcript) -> str:
        if usage := event.get("usage"):
            transcript.input_tokens = int(usage.get("prompt_tokens") or 0)
            transcript.output_tokens = int(usage.get("completion_tokens") or 0)
        choice = (event.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        transcript.add_thinking(delta.get("reasoning") or delta.get("reasoning_content") or "")
        finish = "refusal" if delta.get("refusal") else choice.get("finish_reason")
        # A filter's verdict can follow "stop", but "stop" never undoes one.
        if finish and transcript.finish in (None, "stop"):
            transcript.finish = str(finish)
        if not transcript.probabilities and (
            tokens := (choice.get("logprobs") or {}).get("content")
        ):
            transcript.probabilities = first_token_probabilities(tokens)
        return delta.get("content") or ""


def as_turn(message: Message) -> Event:
    """Text alone stays a string, which is all that some servers take."""
    images = [{"type": "image_url", "image_url": {"url": each.url}} for each in message.images]
    parts = [*images, {"type": "text", "text": message.content}]
    return {"role": message.role, "content": parts if images else message.content}


def first_token_probabilities(tokens: list[Event]) -> dict[str, float]:
    return {each["token"]: math.exp(each["logprob"]) for each in tokens[0]["top_logprobs"]}


def _window_in(models: object, name: str | None) -> int | None:
    """From vLLM's list, where an adapter has no window of its own: it has its parent's."""
    cards = [card for card in models if isinstance(card, dict)] if isinstance(models, list) else []
    sizes = {c.get("id"): size for c in cards if isinstance(size := c.get("max_model_len"), int)}
    parent = next((card.get("parent") for card in cards if card.get("id") == name), None)
    return sizes.get(name) or sizes.get(parent) or min(sizes.values(), default=None)
