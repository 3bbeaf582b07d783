"""From a name to its definitions, across files and without types."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from thoughtls.strategies.code.files import File, Workspace
from thoughtls.strategies.code.imports import EVERYTHING, Import
from thoughtls.strategies.code.modules import distance, family_of_path, modules_of
from thoughtls.strategies.code.outline import Definition, Outline, outline_of
from thoughtls.strategies.code.references import Reference, declared_type

_SELF = {"self", "this", "cls", "Self", "static"}
_SUPER = {"super", "parent", "base"}
_IMPLICIT_SELF = {"java", "csharp", "c", "ruby"}
_IMPORTS_EVERY_NAME = {"python", "javascript", "lua"}
_TEST = re.compile(
    r"/(?:tests?|specs?|__tests__|examples?|samples?|benchmarks?|fixtures|testdata|docs?|dist|vendor)/"
    r"|/test_[^/]*$|(?:[._-](?:test|spec)|Tests?|\.d)\.\w+$"
)
_FILES_TRIED_FOR_A_NAME = 16
_COMMON = 200
_DEFINING_FILES = 3
_LONGEST_CHAIN = 6
_INHERITED_LEVELS = 2
_FILES_TRIED_FOR_A_FIELD = 4


class Symbol(NamedTuple):
    file: File
    outline: Outline
    definition: Definition


class Target(NamedTuple):
    symbol: Symbol
    likelihood: float = 1.0
    """That the name means this one."""
    rows: Sequence[int] = ()
    """The lines that it means, if not the whole definition."""


class Project:
    """The files at hand and, behind them, a workspace if there is one. Serves one question."""

    def __init__(self, at_hand: Sequence[File], workspace: Workspace | None) -> None:
        self.at_hand = {file.path: file for file in at_hand}
        self._workspace = workspace
        self._files: dict[str, File | None] = dict(self.at_hand)
        self._outlines: dict[str, Outline] = {}
        self._imported: dict[str, set[str]] = {}
        self._named: dict[tuple[str, str], list[Symbol]] = {}
        self._with_word: dict[str, set[str]] = {}
        self._resolved: dict[tuple[str, str, bool, Symbol], list[Target]] = {}
        self.paths = frozenset([*self.at_hand, *(workspace.paths() if workspace else ())])
        self.modules = modules_of(self.paths)
        self._root_length = len(workspace.root()) if workspace else 0

    def file(self, path: str) -> File | None:
        if path not in self._files:
            self._files[path] = self._workspace.read(path) if self._workspace else None
        return self._files[path]

    def files(self, paths: Iterable[str]) -> Iterator[File]:
        return filter(None, map(self.file, paths))

    def outline(self, file: File) -> Outline:
        if file.path not in self._outlines:
            self._outlines[file.path] = outline_of(file.text, file.grammar)
        return self._outlines[file.path]

    def symbols(self, file: File, name: str | None = None) -> list[Symbol]:
        outline = self.outline(file)
        definitions = outline.definitions if name is None else outline.by_name.get(name, ())
        return [Symbol(file, outline, each) for each in definitions]

    def symbol_at(self, file: File, row: int) -> Symbol | None:
        outline = self.outline(file)
        definition = outline.holders.get(row)
        return Symbol(file, outline, definition) if definition else None

    def matches(self, pattern: re.Pattern[str], file: File) -> dict[Symbol, list[int]]:
        """The lines of code that match, by their definitions."""
        rows = defaultdict(list)
        row = counted = 0
        for found in pattern.finditer(file.text):
            row, counted = row + file.text.count("\n", counted, found.start()), found.start()
            symbol = self.symbol_at(file, row)
            if symbol and row not in symbol.outline.comments and row not in rows[symbol][-1:]:
                rows[symbol].append(row)
        return rows

    def with_word(self, word: str) -> set[str]:
        if word not in self._with_word:
            found = {path for path, file in self.at_hand.items() if word in file.text}
            self._with_word[word] = found.union(
                self._workspace.with_word(word) if self._workspace else ()
            )
        return self._with_word[word]

    def passing(self, test: Callable[[str], object], paths: Iterable[str]) -> Iterator[File]:
        """The files whose text passes the test."""
        for path in paths:
            if path in self._files:
                passes = (file := self._files[path]) and test(file.text)
            else:
                passes = self._workspace and any(self._workspace.passing(test, [path]))
            if passes and (file := self.file(path)):
                yield file

    def with_part(self, part: str) -> set[str]:
        found = {path for path, file in self.at_hand.items() if part in file.text.lower()}
        return found.union(self._workspace.with_part(part) if self._workspace else ())

    def is_test(self, path: str) -> bool:
        """Or an example: code that uses the project, and is not part of it."""
        return _is_test(path[self._root_length :])

    def imported_by(self, file: File) -> set[str]:
        if file.path not in self._imported:
            imports = self.outline(file).imports
            self._imported[file.path] = {p for each in imports for p in self._paths(each, file)}
        return self._imported[file.path]

    def nearest(self, paths: Collection[str], name: str, origin: File | None) -> list[str]:
        """The few that are likeliest to matter to `origin`, in its own language."""
        imported = self.imported_by(origin) if origin else ()
        family = self.outline(origin).family if origin else ""
        stem = f"/{name.lower()}."

        def remoteness(path: str) -> tuple[bool, bool, bool, int, str]:
            steps = distance(origin.path, path) if origin else 0
            is_known = path in imported or path in self.at_hand
            return not is_known, self.is_test(path), stem not in path.lower(), steps, path

        if origin and len(paths) > _COMMON:
            around = origin.path.rpartition("/")[0]
            paths = [p for p in paths if p.startswith(around) or p in imported or stem in p.lower()]
        related = (path for path in paths if not family or family_of_path(path) == family)
        return heapq.nsmallest(_FILES_TRIED_FOR_A_NAME, related, key=remoteness)

    def named(self, name: str, origin: File | None) -> list[Symbol]:
        key = name, origin.path if origin else ""
        if key not in self._named:
            self._named[key] = self.defined_in(self.with_word(name), name, origin)
        return self._named[key]

    def defined_in(self, paths: Collection[str], name: str, origin: File | None) -> list[Symbol]:
        """Only the nearest files in which it seems to be defined are parsed."""
        likely = self.passing(partial(_seems_to_define, name), self.nearest(paths, name, origin))
        found = filter(None, (self.symbols(file, name) for file in likely))
        return [symbol for symbols in islice(found, _DEFINING_FILES) for symbol in symbols]

    def members(self, symbol: Symbol, depth: int = 0) -> list[Symbol]:
        """Its own, and those that it inherits."""
        name = symbol.definition.name
        found = [each for each in self.symbols(symbol.file) if each.definition.owner == name != ""]
        for base in self.bases(symbol) if depth < _INHERITED_LEVELS else ():
            names = {each.definition.name for each in found}
            found += [s for s in self.members(base, depth + 1) if s.definition.name not in names]
        return found

    def resolve(self, reference: Reference, within: Symbol) -> list[Target]:
        key = reference.name, reference.receiver, reference.is_called, within
        if key not in self._resolved:
            self._resolved[key] = self._resolve(reference, within)
        return self._resolved[key]

    def _resolve(self, reference: Reference, within: Symbol) -> list[Target]:
        name, receiver = reference.name, reference.receiver
        if not receiver:
            return self._bare(reference, within)
        if receiver in _SELF or receiver in _SUPER:
            owner = _class_name(within.definition)
            if found := self._member(within.file, owner, name, inherited=receiver in _SUPER):
                return found
        elif imports := self.imports_of(receiver, within.file):
            found = [Target(each) for each in self._through(imports, within.file, name)]
            if found or not any(self._paths(each, within.file) for each in imports):
                return found or self._member_of_named(receiver, name, within, guess=False)
        return self._member_of_named(receiver, name, within, guess=True)

    def imports_of(self, name: str, file: File) -> list[Import]:
        return [each for each in self.outline(file).imports if each.name == name]

    def bases(self, symbol: Symbol) -> list[Symbol]:
        return [
            base
            for name in symbol.definition.bases
            for base in (self._visible(name, symbol.file) or self.named(name, symbol.file)[:1])
            if base.definition.kind == "class" and base != symbol
        ]

    def _bare(self, reference: Reference, within: Symbol) -> list[Target]:
        name, file, family = reference.name, within.file, within.outline.family
        owner = _class_name(within.definition)
        is_in_class = family in _IMPLICIT_SELF or within.definition.kind == "value"
        if is_in_class and (members := self._member(file, owner, name)):
            return members
        if visible := self._visible(name, file):
            return [Target(each) for each in visible]
        if family in _IMPORTS_EVERY_NAME and within.outline.imports:
            is_own = (self._is_own(each, file) for each in self.imports_of(name, file))
            if not any(is_own):
                return []
        is_global = reference.is_called or not name.islower()
        found = [
            each
            for each in (self.named(name, file) if is_global or family in ("go", "c") else ())
            if not each.definition.owner
            or (family not in _IMPORTS_EVERY_NAME and each.definition.kind != "function")
            or family == "ruby"
            if is_global or distance(file.path, each.file.path) == 0
        ]
        return self._weighed(found, "", within)

    def _visible(self, name: str, file: File, depth: int = 0) -> list[Symbol]:
        """What the name means at the top of a file: its own, or imported, however indirectly."""
        symbols = self.symbols(file, name)
        if own := [each for each in symbols if not each.definition.owner]:
            return own
        imports = self.imports_of(name, file) or self.imports_of(EVERYTHING, file)
        if depth and not self.imports_of(name, file) and self.outline(file).family != "python":
            if symbols:  # As in `exports.name = ...`.
                return symbols
            name = _exported_as(name, file.text)
        holders = self.with_word(name) if imports else set()
        for each in imports if depth < _LONGEST_CHAIN else ():
            member = name if each.member == EVERYTHING else each.member
            for other in self.files(self._paths(each, file)):
                is_barrel = other.path.rpartition("/")[2].startswith(("index.", "__init__."))
                if each.member == EVERYTHING and other.path not in holders and not is_barrel:
                    continue
                if not member:
                    found = self._default_export(other, name)
                else:
                    found = self._visible(member, other, depth + 1)
                if found:
                    return found
        return [each for each in self.symbols(file, name) if depth and not each.definition.owner]

    def _default_export(self, file: File, name: str) -> list[Symbol]:
        if not file.grammar:
            return self.symbols(file)
        if self.outline(file).family != "javascript":
            return []
        exported = re.search(
            r"(?:export default|module\.exports =(?: exports =)?) (?:async |new )?"
            r"(?:function\*? ?|class )?([\w$]*)",
            file.text,
        )
        if not exported:
            return self.symbols(file, name)
        holder = self.symbol_at(file, file.text.count("\n", 0, exported.start()))
        named = self.symbols(file, exported[1]) if exported[1] else []
        return named or ([holder] if holder else [])

    def _through(self, imports: Sequence[Import], file: File, name: str) -> list[Symbol]:
        """The `name` of `module.name`."""
        for each in imports:
            paths = self._paths(each, file)
            if len(paths) > 1:
                holders = self.with_word(name)
                paths = [path for path in paths if path in holders] or paths[:1]
            for other in self.files(paths):
                if found := self._visible(name, other, depth=1):
                    return found
        return []

    def _member_of_named(
        self, receiver: str, name: str, within: Symbol, guess: bool
    ) -> list[Target]:
        """In the class or table that the receiver names, or else wherever there is one so named."""
        holders = self._visible(receiver, within.file)
        if not holders and receiver[0].isupper():
            holders = self.named(receiver, within.file)
        for holder in holders or self._classes_of(receiver, within):
            if found := self._member(holder.file, holder.definition.name, name):
                return found
            if holders and (rows := self.matches(whole_word(name), holder.file).get(holder)):
                return [Target(holder, rows=rows)]
        if not guess:
            return []
        members = [
            each
            for each in self.named(name, within.file)
            if each.definition.owner or name.isupper() or each.outline.family not in ("python", "c")
            if each.definition is not within.definition
        ]
        return self._weighed(members, receiver, within, doubt=1.0) or self._field(name, within)

    def _field(self, name: str, within: Symbol) -> list[Target]:
        """Where any class nearby assigns it."""
        assigned = _assignment(name)
        paths = self.nearest(self.with_word(name), "", within.file)[:_FILES_TRIED_FOR_A_FIELD]
        setters = {
            symbol: rows
            for file in self.passing(assigned.search, paths)
            for symbol, rows in self.matches(assigned, file).items()
        }
        return [Target(each, 1 / (len(setters) + 0.5), rows) for each, rows in setters.items()]

    def _classes_of(self, variable: str, within: Symbol) -> list[Symbol]:
        """By how it is declared or made: in the function, or else anywhere in the file."""
        kind = declared_type(variable, within.outline, within.definition)
        if not kind:
            return []
        return self._visible(kind, within.file) or self.named(kind, within.file)[:1]

    def _member(
        self, file: File, owner: str, name: str, inherited: bool = False, depth: int = 0
    ) -> list[Target]:
        """In the class, or else in its bases. A field is found where it is assigned."""
        if not owner or depth > _LONGEST_CHAIN:
            return []
        if not inherited:
            found = [Target(s) for s in self.symbols(file, name) if s.definition.owner == owner]
            if not any(each.symbol.definition.kind == "function" for each in found):
                assignments = self.matches(_assignment(name), file).items()
                setters = [(s, rows) for s, rows in assignments if s.definition.owner == owner]
                found += [Target(each, len(setters) ** -0.5, rows) for each, rows in setters]
            if found:
                return found
        for symbol in self.symbols(file, owner):
            for base in self.bases(symbol):
                if found := self._member(base.file, base.definition.name, name, depth=depth + 1):
                    return found
        return []

    def _weighed(
        self, candidates: Sequence[Symbol], receiver: str, within: Symbol, doubt: float = 0.0
    ) -> list[Target]:
        """Shares one chance among namesakes. `doubt` is the weight of its being a library's."""
        receiver = receiver.strip("_").lower()

        def weight(symbol: Symbol) -> float:
            owner, path = symbol.definition.owner, symbol.file.path
            place = f"{owner} {path.rpartition('/')[2]}".lower()
            signs = [
                len(receiver) > 2 and receiver in place,
                len(receiver) > 2 and receiver == owner.lower(),
                bool(owner) and owner in within.file.text,
                path == within.file.path or path in self.imported_by(within.file),
                distance(path, within.file.path) == 0,
            ]
            is_stray = self.is_test(path) and not self.is_test(within.file.path)
            return 0.05 if is_stray else 0.5 * 2.0 ** sum(signs)

        weights = list(map(weight, candidates))
        total = sum(weights) + doubt
        return [Target(each, w / total) for each, w in zip(candidates, weights, strict=True)]

    def _paths(self, imported: Import, file: File) -> list[str]:
        """The member may itself be a module, as in `from package import module`."""
        family, module = self.outline(file).family, imported.module
        if imported.member not in ("", EVERYTHING) and family != "javascript":
            inner = f"{module.rstrip('/')}/{imported.member}".lstrip("/")
            if paths := self.modules.imported(inner, file.path, family):
                return paths + self.modules.imported(module, file.path, family)
        return self.modules.imported(module, file.path, family)

    def _is_own(self, imported: Import, file: File) -> bool:
        """Whether it may come from this project, such as from another package of a monorepo."""
        folder = f"/{imported.module.rpartition('/')[2]}/"
        return bool(self._paths(imported, file)) or (
            self.outline(file).family == "javascript"
            and any(folder in path[self._root_length :] for path in self.paths)
        )


def whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)")


def _assignment(field: str) -> re.Pattern[str]:
    # The name comes first, since a pattern that begins with plain text is found far faster.
    name = re.escape(field)
    owners = "|".join(f"(?<={owner}{name})" for owner in (r"self\.", r"this\.", "this->", "@"))
    return re.compile(rf"{name}(?:{owners}) *(?::[^=\n]+)?=(?!=)")


@lru_cache(50_000)
def _is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def _class_name(definition: Definition) -> str:
    return definition.name if definition.kind == "class" else definition.owner


def _exported_as(name: str, text: str) -> str:
    """The `a` of `export { a as name }`."""
    renamed = re.search(rf"export *\{{[^}}]*?([\w$]+) as {re.escape(name)}\b", text)
    return renamed[1] if renamed else name


def _seems_to_define(name: str, text: str) -> bool:
    """Far cheaper than parsing, and errs towards yes."""
    for found in re.finditer(rf"{re.escape(name)}\b", text):
        at, end = found.span()
        before = text[text.rfind("\n", max(0, at - 200), at) + 1 : at][-200:]
        if not before[-1:].isalnum() and _DEFINING.search(f"{before}\0{text[end : end + 200]}"):
            return True
    return False


# The name's place is marked by a null character.
_DEFINING = re.compile(
    r"\b(?:def|class|function|func|fun|fn|struct|enum|interface|trait|type|module|object|record"
    r"|const|let|var|val|static|define|get)\b[ *&$]+(?:\(.*\) |\w+[.:])?\0(?!\w)"
    r"|^(?:\s{0,4}|(?:\w+\.)+)\0 *(?:[:=](?!=)|\(.*\{)"
    r"|^\s*(?!return|await|new|if|else|throw|raise|yield|assert)(?:[\w<>\[\]?,:]+[ *&]+)+"
    r"(?:\w+::)?\0 *(?:[({;]|=(?!=))"
    r"|^\0\("
)
