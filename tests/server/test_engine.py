"""One engine for all of a user's clients: real processes, and a real model."""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import anyio
import httpx
import psutil
import pytest

from tests.benchmarks.harness import real_tools
from tests.lsp_client import PROGRAM, Client, span
from tests.waiting import children, eventually, has_ended
from thoughtls.server.providers.embedded import link
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message, Request

pytestmark = pytest.mark.model
HELLO = Request([Message("user", "Say hello.")], 8)
STORY = Request([Message("user", "Write a long story.")], 60, grammar="root ::= [a-z ]{900}")
OUTLINE = "".join(f"- History of topic {n}\n" for n in range(40))


def processes(small):
    """The engine, and its one llama.cpp."""
    engine = psutil.Process(link.Folder(small["cache_dir"]).read().pid)
    (llama,) = children(engine, "llama_child")
    return engine, llama


def variables(small):
    return {f"THOUGHT_LS_{name.upper()}": str(value) for name, value in small.items()}


def private_files(small):
    return list(small["cache_dir"].glob("prefixes/private-*"))


def test_clients_that_start_together_share_one_engine_which_holds_nothing_of_theirs(
    small, tmp_path
):
    env = os.environ | variables(small) | {"OPENAI_API_KEY": "dummy-key"}
    calls = [
        subprocess.Popen([PROGRAM, "doctor"], env=env, cwd=tmp_path, stdout=subprocess.PIPE)
        for _ in range(3)
    ]
    assert all(b"answered in" in call.communicate()[0] for call in calls)
    engine, llama = processes(small)
    naming_it = [
        each
        for each in psutil.process_iter(["cmdline"])
        if str(small["cache_dir"]) in (each.info["cmdline"] or ())
    ]
    assert naming_it == [engine]
    assert "dummy-key" not in engine.environ().values()
    assert engine.cwd() == "/"
    for said in ("The engine has stopped.\n", "No engine was running.\n"):
        assert subprocess.check_output([PROGRAM, "stop"], env=env, text=True) == said
        assert has_ended(llama)
    eventually(lambda: has_ended(engine))


@pytest.mark.anyio
async def test_both_ports_are_on_loopback_behind_secrets_that_only_the_user_can_read(small):
    async with real_tools(**small):
        own, llamas = (
            next(c.laddr for c in each.net_connections() if c.status == "LISTEN")
            for each in processes(small)
        )
    assert own.ip == llamas.ip == "127.0.0.1"
    url = f"http://127.0.0.1:{llamas.port}/completion"
    assert httpx.post(url, json={"prompt": "Hi"}, trust_env=False).status_code == 401
    with socket.create_connection(own) as stranger:
        stranger.sendall(b"0" * 64)
        assert stranger.recv(100) == b""
    folder = link.Folder(small["cache_dir"])
    assert [path.stat().st_mode & 0o077 for path in (folder.path, folder.address)] == [0, 0]


@pytest.mark.anyio
async def test_whatever_takes_a_dead_engines_port_is_sent_no_text(small):
    heard = []

    async def impostor(stream):
        async with stream:
            await stream.send(b"0" * 64)
            heard.extend([chunk async for chunk in stream])

    listener = await anyio.create_tcp_listener(local_host="127.0.0.1")
    port = listener.extra(anyio.abc.SocketAttribute.local_port)
    folder = link.Folder(small["cache_dir"])
    folder.path.mkdir(parents=True)
    stale = link.Address(0, port, "k" * 64, "p" * 64, link.installed_build(), link.server.VERSION)
    folder.address.write_text(json.dumps(vars(stale)))
    async with listener, anyio.create_task_group() as tasks:
        tasks.start_soon(listener.serve, impostor)
        async with real_tools(**small) as tools:
            assert (await tools.model.chat(HELLO)).text
        tasks.cancel_scope.cancel()
    assert set(heard) == {b"k" * 64}


@pytest.mark.anyio
@pytest.mark.parametrize("which", [0, 1], ids=["engine", "llama.cpp"])
@pytest.mark.parametrize("fault", ["kill", "suspend"])
async def test_a_crash_or_a_hang_mid_answer_is_survived(small, which, fault):
    async with real_tools(**small, timeout=5) as tools:
        before = processes(small)
        pending = [getattr(before[which], fault)]
        reply = await tools.model.chat(STORY, lambda _: pending and pending.pop()())
    assert reply.output_tokens == 60
    eventually(lambda: has_ended(before[which]) and has_ended(before[1]))


