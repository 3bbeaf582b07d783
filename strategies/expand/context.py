"""What the model is told beside the topic: the user's own text, style notes and language."""

from dataclasses import dataclass

from thoughtls.strategies.expand.brief import Brief
from thoughtls.strategies.expand.decisions import decisions_in
from thoughtls.strategies.expand.site import Site
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.text.language import language_of
from thoughtls.strategies.tools import Tools

_LINES_AROUND = 200
_OWN_TEXT = 20_000


@dataclass(frozen=True)
class Context:
    """Paragraphs for a prompt, and what they were made from."""

    surroundings: list[str]
    style: list[str]
    language: str
    own_text: str
    """What the user wrote: the topic, the outline and the text around it."""
    decisions: list[str]


def context_of(brief: Brief, site: Site, tools: Tools) -> Context:
    room = 400 if tools.model.abilities.compute_bound else 3000
    nearby = _nearby_text(site, room)
    around = site.prose[max(0, site.first - _LINES_AROUND) : site.last + _LINES_AROUND]
    written = "\n".join(around)[:_OWN_TEXT]
    own_text = f"{site.topic}\n\n{written}"
    own_words = [site.topic, *(point.title for point in site.points)]
    language = language_of(" ".join(own_words if site.layout.comment else [nearby, *own_words]))
    language = language or language_of(" ".join(each.text[:1000] for each in brief.sources))
    # What a redo replaces is not settled.
    redone = " ".join(site.points[0].existing.split()) if brief.revise == "redo" else ""
    decisions = [each for each in decisions_in(written, language) if each not in redone]
    shown = [each for each in decisions if each not in own_words]
    shown = [each for n, each in enumerate(shown) if len(" ".join(shown[: n + 1])) <= room]
    surroundings, style = [], []
    if nearby:
        surroundings.append(tools.prompt("expand/nearby", text=fenced(nearby)))
    if shown:
        surroundings.append(tools.prompt("expand/settled", decisions=fenced("\n".join(shown))))
    if tools.style_notes:
        style.append(tools.prompt("expand/style", notes=tools.style_notes))
    if language not in (None, "English"):
        style.append(tools.prompt("expand/language", language=language))
    return Context(surroundings, style, language or "English", own_text, decisions)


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
