"""`thought-ls doctor`: the settings in force, the local servers, and one real call."""

import time

from thoughtls.server import VERSION, project, settings
from thoughtls.server.commands import Caller
from thoughtls.server.providers.discovery import local_models
from thoughtls.server.providers.session import Session
from thoughtls.strategies.model import Message, Request


async def examine(caller: Caller, call: bool) -> int:
    print(f"thought-ls {VERSION}\n\nSettings (your file is {settings.user_file()})")
    general, origins = settings.load_with_origins(None, caller.layer)
    for name in settings.Settings.model_fields:
        _show(name, getattr(general, name), origins.get(name, "default"))
    for command in settings.COMMANDS:
        own, own_origins = settings.load_with_origins(command, caller.layer)
        for name, origin in own_origins.items():
            if origin != origins.get(name):
                _show(f"{command}.{name}", getattr(own, name), origin)
    for file, style in project.projects_around(caller.folder):
        for name in sorted(style.model_fields_set):
            _show(name, getattr(style, name), str(file))

    print("\nLocal servers")
    found = await local_models(general)
    for each in found:
        print(f"  --provider {each.provider} --base-url {each.base_url} --model {each.model!r}")
    if not found:
        print("  none found")

    provider = caller.pool.provider(general)
    privacy = "text stays on this machine" if provider.local else "text leaves this machine"
    print(f"\nModel\n  {provider.label}: {privacy}", flush=True)
    if call:
        session = await Session.open(caller.pool, general, caller.host)
        started = time.perf_counter()
        reply = await session.chat(Request([Message("user", "Say hello.")], max_tokens=24))
        seconds = time.perf_counter() - started - session.loading_seconds
        abilities = session.abilities
        print(f"  window: {abilities.context_tokens:,} tokens; requests at once: {abilities.slots}")
        print(f"  answered in {seconds:.1f} s: {reply.text.strip()!r}")
    return 0


def _show(name: str, value: object, origin: str) -> None:
    if name.endswith(("api_key", "api_key_command")) and value:
        # The command may hold a secret of its own.
        value = "(set, not shown)"
    elif isinstance(value, list | dict):
        value = ", ".join(value)
    print(f"  {name:<16} {' '.join(str(value or '-').split()):<28} ({origin})")
