"""Finds the models on local Ollama, LM Studio and llama.cpp servers."""

from thoughtls.server.providers.connection import Connection
from thoughtls.server.settings import Endpoint, Settings
from thoughtls.strategies.tasks import concurrently


async def local_models(settings: Settings) -> list[Endpoint]:
    found = await concurrently(_models_at, settings.local_servers)
    return [endpoint for endpoints in found for endpoint in endpoints]


async def _models_at(url: str) -> list[Endpoint]:
    connection = Connection(url, timeout=2)
    try:
        # llama.cpp imitates Ollama's model list, but not its version page.
        if "version" in await connection.probe("/api/version"):
            names = _names((await connection.probe("/api/tags")).get("models"), "name")
            return [Endpoint(provider="ollama", base_url=url, model=name) for name in names]
        names = _names((await connection.probe("/v1/models")).get("data"), "id")
        return [Endpoint(provider="openai", base_url=f"{url}/v1", model=name) for name in names]
    finally:
        await connection.close()


def _names(models: object, key: str) -> list[str]:
    listed = models if isinstance(models, list) else []
    return [str(model[key]) for model in listed if isinstance(model, dict) and key in model]
