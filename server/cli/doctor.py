"""`thought-ls doctor`: the settings in force, the local servers, the cache, and one real call."""

import os
import shlex
import time
from contextlib import suppress
from pathlib import Path

from thoughtls.server import VERSION, project, settings
from thoughtls.server.commands import Caller
from thoughtls.server.providers.discovery import local_models
from thoughtls.server.providers.embedded import link, processor
from thoughtls.server.providers.embedded.downloads import amount
from thoughtls.server.providers.remote import RemoteProvider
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

    _show_cache(general.cache_dir)
    await _show_engine(general)

    provider = caller.pool.provider(general)
    if isinstance(provider, RemoteProvider):
        await provider.locate()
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


async def stop_engine(caller: Caller) -> int:
    stopped = await link.stop(settings.load(None, caller.layer).cache_dir)
    print("The engine has stopped." if stopped else "No engine was running.")
    return 0


def _show_cache(cache: Path) -> None:
    print("\nCached, with the command that removes each (it comes back when needed)")
    folders = [*sorted(cache.glob("models/*/")), cache / "prefixes"]
    sizes = {folder: size for folder in folders if (size := _size(folder))}
    for folder, size in sizes.items():
        remove = f'rmdir /s "{folder}"' if os.name == "nt" else f"rm -r {shlex.quote(str(folder))}"
        print(f"  {amount(size):>7}  {remove}")
    if not sizes:
        print("  nothing")


def _size(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        # A download or the engine may be at work here.
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total


async def _show_engine(general: settings.Settings) -> None:
    print("\nEngine")
    if running := await link.status(general.cache_dir):
        print(f"  process {running['pid']}, with {running['model'] or 'no chat model'} loaded")
        print("  `thought-ls stop` ends it")
    else:
        print("  not running")
    if general.provider == "embedded" and (unused := processor.unused_instructions()):
        print(
            f"  This processor has {' and '.join(unused)}, which the installed llama.cpp ignores."
        )
        print("  To build one that does not, with CMake and a C++ compiler:")
        print(f"    {processor.build_command()}")


def _show(name: str, value: object, origin: str) -> None:
    if name.endswith(("api_key", "api_key_command")) and value:
        # The command may hold a secret of its own.
        value = "(set, not shown)"
    elif isinstance(value, list | dict):
        value = ", ".join(value)
    print(f"  {name:<16} {' '.join(str(value or '-').split()):<28} ({origin})")
