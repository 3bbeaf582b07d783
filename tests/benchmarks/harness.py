"""Real models for the benchmarks, as the settings name them."""

from contextlib import asynccontextmanager

from thoughtls.server import settings
from thoughtls.server.providers.pool import Pool
from thoughtls.server.providers.session import Session
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tools import Tools


class QuietHost:
    def status(self, message, fraction=None):
        pass

    def preview(self, render):
        pass

    def using(self, model, local):
        pass

    async def allow_download(self, question):
        return True

    async def choose(self, question, options):
        return None


@asynccontextmanager
async def real_tools(load=True, **overrides):
    """With `load`, the model is loaded first, so that no timing includes that."""
    pool, host = Pool(), QuietHost()
    try:
        chosen = settings.load(None, settings.Layer("the benchmark", overrides))
        session = await Session.open(pool, chosen, host)
        if load:
            await session.chat(Request([Message("user", "Hello")], max_tokens=1))
        yield Tools(session, session, host)
    finally:
        await pool.close()
