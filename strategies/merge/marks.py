"""Conflict marks: a stored format, so every release must go on reading what this one writes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import unescape

_TAG = "thought-ls:conflict"
_BANNER = "**⚠ Conflict, choose one:**"
_OPENING = re.compile(rf"(?:{re.escape(_BANNER)} ?)?<!-- {_TAG} v1 -->")
_CLOSING = f"<!-- /{_TAG} -->"
_VERSION = re.compile(r"(?P<indent>[ \t]*)(?P<bullet>[-*+][ \t]+)\*\*(?P<source>[^*]+):\*\* ?")
_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})(.*)")


@dataclass(frozen=True)
class Version:
    source: str
    text: str


@dataclass(frozen=True)
class MarkedConflict:
    start: int
    end: int
    versions: Sequence[Version]
    line_break: str
    """The document's line end, and the indentation that continues the marked block."""

    def take(self, index: int) -> str:
        """What replaces the span to settle on one version."""
        return self._indented(self.versions[index].text)

    def keep_all(self) -> str:
        """What replaces the span to keep every version, unmarked."""
        texts = [version.text for version in self.versions]
        return self._indented(("\n\n" if any("\n" in text for text in texts) else " ").join(texts))

    def _indented(self, text: str) -> str:
        bare = self.line_break.rstrip(" \t")
        return re.sub(r"\n(?=(\n)?)", lambda end: bare if end[1] else self.line_break, text)


def write_conflict(versions: Sequence[Version]) -> str:
    lines = [f"{_BANNER} <!-- {_TAG} v1 -->"]
    for version in versions:
        source = re.sub(r"[^\w ./:-]|(?<![^\W_])_", lambda c: f"&#{ord(c[0])};", version.source)
        first, *rest = (f"\n\n{version.text}" if "\n" in version.text else version.text).split("\n")
        lines.append(f"- **{source}:** {first}".rstrip())
        lines += [f"  {line}" if line else "" for line in rest]
    return "\n".join([*lines, _CLOSING])


def find_conflicts(text: str) -> list[MarkedConflict]:
    """The open conflicts. A mark inside a code block, or edited past recognition, is plain text."""
    if _TAG not in text:
        return []
    found = []
    start, body = None, 0
    for offset, line in _lines_outside_code(text):
        if _TAG not in line:
            continue
        if start is not None and _CLOSING in line:
            closing = offset + line.index(_CLOSING)
            if conflict := _read(text[body:closing], start, closing + len(_CLOSING)):
                found.append(conflict)
            start = None
        if opening := _OPENING.search(line):
            start, body = offset + opening.start(), offset + opening.end()
    return found


def _lines_outside_code(text: str) -> Iterator[tuple[int, str]]:
    offset, fence = 0, ""
    for line in text.split("\n"):
        if match := _FENCE.match(line):
            if not fence:
                fence = match[1]
            elif match[1].startswith(fence) and not match[2].strip():
                fence = ""
        elif not fence:
            yield offset, line
        offset += len(line) + 1


def _read(body: str, start: int, end: int) -> MarkedConflict | None:
    versions: list[tuple[str, list[str]]] = []
    indent, width = "", 0
    for line in re.split(r"\r?\n", body):
        match = _VERSION.match(line)
        if match and (not versions or len(match["indent"]) < width):
            indent, width = match["indent"], match.end("bullet")
            versions.append((unescape(match["source"]), [line[match.end() :]]))
        elif versions:
            versions[-1][1].append(line[:width].lstrip() + line[width:])
        elif line.strip():
            return None  # Someone wrote here, and settling the conflict would delete it.
    if not versions:
        return None
    read = [Version(source, "\n".join(lines).strip()) for source, lines in versions]
    return MarkedConflict(start, end, read, ("\r\n" if "\r\n" in body else "\n") + indent)
