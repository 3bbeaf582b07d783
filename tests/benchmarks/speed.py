"""Our own cost, on a scripted model that answers at once. The encoders are the real ones.

python -m tests.benchmarks.speed [start cli lsp neovim vscode latency idle leaks limits]
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil

from tests.benchmarks import editors, features, samples
from tests.lsp_client import PROGRAM, Client, span
from tests.mock_server import MockServer
from thoughtls.server import settings
from thoughtls.strategies import limits as stated

EMPTY_SERVER = (
    "from pygls.lsp.server import LanguageServer; LanguageServer('empty', '1').start_io()"
)
SCALES = (1, 10)
MEMORY_CAP = 2 << 30
_names = itertools.count()


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run_cli(folder, env, *arguments):
    """Seconds, the largest process's peak megabytes, and the exit status, under a memory cap."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [PROGRAM, *arguments],
        cwd=folder,
        env=os.environ | env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return time.perf_counter() - started, usage.ru_maxrss / 1024, process.returncode


def saved(folder, text, suffix=".md"):
    file = folder / f"file{next(_names)}{suffix}"
    file.write_text(text)
    return file.name


def over_lsp(client, case):
    """Each command's seconds from request to landed result."""
    whole = span(0, 0, 10**6, 0)
    outline, code = (
        client.open(f"{next(_names)}.md", case.outline),
        client.open(f"{next(_names)}.py", case.code, "python"),
    )
    uris = [client.open(f"{next(_names)}.md", text) for text in case.documents]
    times = {
        "expand": seconds_of(
            lambda: client.execute("outlineExpand", uri=outline, range=whole, wait=True)
        ),
        "reason": seconds_of(
            lambda: client.execute(
                "conciseReason", uri=code, range=whole, question=case.question, wait=True
            )
        ),
        "merge": seconds_of(lambda: client.execute("mergeDocuments", uris=uris, wait=True)),
    }
    for uri in list(client.texts):
        client.close(uri)
    return times


def start(folder, env):
    def initialize(command):
        started = time.perf_counter()
        with Client(folder, env, command=command):
            return time.perf_counter() - started

    pairs = [
        (initialize((PROGRAM, "serve")), initialize((sys.executable, "-c", EMPTY_SERVER)))
        for _ in range(15)
    ]
    ours, empty = map(median, zip(*pairs, strict=True))
    print(f"initialize: {ours:.3f} s, {ours / empty:.2f}x an empty pygls server's {empty:.3f} s")
    print(f"--help: {median(run_cli(folder, env, '--help')[0] for _ in range(15)) * 1000:.0f} ms")


def features_in(interface, timer):
    def part(folder, env):
        show(interface, *(timer(features.write_project(folder, scale), env) for scale in SCALES))

    return part


def time_cli(folder, env):
    seconds = {}
    for name, feature in features.FEATURES.items():
        runs = sorted(run_cli(folder, env, *features.as_arguments(feature)) for _ in range(3))
        assert all(status == 0 for _, _, status in runs), (name, runs)
        seconds[name] = runs[1][0]
    return seconds


def in_vscode(folder, env):
    show("VS Code", *editors.time_vscode(env, *map(samples.case, SCALES)))


def show(interface, usual, large):
    for name, seconds in usual.items():
        ratio = large[name] / seconds
        print(f"{interface}, {name}: {seconds:.3f} s, {large[name]:.3f} s ({ratio:.1f}x)")


def latency(folder, env):
    text = samples.contract(99, 185_000)
    with Client(folder, env) as client:
        over_lsp(client, samples.case(1))
        uri, last = client.open("large.md", text), text.count("\n") - 1

        def sample():
            # Just after a keystroke, when nothing about the buffer is cached.
            client.change(uri, text)
            time.sleep(0.05)
            return seconds_of(lambda: client.actions(uri, span(last, 3))), seconds_of(
                lambda: client.at("hover", uri, last, 3)
            )

        quiet = [sample() for _ in range(60)]
        uris = [client.open(f"{seed}.md", samples.contract(seed, 5000)) for seed in range(20)]
        run, busy = client.start("mergeDocuments", uris=uris, kind="separate"), []
        while client.runs.get(run, {}).get("state", "running") == "running":
            busy.append(sample())
    for name, rows in (("idle", quiet), ("during a 100,000-word merge", busy)):
        for request, times in zip(("code actions", "hover"), zip(*rows, strict=True), strict=True):
            high = quantiles(times, n=20)[-1]
            print(
                f"{request}, {len(text) / 1e6:.1f} MB, {name}: "
                f"median {median(times) * 1000:.1f} ms, 95% {high * 1000:.1f} ms"
            )


