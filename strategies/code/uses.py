"""From a definition to the code that depends on it."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from thoughtls.strategies.code.project import Project, Symbol, Target, whole_word
from thoughtls.strategies.code.references import names_in
from thoughtls.strategies.code.resolving import resolve

_MOST_FILES_WITH_A_KEY = 4
_MOST_CALLS = 20
_MOST_KEYS = 4
_MOST_USES_OF_A_KEY = 8
_KEY = re.compile(r"""[(\[]\s*['"]([A-Za-z][\w .:/-]{2,40})['"]\s*[,)\]]|case ['"](\w{3,40})['"]""")


def callers_of(symbol: Symbol, project: Project, most_files: int) -> Iterator[Target]:
    """The lines that use it. A constructor is used by its class's name."""
    definition = symbol.definition
    if definition.is_constructor and definition.parent:
        symbol = symbol._replace(definition=definition.parent)
    name = symbol.definition.name
    paths = project.nearest(project.with_word(name), symbol.file)
    mention = whole_word(name)
    files = islice(project.passing(mention.search, paths), most_files)
    uses = (use for file in files for use in project.matches(mention, file).items())
    for user, rows in islice(uses, _MOST_CALLS):
        if user == symbol:
            continue
        for reference in names_in(user.outline, range(rows[0], rows[0] + 1)).used:
            targets = resolve(reference, user, project) if reference.name == name else ()
            if same := [each for each in targets if each.symbol == symbol]:
                yield Target(user, same[0].likelihood, rows)
                break


def overrides_of(symbol: Symbol, project: Project) -> Iterator[Target]:
    """The same method in the direct subclasses of its class."""
    name, owner = symbol.definition.name, symbol.definition.owner
    paths = project.with_word(name) & project.with_word(owner) if symbol.definition.parent else ()
    for each in project.defined_in(paths, name, symbol.file):
        if each.definition.parent and owner in each.definition.parent.bases:
            yield Target(each)


def sharing_keys(symbol: Symbol, rows: Collection[int], project: Project) -> Iterator[Target]:
    """Settings, events and routes are tied together by a string, and not by a name."""
    outline = symbol.outline
    code = "\n".join(outline.lines[row] for row in sorted(rows) if row not in outline.comments)
    keys = dict.fromkeys(argument or label for argument, label in _KEY.findall(code))
    for key in islice(keys, _MOST_KEYS):
        paths = set.intersection(*map(project.with_word, re.findall(r"\w+", key)))
        quoted = re.compile(rf"""['"]{re.escape(key)}['"]""")
        nearest = project.nearest(paths, symbol.file)
        files = list(islice(project.passing(quoted.search, nearest), _MOST_FILES_WITH_A_KEY + 1))
        if len(files) > _MOST_FILES_WITH_A_KEY:
            continue
        uses = [use for file in files for use in project.matches(quoted, file).items()]
        if len(uses) <= _MOST_USES_OF_A_KEY:
            yield from (Target(user, rows=found) for user, found in uses if user != symbol)
