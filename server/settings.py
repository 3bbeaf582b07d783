"""Settings, layered weakest first: defaults, user file, variables, editor, flags."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)

from thoughtls.server import released
from thoughtls.server.commands.table import TABLE
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.tools import prompt_names

COMMANDS = tuple(row.name for row in TABLE)
VARIABLE_PREFIX = "THOUGHT_LS_"
EDITOR = "the editor's settings"
"""The origin of an editor's layer."""


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL such as http://localhost:8080/v1")
    if parts.username or parts.password:
        raise ValueError("must not hold credentials; set the API key instead")
    return url.rstrip("/")


def _known_prompts(prompts: dict[str, str]) -> dict[str, str]:
    if unknown := set(prompts) - set(prompt_names()) - released.PROMPTS:
        raise ValueError(f"has no prompt {min(unknown)!r}; there are {', '.join(prompt_names())}")
    return prompts


def _listed(value: str | list[str]) -> list[str]:
    if not isinstance(value, str):
        return value
    return [] if value == "none" else [item.strip() for item in value.split(",")]


Url = Annotated[str, AfterValidator(_checked_url)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


# The descriptions are shown in VS Code; see editors/vscode/generate_settings.py.
class Endpoint(Strict):
    """Which model answers, and how to reach it."""

    provider: Literal["embedded", "openai", "anthropic", "ollama"] = Field(
        default="embedded",
        description="Where the model runs. `openai` is any compatible server, local or hosted.",
    )
    base_url: Url | None = Field(
        default=None,
        description="The server's address, such as `http://localhost:8080/v1`. Text is sent there.",
    )
    model: str | None = Field(default=None, description="The model's name.")
    projector: str | None = Field(
        default=None, description="The GGUF file with which an embedded vision model reads images."
    )
    api_key: SecretStr | None = None
    api_key_command: str | None = Field(
        default=None, description="A command that prints the API key, run when it is first needed."
    )
    concurrency: PositiveInt | None = Field(
        default=None, le=256, description="The most requests to send at once."
    )
    context_tokens: int | None = Field(
        default=None, ge=1024, description="The model's window, if its server does not report it."
    )
    timeout: PositiveFloat = Field(default=120, description="Seconds to wait for a silent model.")
    idle_seconds: PositiveFloat = Field(
        default=600, description="Seconds without a call after which the engine frees its memory."
    )
    threads: PositiveInt | None = Field(default=None, description="Threads for the embedded model.")


class Style(Strict):
    """The settings that a project may hold too."""

    style_notes: str = Field(
        default="", description='How drafts should read, such as "British spelling".'
    )
    prompts: Annotated[dict[str, str], AfterValidator(_known_prompts)] = Field(
        default={}, description="Replacement prompts, by name."
    )
    ignore: Annotated[list[str], BeforeValidator(_listed)] = Field(
        default=[], description="Files that are never sent to a model, as gitignore patterns."
    )


class Settings(Endpoint, Style):
    max_calls: PositiveInt | None = Field(
        default=None, description="The most model calls that one run may make."
    )
    max_tokens: PositiveInt | None = Field(
        default=None, description="The most tokens that one run may use."
    )
    cache_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] = Field(
        default_factory=lambda: platformdirs.user_cache_path("thought-ls"),
        description="The folder for downloaded models and other cached files.",
    )
    local_servers: Annotated[list[Url], BeforeValidator(_listed)] = Field(
        default=[f"http://127.0.0.1:{port}" for port in (11434, 1234, 8080, 9931)],
        description="The addresses at which to look for local models to choose from.",
    )

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint.model_construct(
            **{key: getattr(self, key) for key in Endpoint.model_fields}
        )


class _StoredKeys(Strict):
    """From an editor's keychain. Each serves only the provider and address that it names."""

    api_keys: list[Endpoint] = []


@dataclass(frozen=True)
class Layer:
    origin: str
    values: Mapping[str, Any]


def load(command: str | None = None, *stronger: Layer) -> Settings:
    return load_with_origins(command, *stronger)[0]


