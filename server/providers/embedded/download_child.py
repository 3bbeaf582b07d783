"""The child process that downloads and converts a model, so a cancel or a crash is clean.

The finished folder appears by one rename, so it is either whole or absent.
"""

import errno
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import (
    EntryNotFoundError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from thoughtls.server.providers.embedded.children import Parent


def main() -> None:
    parent = Parent()
    job, send = parent.job, parent.send
    repository = job["repository"]
    try:
        if job["folder"]:
            _install(job, send)
        send(done=True, size=None if job["folder"] else _size(job))
    except Exception as error:
        full = isinstance(error, OSError) and error.errno in (
            errno.ENOSPC,
            errno.EDQUOT,
            errno.EFBIG,
        )
        missing = isinstance(error, EntryNotFoundError | RepositoryNotFoundError)
        if full:
            advice = f"{error}. Free some space, or set `cache_dir`"
        elif missing and not isinstance(error, LocalEntryNotFoundError):
            advice = f"the hub has no {job['files'][-1]} there. Check `model`"
        else:
            reason = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
            advice = f"{reason}. Check the network and `model`, then try again"
        send(error=f"Cannot download {repository}: {advice}.")


def _size(job: dict[str, Any]) -> int:
    files = [hf_hub_download(job["repository"], name, dry_run=True) for name in job["files"]]
    return sum(file.file_size or 0 for file in files)


def _install(job: dict[str, Any], send: Callable[..., None]) -> None:
    folder = Path(job["folder"])
    partial = folder.with_name(folder.name + ".partial")
    folder.parent.mkdir(parents=True, exist_ok=True)
    send(step="Preparing to download")
    with FileLock(folder.with_name(folder.name + ".lock")):
        if folder.exists():
            return
        _require_space(partial, job["room"] or job["size"])
        meter = _Meter(job["size"], send)
        if job["convert_to"]:
            _download_and_convert(job, partial, meter).rename(folder)
            shutil.rmtree(partial)
        else:
            for name in job["files"]:
                meter.done += _download(job, name, partial, meter).stat().st_size
            partial.rename(folder)


class _Meter:
    """Reports how many of the download's bytes have been through each step, and how fast."""

    def __init__(self, total: int, send: Callable[..., None]) -> None:
        self.done = 0
        """The bytes of the files that are finished."""
        self._total = total
        self._send = send

    def step(self, name: str) -> Callable[[int], None]:
        first: list[tuple[float, int]] = []

        def report(count: int) -> None:
            now, done = time.monotonic(), min(self._total, self.done + count)
            first[:] = first or [(now, done)]
            began, before = first[0]
            is_steady = done > before and now > began + 1
            left = (self._total - done) * (now - began) / (done - before) if is_steady else None
            self._send(step=name, bytes=done, seconds_left=left)

        return report


def _download(job: dict[str, Any], name: str, folder: Path, meter: _Meter) -> Path:
    report = meter.step("Downloading")

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"disable": False, "mininterval": 0.3})

        def display(self, *_: Any, **__: Any) -> None:
            report(self.n)

    return Path(hf_hub_download(job["repository"], name, local_dir=folder, tqdm_class=Reporter))


def _download_and_convert(job: dict[str, Any], partial: Path, meter: _Meter) -> Path:
    from thoughtls.server.providers.embedded.convert import assemble, quantise

    shards = [name for name in job["files"] if name.endswith(".safetensors")]
    for name in job["files"]:
        if name not in shards:
            meter.done += _download(job, name, partial, meter).stat().st_size
    for name in shards:
        # Written last, so it marks a shard that an interrupted run need not fetch again.
        receipt = partial / f"{name}.size"
        if not (receipt.exists() and receipt.read_text()):
            shard = _download(job, name, partial, meter)
            (partial / f"{name}.tensors").mkdir(exist_ok=True)
            quantise(shard, partial / f"{name}.tensors", meter.step("Converting"))
            receipt.write_text(str(shard.stat().st_size))
        (partial / name).unlink(missing_ok=True)
        meter.done += int(receipt.read_text())
    converted = partial / "converted"
    converted.mkdir(exist_ok=True)
    tensors = [partial / f"{name}.tensors" for name in shards]
    assemble(partial, tensors, converted / job["convert_to"])
    return converted


def _require_space(partial: Path, size: float) -> None:
    needed = size - sum(file.stat().st_size for file in partial.rglob("*"))
    free = shutil.disk_usage(partial.parent).free
    if free < needed:
        raise OSError(
            errno.ENOSPC,
            f"it needs {needed / 1e6:,.0f} MB, and {partial.parent} has {free / 1e6:,.0f} free",
        )


if __name__ == "__main__":
    main()
