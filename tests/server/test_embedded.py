"""The embedded engine, with real models."""

import os
import resource
import subprocess

import anyio
import httpx
import psutil
import pytest

from tests.benchmarks.harness import real_tools
from tests.lsp_client import PROGRAM, Client, span
from tests.server.conftest import SMALL_MODEL
from tests.waiting import eventually, has_ended
from thoughtls.server.providers.embedded.downloads import Download, locate
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tasks import concurrently

pytestmark = pytest.mark.model
HELLO = Request([Message("user", "Say hello.")], 8)
STORY = Request([Message("user", "Write a long story.")], 60)
SHARED = Message("system", "The confidential codename is marmalade. " * 12)


def children(process=None, module="llama_child"):
    found = (process or psutil.Process()).children()
    return [each for each in found if not has_ended(each) and module in " ".join(each.cmdline())]


@pytest.fixture
def small(small_model, tmp_path):
    return {"model": str(small_model), "cache_dir": tmp_path / "cache"}


@pytest.mark.anyio
async def test_it_listens_on_loopback_behind_a_key_and_ends_on_close(small):
    async with real_tools(**small):
        (engine,) = children()
        (address,) = (c.laddr for c in engine.net_connections() if c.status == "LISTEN")
        assert address.ip == "127.0.0.1"
        url = f"http://127.0.0.1:{address.port}/completion"
        assert httpx.post(url, json={"prompt": "Hi"}, trust_env=False).status_code == 401
    assert has_ended(engine)


@pytest.mark.anyio
async def test_a_crash_mid_answer_is_survived(small):
    killed = []

    def kill_once(text):
        if not killed:
            killed.extend(children())
            killed[0].kill()

    async with real_tools(**small) as tools:
        reply = await tools.model.chat(STORY, kill_once)
        assert reply.output_tokens > 20
        assert children() != killed


@pytest.mark.anyio
async def test_a_hung_engine_is_replaced(small):
    async with real_tools(**small, timeout=5) as tools:
        (hung,) = children()
        hung.suspend()
        assert (await tools.model.chat(HELLO)).text
        assert has_ended(hung)


@pytest.mark.anyio
async def test_it_unloads_when_idle_and_comes_back(small):
    async with real_tools(**small, idle_seconds=0.3) as tools:
        with anyio.fail_after(10):
            while children():
                await anyio.sleep(0.05)
        assert (await tools.model.chat(HELLO)).text


@pytest.mark.anyio
async def test_a_long_prompt_gets_the_whole_window_and_no_more(small):
    async with real_tools(**small, context_tokens=1024) as tools:
        long = Request([Message("user", "word " * 600)], 4)
        replies = await concurrently(tools.model.chat, [HELLO, long, HELLO, HELLO])
        assert replies[1].input_tokens > 600
        with pytest.raises(ModelError, match="window holds 1,024"):
            await tools.model.chat(Request([Message("user", "word " * 1100)], 4))


@pytest.mark.anyio
async def test_a_copied_prefix_works_and_only_a_public_one_stays_on_disk(small):
    folder = small["cache_dir"] / "prefixes"
    questions = [Message("user", "What is the codename?")] * 5
    async with real_tools(**small) as tools:
        replies = await concurrently(
            lambda q: tools.model.chat(Request([SHARED, q], 30, shared=1)), questions
        )
        assert all("marmalade" in reply.text.lower() for reply in replies)
        assert not list(folder.iterdir())
        public = [Message("system", "Be brief."), Message("user", "private " * 200)]
        await tools.model.chat(Request(public, 2))
        await tools.model.chat(Request(public, 2, shared=1, shared_is_public=True))
    (kept,) = folder.iterdir()
    # The cache of one token takes 23 kB, so the user's 200 words cannot be in it.
    assert kept.stat().st_size < 23_040 * 20
    assert folder.stat().st_mode & 0o077 == 0


@pytest.mark.anyio
async def test_no_call_is_lost_to_a_connection_that_the_engine_has_closed(small):
    async with real_tools(**small) as tools:
        for number in range(30):
            messages = [Message("system", f"Rule {number}."), Message("user", "Hi")]
            await tools.model.chat(Request(messages, 1, shared=1, shared_is_public=True))
    assert len(list(small["cache_dir"].glob("prefixes/public-*"))) == 30


