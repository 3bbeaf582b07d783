"""The names that an answer needs, and whose definitions were not found."""

import builtins
import re
import sys
from collections.abc import Iterator, Sequence

from thoughtls.strategies.code.imports import EVERYTHING
from thoughtls.strategies.code.project import Project
from thoughtls.strategies.code.references import Reference, names_in
from thoughtls.strategies.code.resolving import resolve
from thoughtls.strategies.reason.context.mentions import Mention
from thoughtls.strategies.reason.context.scope import Focus

_MOST_NAMES = 5
_MOST_CHECKED = 40


def not_found(mentions: Sequence[Mention], focus: Focus | None, project: Project) -> list[str]:
    """What the question asks about by name, and what the code takes from a file that is missing."""
    asked = {
        each.reference.name
        for each in mentions
        if each.is_code
        and not each.reference.receiver
        and not hasattr(builtins, each.reference.name)
    }
    names = [name for name in sorted(asked) if _is_unknown(name, project)]
    if focus:
        names += _unresolved(focus, asked, project)
    return list(dict.fromkeys(names))[:_MOST_NAMES]


def _is_unknown(name: str, project: Project) -> bool:
    return not name.isupper() and not project.with_word(name)


def _unresolved(focus: Focus, asked: set[str], project: Project) -> Iterator[str]:
    outline = project.outline(focus.file)
    references = names_in(outline, focus.lines).used
    receivers = {each.receiver for each in references}
    used = {
        (r.receiver, r.name): r for r in references if not r.is_type and r.name not in receivers
    }
    needed = [each for each in used.values() if _is_needed(each, asked, focus, project)]
    for reference in needed[:_MOST_CHECKED]:
        symbol = project.symbol_at(focus.file, reference.row)
        if symbol and not resolve(reference, symbol, project):
            bound = names_in(outline, symbol.definition.lines).bound
            if (reference.receiver or reference.name) not in bound:
                yield ".".join(filter(None, (reference.receiver, reference.name)))


def _is_needed(reference: Reference, asked: set[str], focus: Focus, project: Project) -> bool:
    """A library's names are left out unless they are asked about: the model may well know them."""
    family = project.outline(focus.file).family
    imports = project.imports_of(reference.receiver or reference.name, focus.file)
    if reference.name in asked and (reference.is_called or imports):
        return True
    for each in imports:
        paths = project.paths_of(each, focus.file)
        is_namespace = each.member == EVERYTHING and not reference.receiver
        # The project's module has the name, and passes it on from a library.
        if paths and (is_namespace or project.with_word(reference.name).intersection(paths)):
            return False
    if family != "python":
        return any(each.module.startswith(".") and not _is_asset(each.module) for each in imports)
    if imports:
        return any(
            each.member and not reference.receiver
            for each in imports
            if each.module.partition("/")[0] not in sys.stdlib_module_names
        )
    is_free_call = reference.is_called and not reference.receiver
    has_stars = bool(project.imports_of(EVERYTHING, focus.file))
    return is_free_call and not has_stars and not hasattr(builtins, reference.name)


def _is_asset(module: str) -> bool:
    return bool(re.search(r"\.(?:s?css|svg|png|jpe?g)$", module))
