"""The draft as it fills in, and its join into the user's text, which is plain code."""

import re
from collections.abc import Sequence

from thoughtls.strategies.expand.placement import Placement
from thoughtls.strategies.expand.site import Point, Site
from thoughtls.strategies.text.fences import split_code

_ASKING = re.compile(
    r"^(?:please )?(?:write|draft|create|make|prepare)(?: me)?(?: an?| the)? ", re.I
)
_LONGEST_TITLE = 14


class PartialDraft:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.points: Sequence[Point] = site.points
        self.sections: dict[int, str] = {}
        self.whole = ""
        """The reply of the one ordinary call, on that route."""

    def placements(self) -> list[Placement]:
        site = self.site
        if site.points:
            return [
                site.place(point.spot, text)
                for index, point in enumerate(self.points)
                if (text := self.sections.get(index))
            ]
        markdown = self.whole or (self._as_list() if site.beside else self._as_document())
        return [site.place(site.spot, markdown)] if markdown else []

    def text(self) -> str:
        return self.site.show(self.placements())

    def _as_document(self) -> str:
        is_new = not any(map(str.strip, self.site.lines))
        title = _ASKING.sub("", " ".join(self.site.topic.split())).rstrip(".")
        parts = []
        if is_new and not self.site.layout.comment and len(title.split()) <= _LONGEST_TITLE:
            parts.append(f"# {title[:1].upper()}{title[1:]}")
        for index, point in enumerate(self.points):
            parts += [f"## {point.title}", _without_headings(self.sections.get(index, ""))]
        return "\n\n".join(filter(None, parts))

    def _as_list(self) -> str:
        assert self.site.beside
        is_numbered = self.site.beside.marker[0].isdigit()
        lines = []
        for index, point in enumerate(self.points):
            marker = f"{index + 1}. " if is_numbered else "- "
            lines.append(f"{marker}{self.site.beside.box and '[ ] '}{point.title}")
            if text := _without_headings(self.sections.get(index, "")):
                body = [" " * len(marker) + line for line in text.split("\n")]
                lines += body if text.startswith("- ") else ["", *body, ""]
        return "\n".join(lines).rstrip()


def _without_headings(text: str) -> str:
    """A section's own subheadings must not rank with the outline's."""
    return "\n".join(
        run if is_code else re.sub(r"^#{1,6} +(.+)$", r"**\1**", run, flags=re.MULTILINE)
        for is_code, run in split_code(text)
    )
