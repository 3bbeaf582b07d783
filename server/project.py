"""What a project's `.thought-ls.toml` may say."""

from pathlib import Path

from thoughtls.server.settings import COMMANDS, Settings, Style, read_toml, user_file, validated
from thoughtls.strategies.errors import InputError

PROJECT_FILE = ".thought-ls.toml"


def style_for(folder: Path, settings: Settings) -> Style:
    """The user's style, with each enclosing project's on top."""
    styles = [settings, *(style for _, style in projects_around(folder))]
    return Style.model_construct(
        style_notes="\n".join(style.style_notes for style in styles if style.style_notes),
        prompts={name: text for style in styles for name, text in style.prompts.items()},
    )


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
