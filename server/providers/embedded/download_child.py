"""The child process that downloads and converts a model, so a cancel or a crash is clean.

The finished folder appears by one rename, so it is either whole or absent.
"""

import errno
import shutil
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
            advice = f"{error}. Free some space, or set cache_dir"
        elif missing and not isinstance(error, LocalEntryNotFoundError):
            advice = f"the hub has no {job['files'][-1]} there. Check the model setting"
        else:
            reason = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
            advice = f"{reason}. Check the network and the model setting, then try again"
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
        _require_space(partial, job["size"] * (1.35 if job["convert_to"] else 1))

        class Reporter(tqdm):  # type: ignore[misc]
            def __init__(self, *arguments: Any, **options: Any) -> None:
                options.pop("name", None)
                super().__init__(*arguments, **options | {"disable": False, "mininterval": 0.3})

            def display(self, *_: Any, **__: Any) -> None:
                send(step="Downloading", fraction=min(1, self.n / job["size"]))

        for name in job["files"]:
            hf_hub_download(job["repository"], name, local_dir=partial, tqdm_class=Reporter)
        if job["convert_to"]:
            from thoughtls.server.providers.embedded.convert import convert

            converted = partial / "converted"
            converted.mkdir(exist_ok=True)
            target = converted / job["convert_to"]
            convert(partial, target, lambda done: send(step="Converting", fraction=done))
            converted.rename(folder)
            shutil.rmtree(partial)
        else:
            partial.rename(folder)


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
