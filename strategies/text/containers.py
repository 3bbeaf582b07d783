"""Finds where code, tables, directives and other markup that must stay whole begin and end."""

import re
from collections.abc import Sequence

from thoughtls.strategies.text.dialects import ASCIIDOC, MARKDOWN, PLAIN, Container, Dialect, Form
from thoughtls.strategies.text.fences import closing_line, opens_fence
from thoughtls.strategies.text.spans import indentation, width


class Containers:
    def __init__(self, lines: Sequence[str], dialect: Dialect) -> None:
        self._lines = lines
        self._heading = dialect.heading
        # An AsciiDoc block that `+` joins to an item is not indented.
        self._item = dialect.bullet if dialect is ASCIIDOC else "(?!)"
        self._has_fences = dialect in (MARKDOWN, PLAIN)
        self._kinds = [(kind, re.compile(kind.opening)) for kind in dialect.containers]
        # Remembered, so that many unclosed openings do not each search the rest of the text.
        self._missing_closers: set[str] = set()

    def at(self, number: int, in_paragraph: bool) -> tuple[Form, int] | None:
        """The form and last line of the container that starts on this line."""
        lines = self._lines
        if number == 0 and (last := self._front_matter()):
            return "front matter", last
        if self._has_fences and opens_fence(lines[number]):
            return "code", min(closing_line(lines, number), len(lines) - 1)
        line = lines[number].lstrip()
        below = lines[number + 1] if number + 1 < len(lines) else ""
        for kind, opening in self._kinds:
            if in_paragraph and not kind.interrupts:
                continue
            if (match := opening.match(line)) and re.match(kind.second_line, below):
                last = self._closed_at(kind, match, number) if kind.closer else number
                if kind.runs == "indented":
                    last = self.indented_until(last, width(indentation(lines[number])) + 1)
                while kind.runs == "paragraph" and self._goes_on(number, last + 1):
                    last = self._fence_end(last + 1)
                return kind.form, last
        return None

    def indented_until(self, number: int, column: int) -> int:
        """The last line of those after `number` that are indented to the column."""
        for later in range(number + 1, len(self._lines)):
            if self._lines[later].strip():
                if width(indentation(self._lines[later])) < column:
                    break
                number = later
        return number

    def _goes_on(self, first: int, number: int) -> bool:
        """Up to a blank line, a heading, or an outer list's next item."""
        line = self._lines[number] if number < len(self._lines) else ""
        is_outdented = width(indentation(line)) < width(indentation(self._lines[first]))
        is_next_item = is_outdented and re.match(r"\s*(?:[-*+]|\d+[.)]) ", line)
        if self._lines[first].strip() == "+" and re.match(self._item, line):
            return False
        return bool(line.strip()) and not is_next_item and not re.match(self._heading, line)

    def _fence_end(self, number: int) -> int:
        """Of a fenced or delimited block that starts on this line, which may hold blank lines."""
        line = self._lines[number]
        if self._has_fences and opens_fence(line):
            return min(closing_line(self._lines, number), len(self._lines) - 1)
        for kind, opening in () if self._has_fences else self._kinds:
            if kind.closer and (match := opening.match(line)):
                return self._closed_at(kind, match, number)
        return number

    def _closed_at(self, kind: Container, opening: re.Match[str], first: int) -> int:
        name = re.escape(opening[1]) if opening.re.groups else ""
        closer, nests = kind.closer.replace("{}", name), kind.nests.replace("{}", name)
        depth = 1
        for number in range(first, first if closer in self._missing_closers else len(self._lines)):
            line = opening.string[opening.end() :] if number == first else self._lines[number]
            depth += len(re.findall(nests or "(?!)", line)) - len(re.findall(closer, line))
            if depth <= 0:
                return number
        self._missing_closers.add(closer)
        return first

    def _front_matter(self) -> int:
        first, *rest = (line.strip() for line in self._lines[:200])
        if first in ("---", "+++") and first in rest and re.match(r"\S+ ?[:=]", rest[0]):
            return rest.index(first) + 1
        return 0
