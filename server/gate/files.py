"""The files that never reach a model."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from thoughtls.server.gate.keys import private_keys_in
from thoughtls.server.inputs import Input
from thoughtls.server.project import projects_around
from thoughtls.server.settings import Settings, default_user_file, user_file
from thoughtls.strategies.errors import InputError

_SECRET_NAMES = GitIgnoreSpec.from_lines(
    [
        *(".env", ".env[._0-9-]*", "*.env", ".envrc", ".envrc.*", "!.env.example", "!.env.sample"),
        *("*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
        *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_*_sk", ".ssh/", ".gnupg/"),
        *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials"),
        *(".htpasswd", ".vault-token", ".s3cfg", "*.tfstate", "**/gh/hosts.yml"),
        *("**/.aws/credentials", "**/.cargo/credentials*", "**/.gem/credentials"),
        *("**/.kube/config*", "kubeconfig", "*.kubeconfig", "**/.docker/config.json"),
        *(".dockercfg", "application_default_credentials.json"),
    ]
)
_BACKUP = re.compile(r"\A#|(?:[~#]|\.(?:bak|backup|old|orig|save))+\Z", re.IGNORECASE)


def refuse_private_files(files: Iterable[Input], settings: Settings) -> None:
    for file in files:
        if reason := why_private(file.path, file.text, settings):
            raise InputError(f"{file.name} is never sent to a model: {reason}. Leave it out.")


def why_private(path: Path, text: str, settings: Settings) -> str | None:
    if private_keys_in(text):
        return "it holds a private key"
    everywhere = [_under_any_folder(pattern) for pattern in settings.ignore]
    for spelling in _spellings(path):
        whole = spelling.relative_to(spelling.anchor).as_posix()
        if _SECRET_NAMES.match_file(_folded(whole)):
            return "files of that name hold secrets"
        if any(_is_same_file(spelling, own) for own in (user_file(), default_user_file())):
            return "it holds your settings"
        if _matches(everywhere, whole, "your settings"):
            return "it matches `ignore` in your settings"
        for file, style in projects_around(spelling.parent):
            if _matches(style.ignore, spelling.relative_to(file.parent).as_posix(), str(file)):
                return f"it matches `ignore` in {file}"
    return None


def _spellings(path: Path) -> Iterable[Path]:
    """As named and behind any links, and the file that either is an editor's backup of."""
    named = [path.absolute(), path.resolve()]
    originals = [each.parent / _BACKUP.sub("", each.name) for each in named]
    return dict.fromkeys([*named, *originals])


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return one == other.resolve()


def _under_any_folder(pattern: str) -> str:
    """The user's patterns belong to no project, so there is no root to hold them to."""
    sign, rest = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    if rest.startswith("~/"):
        rest = Path.home().as_posix() + rest[1:]
    rest = re.sub(r"\A(?:\.|[A-Za-z]:)?/", "", rest)
    return f"{sign}**/{rest}" if rest.strip() and not rest.startswith("#") else ""


def _matches(patterns: Sequence[str], path: str, origin: str) -> bool:
    try:
        return GitIgnoreSpec.from_lines(map(_folded, patterns)).match_file(_folded(path))
    except ValueError as error:
        raise InputError(f"Correct `ignore` in {origin}: {error}.") from None


def _folded(name: str) -> str:
    """Some file systems disregard case, and some store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name.casefold())
