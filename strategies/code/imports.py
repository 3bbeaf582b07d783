"""What a file imports. Read by pattern, so that a file in mid-edit still gives its imports."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass

EVERYTHING = "*"


@dataclass(frozen=True)
class Import:
    name: str
    """What this file calls it, or `EVERYTHING`."""
    module: str
    """With slashes between its parts, and a leading dot if it is relative."""
    member: str
    """What the module calls it. Empty for the module itself, or its default export."""
    lines: range


_Found = Iterator[tuple[str, str, str]]
_QUOTED = r"""['"](?P<module>[^'"\n]+)['"]"""


def imports_in(text: str, family: str) -> list[Import]:
    breaks = [match.start() for match in re.finditer("\n", text)]
    return [
        Import(*found, range(bisect_left(breaks, at.start()), bisect_left(breaks, at.end()) + 1))
        for pattern, read in _STATEMENTS.get(family, ())
        for at in re.finditer(rf"(?m)^[ \t]*{pattern}", text)
        for found in read(at)
    ]


def _listed(names: str) -> Iterator[tuple[str, str]]:
    """Each name in `a, b as c, d: e`, as it is called here and there."""
    for item in re.sub(r"(?:#|//).*", "", names).split(","):
        if found := re.search(r"([\w$.*]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?[\s)]*$", item):
            yield found[2] or found[1], found[1]


def _python_from(match: re.Match[str]) -> _Found:
    dots = len(match["dots"])
    module = ("./" + "../" * (dots - 1) if dots else "") + match["module"].replace(".", "/")
    return ((name, module, member) for name, member in _listed(match["names"]))


def _python_import(match: re.Match[str]) -> _Found:
    for name, module in _listed(match["names"]):
        yield name.rpartition(".")[2], module.replace(".", "/"), ""


def _script(match: re.Match[str]) -> _Found:
    whole, _, members = match["names"].partition("{")
    for name, _ in _listed(whole):
        if name == EVERYTHING:
            yield name, match["module"], name
        elif name != "type":
            yield name, match["module"], match.groupdict().get("member") or ""
    for name, member in _listed(members.partition("}")[0]):
        yield name, match["module"], "" if member == "default" else member


def _whole_file(match: re.Match[str]) -> _Found:
    yield EVERYTHING, re.sub(r"^.*[)}]/|^\$\w+/|^/", "./", match["module"]), EVERYTHING


def _lua(match: re.Match[str]) -> _Found:
    yield match["name"], match["module"].replace(".", "/"), match["member"] or ""


def _go(match: re.Match[str]) -> _Found:
    for alias, module in re.findall(r'(?:(\w+) +)?"([^"\n]+)"', match["names"]):
        yield alias or re.sub(r"/v\d+$", "", module).rpartition("/")[2], module, ""


def _qualified(match: re.Match[str]) -> _Found:
    """`a.b.C`, `a\\b\\C as D` or `a::b::{C, D}`."""
    path = re.sub(r"::|[.\\]", "/", match["path"])
    module, _, names = path.partition("{") if "{" in path else path.rpartition("/")
    module = re.sub(r"^(?:crate|super|self)\b/?", "", module).strip("/")
    for name, member in _listed(re.sub("[{}]", "", names)):
        yield name, module, member


_STATEMENTS: dict[str, list[tuple[str, Callable[[re.Match[str]], _Found]]]] = {
    "python": [
        (
            r"from +(?P<dots>\.*)(?P<module>[\w.]*) +import *"
            r"(?P<names>\([^)]{0,9999}\)|(?:.*\\\n)*.+)",
            _python_from,
        ),
        (r"import +(?P<names>.+)", _python_import),
    ],
    "javascript": [
        (
            r"(?:import|export)\s(?P<names>[\w$*, ]{0,200}(?:\{[^{}]{0,9999}\}\s*)?)"
            rf"from\s*{_QUOTED}",
            _script,
        ),
        (
            r"(?:const|let|var|import|,) +(?P<names>[\w$]+|\{[^{}]{0,9999}\}) *= *require\("
            rf"{_QUOTED}\)(?:\.(?P<member>[\w$]+))?",
            _script,
        ),
        (rf"module\.exports *= *require\({_QUOTED}\)", _whole_file),
    ],
    "lua": [
        (rf"local +(?P<name>\w+) *= *require[ (]*{_QUOTED}\)?(?:\.(?P<member>\w+))?", _lua),
    ],
    "go": [(r"import +(?P<names>\([^)]{0,9999}\)|.+)", _go)],
    "java": [(r"import +(?:static +)?(?P<path>[\w.*]+(?: as \w+)?)", _qualified)],
    "rust": [(r"(?:pub\S* +)?use +(?P<path>[^;]{1,9999});", _qualified)],
    "php": [
        (r"(?<![ \t])use +(?:function +|const +)?(?P<path>[^;(]{1,9999});", _qualified),
        (rf"(?:require|include)(?:_once)?\b[^'\"\n]*{_QUOTED}", _whole_file),
    ],
    "c": [(rf"# *include *{_QUOTED}", _whole_file)],
    "ruby": [(rf"require(?:_relative)?[ (]+{_QUOTED}", _whole_file)],
    "bash": [(r"""(?:source|\.) +["']?(?P<module>.*[^"'\s])""", _whole_file)],
}
