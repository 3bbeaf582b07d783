"""The embedded model as a client sees it: downloaded here, and run by the user's engine."""

from dataclasses import asdict
from pathlib import Path

from thoughtls.server.providers.embedded import link
from thoughtls.server.providers.embedded.downloads import DEFAULT_MODEL, Download, locate, parts_of
from thoughtls.server.providers.embedded.templates import BREAK
from thoughtls.server.providers.faults import with_retries
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.openai import first_token_probabilities
from thoughtls.server.providers.transcript import Transcript
from thoughtls.server.settings import Settings
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Abilities, OnText, Reply, Request

_SLOTS = 4
_CONTEXT_TOKENS = 8192
_SMALL_BYTES = 2_600_000_000
"""Four billion parameters, at five bits each."""


class Embedded:
    def __init__(self, settings: Settings) -> None:
        self.label = Path(settings.model or DEFAULT_MODEL).name
        self.local = True
        self._settings = settings
        self._slots = settings.concurrency or _SLOTS
        self._window = settings.context_tokens or _CONTEXT_TOKENS
        self._source = locate(settings.model or DEFAULT_MODEL)
        self._projector = locate(settings.projector, "projector") if settings.projector else None
        self._file = self._path_of(self._source)

    async def abilities(self) -> Abilities:
        return Abilities(
            self._slots,
            self._window,
            compute_bound=True,
            small=self._is_small(),
            grammar=True,
            prefill=True,
            probabilities=True,
            blind=not self._projector,
        )

    async def prepare(self, host: Host) -> None:
        for source in (self._source, self._projector):
            if isinstance(source, Download):
                await source.ensure(self._settings.cache_dir, host)
        running = await link.status(self._settings.cache_dir)
        if not running or running["model"] != str(self._file):
            host.status(f"Loading {self.label}")
        await with_retries(lambda: link.ask(self._settings, self._job("load")))

    async def chat(self, request: Request, on_text: OnText | None = None) -> Reply:
        return await with_retries(lambda: self._attempt(request, on_text))

    async def close(self) -> None:
        """The engine stays for other clients."""

    async def _attempt(self, request: Request, on_text: OnText | None) -> Reply:
        transcript = Transcript(request, on_text)

        def read(event: link.Event) -> bool:
            transcript.input_tokens = event.get("prompt_tokens", transcript.input_tokens)
            transcript.output_tokens = event.get("tokens_predicted")
            if not transcript.probabilities and (tokens := event.get("completion_probabilities")):
                transcript.probabilities = first_token_probabilities(tokens)
            if event.get("stop"):
                transcript.finish = "stop" if event["stop_type"] in ("eos", "word") else "length"
            return transcript.add(event["content"].replace(BREAK, ""))

        sampling = {
            "n_predict": request.max_tokens,
            "temperature": request.temperature,
            "seed": -1 if request.seed is None else request.seed,
            "stop": list(request.stop),
            "repeat_penalty": 1.1 if request.avoid_repeats else 1.0,
            "n_probs": 20 if request.probabilities else 0,
        }
        job = self._job("chat") | {
            "messages": [asdict(message) for message in request.messages],
            "shared": request.shared,
            "shared_is_public": request.shared_is_public,
            "prefill": request.prefill,
            "sampling": sampling | ({"grammar": request.grammar} if request.grammar else {}),
        }
        await link.ask(self._settings, job, read)
        return transcript.reply(link.NAME)

    def _path_of(self, source: Download | Path) -> Path:
        return source if isinstance(source, Path) else source.path(self._settings.cache_dir)

    def _is_small(self) -> bool:
        """The built-in models are. Others go by their files, once those are here."""
        if isinstance(self._source, Download) and self._source.convert_to:
            return True
        files = [self._file.with_name(name) for name in parts_of(self._file.name)]
        return 0 < sum(file.stat().st_size for file in files if file.exists()) < _SMALL_BYTES

    def _job(self, name: str) -> link.Event:
        try:
            modified = self._file.stat().st_mtime_ns
        except OSError as error:
            raise ModelError(f"Cannot read {self._file}: {error.strerror}.") from None
        setup = {
            "model": str(self._file),
            "modified": modified,
            "context_tokens": self._window,
            "slots": self._slots,
            "threads": self._settings.threads,
            "projector": self._projector and str(self._path_of(self._projector)),
        }
        return {"job": name, "setup": setup, "timeout": self._settings.timeout}
