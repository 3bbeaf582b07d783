"""Ollama's native API, which unlike its `/v1` can be told never to cut a prompt."""

import os
from urllib.parse import urlsplit

from thoughtls.server.providers.connection import Event
from thoughtls.server.providers.remote import RemoteProvider
from thoughtls.server.providers.transcript import Transcript
from thoughtls.server.settings import Endpoint
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.model import Abilities, Message, Request

_CONTEXT_TOKENS = 8192


class Ollama(RemoteProvider):
    default_url = "http://127.0.0.1:11434"
    key_variable = "OLLAMA_API_KEY"
    path = "/api/chat"

    def __init__(self, endpoint: Endpoint) -> None:
        url = endpoint.base_url or url_of_host(os.environ.get("OLLAMA_HOST", ""))
        super().__init__(endpoint.model_copy(update={"base_url": url.removesuffix("/v1")}))
        self._must_think = False

    async def discover(self) -> Abilities:
        shown = await self.connection.probe(
            f"{self.root}/api/show", self.headers(), {"model": self.named_model()}
        )
        match shown:
            case {"thinking": {"values": [_, *_] as choices}} if False not in choices and (
                "thinking" in shown.get("capabilities", ())
            ):
                self.thinks = self._must_think = True
            case {"capabilities": [*able]} if "thinking" not in able and (
                "<think>" not in str(shown.get("template"))
            ):
                self.thinks_untagged = False
        blind = "vision" not in shown.get("capabilities", ["vision"])
        return Abilities(slots=1, context_tokens=_CONTEXT_TOKENS, compute_bound=True, blind=blind)

    def body(self, request: Request, max_tokens: int) -> Event:
        options = {
            # The same on every call, since a change reloads the model.
            "num_ctx": self.endpoint.context_tokens or _CONTEXT_TOKENS,
            "num_predict": max_tokens,
            "temperature": request.temperature,
        }
        # A model that ignores the switch thinks in its text. Without it, Ollama sets that apart.
        think = {} if self._must_think or self.thinks_untagged else {"think": False}
        return {
            "model": self.named_model(),
            "messages": [_as_turn(message) for message in request.messages],
            "options": options | ({} if request.seed is None else {"seed": request.seed}),
            **think,
            "truncate": False,
            "shift": False,
        }

    def read(self, event: Event, transcript: Transcript) -> str:
        if event.get("done"):
            transcript.finish = str(event.get("done_reason"))
            transcript.input_tokens = int(event.get("prompt_eval_count", 0))
            transcript.output_tokens = int(event.get("eval_count", 0))
        message = event.get("message") or {}
        transcript.add_thinking(message.get("thinking") or "")
        return message.get("content") or ""


def _as_turn(message: Message) -> Event:
    images = {"images": [each.base64 for each in message.images]} if message.images else {}
    return {"role": message.role, "content": message.content, **images}


def url_of_host(host: str) -> str:
    """Reads OLLAMA_HOST as Ollama does: only a bare host gets port 11434."""
    scheme, explicit, rest = host.strip().rpartition("://")
    if rest.count(":") > 1 and "[" not in rest:
        rest = f"[{rest}]"
    try:
        parts = urlsplit(f"//{rest}")
        port = parts.port or (None if explicit else 11434)
    except ValueError:
        raise InputError(
            "OLLAMA_HOST is not a host or a URL. Correct it, or set `base_url`."
        ) from None
    name = parts.hostname or "0.0.0.0"
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(name, name)
    address = (f"[{name}]" if ":" in name else name) + (f":{port}" if port else "")
    return f"{scheme or 'http'}://{address}{parts.path.rstrip('/')}"
