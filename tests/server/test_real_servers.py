"""The protocols against real Ollama and llama.cpp, with the smallest model."""

import pytest

from tests.benchmarks.harness import real_tools
from tests.server.real_servers import llama_cpp, ollama
from thoughtls.server.providers.discovery import local_models
from thoughtls.server.settings import Settings
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message, Request

pytestmark = [pytest.mark.model, pytest.mark.anyio]


@pytest.fixture(scope="module", params=["ollama", "llama.cpp"])
def server(request, small_model, tmp_path_factory):
    is_ollama = request.param == "ollama"
    with (
        ollama(small_model, tmp_path_factory.mktemp("ollama"))
        if is_ollama
        else llama_cpp(small_model) as named
    ):
        yield named


async def test_replies_stream_and_end_as_they_say(server):
    seen = []
    async with real_tools(**server) as tools:
        question = Message("user", "What is the capital of France? Answer in one sentence.")
        reply = await tools.model.chat(Request([question], 100), seen.append)
        cut = await tools.model.chat(Request([Message("user", "Write a long story.")], 8))
    assert ("Paris" in reply.text, reply.complete) == (True, True)
    assert len(seen) > 1
    assert reply.input_tokens > 10
    assert (cut.complete, cut.output_tokens) == (False, 8)


async def test_an_oversized_prompt_is_refused_not_cut(server):
    async with real_tools(**server, context_tokens=2048) as tools:
        with pytest.raises(ModelError, match="context_tokens"):
            await tools.model.chat(Request([Message("user", "word " * 3000)], 8))


async def test_it_is_discovered(server):
    found = await local_models(Settings(local_servers=[server["base_url"].removesuffix("/v1")]))
    assert [(each.provider, each.base_url) for each in found] == [
        (server["provider"], server["base_url"])
    ]


async def test_what_it_says_it_can_do_it_does(server):
    async with real_tools(**server) as tools:
        request = Request(
            [Message("user", "Hello")], 8, grammar='root ::= "Zebra"', probabilities=True
        )
        reply, abilities = await tools.model.chat(request), tools.model.abilities
    assert (reply.text == "Zebra", bool(reply.probabilities)) == (
        abilities.grammar,
        abilities.probabilities,
    )
    assert abilities.slots == (1 if server["provider"] == "ollama" else 2)
