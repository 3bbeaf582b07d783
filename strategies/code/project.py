"""A project as one question sees it: its files, their definitions, and where a name occurs."""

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

_TEST = re.compile(
    r"/(?:tests?|specs?|__tests__|fixtures|testdata|examples?|samples?|benchmarks?|docs?|dist"
    r"|vendor)/|/test_[^/]*$|(?:[._-](?:test|spec)|Tests?|\.d)\.\w+$"
)
# A null character stands for the name.
_DEFINING = re.compile(
    r"\b(?:def|class|function|func|fun|fn|struct|enum|interface|trait|type|module|object|record"
    r"|const|let|var|val|static|define|get)\b[ *&$]+(?:\(.*\) |\w+[.:])?\0"
    r"|^(?:\s{0,4}|(?:\w+\.)+)\0 *(?:[:=](?!=)|\(.*\{)"
    r"|^\s*+(?!return|await|new|if|else|throw|raise|yield|assert)(?:[\w<>\[\]?,:]++[ *&]++)+"
    r"(?:\w+::)?\0 *(?:[({;]|=(?!=))"
    r"|^\0\("
)
_DEFINING_REACH = 120
_FILES_TRIED_FOR_A_NAME = 16
_FILES_OF_A_COMMON_NAME = 200
_DEFINING_FILES = 3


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
        rows: dict[Symbol, list[int]] = defaultdict(list)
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
        """Or an example or a copy: code that repeats the project's names, and is no part of it."""
        return _is_test(path[self._root_length :])

    def imported_by(self, file: File) -> set[str]:
        if file.path not in self._imported:
            imports = self.outline(file).imports
            self._imported[file.path] = {p for each in imports for p in self.paths_of(each, file)}
        return self._imported[file.path]

    def nearest(self, paths: Collection[str], origin: File | None, name: str = "") -> list[str]:
        """The few likeliest to matter to `origin`, in its language. One called `name` is likely."""
        imported = self.imported_by(origin) if origin else ()
        family = self.outline(origin).family if origin else ""
        stem = f"/{name.lower()}."

        def remoteness(path: str) -> tuple[bool, bool, bool, int, str]:
            steps = distance(origin.path, path) if origin else 0
            is_known = path in imported or path in self.at_hand
            return not is_known, self.is_test(path), stem not in path.lower(), steps, path

        if origin and len(paths) > _FILES_OF_A_COMMON_NAME:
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
        likely = self.passing(partial(_seems_to_define, name), self.nearest(paths, origin, name))
        found = filter(None, (self.symbols(file, name) for file in likely))
        return [symbol for symbols in islice(found, _DEFINING_FILES) for symbol in symbols]

    def imports_of(self, name: str, file: File) -> list[Import]:
        return [each for each in self.outline(file).imports if each.name == name]

    def paths_of(self, imported: Import, file: File) -> list[str]:
        """Its member may itself be a module, as in `from package import module`."""
        family, modules = self.outline(file).family, [imported.module]
        if imported.member not in ("", EVERYTHING) and family != "javascript":
            modules.insert(0, f"{imported.module.rstrip('/')}/{imported.member}".lstrip("/"))
        return [path for each in modules for path in self.modules.imported(each, file.path, family)]

    def may_hold(self, imported: Import, file: File) -> bool:
        """Whether the import may be the project's own, such as another package of a monorepo."""
        folder = f"/{imported.module.rpartition('/')[2]}/"
        return bool(self.paths_of(imported, file)) or (
            self.outline(file).family == "javascript"
            and any(folder in path[self._root_length :] for path in self.paths)
        )


def whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)")


@lru_cache(50_000)
def _is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def _seems_to_define(name: str, text: str) -> bool:
    """Far cheaper than parsing, and errs towards yes."""
    for found in whole_word(name).finditer(text):
        start, end = found.span()
        before = text[max(0, start - _DEFINING_REACH) : start].rpartition("\n")[2]
        after = text[end : end + _DEFINING_REACH].partition("\n")[0]
        if _DEFINING.search(f"{before}\0{after}"):
            return True
    return False
