"""Which files a model name stands for, and getting them once, with the user's leave."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio

from thoughtls.server.providers.embedded.children import Child
from thoughtls.server.providers.host import Host
from thoughtls.strategies.errors import InputError, ModelError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
_DESCRIPTIONS = ("config.json", "tokenizer_config.json", "tokenizer.json")
_ONE_SHARD = ("model.safetensors",)
_TWO_SHARDS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
# The other files, the megabytes to download, and the most that are on disk at once.
_CHECKPOINTS = {
    DEFAULT_MODEL: (("chat_template.jinja", *_TWO_SHARDS), 6_168, 6_600),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": (_ONE_SHARD, 3_425, 4_500),
    "HuggingFaceTB/SmolLM2-360M-Instruct": (_ONE_SHARD, 726, 970),
    "HuggingFaceTB/SmolLM2-135M-Instruct": (_ONE_SHARD, 271, 370),
    "ibm-granite/granite-3.3-2b-instruct": (_TWO_SHARDS, 5_071, 6_600),
}
_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)[/:]((?:\w[\w.-]*/)*\w[\w.+-]*\.gguf)")
_PART = re.compile(r"(.*)-\d{5}-of-(\d{5})\.gguf")


@dataclass(frozen=True)
class Download:
    repository: str
    files: tuple[str, ...]
    size: int | None = None
    """Known for the built-in models, so that the hub is not contacted before the user agrees."""
    convert_to: str | None = None
    room: int | None = None
    """The disk that it takes meanwhile, if that is not its size."""

    def path(self, cache: Path) -> Path:
        """Of the last file, or of what the files are converted to."""
        return self._folder(cache) / (self.convert_to or self.files[-1])

    async def ensure(self, cache: Path, host: Host) -> Path:
        if not self.path(cache).exists():
            size = self.size or (await self._run(host, folder=None))["size"]
            if not await host.allow_download(self.notice(size)):
                raise ModelError(
                    f"{self.repository} ({amount(size)}) was not downloaded. Agree to the "
                    "download, run `thought-ls doctor` in a terminal, or set another `provider`."
                )
            await self.fetch(cache, host, size)
        return self.path(cache)

    def notice(self, size: int) -> str:
        return (
            f"thought-ls needs {self.repository}, a one-time download of {amount(size)} from "
            "huggingface.co. None of your text is sent."
        )

    async def fetch(self, cache: Path, host: Host, size: int) -> None:
        """For a user who has agreed."""
        await self._run(host, folder=str(self._folder(cache)), size=size)
        if not self.path(cache).exists():
            raise ModelError(f"{self._folder(cache)} is damaged. Delete it, and try again.")

    def _folder(self, cache: Path) -> Path:
        return cache / "models" / f"{self.repository}/{self.files[-1]}".replace("/", "--")

    async def _run(self, host: Host, **job: Any) -> dict[str, Any]:
        child = await Child.start(
            "download_child", vars(self) | job, {"HF_HUB_DISABLE_TELEMETRY": "1"}
        )
        try:
            while "step" in (message := await child.receive()):
                step = f"{message['step']} {self.repository}"
                if (done := message.get("bytes")) is None:
                    host.status(step)
                else:
                    figures = _progress(done, job["size"], message["seconds_left"])
                    host.status(f"{step}: {figures}", done / job["size"])
        finally:
            with anyio.CancelScope(shield=True):
                await child.end()
        if "done" not in message:
            stopped = f"The download of {self.repository} stopped. Try again."
            raise ModelError(message.get("error", stopped))
        return message


def locate(model: str, setting: str = "model") -> Download | Path:
    if model in _CHECKPOINTS:
        files, size, room = _CHECKPOINTS[model]
        return Download(
            model, (*_DESCRIPTIONS, *files), size * 10**6, "model-q4_0.gguf", room * 10**6
        )
    if (path := Path(model).expanduser().absolute()).is_file():
        parts = [path.with_name(name) for name in parts_of(path.name)]
        if missing := [part for part in parts if not part.is_file()]:
            raise InputError(f"{missing[0]} is missing. Put all the model's parts in one folder.")
        return parts[0]
    if on_the_hub := _ON_THE_HUB.fullmatch(model):
        return Download(on_the_hub[1], tuple(reversed(parts_of(on_the_hub[2]))))
    raise InputError(
        f"There is no model file {model}. Set `{setting}` to the path of a GGUF file or to "
        "OWNER/REPOSITORY/FILE.gguf, or set `provider` to what serves this model."
    )


def amount(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def parts_of(name: str) -> list[str]:
    """All the files of a split model. The engine is given the first, and finds the others."""
    if not (part := _PART.fullmatch(name)):
        return [name]
    return [f"{part[1]}-{n + 1:05}-of-{part[2]}.gguf" for n in range(int(part[2]))] or [name]


def _progress(done: int, size: int, seconds_left: float | None) -> str:
    figures = f"{amount(done)} of {amount(size)}, {100 * done // size}%"
    if seconds_left is None:
        return figures
    left = f"{seconds_left / 60:.0f} min" if seconds_left > 90 else f"{seconds_left:.0f} s"
    return f"{figures}, {left} left"
