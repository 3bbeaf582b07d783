"""Before the default model is downloaded, offers the models that the machine already serves."""

from pathlib import Path

from thoughtls.server.providers.discovery import local_models
from thoughtls.server.providers.embedded.downloads import DEFAULT_MODEL, amount, locate
from thoughtls.server.providers.host import Host
from thoughtls.server.providers.pool import Pool
from thoughtls.server.settings import Endpoint, Settings, user_file

_MOST_OFFERS = 5


async def offer_before_download(pool: Pool, settings: Settings, host: Host) -> None:
    default = locate(DEFAULT_MODEL)
    assert not isinstance(default, Path) and default.size
    has_chosen = settings.provider != "embedded" or settings.model or pool.in_place_of_default
    if has_chosen or default.path(settings.cache_dir).exists():
        return
    if not (found := list(filter(_chats_here, await local_models(settings)))[:_MOST_OFFERS]):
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


def _chats_here(endpoint: Endpoint) -> bool:
    """Servers list embedders too, and Ollama lists models that run in its cloud."""
    name = (endpoint.model or "").lower()
    return name.isprintable() and "embed" not in name and not name.endswith("cloud")
