"""What a paragraph inherits from its style."""

import re
from collections.abc import Iterator

from thoughtls.server.formats.word.package import Element, Package, W, number, value

_BODY_TEXT = 9
"""The outline level of a paragraph that is no heading."""


class Styles:
    def __init__(self, package: Package) -> None:
        self.by_id = {
            style.get(W + "styleId"): style
            for part in package.related("styles")
            for style in part.iterfind(W + "style")
        }

    def inherited(self, paragraph: Element, path: str) -> str | None:
        values = (value(each, path) for each in (paragraph, *self.of(paragraph)))
        return next((each for each in values if each is not None), None)

    def heading_level(self, paragraph: Element) -> int:
        """From 1, or 0 for body text."""
        for each in (paragraph, *self.of(paragraph)):
            if named := re.fullmatch(r"(?i)title|heading ([1-9])", value(each, "name") or ""):
                return int(named[1] or 1)
            if level := value(each, "pPr/outlineLvl"):
                return number(level, _BODY_TEXT) + 1 if number(level, 9) < _BODY_TEXT else 0
        return 0

    def of(self, paragraph: Element) -> Iterator[Element]:
        """Its style, and then those that this is based on."""
        name, seen = value(paragraph, "pPr/pStyle"), set()
        while name in self.by_id and name not in seen:
            seen.add(name)
            yield self.by_id[name]
            name = value(self.by_id[name], "basedOn")
