"""A Word file's comments, and carrying them into another file."""

from collections.abc import Iterator, Mapping, Sequence

from rapidfuzz import fuzz, process

from thoughtls.server.formats import Comment
from thoughtls.server.formats.word.document import Document, flattened
from thoughtls.server.formats.word.package import W, new
from thoughtls.server.formats.word.revisions import Revisions

Comments = Mapping[str, Sequence[Comment]]
"""By their source's name."""
UNNAMED = "an unnamed author"
_QUOTED_CHARACTERS = 60


def comments_in(document: Document) -> Iterator[Comment]:
    paragraphs = {
        mark.get(W + "id"): paragraph.text.strip()
        for paragraph in flattened(document.blocks)
        for mark in paragraph.element.iter(W + "commentReference")
    }
    for part in document.package.related("comments"):
        for each in part:
            yield Comment(
                each.get(W + "author") or UNNAMED,
                each.get(W + "date", ""),
                tuple(paragraph.text for paragraph in flattened(document.read(each))),
                paragraphs.get(each.get(W + "id"), ""),
            )


def carry(comments: Comments, document: Document, revisions: Revisions) -> None:
    """Puts each source's comments on the paragraphs most like those that they were on."""
    present = {(each.author, each.date, each.lines) for each in comments_in(document)}
    # Word shows no comments in text boxes.
    places = {e.element: e.text.strip() for e in flattened(document.blocks) if not e.is_aside}
    places = places or {next(document.package.body.iter(W + "p")): ""}
    for source, own in comments.items():
        for comment in own:
            if (comment.author, comment.date, comment.lines) in present:
                continue
            ((text, _, paragraph),) = process.extract(
                comment.paragraph, places, scorer=fuzz.ratio, limit=1
            )
            origin = f"(From {source}{where(comment)}.)"
            lines = [*comment.lines, *([] if comment.paragraph == text else [origin])]
            paragraph.append(place := new("r"))
            revisions.comment(place, place, comment.author, lines, comment.date)
        present |= {(each.author, each.date, each.lines) for each in own}


def where(comment: Comment) -> str:
    quoted = comment.paragraph
    if len(quoted) > _QUOTED_CHARACTERS:
        quoted = quoted[:_QUOTED_CHARACTERS].rstrip() + "…"
    return f" on “{quoted}”" if quoted else ""
