"""What a Word file holds beside its body, in sentences for the report."""

from collections import Counter
from collections.abc import Iterator

from thoughtls.server.formats.word.document import FALLBACK, Document, flattened
from thoughtls.server.formats.word.package import RELATION, Element, W

_CHANGES = [W + tag for tag in ("ins", "del", "moveFrom", "moveTo")]
_LEFT_BEHIND = {
    "picture or drawing": [W + "drawing", W + "pict"],
    "embedded file": [W + "object", W + "altChunk"],
}
_QUOTED_CHARACTERS = 60


def notes(document: Document) -> Iterator[str]:
    package, name = document.package, document.package.name
    parts = [package.body, *package.related("footnotes"), *package.related("endnotes")]
    authors = Counter(
        change.get(W + "author") or "an unnamed author"
        for part in parts
        for change in part.iter(*_CHANGES)
        if len(change)
    )
    if authors:
        counts = ", ".join(f"{count} by {author}" for author, count in authors.items())
        yield f"{name} has tracked changes ({counts}), which are read as its proposed text."
    yield from _comments(document)
    for kind in ("header", "footer"):
        for text in dict.fromkeys(_text(document, part) for part in package.related(kind)):
            if text:
                yield f"{name} has a {kind}, which is not merged: “{text}”."
    for noun, tags in _LEFT_BEHIND.items():
        if count := sum(not _is_text_or_copy(each) for each in package.body.iter(*tags)):
            yield f"{name} has content that is not read: {noun} ({count})."
    links = package.body.iter(W + "hyperlink")
    if any(link.get(f"{{{RELATION.removesuffix('/')}}}id") for link in links):
        yield f"{name} has links, whose words are read but whose addresses are not."
    if next(package.body.iter(W + "sym"), None) is not None:
        yield f"{name} has signs in a symbol font. Those other than tick boxes are read as □."


def _comments(document: Document) -> Iterator[str]:
    places = {
        mark.get(W + "id"): paragraph.text.strip()
        for paragraph in flattened(document.blocks)
        for mark in paragraph.element.iter(W + "commentReference")
    }
    for part in document.package.related("comments"):
        for comment in part:
            author = comment.get(W + "author") or "an unnamed author"
            place = places.get(comment.get(W + "id"), "")
            if len(place) > _QUOTED_CHARACTERS:
                place = place[:_QUOTED_CHARACTERS].rstrip() + "…"
            where = f" on “{place}”" if place else ""
            words = _text(document, comment)
            yield f"{document.package.name} has a comment by {author}{where}: “{words}”."


def _text(document: Document, part: Element) -> str:
    return " ".join(" ".join(each.text for each in flattened(document.read(part))).split())


def _is_text_or_copy(drawing: Element) -> bool:
    others = [*drawing.iter(W + "txbxContent"), *drawing.iterancestors(FALLBACK)]
    return bool(others)