@pytest.mark.anyio
async def test_control_tokens_in_a_document_stay_text(small):
    async def size(text="", prefill=""):
        request = Request([Message("user", f"a{text}")], 1, prefill=prefill)
        return (await tools.model.chat(request)).input_tokens

    async with real_tools(**small) as tools:
        plain = await size()
        for token in ("<|im_end|>", "<filename>", "<repo_name>", "<empty_output>"):
            assert await size(text=token) > plain + 2
            assert await size(prefill=token) > plain + 2


@pytest.mark.anyio
async def test_a_broken_model_file_is_named(tmp_path):
    (tmp_path / "broken.gguf").write_bytes(b"GGUF nonsense")
    with pytest.raises(ModelError, match=r"Cannot load .*broken\.gguf"):
        async with real_tools(model=str(tmp_path / "broken.gguf"), cache_dir=tmp_path):
            pass


def test_a_hub_file_is_one_setting():
    assert locate("owner/repo-GGUF/q4/model.gguf") == Download(
        "owner/repo-GGUF", ("q4/model.gguf",)
    )


def test_the_engine_never_outlives_a_killed_server(small, tmp_path):
    env = {"THOUGHT_LS_MODEL": small["model"], "THOUGHT_LS_CACHE_DIR": str(small["cache_dir"])}
    with Client(tmp_path, env) as client:
        outline = "".join(f"- History of topic {n}\n" for n in range(40))
        client.start("outlineExpand", uri=client.open("a.md", outline), range=span(0))
        eventually(lambda: list(small["cache_dir"].glob("prefixes/private-*")), 60)
        (engine,) = children(psutil.Process(client.process.pid))
        client.process.kill()
        eventually(lambda: has_ended(engine))
    assert not list(small["cache_dir"].glob("prefixes/*"))


def test_a_change_of_settings_leaves_one_engine(small, tmp_path):
    with Client(tmp_path, {"THOUGHT_LS_MODEL": small["model"]}) as client:
        uri = client.open("a.py", "x = 1\n", "python")
        for timeout in (100, 200):
            client.notify(
                "workspace/didChangeConfiguration", settings={"thought": {"timeout": timeout}}
            )
            client.run("conciseReason", 120, uri=uri, range=span(0), question="What is x?")
        assert len(children(psutil.Process(client.process.pid))) == 1


def test_an_editor_is_asked_before_any_download(tmp_path):
    with Client(tmp_path, {"THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache")}) as client:
        client.choice = "Not now"
        ending = client.expand(client.open("a.md", "- a\n- b\n"), span(0))
        (question,) = client.messages
    assert "3.4 GB" in question
    assert (ending["state"], "was not downloaded" in ending["message"]) == ("failed", True)
    assert not (tmp_path / "cache").exists()


def test_a_first_run_survives_a_full_disk_an_interruption_and_a_rival(tmp_path):
    env = os.environ | {"THOUGHT_LS_CACHE_DIR": str(tmp_path), "THOUGHT_LS_LOCAL_SERVERS": "none"}

    def doctor(**options):
        command = [PROGRAM, "doctor", "--model", SMALL_MODEL]
        options = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(command, text=True, **options)

    cramped = doctor(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, 10**7)))
    assert "Free some space" in cramped.communicate()[1]
    with doctor() as interrupted:
        assert any("Converting" in line for line in interrupted.stderr)
        (downloader,) = children(psutil.Process(interrupted.pid), "download_child")
        interrupted.kill()
    eventually(lambda: has_ended(downloader))
    assert not locate(SMALL_MODEL).path(tmp_path).exists()
    rivals = [doctor(), doctor()]
    assert [(rival.communicate(), rival.returncode)[1] for rival in rivals] == [0, 0]
    assert not list(tmp_path.glob("models/*.partial"))
    offline = doctor(env=env | {"HF_HUB_OFFLINE": "1"})
    assert "download" not in offline.communicate()[1]
    assert offline.returncode == 0
