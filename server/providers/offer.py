"""Before the default model is downloaded, offers the models that the machine already serves."""

from pathlib import Path

from thoughtls.server.providers.discovery import local_models
from thoughtls.server.providers.embedded.downloads import DEFAULT_MODEL, amount, locate
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.pool import Pool
from thoughtls.server.providers.remote import RemoteProvider
from thoughtls.server.settings import Endpoint, Settings, user_file

_MOST_OFFERS = 5


async def offer_before_download(pool: Pool, settings: Settings, host: Host) -> None:
    default = locate(DEFAULT_MODEL)
    assert not isinstance(default, Path) and default.size
    has_chosen = settings.provider != "embedded" or settings.model or pool.in_place_of_default
    if has_chosen or default.path(settings.cache_dir).exists():
        return
    served = await local_models(settings)
    if not (found := [each for each in served if await _chats_here(each, pool)][:_MOST_OFFERS]):
        return
    question = (
        f"thought-ls can use a model that this machine already serves, or download {DEFAULT_MODEL} "
        f"from huggingface.co. To keep a choice, set provider, base_url and model in {user_file()}."
    )
    options = [f"Use {each.model} ({each.provider}, {each.base_url})" for each in found]
    choice = await host.choose(question, [*options, f"Download {amount(default.size)}"])
    if choice == len(found):
        await default.fetch(settings.cache_dir, host, default.size)
    elif choice is not None:
        pool.in_place_of_default = found[choice]


async def _chats_here(endpoint: Endpoint, pool: Pool) -> bool:
    """Servers list embedders too, and Ollama lists models that run in its cloud."""
    name = (endpoint.model or "").lower()
    if not name.isprintable() or "embed" in name:
        return False
    provider = pool.provider(Settings(**endpoint.model_dump()))
    assert isinstance(provider, RemoteProvider)
    await provider.locate()
    return provider.local
