"""What a Word file holds beside its body, in sentences for the report."""

from collections import Counter
from collections.abc import Iterator

from thoughtls.server.formats.word.comments import UNNAMED, comments_in, where
from thoughtls.server.formats.word.document import FALLBACK, Document, flattened
from thoughtls.server.formats.word.package import RELATION, Element, W

_CHANGES = [W + tag for tag in ("ins", "del", "moveFrom", "moveTo")]
_LEFT_BEHIND = {
    "picture or drawing": [W + "drawing", W + "pict"],
    "embedded file": [W + "object", W + "altChunk"],
}


def notes(document: Document) -> Iterator[str]:
    package, name = document.package, document.package.name
    parts = [package.body, *package.related("footnotes"), *package.related("endnotes")]
    authors = Counter(
        change.get(W + "author") or UNNAMED
        for part in parts
        for change in part.iter(*_CHANGES)
        if len(change)
    )
    if authors:
        counts = ", ".join(f"{count} by {author}" for author, count in authors.items())
        yield f"{name} has tracked changes ({counts}), which are read as its proposed text."
    for comment in comments_in(document):
        words = " ".join(" ".join(comment.lines).split())
        yield f"{name} has a comment by {comment.author}{where(comment)}: “{words}”."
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


def _text(document: Document, part: Element) -> str:
    return " ".join(" ".join(each.text for each in flattened(document.read(part))).split())


def _is_text_or_copy(drawing: Element) -> bool:
    others = [*drawing.iter(W + "txbxContent"), *drawing.iterancestors(FALLBACK)]
    return bool(others)
