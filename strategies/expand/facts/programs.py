"""The facts of workflows, settings files and scripts: their steps, with each command as written."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping

import yaml

from thoughtls.strategies.expand.facts.fact import Fact

_TREES = (".yml", ".yaml", ".json")
_SUFFIXES = {
    "#": ".sh .bash .zsh .ps1 .py .rb .pl .mk .toml .ini .cfg .conf .tf",
    "//": ".js .ts .go .rs .c .h .cpp .java .kt .cs .swift .php",
    "--": ".sql .lua",
}
_COMMENT_MARKS = {each: mark for mark, suffixes in _SUFFIXES.items() for each in suffixes.split()}
_COMMAND_KEYS = ("run", "script", "command", "commands", "cmd", "bash", "uses", "shell")
"""Where GitHub, GitLab, CircleCI, Azure and Ansible put a step's command, the likeliest first."""
_CONDITION_KEYS = ("on", "if", "rules", "only", "when", "trigger")
_JOB_KEYS = ("needs", "strategy")
_SHELL_OPTIONS = re.compile(r"#!.*|set [-+][a-z]+(?: [-+\w]+)*")
_PINNED_COMMIT = re.compile(r"@[0-9a-f]{40}\b")
_LONGEST_SETTING = 200
"""In characters, of a branch of settings that is read as one fact."""


def facts_of(suffix: str, text: str) -> list[Fact] | None:
    """None if the text is not of these kinds."""
    if suffix in _TREES:
        try:
            return _of_trees(text)
        except (yaml.YAMLError, RecursionError):
            # Such as a template, which is YAML only once it is filled in.
            return list(_of_script(text, "#"))
    if suffix in _COMMENT_MARKS or text.startswith("#!") or re.match(r"(?:#.*\n|\n)*FROM ", text):
        return list(_of_script(text, _COMMENT_MARKS.get(suffix, "#")))
    return None


def dedented(code: str) -> str:
    return textwrap.dedent(code).strip("\n").rstrip()


def _of_script(text: str, mark: str) -> Iterator[Fact]:
    """A step is a comment and the lines under it. An indented line stays with the one above."""
    comment: list[str] = []
    code: list[str] = []
    above = ""
    for line in [*text.split("\n"), "", mark]:
        is_comment = line.startswith(mark)
        starts_a_step = (is_comment and code) or (not above.strip() and line[:1].strip())
        if starts_a_step and (comment or code):
            yield Fact(" ".join(comment), object(), code=dedented("\n".join(code)), is_step=True)
            comment, code = [], []
        if not _SHELL_OPTIONS.fullmatch(line):
            if is_comment:
                comment += line.lstrip(mark).strip(" -=*#").split()
            elif code or line.strip():
                code.append(line)
        above = line


class _LoaderWithoutAliases(yaml.BaseLoader):
    """Every value is a string. An alias stays a name, since a few can stand for gigabytes."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        if self.check_event(yaml.AliasEvent):
            return yaml.ScalarNode("", f"as {self.get_event().anchor}")  # type: ignore[no-untyped-call]
        return super().compose_node(parent, index)


def _of_trees(text: str) -> list[Fact]:
    trees = list(yaml.load_all(text, _LoaderWithoutAliases))
    if any(map(_has_steps, trees)):
        return [fact for tree in trees for fact in _steps(tree, "", "")]
    return [fact for tree in trees for fact in _settings(tree, ())]


def _is_step(tree: object) -> bool:
    return isinstance(tree, dict) and any(key in tree for key in _COMMAND_KEYS)


def _has_steps(tree: object) -> bool:
    return _is_step(tree) or any(_has_steps(branch) for _, branch in _branches(tree))


def _steps(tree: object, key: str, job: str) -> Iterator[Fact]:
    """What a workflow does, and when. Its runners and permissions are not steps."""
    if key == "defaults":
        return
    if not isinstance(tree, dict):
        for _, branch in _branches(tree):
            yield from _steps(branch, "", job)
        return
    name = _flat(tree.get("name", key))
    if _is_step(tree):
        command = next((each for each in _COMMAND_KEYS if each in tree), None)
        if isinstance(tree.get(command), dict):
            yield from _steps(tree[command], name, job)
            return
        lines = tree.get(command, "")
        code = "\n".join(map(_flat, lines)) if isinstance(lines, list) else lines
        code = _flat_part(tree, ["uses"]) if command == "uses" else code
        keys = sorted(tree, key=lambda each: each != "if")
        others = [each for each in keys if each not in ("name", "id", command)]
        details = _shortened(_flat_part(tree, others))
        yield Fact(name, object(), job or name, dedented(code), details, is_step=True)
        return
    job = name if "steps" in tree else job
    condition, details = (_flat_part(tree, keys) for keys in (_CONDITION_KEYS, _JOB_KEYS))
    if condition or details:
        yield Fact(
            name if job else "Trigger", object(), job, condition, _shortened(details), is_step=True
        )
    for each, branch in tree.items():
        yield from _steps(branch, each, job)


def _settings(tree: object, path: tuple[str, ...]) -> Iterator[Fact]:
    branches = _branches(tree)
    if not branches or (path and len(_flat(tree)) <= _LONGEST_SETTING):
        yield Fact(f"{'.'.join(filter(None, path))}: {_flat(tree)}".lstrip(": "), object())
        return
    for key, branch in branches:
        name = _flat(branch.get("name", "")) if isinstance(branch, dict) else ""
        yield from _settings(branch, (*path, key or name))


def _branches(tree: object) -> list[tuple[str, object]]:
    if isinstance(tree, dict):
        return list(tree.items())
    return [("", each) for each in tree] if isinstance(tree, list) else []


def _flat(tree: object) -> str:
    if isinstance(tree, str):
        return _PINNED_COMMIT.sub("", " ".join(tree.split()))
    parts = (f"{key}: {_flat(branch)}".strip(": ") for key, branch in _branches(tree))
    return ", ".join(parts)


def _flat_part(tree: Mapping[str, object], keys: Iterable[str]) -> str:
    return _flat({key: tree[key] for key in keys if key in tree})


def _shortened(details: str) -> str:
    return textwrap.shorten(details, _LONGEST_SETTING, placeholder=" …")
