"""Replies that think aloud, go round in circles, or never end."""

import json

import pytest

from tests.mock_server import Endless, MockServer, Raw, Say, sse
from tests.server.test_providers import asking, chat, each_provider, model_of, says
from thoughtls.server.providers.loops import start_of_repetition
from thoughtls.server.providers.transcript import Transcript
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.tasks import concurrently

pytestmark = pytest.mark.anyio
THINKING = "Okay, the user wants this. " + " ".join(f"Let me weigh idea {n}." for n in range(80))
OUTLINE = "# Plan\n\n## Scope\n\n## Budget\n"


def thinker(call):
    """Thinks whatever it is told, marks only the end of that, and keeps to the token limit."""
    words = [f"{word} " for word in THINKING.split()] + ["\n</think>\n\n", "The real text."]
    limit = call.body.get("max_tokens") or call.body["options"]["num_predict"]
    return Say(words[:limit], "stop" if len(words) <= limit else "length")


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_untagged_thinking_never_lands_in_a_draft(cli, mock, provider):
    mock.script = thinker
    done = cli("expand", "--file", "-", stdin=OUTLINE, provider=provider)
    assert done.stdout == "# Plan\n\n## Scope\n\nThe real text.\n\n## Budget\n\nThe real text.\n"
    assert done.returncode == 0


@pytest.mark.parametrize("cut", [{"max_tokens": 1}, {"stop": [","]}, {"until": bool}])
async def test_however_it_is_cut_the_model_is_tried_only_once(mock, cut):
    mock.script, seen = thinker, []
    async with model_of(mock, "ollama") as model:
        first = await model.chat(asking(**{"max_tokens": 999} | cut))
        second = await model.chat(asking(**{"max_tokens": 999} | cut), seen.append)
    assert (first.text, second.text, len(mock.calls)) == ("The real text.", "The real text.", 4)
    assert not any("Okay" in text for text in seen)
    assert "think" not in mock.calls[-1].body


async def test_a_thinker_may_also_answer_at_once(mock):
    async with model_of(mock, "ollama") as model:
        mock.script = thinker
        await model.chat(asking())
        mock.script = lambda call: "At once."
        reply = await model.chat(asking())
    assert (reply.text, reply.complete) == ("At once.", True)


async def test_ollama_is_believed_about_its_models(mock):
    mock.pages = {"/api/show": {"capabilities": ["completion"], "template": "{{ .Prompt }}"}}
    await chat(mock, asking(until=bool), "ollama")
    mock.pages = {"/api/show": {"capabilities": ["thinking"], "thinking": {"values": [True]}}}
    await chat(mock, provider="ollama")
    plain, thinking = (call.body for call in mock.calls)
    assert (plain["think"], plain["options"]["num_predict"]) == (False, 2)
    assert ("think" in thinking, thinking["options"]["num_predict"] > 2) == (False, True)


@pytest.mark.parametrize(("prompt", "guided"), [("Hi <think>\n", False), ("Hi\n", True)])
async def test_a_grammar_is_not_put_on_thinking(mock, prompt, guided):
    props = {"total_slots": 2, "default_generation_settings": {"n_ctx": 4096}}
    mock.pages = {"/props": props, "/apply-template": {"prompt": prompt}}
    async with model_of(mock) as model:
        await model.chat(asking(grammar='root ::= "a"'))
    assert (model.abilities.grammar, "grammar" in mock.calls[0].body) == (guided, guided)


async def test_an_answer_about_the_tag_is_kept_whole(mock):
    answer = "It ends with:\n</think>\nThen the text follows."
    mock.script = lambda call: answer if "</think>" in call.last else "OK"
    assert (await chat(mock, asking("What does </think> do?", 99))).text == answer


def thinks(text):
    return {"choices": [{"delta": {"reasoning_content": text}}]}


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    ("provider", "frame"),
    [
        ("openai", lambda n: ": ping\n\n"),
        ("anthropic", lambda n: sse({"type": "ping"})),
        ("openai", lambda n: sse(says("" if n else "A start"))),
        ("openai", lambda n: sse(thinks(f"idea {n} "))),
        ("openai", lambda n: sse(says(f"idea {n} " if n else "<think>"))),
        ("ollama", lambda n: json.dumps({"message": {"thinking": f"idea {n} "}}) + "\n"),
    ],
)
async def test_a_stream_that_brings_no_text_ends(mock, provider, frame):
    mock.script = lambda call: Endless(frame)
    with pytest.raises(ModelError, match=r"no text for 2\.5 s.*`timeout`"):
        await chat(mock, provider=provider, timeout=0.5)


@pytest.mark.timeout(60)
async def test_fast_endless_thinking_ends_without_waiting(mock):
    mock.script = lambda call: Endless(lambda n: sse(thinks("idea " * 200)), pace=0)
    with pytest.raises(ModelError, match="went on thinking"):
        await chat(mock)


async def test_a_slow_reply_and_one_queued_behind_it_outlast_that_limit():
    with MockServer(lambda call: Say("a " * 30 if call.last == "a" else "b", pace=0.1), 1) as mock:
        async with model_of(mock, timeout=0.5) as model:
            replies = await concurrently(lambda text: model.chat(asking(text)), "abb")
    assert all(reply.complete for reply in replies)


@each_provider
@pytest.mark.parametrize("chunked", [str, lambda text: [text]])
async def test_one_sentence_over_and_over_is_not_complete(mock, provider, chunked):
    mock.script = lambda call: Say(chunked("A start. " + "We test it. " * 40 + "The end."))
    reply = await chat(mock, asking(max_tokens=500), provider)
    assert (reply.text, reply.complete) == ("A start. We test it. ", False)


@pytest.mark.parametrize(
    ("text", "loops"),
    [
        ("It is so. Is it? " * 12, True),
        ("".join(f"{n}. Check the logs\n" for n in range(12)), True),
        ("我们测试它。" * 12, True),
        ("".join(f"- Upgrade to 1.{n}\n" for n in range(40)), False),
        ("".join(f"## Part {n}\n\nNot known yet.\n\n" for n in range(40)), False),
        ("```\n" + "hello there\n" * 40, False),
        ("| To do | To do |\n" * 40, False),
    ],
)
def test_what_counts_as_going_round(text, loops):
    assert (start_of_repetition(text) is not None) == loops


def test_a_long_reply_is_not_read_again_for_every_token():
    seen, words = [], [f"word{n} " for n in range(20_000)]
    transcript = Transcript(asking(max_tokens=20_000), lambda text: seen.append(len(text)))
    for word in words:
        transcript.add(word)
    transcript.finish = "stop"
    assert transcript.reply("the test").text == "".join(words)
    assert seen[-1] == len(transcript.text)
    assert len(seen) < len(words) / 4


async def test_a_filter_outranks_our_own_stop(mock):
    last = {"choices": [{"delta": {"content": "Half"}, "finish_reason": "content_filter"}]}
    mock.script = lambda call: Raw(200, sse(last))
    with pytest.raises(ModelError, match="content_filter"):
        await chat(mock, asking(until=bool))
