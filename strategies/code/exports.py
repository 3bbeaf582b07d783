"""What a name means at the top of a file, however many imports and re-exports lie between."""

import re
from collections.abc import Sequence

from thoughtls.strategies.code.files import File
from thoughtls.strategies.code.imports import EVERYTHING, Import
from thoughtls.strategies.code.project import Project, Symbol

_DEFAULT_EXPORT = re.compile(
    r"(?:export default|module\.exports =(?: exports =)?) (?:async |new )?"
    r"(?:function\*? ?|class )?([\w$]*)"
)
_MOST_FILES_FOR_A_NAME = 30

_Seen = set[tuple[str, File]]


def visible(name: str, file: File, project: Project, seen: _Seen | None = None) -> list[Symbol]:
    """The file's own definitions of it, or else those that it imports."""
    if own := [each for each in project.symbols(file, name) if not each.definition.owner]:
        return own
    seen = set() if seen is None else seen
    if (name, file) in seen or len(seen) > _MOST_FILES_FOR_A_NAME:
        return []
    seen.add((name, file))
    for each in project.imports_of(name, file) or project.imports_of(EVERYTHING, file):
        paths, member = project.paths_of(each, file), each.member
        if member == EVERYTHING:
            paths, member = _likely_to_export(name, paths, project), name
        for other in project.files(paths):
            found = (
                _exported(member, other, project, seen)
                if member
                else _default_export(name, other, project)
            )
            if found:
                return found
    return []


def in_module(name: str, imports: Sequence[Import], file: File, project: Project) -> list[Symbol]:
    """The `name` of `module.name`, where the file has these imports of the module."""
    paths = [path for each in imports for path in project.paths_of(each, file)]
    for other in project.files(_likely_to_export(name, paths, project) if paths[1:] else paths):
        if found := _exported(name, other, project, set()):
            return found
    return []


def _exported(name: str, file: File, project: Project, seen: _Seen) -> list[Symbol]:
    found = visible(name, file, project, seen)
    if found or project.outline(file).family == "python":
        return found
    if renamed := re.search(rf"export *\{{[^}}]*?([\w$]+) as {re.escape(name)}\b", file.text):
        return visible(renamed[1], file, project, seen)
    return project.symbols(file, name)  # As in `exports.name = ...`.


def _default_export(name: str, file: File, project: Project) -> list[Symbol]:
    if not file.grammar:
        return project.symbols(file)
    if project.outline(file).family != "javascript":
        return []
    if not (exported := _DEFAULT_EXPORT.search(file.text)):
        return project.symbols(file, name)
    if exported[1] and (named := project.symbols(file, exported[1])):
        return named
    holder = project.symbol_at(file, file.text.count("\n", 0, exported.start()))
    return [holder] if holder else []


def _likely_to_export(name: str, paths: Sequence[str], project: Project) -> list[str]:
    """A package's own file may pass on a name that it never spells."""
    holders = project.with_word(name)
    return [p for p in paths if p in holders or re.search(r"/(?:index|__init__)\.\w+\Z", p)]