@pytest.mark.anyio
async def test_it_ends_when_idle_and_comes_back(small):
    async with real_tools(**small, idle_seconds=1) as tools:
        running = processes(small)
        eventually(lambda: all(map(has_ended, running)))
        assert (await tools.model.chat(HELLO)).text


@pytest.mark.anyio
async def test_it_ends_when_the_cache_is_deleted(small):
    async with real_tools(**small):
        running = processes(small)
    shutil.rmtree(small["cache_dir"])
    eventually(lambda: all(map(has_ended, running)))


@pytest.mark.anyio
async def test_a_stop_ends_a_call_under_way_and_it_is_not_retried(small):
    async with real_tools(**small) as tools, anyio.create_task_group() as tasks:
        stops = [lambda: tasks.start_soon(link.stop, small["cache_dir"])]
        with pytest.raises(ModelError, match="The engine was stopped"):
            await tools.model.chat(
                replace(STORY, max_tokens=500), lambda _: stops and stops.pop()()
            )
    assert await link.status(small["cache_dir"]) is None


def test_a_killed_client_takes_its_work_and_its_text_but_not_the_engine(small, tmp_path):
    with Client(tmp_path, variables(small)) as client:
        client.start("outlineExpand", uri=client.open("a.md", OUTLINE), range=span(0))
        eventually(lambda: private_files(small), 60)
        before = processes(small)
        server = psutil.Process(client.process.pid)
        for each in (*server.children(recursive=True), server):
            each.kill()
        eventually(lambda: not private_files(small))
        eventually(lambda: before[1].cpu_percent(0.3) < 5)
    assert processes(small) == before


def test_a_killed_engine_leaves_no_text_and_no_model_behind(small, tmp_path):
    with Client(tmp_path, variables(small)) as client:
        client.start("outlineExpand", uri=client.open("a.md", OUTLINE), range=span(0))
        eventually(lambda: private_files(small), 60)
        engine, llama = processes(small)
        engine.suspend()
        client.process.kill()
        engine.kill()
        eventually(lambda: has_ended(llama))
    assert not private_files(small)


@pytest.mark.anyio
async def test_another_model_waits_for_the_call_under_way_and_then_takes_its_place(small, tmp_path):
    other = shutil.copy(small["model"], tmp_path / "other.gguf")
    texts = []

    async def use_other():
        async with real_tools(**small | {"model": str(other)}):
            pass

    async with real_tools(**small) as tools, anyio.create_task_group() as tasks:
        engine, llama = processes(small)
        tasks.start_soon(use_other)
        await tools.model.chat(STORY, texts.append)
    assert texts == sorted(texts, key=len)
    assert (has_ended(llama), processes(small)[0]) == (True, engine)
    assert (await link.status(small["cache_dir"]))["model"] == str(other)


@pytest.mark.anyio
async def test_an_upgrade_replaces_the_engine_once_its_call_has_ended(small, tmp_path):
    root = os.path.dirname(link.server.__path__[0])  # noqa: PTH120
    for package in ("server", "strategies"):
        shutil.copytree(f"{root}/{package}", tmp_path / "new/thoughtls" / package)
    with (tmp_path / "new/thoughtls/server/__init__.py").open("a") as file:
        file.write('VERSION = "99"\n')
    env = os.environ | variables(small) | {"PYTHONPATH": str(tmp_path / "new")}
    command = [sys.executable, "-c", "from thoughtls.server.cli import main; main()", "doctor"]
    texts = []
    async with real_tools(**small) as tools:
        old = processes(small)
        with subprocess.Popen(command, env=env, cwd=tmp_path) as upgraded:
            await tools.model.chat(replace(STORY, max_tokens=200), texts.append)
    assert upgraded.returncode == 0
    assert texts == sorted(texts, key=len)
    assert all(map(has_ended, old))
    assert link.Folder(small["cache_dir"]).read().version == "99"
