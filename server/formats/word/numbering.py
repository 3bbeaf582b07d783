"""Automatic numbers, counted as Word counts them."""

import re

from thoughtls.server.formats.numerals import in_roman
from thoughtls.server.formats.word.package import Element, Package, W, find, number, value
from thoughtls.server.formats.word.styles import Styles

BULLET = "-"
_LEVELS = range(9)
_LARGEST_IN_LETTERS = 3999


class Numbering:
    def __init__(self, package: Package, styles: Styles) -> None:
        self._styles = styles
        parts = [each for part in package.related("numbering") for each in part]
        self._lists = {each.get(W + "numId"): each for each in parts if each.tag == W + "num"}
        self._definitions = {
            each.get(W + "abstractNumId"): each for each in parts if each.tag == W + "abstractNum"
        }
        # Lists with one definition share their count.
        self._counts: dict[Element, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def count(self, paragraph: Element) -> tuple[str, int]:
        """The label and level of the next paragraph in the document."""
        name = self._styles.inherited(paragraph, "pPr/numPr/numId")
        if name is None or (definition := self._definition(name)) is None:
            return "", 0
        levels = {number(each.get(W + "ilvl"), 0): each for each in definition.iterfind(W + "lvl")}
        restarts = {}
        for override in self._lists[name].iterfind(W + "lvlOverride"):
            index = number(override.get(W + "ilvl"), 0)
            if (level := find(override, "lvl")) is not None:
                levels[index] = level
            if start := value(override, "startOverride"):
                restarts[index] = number(start, 1)
        starts = [restarts.get(i, number(value(levels.get(i), "start"), 0)) for i in _LEVELS]
        depth = self._depth(paragraph, levels)

        counts = self._counts.setdefault(definition, {})
        if depth in restarts and (name, depth) not in self._started:
            counts.pop(depth, None)
        self._started.add((name, depth))
        counts[depth] = counts.get(depth, starts[depth] - 1) + 1
        for index in _LEVELS:
            if index < depth:
                counts.setdefault(index, starts[index])
            elif index > depth and depth < number(value(levels.get(index), "lvlRestart"), index):
                counts.pop(index, None)

        if value(levels.get(depth), "numFmt") == "bullet":
            return BULLET, depth
        is_legal = value(levels.get(depth), "isLgl") not in (None, "0", "false")

        def shown(place: re.Match[str]) -> str:
            index = int(place[1]) - 1
            form = value(levels.get(index), "numFmt") or "decimal"
            is_plain = is_legal and form != "decimalZero"
            return _written(counts.get(index, starts[index]), "decimal" if is_plain else form)

        label = re.sub(r"%([1-9])", shown, value(levels.get(depth), "lvlText") or "")
        return " ".join(label.split()), depth

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        styles = [style.get(W + "styleId") for style in self._styles.of(paragraph)]
        linked = (i for style in styles for i in levels if value(levels[i], "pStyle") == style)
        given = self._styles.inherited(paragraph, "pPr/numPr/ilvl")
        return min(number(given, next(linked, 0)), _LEVELS[-1])

    def _definition(self, name: str | None) -> Element | None:
        definition = self._definitions.get(value(self._lists.get(name), "abstractNumId"))
        if link := value(definition, "numStyleLink"):
            name = value(self._styles.by_id.get(link), "pPr/numPr/numId")
            return self._definitions.get(value(self._lists.get(name), "abstractNumId"))
        return definition


def _written(count: int, form: str) -> str:
    if form == "none":
        return ""
    if not (form.endswith(("Letter", "Roman")) and 0 < count <= _LARGEST_IN_LETTERS):
        return f"{count:02}" if form == "decimalZero" else str(count)
    letters = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    text = letters if form.endswith("Letter") else in_roman(count)
    return text.upper() if form.startswith("upper") else text
