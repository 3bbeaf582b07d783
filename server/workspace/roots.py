"""Where a project begins. Nothing outside that folder is read."""

import os
import tempfile
from pathlib import Path

import platformdirs

from thoughtls.server.project import PROJECT_FILE

REPOSITORY_MARKS = (".git", ".hg", ".jj", ".svn")
_MANIFESTS = (
    *(PROJECT_FILE, "pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml"),
    *("pom.xml", "settings.gradle", "settings.gradle.kts", "composer.json", "Gemfile"),
)


def root_for(file: Path | None, folder: Path, stay_in_folder: bool) -> Path | None:
    """The file's repository, or else the folder of its manifest, or else `folder`, or its own.

    `folder` is the one that the user works in. There is no root where all kinds of files lie
    together, as in the home folder.
    """
    folder = folder.resolve()
    start = file.parent.resolve() if file else folder
    shared = _shared_folders()
    around: list[Path] = []
    for each in (start, *start.parents):
        if each in shared or each == each.parent:
            break
        around.append(each)
        if stay_in_folder and each == folder:
            break
    repositories = [each for each in around if _has_any(each, REPOSITORY_MARKS)]
    if repositories or (stay_in_folder and folder in around):
        return next(iter(repositories), folder)
    if packages := [each for each in around if _has_any(each, _MANIFESTS)]:
        return packages[0]
    if folder in around:
        return folder
    # The whole of a Python package, from a file deep inside it.
    while around[1:] and _has_any(around[1], ("__init__.py",)):
        del around[0]
    return next(iter(around), None)


def _shared_folders() -> set[Path]:
    home = Path.home().resolve()
    others = (
        *(platformdirs.user_desktop_dir(), platformdirs.user_documents_dir()),
        *(platformdirs.user_downloads_dir(), tempfile.gettempdir(), "/tmp"),
    )
    return {home, *home.parents, *(Path(each).resolve() for each in others)}


def _has_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(folder / name) for name in names)  # noqa: PTH110 (It never raises.)
