"""The remote providers, against a scripted server."""

import json
import socket
import threading
import time
from contextlib import asynccontextmanager

import pytest

from tests.benchmarks.harness import real_tools
from tests.mock_server import MockServer, Raw, Say, sse
from thoughtls.server.providers.connection import Connection
from thoughtls.server.providers.ollama import url_of_host
from thoughtls.server.providers.openai import OpenAI
from thoughtls.server.settings import Endpoint, Layer, load
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.errors import BudgetError, InputError, ModelError
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tasks import concurrently

pytestmark = pytest.mark.anyio
each_provider = pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama"])
STOP = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


def asking(text="Hi", max_tokens=2, **options):
    return Request([Message("system", "Be brief."), Message("user", text)], max_tokens, **options)


def says(text):
    return {"choices": [{"delta": {"content": text}}]}


def in_turn(*replies):
    queue = list(replies)
    return lambda call: queue.pop(0) if len(queue) > 1 else queue[0]


def google_quota(period, delay):
    details = [
        {"violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    return json.dumps([{"error": {"code": 429, "message": "Quota", "details": details}}], indent=2)


def routed(raw):
    """OpenRouter's error for one of the provider behind it."""
    return {"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}}


@asynccontextmanager
async def model_of(mock, provider="openai", **settings):
    named = {
        "provider": provider,
        "base_url": mock.env(provider)["THOUGHT_LS_BASE_URL"],
        "model": "m",
    }
    async with real_tools(load=False, **named | settings) as tools:
        yield tools.model


async def chat(mock, request=None, provider="openai", **settings):
    async with model_of(mock, provider, **settings) as model:
        return await model.chat(request or asking())


@each_provider
async def test_text_streams_whole_with_its_usage(mock, provider):
    mock.script = lambda call: Say(["a\u2028b", " 😀"], input_tokens=100, output_tokens=20)
    seen = []
    async with model_of(mock, provider) as model:
        reply = await model.chat(asking("lone \ud800"), seen.append)
    assert seen == ["a\u2028b", "a\u2028b 😀"]
    assert (reply.text, reply.complete) == (seen[-1], True)
    assert (reply.input_tokens, reply.output_tokens) == (100, 20)


@each_provider
async def test_only_an_explicit_stop_is_success(mock, provider):
    mock.script = lambda call: Say("Cut short", finish="length")
    assert not (await chat(mock, provider=provider)).complete
    mock.script = lambda call: Say("Some text", finish="content_filter")
    with pytest.raises(ModelError, match="content_filter"):
        await chat(mock, provider=provider)
    mock.script = in_turn(Say("Dropped", finish=None), "Whole")
    assert (await chat(mock, provider=provider)).text == "Whole"


@pytest.mark.parametrize(
    ("chunks", "text", "complete"),
    [
        (["<thi", "nk>1. decoy</think>1. Real"], "1. Real", True),
        (["<think>1. decoy, never closed"], "", False),
        (["1. decoy\n</th", "ink>\n\nReal"], "Real", True),
        (["A decoy.</think>Real"], "Real", True),
        (["Strip the </think> tag."], "Strip the </think> tag.", True),
        (["Clear\x1b[2J"], "Clear[2J", True),
    ],
)
async def test_thinking_and_control_codes_are_not_text(mock, chunks, text, complete):
    mock.script = lambda call: Say(chunks)
    reply = await chat(mock)
    assert (reply.text, reply.complete) == (text, complete)


async def test_a_stop_inside_thinking_does_not_end_the_reply(mock):
    mock.script = lambda call: Say(["<think>a\n\nb</think>", "One.", "\n\nTwo."])
    assert (await chat(mock, asking(stop=["\n\n"]))).text == "One."


async def test_a_model_that_thinks_gets_room_to(mock):
    mock.script = lambda call: "Done" if call.body["max_tokens"] > 2 else Say("<think>Hm", "length")
    assert (await chat(mock)).text == "Done"


@pytest.mark.parametrize(
    "body",
    [
        sse(says("Half"), {"error": {"message": "upstream died"}}),
        '{\n  "error": {\n    "message": "upstream died"\n  }\n}',
        sse(says("Half"), {"x_groq": {"error": "over capacity"}}, STOP),
        sse(says("A hole")) + 'data: {"choices": [{"del\n\n' + sse(STOP),
        sse({"choices": [{"delta": {"refusal": "No."}}]}, STOP),
        sse(says("Text"), STOP, {"choices": [{"finish_reason": "content_filter"}]}),
        sse({"choices": "nonsense"}, [1], STOP),
        "<html>Sign in</html>",
    ],
)
async def test_status_200_proves_nothing(mock, body):
    mock.script = lambda call: Raw(200, body, {"retry-after": 0})
    with pytest.raises(ModelError):
        await chat(mock)


async def test_azure_chunks_and_comments_are_skipped(mock):
    body = ": ping\r\n\r\n" + sse(
        {"choices": []}, says("Fine"), STOP, {"choices": [{"finish_reason": None}]}
    )
    mock.script = lambda call: Raw(200, body)
    reply = await chat(mock, base_url=f"{mock.url}/openai/deployments/d?api-version=1")
    assert reply.text == "Fine"
    assert mock.calls[0].path == "/openai/deployments/d/chat/completions?api-version=1"


async def test_only_the_limited_calls_retry_and_they_wait_as_told(mock):
    times = {}

    def script(call):
        times.setdefault(call.last, []).append(time.monotonic())
        limited = call.last in "ab" and len(times[call.last]) == 1
        return Raw(429, "slow down", {"retry-after": 1}) if limited else "Fine"

    mock.script = script
    async with model_of(mock) as model:
        await concurrently(lambda text: model.chat(asking(text)), "abcd")
    assert {text: len(at) for text, at in times.items()} == {"a": 2, "b": 2, "c": 1, "d": 1}
    assert times["a"][1] - times["a"][0] >= 1


@pytest.mark.parametrize(
    ("reply", "calls", "named"),
    [
        (Raw(429, "busy", {"retry-after-ms": 1}), 5, "lower `concurrency`"),
        (Raw(429, "busy", {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), 1, "Try again in"),
        (Raw(429, {"error": {"type": "insufficient_quota"}}), 1, "no credit"),
        (
            Raw(429, {"error": {"details": {"error_code": "org_spend_limit_reached"}}}),
            1,
            "no credit",
        ),
        (Raw(529, "overloaded", {"retry-after": 0}), 3, "overloaded"),
        (Raw(500, "broken", {"x-should-retry": "false"}), 1, "broken"),
        (Raw(500, {"error": {"type": "exceed_context_size_error"}}), 1, "context_tokens"),
        (
            Raw(401, {"error": {"message": "Bad dummy-key"}}),
            1,
            r"Bad \[key\]\. Put a valid key in THOUGHT_LS_API_KEY",
        ),
        (Raw(404, {"error": "no such model"}), 1, "Check `model`"),
        (Raw(307, "", {"location": "/elsewhere/chat/completions"}), 1, "base_url"),
        (Raw(429, google_quota("PerDay", "9s")), 1, "quota for the day"),
        (Raw(429, google_quota("PerMinute", "899.5s")), 1, "Try again in 90"),
        (Raw(400, routed('{"error": {"message": "One image at most"}}')), 1, "400: One image at"),
        (Raw(200, sse(routed("Flagged upstream"))), 1, "400: Flagged upstream"),
        (Raw(400, "No max_completion_tokens or max_tokens"), 2, "Check `model` and `provider`"),
        (Raw(400, "malformed"), 1, "Check `model` and `provider`"),
    ],
)
async def test_faults_are_bounded_and_name_the_remedy(mock, reply, calls, named):
    mock.script = lambda call: reply
    with pytest.raises(ModelError, match=named):
        await chat(mock, api_key="dummy-key")
    assert len(mock.calls) == calls


async def test_refused_options_are_dropped_and_stay_dropped(mock):
    def script(call):
        if "max_tokens" in call.body:
            return Raw(400, {"error": "'max_tokens' is unsupported. Use 'max_completion_tokens'."})
        return Raw(400, {"error": "No 'temperature'"}) if "temperature" in call.body else "Fine"

    mock.script = script
    async with model_of(mock) as model:
        assert [(await model.chat(asking())).text for _ in range(2)] == ["Fine", "Fine"]
    assert len(mock.calls) == 4


async def test_gemini_is_given_the_wait_that_its_body_asks_for(mock):
    times, replies = [], in_turn(Raw(429, google_quota("PerMinute", "1s")), "Fine")
    mock.script = lambda call: times.append(time.monotonic()) or replies(call)
    assert (await chat(mock)).text == "Fine"
    assert times[1] - times[0] >= 1


async def test_an_option_refused_behind_openrouter_is_dropped(mock):
    refusal = Raw(400, routed(json.dumps({"error": {"message": "Unsupported: 'temperature'"}})))
    mock.script = lambda call: refusal if "temperature" in call.body else "Fine"
    assert (await chat(mock)).text == "Fine"


async def test_a_server_that_knows_only_max_tokens_gets_that(mock):
    refusal = Raw(400, {"error": "Unrecognized request argument: max_completion_tokens"})
    mock.script = lambda call: refusal if "max_completion_tokens" in call.body else "Fine"
    provider = OpenAI(Endpoint(provider="openai", base_url="https://team.openai.azure.com/openai"))
    provider.connection = Connection(mock.url, timeout=9)
    provider.endpoint = Endpoint(model="m")
    assert [(await provider.chat(asking())).text for _ in range(2)] == ["Fine", "Fine"]
    assert ["max_tokens" in call.body for call in mock.calls] == [False, True, True]
    await provider.close()


@pytest.mark.parametrize(
    ("host", "header"),
    [
        ("team.openai.azure.com", "api-key"),
        ("team.cognitiveservices.azure.com", "api-key"),
        ("team.services.ai.azure.com", "api-key"),
        ("team.openai.azure.us", "api-key"),
        ("vllm.westeurope.cloudapp.azure.com", "authorization"),
    ],
)
def test_only_azure_openai_gets_its_own_header(host, header):
    provider = OpenAI(Endpoint(provider="openai", base_url=f"https://{host}/v1"))
    provider.connection.key = "dummy-key"
    assert list(provider.headers()) == [header]


@pytest.mark.parametrize(("name", "window"), [("big", 32768), ("tuned", 32768), (None, 4096)])
async def test_vllm_gives_the_window_of_the_model_named(mock, name, window):
    cards = [
        {"id": "small", "max_model_len": 4096},
        {"id": "big", "max_model_len": 32768},
        {"id": "tuned", "max_model_len": None, "parent": "big"},
    ]
    mock.pages = {"/v1/models": {"data": cards}}
    async with model_of(mock, model=name) as model:
        assert model.abilities.context_tokens == window


@each_provider
def test_a_model_that_ollama_forwards_is_not_local(cli, mock, provider):
    models = [{"name": "mine:latest", "remote_host": "https://ollama.com:443"}, {"name": "own:1b"}]
    mock.pages = {"/api/tags": {"models": models}}
    for name, is_local in (("Mine", False), ("own:1b", True), ("unlisted:cloud", False)):
        done = cli("reason", "Why?", "--model", name, provider=provider)
        assert ("not on this machine" not in done.stderr) == is_local


async def test_queueing_is_not_a_stall():
    with MockServer(lambda call: Say("a b c", pace=0.1), slots=1) as mock:
        async with model_of(mock, timeout=1) as model:
            await concurrently(lambda _: model.chat(asking()), range(8))
        assert len(mock.calls) == 8


async def test_a_stall_times_out_alone_and_names_the_setting(mock):
    mock.script = lambda call: (
        Say("a b", gate=threading.Event()) if call.last == "stall" else "Fine"
    )

    async def outcome(text):
        try:
            return (await model.chat(asking(text))).text
        except ModelError as error:
            return str(error)

    async with model_of(mock, timeout=0.5) as model:
        stalled, fine = await concurrently(outcome, ["stall", "go"])
    assert "`timeout`" in stalled
    assert fine == "Fine"


async def test_concurrency_is_capped(mock):
    mock.script = lambda call: Say("a", wait=0.1)
    async with model_of(mock, concurrency=1) as model:
        await concurrently(lambda _: model.chat(asking()), range(4))
    assert mock.most_streams <= 2  # The mock may not yet have noticed that the last one ended.


async def test_usage_adds_up_and_a_cap_holds(mock):
    mock.script = lambda call: Say("a", input_tokens=100, output_tokens=20)
    async with model_of(mock) as model:
        budget = Budget(model, calls=5)
        await concurrently(lambda _: budget.chat(asking()), range(5))
        with pytest.raises(BudgetError):
            await budget.chat(asking())
    assert (budget.usage.input_tokens, budget.usage.output_tokens, len(mock.calls)) == (500, 100, 5)


@each_provider
async def test_a_silently_cut_prompt_is_a_failure(mock, provider):
    mock.script = lambda call: Say("Fine", input_tokens=2048)
    with pytest.raises(ModelError, match="cut the text"):
        await chat(mock, asking("word " * 4000), provider)


async def test_loopback_goes_round_the_proxy(mock, monkeypatch):
    with MockServer() as proxy:
        for name in ("HTTP_PROXY", "ALL_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.url)
        await chat(mock)
        assert (len(mock.calls), proxy.calls) == (1, [])


async def test_a_dead_endpoint_is_named(mock):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match=r"Cannot reach 127\.0\.0\.1:\d+ .*base_url"):
            await chat(mock, base_url=f"http://127.0.0.1:{ours.getsockname()[1]}/v1")


async def test_a_providers_own_key_goes_to_no_other_server(mock, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    await chat(mock)
    assert "authorization" not in mock.calls[0].headers


async def test_a_missing_model_is_bad_input(mock):
    with pytest.raises(InputError, match="Set `model`"):
        await chat(mock, provider="ollama", model=None)


async def test_ollama_is_told_never_to_cut(mock):
    await chat(mock, provider="ollama")
    body = mock.calls[0].body
    assert (body["truncate"], body["shift"], body["options"]["num_ctx"]) == (False, False, 8192)


async def test_anthropic_marks_the_prefix_and_lets_one_call_lead(mock):
    arrivals = []
    mock.script = lambda call: arrivals.append(time.monotonic()) or Say("Fine", wait=0.3)
    request = Request([Message("system", "long " * 1000), Message("user", "Go")], 9, shared=1)
    async with model_of(mock, "anthropic", api_key="dummy-key") as model:
        await concurrently(lambda _: model.chat(request), range(3))
    call = mock.calls[0]
    assert call.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert "temperature" not in call.body
    assert call.headers["x-api-key"] == "dummy-key"
    assert arrivals[1] - arrivals[0] >= 0.3


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0:9000", "http://127.0.0.1:9000"),
        ("::", "http://[::1]:11434"),
        ("box.example", "http://box.example:11434"),
        ("https://box.example/ollama/", "https://box.example/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    assert url_of_host(host) == url


async def test_a_server_that_starts_late_is_asked_again_what_it_can_do():
    with MockServer() as stopped:
        named = {"provider": "openai", "base_url": f"{stopped.url}/v1"}
    provider = OpenAI(load(None, Layer("the test", named)).endpoint)
    assert (await provider.abilities()).context_tokens == 128_000
    props = {"total_slots": 2, "default_generation_settings": {"n_ctx": 4096}}
    with MockServer(pages={"/props": props}, port=stopped.server_port):
        abilities = await provider.abilities()
    assert (abilities.slots, abilities.context_tokens) == (2, 4096)
    assert await provider.abilities() is abilities
    await provider.close()


async def test_the_key_command_does_not_run_in_the_project(mock, monkeypatch, tmp_path):
    for name in ("home", "project"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "key").write_text(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "project")
    async with real_tools(provider="openai", base_url=f"{mock.url}/v1", api_key_command="cat key"):
        assert mock.calls[0].headers["authorization"] == "Bearer home"
