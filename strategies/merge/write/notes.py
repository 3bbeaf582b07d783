"""What the user should check in the merged document."""

from collections.abc import Iterator, Sequence

from thoughtls.strategies.merge.ledger import Lines
from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.merge.write.citing import Followed


def on_references(other: Document, followed: Sequence[Followed], lines: Lines) -> Iterator[str]:
    places: dict[tuple[str, str], list[str]] = {}
    for reference, _, doubt in (each for each in followed if each.doubt):
        place = lines.name(other.patchwork.origins(reference.span)[0])
        places.setdefault((reference.span.of(other.text), doubt), []).append(place)
    for (cited, doubt), found in places.items():
        yield f"A reference to {cited} ({', '.join(dict.fromkeys(found))}) {doubt}."


def on_definitions(merged: Document, lines: Lines) -> Iterator[str]:
    """Terms that more than one source defines."""
    definitions: dict[str, dict[int, str]] = {}
    for node, term in merged.terms.items():
        for origin in merged.patchwork.origins(node.body)[:1]:
            definitions.setdefault(term, {})[origin.source] = lines.name(origin)
    for term, places in definitions.items():
        if len(places) > 1:
            yield f'"{term}" is defined more than once: {", ".join(places.values())}.'
