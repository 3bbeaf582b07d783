"""What a strategy may ask of a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


IMAGE_TOKENS = 1600
"""About the most that a hosted model makes of one image."""


@dataclass(frozen=True)
class Image:
    media_type: str
    base64: str = field(repr=False)

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class Abilities:
    slots: int = 8
    """Requests that the server works on at once."""
    context_tokens: int = 128_000
    compute_bound: bool = False
    """Whether parallel streams share one processor, so that every token adds to the wait."""
    small: bool = False
    """Known to have only a few billion parameters, so it needs a firm hand and judges poorly."""
    grammar: bool = False
    prefill: bool = False
    probabilities: bool = False
    blind: bool = False
    """Known not to read images. A server that does not say is sent them, and may refuse."""


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    """Of visible text. Providers add room for a model's hidden thinking."""
    label: str = ""
    """Names the call in the latency log, so it holds none of the user's text."""
    temperature: float = 0.0
    seed: int | None = None
    stop: Sequence[str] = ()
    until: Callable[[str], bool] | None = None
    """Sees the text so far. True closes the stream and counts as an intended stop."""
    shared: int = 0
    """How many leading messages other requests start with too."""
    shared_is_public: bool = False
    """The shared messages are fixed instructions, so their cache may be kept on disk."""
    grammar: str | None = None
    """GBNF for the text after the prefill. Ignored without `Abilities.grammar`."""
    prefill: str = ""
    """The reply's start, which `Reply.text` leaves out. Ignored without `Abilities.prefill`."""
    avoid_repeats: bool = False
    """Discourages the loops that small models fall into, where the engine can."""
    probabilities: bool = False
    """Asks for `Reply.probabilities`. Ignored without `Abilities.probabilities`."""

    @property
    def images(self) -> list[Image]:
        return [image for message in self.messages for image in message.images]


@dataclass(frozen=True)
class Reply:
    text: str
    """Without any thinking text."""
    complete: bool = True
    """False if the token limit cut it off. A dropped or filtered reply raises instead."""
    input_tokens: int = 0
    output_tokens: int = 0
    probabilities: Mapping[str, float] = field(default_factory=dict)
    """The likeliest candidates for the first token."""


OnText = Callable[[str], None]
"""Receives all the visible text so far. After a retry it starts again from nothing."""


class Model(Protocol):
    @property
    def abilities(self) -> Abilities: ...

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        """Queues beyond the server's slots, retries passing faults, else raises `ModelError`."""


class Encoders(Protocol):
    """The small local models that read text and write none, whatever the provider."""

    @property
    def downloaded(self) -> bool:
        """Whether using them starts no download."""

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One unit-length row for each text, or `ModelError`."""

    async def entail(self, pairs: Sequence[tuple[str, str]]) -> "NDArray[np.float32]":
        """For each premise and hypothesis, the probabilities of contradiction, entailment, neutral.

        The model was trained on English. A pair too long for it is (0, 0, 1), never cut.
        """


def estimate_tokens(text: str) -> int:
    """On the high side for prose and code. The server's own count has the last word."""
    size = len(text.encode(errors="replace"))
    return (size + 2 * (size - len(text))) // 3 + 1


def estimate_prompt_tokens(messages: Sequence[Message]) -> int:
    return sum(
        estimate_tokens(each.content) + IMAGE_TOKENS * len(each.images) + 5 for each in messages
    )
