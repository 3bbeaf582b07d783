"""Each feature, declared once, and timed through the command line, LSP and Neovim."""

import json
import re
import time
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median

from tests.benchmarks import samples
from tests.benchmarks.merge_versions import long_versions
from tests.editors.neovim import start_neovim
from tests.lsp_client import Client, span
from tests.scripts import helpful
from tests.server.test_formats import body, pdf_of
from tests.server.word_files import docx, p
from thoughtls.server.commands.options import options_of
from thoughtls.server.commands.table import TABLE

_ROWS = {row.name: row for row in TABLE}
_FIXED = "```python\ndef total(items):\n    return step_0(items or [])\n```"
_LONGEST_RUN = 300
_folders = count()


@dataclass(frozen=True)
class Feature:
    command: str
    words: str = ""
    """The topic or question."""
    buffer: str | None = None
    """The file that is open, and selected whole."""
    documents: tuple[str, ...] = ()
    options: dict[str, object] = field(default_factory=dict)
    """By their flags. A string with a dot names a file."""


FEATURES = {
    "Expand an outline": Feature("expand", buffer="outline.md"),
    "Expand an Org outline": Feature("expand", buffer="outline.org"),
    "Draft from a source": Feature("expand", "A supply policy", "new.md", (), {"source": "0.md"}),
    "Ask about a file": Feature("reason", "Why is the count low?", "steps.py"),
    "Ask across a project": Feature("reason", "What does total count?", "app/total.py"),
    "Ask for a fix": Feature("reason", "Allow None", "app/total.py", (), {"diff": True}),
    "Merge three contracts": Feature(
        "merge", documents=("0.md", "1.md", "2.md"), options={"kind": "separate"}
    ),
    "Merge versions with a base": Feature(
        "merge", documents=("ours.md", "theirs.md"), options={"base": "base.md"}
    ),
    "Merge a PDF with its text": Feature("merge", documents=("ours.md", "theirs.pdf")),
    "Merge Word files into one": Feature(
        "merge", documents=("ours.docx", "theirs.docx"), options={"output": "merged.docx"}
    ),
}


def script(call):
    if "Allow None" in call.last:
        return f"None has no items.\n{_FIXED}\n#### It now takes None."
    return helpful(call)


def write_project(parent, scale):
    """At scale 1: `samples.case`, versions of 5,000 words, and 500 modules."""
    folder, case = parent / f"project{next(_folders)}/work", samples.case(scale)
    versions = long_versions(5000 * scale)
    files = {
        "new.md": "",
        "outline.md": case.outline,
        "outline.org": re.sub(r"(?m)^#+", lambda marks: "*" * len(marks[0]), case.outline),
        "steps.py": case.code,
        ".git/HEAD": "",
        "app/total.py": "from app.m0.part0 import step_0\n\n\n"
        "def total(items):\n    return step_0(items)\n",
        **{f"app/m{n // 50}/part{n}.py": samples.code(100, n) for n in range(500 * scale)},
        **{f"{number}.md": text for number, text in enumerate(case.documents)},
        **{f"{name}.md": text for name, text in versions.items()},
        **{f"{n}.docx": docx(*map(p, text.strip().split("\n\n"))) for n, text in versions.items()},
        "theirs.pdf": _as_pdf(versions["theirs"]),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def _as_pdf(text):
    lines = re.findall(r"\S.{0,70}(?= |$)|^$", text, re.MULTILINE)
    return pdf_of(*(body(*lines[start : start + 50]) for start in range(0, len(lines), 50)))


def as_arguments(feature):
    edited = ["--file", feature.buffer] if feature.buffer and feature.buffer != "new.md" else []
    return [feature.command, *filter(None, [feature.words]), *edited, *_rest(feature)]


def _rest(feature):
    flags = (f"--{k}" if v is True else f"--{k}={v}" for k, v in feature.options.items())
    return [*feature.documents, *flags]


def time_lsp(folder, env):
    """From the request to the landed result, on a running server."""
    with Client(folder, env) as client:

        def once(feature):
            argument = _as_editor_argument(feature, folder)
            if feature.buffer:
                language = {".py": "python", ".org": "org"}.get(Path(feature.buffer).suffix)
                text = (folder / feature.buffer).read_text()
                uri = client.open(feature.buffer, text, language or "markdown")
                argument |= {"uri": uri, "range": span(0, 0, 10**6, 0)}
            name = _ROWS[feature.command].editor_name.removeprefix("thought.")
            started = time.perf_counter()
            result = client.execute(name, wait=True, **argument)
            seconds = time.perf_counter() - started
            assert result["complete"], json.dumps(result["problems"])
            for uri in list(client.texts):
                client.close(uri)
            return seconds

        return _medians(once)


def _as_editor_argument(feature, folder):
    declared = {each.flag: each for each in options_of(_ROWS[feature.command].load(), "editor")}
    argument = {"prompt" if feature.command == "expand" else "question": feature.words or None}
    if feature.documents:
        argument = {"uris": [(folder / name).as_uri() for name in feature.documents]}
    for flag, value in feature.options.items():
        value = (folder / value).as_uri() if "." in str(value) else value
        option = declared.get(f"--{flag}")
        argument[option.key if option else flag] = [value] if option and option.many else value
    return argument


def time_neovim(folder, env):
    """From the keys to the end of the run."""
    with start_neovim(folder.parent, env) as nvim:

        def once(feature):
            (folder / "merged.docx").unlink(missing_ok=True)
            nvim.keys(f":only<CR>:silent %bwipeout!<CR>:edit {feature.buffer or 'new.md'}<CR>")
            whole = "%" if feature.buffer and feature.buffer != "new.md" else ""
            words = " ".join([feature.command, *_rest(feature), feature.words])
            started = nvim.lua("return vim.uv.hrtime()")
            nvim.keys(f":{whole}Thought {words}<CR>")
            nvim.ending(seconds=_LONGEST_RUN)
            return (nvim.lua("return changed_at") - started) / 1e9

        return _medians(once)


def _medians(once):
    """After one run that is not counted."""
    return {name: median([once(each) for _ in range(4)][1:]) for name, each in FEATURES.items()}
