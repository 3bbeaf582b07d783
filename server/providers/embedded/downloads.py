"""Which files a model name stands for, and getting them once, with the user's leave."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio

from thoughtls.server.providers.embedded.children import Child
from thoughtls.server.providers.host import Host
from thoughtls.strategies.errors import InputError, ModelError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_DESCRIPTIONS = ("config.json", "tokenizer_config.json", "tokenizer.json")
_ONE_SHARD = ("model.safetensors",)
_TWO_SHARDS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
_CHECKPOINTS = {
    DEFAULT_MODEL: (_ONE_SHARD, 3_425_000_000),
    "HuggingFaceTB/SmolLM2-360M-Instruct": (_ONE_SHARD, 726_000_000),
    "HuggingFaceTB/SmolLM2-135M-Instruct": (_ONE_SHARD, 271_000_000),
    "ibm-granite/granite-3.3-2b-instruct": (_TWO_SHARDS, 5_071_000_000),
}
_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)[/:]((?:\w[\w.-]*/)*\w[\w.+-]*\.gguf)")


@dataclass(frozen=True)
class Download:
    repository: str
    files: tuple[str, ...]
    size: int | None = None
    """Known for the built-in models, so that the hub is not contacted before the user agrees."""
    convert_to: str | None = None

    def path(self, cache: Path) -> Path:
        """Of the last file, or of what the files are converted to."""
        return self._folder(cache) / (self.convert_to or self.files[-1])

    async def ensure(self, cache: Path, host: Host) -> Path:
        if not self.path(cache).exists():
            size = self.size or (await self._run(host, folder=None))["size"]
            amount = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
            question = (
                f"thought-ls needs {self.repository}, a one-time download of {amount} from "
                "huggingface.co. None of your text is sent."
            )
            if not await host.allow_download(question):
                raise ModelError(
                    f"{self.repository} ({amount}) was not downloaded. Agree to the download, run "
                    "`thought-ls doctor` in a terminal, or set another provider."
                )
            await self._run(host, folder=str(self._folder(cache)), size=size)
            if not self.path(cache).exists():
                raise ModelError(f"{self._folder(cache)} is damaged. Delete it, and try again.")
        return self.path(cache)

    def _folder(self, cache: Path) -> Path:
        return cache / "models" / f"{self.repository}/{self.files[-1]}".replace("/", "--")

    async def _run(self, host: Host, **job: Any) -> dict[str, Any]:
        child = await Child.start(
            "download_child", vars(self) | job, {"HF_HUB_DISABLE_TELEMETRY": "1"}
        )
        try:
            while "step" in (message := await child.receive()):
                host.status(f"{message['step']} {self.repository}", message.get("fraction"))
        finally:
            with anyio.CancelScope(shield=True):
                await child.end()
        if "done" not in message:
            stopped = f"The download of {self.repository} stopped. Try again."
            raise ModelError(message.get("error", stopped))
        return message


def locate(model: str) -> Download | Path:
    if model in _CHECKPOINTS:
        shards, size = _CHECKPOINTS[model]
        return Download(model, (*_DESCRIPTIONS, *shards), size, "model-q4_0.gguf")
    if (path := Path(model).expanduser()).is_file():
        return path.absolute()
    if on_the_hub := _ON_THE_HUB.fullmatch(model):
        return Download(on_the_hub[1], (on_the_hub[2],))
    raise InputError(
        f"There is no model file {model}. Set model to the path of a GGUF file or to "
        "OWNER/REPOSITORY/FILE.gguf, or set the provider that serves this model."
    )
