"""From a use of a name to the definitions that it may mean, without a type checker."""

from collections.abc import Sequence

from thoughtls.strategies.code.classes import assignment_to, class_named, member
from thoughtls.strategies.code.exports import in_module, visible
from thoughtls.strategies.code.modules import distance
from thoughtls.strategies.code.project import Project, Symbol, Target, whole_word
from thoughtls.strategies.code.references import Reference, declared_type

_SELF = {"self", "this", "cls", "Self", "static"}
_SUPER = {"super", "parent", "base"}
_IMPLICIT_SELF = {"java", "csharp", "c", "ruby"}
_IMPORTS_EVERY_NAME = {"python", "javascript", "lua"}
_FILES_TRIED_FOR_A_FIELD = 4
# Weights among namesakes. Each sign that one is meant doubles its weight.
_NAMESAKE = 0.5
_NAMESAKE_IN_A_TEST = 0.05
_UNKNOWN_LIBRARY = 1.0


def resolve(reference: Reference, within: Symbol, project: Project) -> list[Target]:
    name, receiver, file = reference.name, reference.receiver, within.file
    if not receiver:
        return _bare(reference, within, project)
    if receiver in _SELF or receiver in _SUPER:
        found = member(name, _class_of(within), file, project, skip_own=receiver in _SUPER)
        return found or _any_member(name, receiver, within, project)
    imports = project.imports_of(receiver, file)
    found = [Target(each) for each in in_module(name, imports, file, project)]
    found = found or _member_of(receiver, name, within, project)
    is_library = imports and not any(project.paths_of(each, file) for each in imports)
    return found if found or is_library else _any_member(name, receiver, within, project)


def _bare(reference: Reference, within: Symbol, project: Project) -> list[Target]:
    name, file, family = reference.name, within.file, within.outline.family
    sees_members = family in _IMPLICIT_SELF or within.definition.kind == "value"
    if sees_members and (members := member(name, _class_of(within), file, project)):
        return members
    if found := visible(name, file, project):
        return [Target(each) for each in found]
    if family in _IMPORTS_EVERY_NAME and within.outline.imports:
        # A built-in or a library's, unless an import that may be the project's led nowhere.
        if not any(project.may_hold(each, file) for each in project.imports_of(name, file)):
            return []
        found = [each for each in project.named(name, file) if not each.definition.owner]
    elif reference.is_called or not name.islower():
        found = [each for each in project.named(name, file) if _needs_no_receiver(each)]
    elif family in ("go", "c"):
        found = [s for s in project.named(name, file) if not distance(file.path, s.file.path)]
    return _weighed(found, "", within, project)


def _needs_no_receiver(symbol: Symbol) -> bool:
    """Ruby mixes methods in, and many languages import a class's constants."""
    definition, family = symbol.definition, symbol.outline.family
    is_constant = definition.kind != "function" and family not in _IMPORTS_EVERY_NAME
    return not definition.owner or is_constant or family == "ruby"


def _member_of(receiver: str, name: str, within: Symbol, project: Project) -> list[Target]:
    """In the class or table that the receiver names, or in the class that it is declared as."""
    holders = visible(receiver, within.file, project)
    if not holders and receiver[0].isupper():
        holders = project.named(receiver, within.file)
    for holder in holders:
        if found := member(name, holder.definition.name, holder.file, project):
            return found
        if rows := project.matches(whole_word(name), holder.file).get(holder):
            return [Target(holder, rows=rows)]
    declared = declared_type(receiver, within.outline, within.definition)
    for holder in class_named(declared, within.file, project) if declared else ():
        if found := member(name, holder.definition.name, holder.file, project):
            return found
    return []


def _any_member(name: str, receiver: str, within: Symbol, project: Project) -> list[Target]:
    """A guess by name alone: the nearest members so called, or else fields."""
    namesakes = [
        each
        for each in project.named(name, within.file)
        if each.definition.owner or name.isupper() or each.outline.family not in ("python", "c")
        if each != within
    ]
    if namesakes:
        return _weighed(namesakes, receiver, within, project)
    assignment = assignment_to(name)
    paths = project.nearest(project.with_word(name), within.file)[:_FILES_TRIED_FOR_A_FIELD]
    files = project.passing(assignment.search, paths)
    setters = [each for file in files for each in project.matches(assignment, file).items()]
    return [Target(each, 1 / (len(setters) + _NAMESAKE), rows) for each, rows in setters]


def _weighed(
    namesakes: Sequence[Symbol], receiver: str, within: Symbol, project: Project
) -> list[Target]:
    """Shares one chance among them. A receiver of unknown type may also be a library's."""
    here, variable = within.file, receiver.strip("_").lower()

    def weight(symbol: Symbol) -> float:
        owner, path = symbol.definition.owner, symbol.file.path
        if project.is_test(path) and not project.is_test(here.path):
            return _NAMESAKE_IN_A_TEST
        signs = [
            len(variable) > 2 and variable in f"{owner} {path.rpartition('/')[2]}".lower(),
            len(variable) > 2 and variable == owner.lower(),
            bool(owner) and owner in here.text,
            path == here.path or path in project.imported_by(here),
            distance(path, here.path) == 0,
        ]
        return _NAMESAKE * 2.0 ** sum(signs)

    weights = {each: weight(each) for each in namesakes}
    total = sum(weights.values()) + (_UNKNOWN_LIBRARY if receiver else 0)
    return [Target(each, weights[each] / total) for each in weights]


def _class_of(symbol: Symbol) -> str:
    definition = symbol.definition
    return definition.name if definition.kind == "class" else definition.owner
