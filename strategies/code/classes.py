"""The members of a class, with those that it inherits."""

import re
from collections.abc import Iterator
from itertools import islice

from thoughtls.strategies.code.exports import visible
from thoughtls.strategies.code.files import File
from thoughtls.strategies.code.project import Project, Symbol, Target

_MOST_ANCESTORS = 12
_ANCESTORS_LISTED = 3


def class_named(name: str, file: File, project: Project) -> list[Symbol]:
    return visible(name, file, project) or project.named(name, file)[:1]


def members_of(symbol: Symbol, project: Project) -> list[Symbol]:
    """Its own, and those of its nearest ancestors that it does not override."""
    found: list[Symbol] = []
    lineage = _lineage(symbol.definition.name, symbol.file, project)
    for owner, file in islice(lineage, 1 + _ANCESTORS_LISTED):
        overridden = {each.definition.name for each in found}
        own = (each for each in project.symbols(file) if each.definition.owner == owner)
        found += [each for each in own if each.definition.name not in overridden]
    return found


def member(
    name: str, of_class: str, file: File, project: Project, skip_own: bool = False
) -> list[Target]:
    """In the class, or else in the nearest ancestor. A field is found where it is assigned."""
    lineage = _lineage(of_class, file, project)
    for owner, holder in islice(lineage, int(skip_own), _MOST_ANCESTORS):
        found = [Target(s) for s in project.symbols(holder, name) if s.definition.owner == owner]
        if not any(each.symbol.definition.kind == "function" for each in found):
            assignments = project.matches(assignment_to(name), holder).items()
            setters = [(each, rows) for each, rows in assignments if each.definition.owner == owner]
            found += [Target(each, len(setters) ** -0.5, rows) for each, rows in setters]
        if found:
            return found
    return []


def assignment_to(field: str) -> re.Pattern[str]:
    # The name comes first, since a pattern that begins with plain text is found far faster.
    name = re.escape(field)
    owners = "|".join(f"(?<={owner}{name})" for owner in (r"self\.", r"this\.", "this->", "@"))
    return re.compile(rf"{name}(?:{owners}) *(?::[^=\n]+)?=(?!=)")


def _lineage(name: str, file: File, project: Project) -> Iterator[tuple[str, File]]:
    """The class, then its ancestors, the nearest first. Each is looked up only when asked for."""
    lineage = [(name, file)] if name else []
    yield from list(lineage)
    for owner, holder in lineage:
        for symbol in project.symbols(holder, owner):
            for base_name in symbol.definition.bases:
                for base in class_named(base_name, holder, project):
                    ancestor = base.definition.name, base.file
                    if base.definition.kind == "class" and ancestor not in lineage:
                        lineage.append(ancestor)
                        yield ancestor
