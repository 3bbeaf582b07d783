"""Chat Completions, as OpenAI and the servers compatible with it speak it."""

import math
from collections.abc import Mapping
from urllib.parse import urlsplit

from thoughtls.server.providers.connection import Event
from thoughtls.server.providers.faults import Rejection
from thoughtls.server.providers.remote import RemoteProvider
from thoughtls.server.providers.transcript import Transcript
from thoughtls.server.settings import Endpoint
from thoughtls.strategies.model import Abilities, OnText, Reply, Request

_OPTIONAL = ("max_tokens", "temperature", "seed", "stream_options")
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
        self._azure = self._host.endswith((".azure.com", ".azure.us", ".azure.cn"))
        self._llama = False
        self.thinks = self._azure or self.url == self.default_url
        self._refused = {"max_tokens"} if self.thinks else set[str]()

    async def discover(self) -> Abilities:
        if not self.local and self.url.startswith("https"):
            self.named_model()
            return Abilities(slots=10)
        if urlsplit(self.url).port == _OLLAMA_PORT:
            return Abilities(slots=1, context_tokens=4096, compute_bound=True)
        props = await self.connection.probe("/props", self.headers())
        match props:
            case {"total_slots": int(slots), "default_generation_settings": {"n_ctx": int(size)}}:
                self._llama = True
                return Abilities(max(1, slots), size or 4096, grammar=True, probabilities=True)
        match await self.connection.probe("/v1/models", self.headers()):
            case {"data": [{"max_model_len": int(size)}]}:
                return Abilities(slots=16, context_tokens=size)
        return Abilities(slots=10)

    def headers(self) -> Mapping[str, str]:
        if self._azure:
            return {"api-key": self.connection.key}
        return {**super().headers(), **(LLAMA_HEADERS if self._llama else {})}

    def body(self, request: Request, max_tokens: int) -> Event:
        body: Event = {
            "model": self.endpoint.model,
            "messages": [vars(message) for message in request.messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
        }
        if self._llama:
            body["grammar"] = request.grammar
            body["chat_template_kwargs"] = {"enable_thinking": False}
            if request.probabilities:
                body |= {"logprobs": True, "top_logprobs": 20}
        if self._host == "openrouter.ai":
            body["plugins"] = [{"id": "context-compression", "enabled": False}]
        return {k: v for k, v in body.items() if v is not None and k not in self._refused}

    async def attempt(self, request: Request, on_text: OnText | None) -> Reply:
        """Which options a model takes changes too often to list, so its refusals teach us."""
        sent = self.body(request, 1)
        try:
            return await super().attempt(request, on_text)
        except Rejection as rejection:
            named = {option for option in _OPTIONAL if option in sent and option in str(rejection)}
            if "max_completion_tokens" not in str(rejection):
                named.discard("max_tokens")
            if not named:
                raise
            self._refused |= named
        return await self.attempt(request, on_text)

    def read(self, event: Event, transcript: Transcript) -> str:
        if usage := event.get("usage"):
            transcript.input_tokens = int(usage.get("prompt_tokens") or 0)
            transcript.output_tokens = int(usage.get("completion_tokens") or 0)
        choice = (event.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        transcript.thought |= bool(delta.get("reasoning") or delta.get("reasoning_content"))
        finish = "refusal" if delta.get("refusal") else choice.get("finish_reason")
        # A filter's verdict can follow "stop", but "stop" never undoes one.
        if finish and transcript.finish in (None, "stop"):
            transcript.finish = str(finish)
        if not transcript.probabilities and (
            tokens := (choice.get("logprobs") or {}).get("content")
        ):
            transcript.probabilities = first_token_probabilities(tokens)
        return delta.get("content") or ""


def first_token_probabilities(tokens: list[Event]) -> dict[str, float]:
    return {each["token"]: math.exp(each["logprob"]) for each in tokens[0]["top_logprobs"]}
