"""The embedded model's prompts and downloads, with real models."""

import os
import resource
import subprocess

import psutil
import pytest

from tests.benchmarks.harness import real_tools
from tests.lsp_client import PROGRAM, Client, span
from tests.server.conftest import SMALL_MODEL
from tests.waiting import children, eventually, has_ended
from thoughtls.server.providers.embedded.downloads import Download, locate
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tasks import concurrently

pytestmark = pytest.mark.model
HELLO = Request([Message("user", "Say hello.")], 8)
SHARED = Message("system", "The confidential codename is marmalade. " * 12)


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


def test_any_part_of_a_split_model_names_them_all(tmp_path):
    parts = ["m-00001-of-00002.gguf", "m-00002-of-00002.gguf"]
    download = locate(f"owner/repo/{parts[1]}")
    assert (sorted(download.files), download.path(tmp_path).name) == (parts, parts[0])
    (tmp_path / parts[1]).touch()
    with pytest.raises(InputError, match=f"{parts[0]} is missing"):
        locate(str(tmp_path / parts[1]))


def test_a_local_servers_model_is_offered_before_the_download(mock, tmp_path):
    env = {"THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache")}
    mock.pages = {"/v1/models": {"data": [{"id": "an-embedder"}, {"id": "served"}]}}
    with Client(tmp_path, env | {"THOUGHT_LS_LOCAL_SERVERS": mock.url}) as client:
        client.choice = f"Use served (openai, {mock.url}/v1)"
        for name in ("a.md", "b.md"):
            assert client.expand(client.open(name, "- a\n- b\n"), span(0))["state"] == "done"
        (question,) = client.messages
    assert "already serves" in question
    assert not (tmp_path / "cache").exists()


def test_a_model_that_ollama_only_forwards_is_not_offered(mock, tmp_path):
    forwarded = {"name": "mine", "remote_host": "https://ollama.example", "remote_model": "big"}
    mock.pages = {"/api/version": {"version": "1"}, "/api/tags": {"models": [forwarded]}}
    env = {"THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache"), "THOUGHT_LS_LOCAL_SERVERS": mock.url}
    with Client(tmp_path, env) as client:
        client.choice = "Not now"
        client.expand(client.open("a.md", "- a\n- b\n"), span(0))
        (question,) = client.messages
    assert "already serves" not in question


def test_an_editor_is_asked_before_any_download(tmp_path):
    with Client(tmp_path, {"THOUGHT_LS_CACHE_DIR": str(tmp_path / "cache")}) as client:
        client.choice = "Not now"
        ending = client.expand(client.open("a.md", "- a\n- b\n"), span(0))
        (question,) = client.messages
    assert "6.2 GB" in question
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
        assert any("Converting" in line and "of 271 MB" in line for line in interrupted.stderr)
        (downloader,) = children(psutil.Process(interrupted.pid), "download_child")
        interrupted.kill()
    eventually(lambda: has_ended(downloader))
    assert not locate(SMALL_MODEL).path(tmp_path).exists()
    rivals = [doctor(), doctor()]
    assert [(rival.communicate(), rival.returncode)[1] for rival in rivals] == [0, 0]
    assert not list(tmp_path.glob("models/*.partial"))
    offline = doctor(env=env | {"HF_HUB_OFFLINE": "1"}, stdout=subprocess.PIPE)
    listing, log = offline.communicate()
    assert "download" not in log
    assert f"MB  rm -r {locate(SMALL_MODEL).path(tmp_path).parent}\n" in listing
    assert offline.returncode == 0
