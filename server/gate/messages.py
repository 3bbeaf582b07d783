"""A model that no private key reaches, and that sees masks in place of other secrets."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import anyio

from thoughtls.server.gate.keys import private_keys_in
from thoughtls.server.gate.masks import Masks, without_unfinished_mask
from thoughtls.server.gate.secrets import secrets_in
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.model import Abilities, Model, OnText, Reply, Request

_ABOUT_MASKS = (
    "A word that begins with MASKED stands for a real token or password, which is hidden from "
    "you. Treat it as that value, copy it exactly where you need it, and do not remark on it."
)


class Gate:
    """Serves one run. A strategy on this side of it never sees a mask."""

    def __init__(
        self, model: Model, files: Sequence[str], cache_dir: Path, *, is_embedded: bool
    ) -> None:
        """`files` are read whole, since an excerpt may lack what shows a value to be secret."""
        self._model = model
        self._cache_dir = cache_dir
        self._is_embedded = is_embedded
        self._files = files
        self._masks = Masks()
        self._searched: set[str] = set()
        self._invented_keys: set[str] = set()
        self._masking = anyio.Lock()

    @property
    def abilities(self) -> Abilities:
        return self._model.abilities

    @property
    def masked(self) -> int:
        """How many values the model has been kept from seeing."""
        return len(self._masks)

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        if any(private_keys_in(text) - self._invented_keys for text in _texts(request)):
            raise InputError(
                "The text holds a private key, which is never sent to a model. Take the key out."
            )
        sent = request
        if not self._is_embedded:
            async with self._masking:
                sent = await anyio.to_thread.run_sync(self._masked, request, abandon_on_cancel=True)
        if sent is request:
            reply = await self._model.chat(request, on_text)
        else:
            reply = await self._chat_behind_masks(sent, on_text)
        # An example that the model made up is no secret from it when its draft is refined.
        self._invented_keys |= private_keys_in(reply.text)
        return reply

    def _masked(self, request: Request) -> Request:
        """The request itself if it holds no secret."""
        for text in (*self._files, *_texts(request)):
            if text not in self._searched:
                self._masks.learn(secrets_in(text, self._cache_dir))
                self._searched.add(text)
        if not any(map(self._masks.is_needed_in, _texts(request))):
            return request
        put_on = self._masks.put_on
        masked = replace(
            request,
            messages=[replace(each, content=put_on(each.content)) for each in request.messages],
            prefill=put_on(request.prefill),
            grammar=request.grammar and put_on(request.grammar),
        )
        first, *rest = masked.messages
        first = replace(first, content=f"{_ABOUT_MASKS}\n\n{first.content}")
        return replace(masked, messages=[first, *rest])

    async def _chat_behind_masks(self, request: Request, on_text: OnText | None) -> Reply:
        so_far, until = self._masks.take_off_so_far, request.until
        stopped_at = None

        def is_enough(text: str) -> bool:
            nonlocal stopped_at
            stopped_at = text if until and until(so_far(text)) else None
            return stopped_at is not None

        reply = await self._model.chat(
            replace(request, until=is_enough if until else None),
            (lambda text: on_text(so_far(text))) if on_text else None,
        )
        was_cut = not reply.complete or reply.text == stopped_at
        text = without_unfinished_mask(reply.text) if was_cut else reply.text
        return replace(reply, text=self._masks.take_off(text))


def _texts(request: Request) -> list[str]:
    """All of a request that is sent."""
    return [*(each.content for each in request.messages), request.prefill, request.grammar or ""]
