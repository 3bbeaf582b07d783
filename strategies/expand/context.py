"""What the model is told beside the topic: sources, nearby text, style notes and language."""

from thoughtls.strategies.expand.brief import Brief
from thoughtls.strategies.expand.site import Site
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.text.language import language_of
from thoughtls.strategies.tools import Tools


def context_around(brief: Brief, site: Site, tools: Tools) -> tuple[list[str], list[str]]:
    """The paragraphs that go before the request, and those that go after it."""
    nearby = _nearby_text(site, 400 if tools.model.abilities.compute_bound else 3000)
    before = [
        tools.prompt("expand/source", name=s.name, text=fenced(s.text)) for s in brief.sources
    ]
    if nearby:
        before.append(tools.prompt("expand/nearby", text=fenced(nearby)))
    if tools.style_notes:
        before.append(tools.prompt("expand/style", notes=tools.style_notes))
    own_words = [site.topic, *(point.title for point in site.points)]
    language = language_of(" ".join(own_words if site.layout.comment else [nearby, *own_words]))
    if language in (None, "English"):
        return before, []
    return before, [tools.prompt("expand/language", language=language)]


def _nearby_text(site: Site, size: int) -> str:
    """Whole lines around the first new text, other than the outline itself."""
    spot = site.points[0].spot if site.points else site.spot
    outline = {point.spot.after for point in site.points}
    own = range(site.first, site.last + 1) if not site.points or site.points[0].existing else ()

    def gather(numbers: range, room: int) -> list[str]:
        lines: list[str] = []
        for number in numbers:
            line = site.lines[number]
            if line.strip() and number not in outline and number not in own:
                if (room := room - len(line)) < 0:
                    return lines or [line[:size]]
                lines.append(line)
        return lines

    before = gather(range(spot.after, -1, -1), size)
    after = gather(range(spot.after + 1, len(site.lines)), size // 2)
    nearby = [*reversed(before), *after]
    says_more = any(line.strip("#=- ") not in site.topic for line in nearby)
    return "\n".join(nearby) if says_more else ""
