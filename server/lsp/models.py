"""Says which models the commands use and which could be chosen, without loading any."""

import os
from contextlib import suppress
from typing import Any

from thoughtls.server import settings
from thoughtls.server.lsp.editor import Editor
from thoughtls.server.providers.discovery import local_models
from thoughtls.server.providers.pool import Pool
from thoughtls.server.providers.remote import RemoteProvider
from thoughtls.server.settings import Endpoint, Settings
from thoughtls.strategies.errors import InputError, ThoughtError
from thoughtls.strategies.tasks import concurrently


async def status(editor: Editor, pool: Pool) -> dict[str, Any]:
    reply: dict[str, Any] = {"file": str(settings.user_file())}

    async def of_command(name: str) -> dict[str, Any] | None:
        try:
            model = await _described(settings.load(name, editor.layer()), pool)
        except ThoughtError as error:
            reply["problem"] = editor.worded(str(error))
            return None
        return {"model": model.pop("label"), **model}

    found = zip(settings.COMMANDS, await concurrently(of_command, settings.COMMANDS), strict=True)
    return {"commands": {name: model for name, model in found if model}, **reply}


async def choices(editor: Editor, pool: Pool) -> dict[str, Any]:
    usable = salvaged_settings(editor)
    offered = [
        Settings(**endpoint.model_dump(), cache_dir=usable.cache_dir)
        for endpoint in (Endpoint(), *await local_models(usable))
    ]
    reply = {"choices": await concurrently(lambda each: _described(each, pool), offered)}
    try:
        return {"current": await _described(settings.load(None, editor.layer()), pool), **reply}
    except ThoughtError as error:
        return {"current": None, "problem": editor.worded(str(error)), **reply}


def salvaged_settings(editor: Editor) -> Settings:
    """Where the cache and the local servers are, however broken the other settings may be."""
    names = ("cache_dir", "local_servers")
    in_file: dict[str, Any] = {}
    with suppress(InputError):
        in_file = settings.read_toml(settings.user_file())
    variables = {name: os.environ.get(settings.VARIABLE_PREFIX + name.upper()) for name in names}
    values: dict[str, Any] = {}
    for layer in (in_file, variables, editor.settings):
        for name in names:
            if isinstance(layer, dict) and layer.get(name) not in (None, ""):
                with suppress(InputError):
                    settings.validated(Settings, {name: layer[name]}, "")
                    values[name] = layer[name]
    return Settings(**values)


async def _described(chosen: Settings, pool: Pool) -> dict[str, Any]:
    provider = pool.provider(chosen)
    if isinstance(provider, RemoteProvider):
        # It asks only a server on this machine.
        await provider.locate()
    values = chosen.model_dump(include={"provider", "base_url", "model"}, exclude_none=True)
    return {"label": provider.label, "local": provider.local, "settings": values}