def idle(folder, env):
    with Client(folder, {}) as client:
        uri, server = (
            client.open("a.md", text := samples.contract(0, 3000)),
            psutil.Process(client.process.pid),
        )
        time.sleep(3)
        before = {thread.id: thread.user_time + thread.system_time for thread in server.threads()}
        for count in range(500):
            client.change(uri, text + "x" * count)
            time.sleep(0.005)
        used = sorted(t.user_time + t.system_time - before.get(t.id, 0) for t in server.threads())
        print(
            f"typing: ms a keystroke by thread {[round(each * 2, 2) for each in used]}, "
            f"{len(server.children())} child processes"
        )


def leaks(folder, env):
    case = editors.Case(
        samples.outline(5), samples.code(20), "Why?", [samples.contract(n, 60) for n in (0, 1)]
    )
    with Client(folder, env) as client:
        server = psutil.Process(client.process.pid)
        for done in range(3, 1003, 3):
            over_lsp(client, case)
            if done in (102, 501, 1002):
                print(
                    f"after {done} runs: {server.memory_info().rss / 1e6:.1f} MB, "
                    f"{server.num_fds()} files, "
                    f"{len(server.net_connections())} sockets, {server.num_threads()} threads"
                )


def limits(folder, env):
    def documents(count, words):
        return [saved(folder, samples.contract(seed, words)) for seed in range(count)]

    filler = "Some text.\n\n" * ((stated.FILE_BYTES - 100) // 12)
    share = stated.MERGE_WORDS // stated.MERGE_SOURCES
    tries = {
        "outline at the limit": [
            "expand",
            "--file",
            saved(folder, samples.outline(stated.OUTLINE_POINTS)),
        ],
        "outline past it": [
            "expand",
            "--file",
            saved(folder, samples.outline(stated.OUTLINE_POINTS + 1)),
        ],
        "file at the limit": ["expand", "--file", saved(folder, f"## A\n\n{filler}## B\n")],
        "file past it": ["expand", "--file", saved(folder, filler * 2)],
        "three lines of a file at the limit": [
            "reason",
            "Why?",
            "--lines",
            "1-3",
            "--file",
            saved(folder, samples.code(220_000), ".py"),
        ],
        "merge at both limits": [
            "merge",
            "--kind=separate",
            *documents(stated.MERGE_SOURCES, int(share * 0.93)),
        ],
        "merge past the words": ["merge", *documents(2, stated.MERGE_WORDS)],
        "merge past the sources": ["merge", *documents(stated.MERGE_SOURCES + 1, 50)],
    }
    for name, arguments in tries.items():
        seconds, megabytes, status = run_cli(folder, env, *arguments)
        print(f"{name}: status {status}, {seconds:.1f} s, {megabytes:.0f} MB")


def main():
    parts = {
        "start": start,
        "cli": features_in("CLI", time_cli),
        "lsp": features_in("LSP", features.time_lsp),
        "neovim": features_in("Neovim", features.time_neovim),
        "vscode": in_vscode,
        "latency": latency,
        "idle": idle,
        "leaks": leaks,
        "limits": limits,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    given = parser.parse_args()
    # An installed package has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with TemporaryDirectory() as folder, MockServer(features.script) as mock:
        # An engine of its own, since one that starts under the memory cap keeps it.
        cache = Path(folder) / "cache"
        cache.mkdir()
        (cache / "models").symlink_to(settings.load().cache_dir / "models")
        os.environ["THOUGHT_LS_CACHE_DIR"] = str(cache)
        for part in given.parts:
            parts[part](Path(folder), mock.env())


if __name__ == "__main__":
    main()
