"""What a project's `.thought-ls.toml` may say, and which files never reach a model."""

import re
from pathlib import Path

from pathspec import GitIgnoreSpec

from thoughtls.server.settings import COMMANDS, Settings, Style, read_toml, user_file, validated
from thoughtls.strategies.errors import InputError

PROJECT_FILE = ".thought-ls.toml"
_SECRET_NAMES = GitIgnoreSpec.from_lines(
    [
        *(".env", ".env.*", "*.env", ".envrc", "!.env.example", "!.env.sample"),
        *("*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
        *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".ssh/", ".gnupg/", "**/.aws/credentials"),
        *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"),
    ]
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s*(?:\\n)?\s*[\w+/:-]{8}")


def style_for(folder: Path, settings: Settings) -> Style:
    """The user's style, with each enclosing project's on top."""
    styles = [settings, *(style for _, style in projects_around(folder))]
    return Style.model_construct(
        style_notes="\n".join(style.style_notes for style in styles if style.style_notes),
        prompts={name: text for style in styles for name, text in style.prompts.items()},
    )


def refuse_if_private(name: str, path: Path, text: str, settings: Settings) -> None:
    if reason := why_private(path, text, settings):
        raise InputError(f"{name} is never sent to a model: {reason}. Leave it out.")


def why_private(path: Path, text: str, settings: Settings) -> str | None:
    if _PRIVATE_KEY.search(text):
        return "it holds a private key"
    for spelling in (path.absolute(), path.resolve()):
        whole = spelling.relative_to(spelling.anchor).as_posix()
        if _SECRET_NAMES.match_file(whole.lower()) or spelling == user_file():
            return "files of that name hold secrets"
        if _matches(settings.ignore, whole, "your settings"):
            return "it matches `ignore` in your settings"
        for file, style in projects_around(spelling.parent):
            if _matches(style.ignore, spelling.relative_to(file.parent).as_posix(), str(file)):
                return f"it matches `ignore` in {file}"
    return None


def _matches(patterns: list[str], path: str, origin: str) -> bool:
    try:
        return GitIgnoreSpec.from_lines(patterns).match_file(path)
    except ValueError as error:
        raise InputError(f"Correct `ignore` in {origin}: {error}.") from None


def projects_around(folder: Path) -> list[tuple[Path, Style]]:
    """Outermost first."""
    found = []
    for parent in reversed([folder, *folder.parents]):
        file = parent / PROJECT_FILE
        if not (values := read_toml(file)):
            continue
        if barred := values.keys() & {*Settings.model_fields, *COMMANDS} - {*Style.model_fields}:
            raise InputError(
                f"{file} sets {min(barred)}, but a project may set only style_notes, prompts and "
                f"ignore. Remove it, or move it to {user_file()} if you trust it."
            )
        found.append((file, validated(Style, values, str(file))))
    return found