def load_with_origins(command: str | None, *stronger: Layer) -> tuple[Settings, dict[str, str]]:
    """The settings for one command, and where each one that is not a default came from."""
    file = user_file()
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    ignored: list[str] = []
    stored: list[Endpoint] = []
    for layer in (Layer(str(file), read_toml(file)), _variables(), *stronger):
        keys = {"api_keys": layer.values.get("api_keys") or []}
        stored += validated(_StoredKeys, keys, layer.origin).api_keys
        for part in _parts(layer, command):
            for key in _left_behind(values, part.values):
                values.pop(key, None)
                origins.pop(key, None)
            values |= part.values
            origins |= dict.fromkeys(part.values, part.origin)
            ignored += _listed(part.values.get("ignore", []))
    # Patterns add up, so that naming one more file never lets another through.
    settings = validated(Settings, values | {"ignore": ignored}, "the settings")
    if settings.provider == "embedded" and settings.base_url:
        raise InputError(
            f"`base_url` is set in {origins['base_url']}, but the provider is the embedded model. "
            "Set `provider` to openai, anthropic or ollama, or remove `base_url`."
        )
    for each in stored:
        if (each.provider, each.base_url) == (settings.provider, settings.base_url):
            settings = settings.model_copy(update={"api_key": each.api_key})
    return settings, origins


def user_file() -> Path:
    named = os.environ.get(VARIABLE_PREFIX + "CONFIG")
    return Path(named) if named else default_user_file()


def default_user_file() -> Path:
    return platformdirs.user_config_path("thought-ls") / "config.toml"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError) as error:
        reason = "it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise InputError(f"Cannot read {path}: {reason}. Correct or remove the file.") from None


Shape = TypeVar("Shape", bound=BaseModel)


def validated(shape: type[Shape], values: object, origin: str) -> Shape:
    """Names the first fault without quoting the value, which may be a key."""
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    name = ".".join(map(str, fault["loc"]))
    # A name in backticks is respelt for the editor, which would be wrong for a fault in a file.
    mark = "`" if origin.startswith(EDITOR) else ""
    if fault["type"] == "extra_forbidden":
        known = [field.alias or key for key, field in shape.model_fields.items()]
        raise InputError(f"Unknown name {name!r} in {origin}. {_suggestion(name, known, mark)}")
    reason = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    reason = {"missing": "is required", "model_type": "should be an object"}.get(
        fault["type"], reason
    )
    raise InputError(f"In {origin}, {mark + name + mark if name else 'the value'} {reason}.")


def _suggestion(name: str, known: list[str], mark: str) -> str:
    if close := get_close_matches(name, known, n=1):
        quote = mark or "'"
        return f"Did you mean {quote}{close[0]}{quote}?"
    return f"The names are {', '.join(mark + each + mark for each in known)}."


def _parts(layer: Layer, command: str | None) -> list[Layer]:
    """The layer's general values, then those for this command. All of it is checked."""
    general = {key: value for key, value in layer.values.items() if value not in (None, "")}
    general.pop("api_keys", None)
    tables = {name: general.pop(name) or {} for name in COMMANDS if name in general}
    validated(Settings, general, layer.origin)
    parts = [Layer(layer.origin, general)]
    for name, table in tables.items():
        origin = f"{layer.origin} [{name}]"
        validated(Endpoint, table, origin)
        if name == command:
            parts.append(Layer(origin, table))
    return parts


def _left_behind(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> list[str]:
    """A key or a model that was set for one endpoint does not follow the user to another."""

    def changes(key: str) -> bool:
        return key in earlier and key in later and earlier[key] != later[key]

    keys = ["api_key", "api_key_command"]
    if changes("provider") or (later.get("provider") == "embedded" and "base_url" in earlier):
        return [*keys, "base_url", "model", "projector", "concurrency", "context_tokens"]
    moves = "provider" in earlier and later.get("base_url") not in (None, earlier.get("base_url"))
    moves = moves or changes("base_url")
    left = keys if moves or any(key in later for key in keys) else []
    return [*left, "projector"] if changes("model") else left


def _variables() -> Layer:
    values: dict[str, Any] = {}
    for variable, value in os.environ.items():
        name = variable.removeprefix(VARIABLE_PREFIX).lower()
        if not variable.startswith(VARIABLE_PREFIX) or name == "config" or not value:
            continue
        command, _, rest = name.partition("_")
        if command in COMMANDS and rest:
            values.setdefault(command, {})[rest] = value
        else:
            values[name] = value
    return Layer(f"the {VARIABLE_PREFIX}* variables", values)
