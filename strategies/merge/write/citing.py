"""Makes a later source's references follow their targets into the merged document."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from thoughtls.strategies.merge.patchwork import Patch
from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.merge.read.references import Citation, Reference, anchor_of
from thoughtls.strategies.merge.write.heads import Head
from thoughtls.strategies.text.outline import Node
from thoughtls.strategies.text.spans import Span


class Followed(NamedTuple):
    reference: Reference
    patch: Patch | None
    """To the later source."""
    doubt: str
    """What the user should know of it."""


def follow_references(
    spine: Document, other: Document, hosts: Mapping[Node, Node], heads: Mapping[Node, Head]
) -> Iterator[Followed]:
    def places(target: Node) -> Iterator[tuple[Citation, str]]:
        """Each clause that holds a part of the target now, with its title if that is a new one."""
        for node in (each for each in target.walk() if each is target or each.title):
            head, host = heads.get(node), hosts.get(node)
            if host and not (head and head.block.label):
                cited = next(
                    (each for each in spine.ancestry(host) if each in spine.citations), host
                )
                yield spine.citation_of(host), spine.title_of(cited)
            elif head:
                yield head.citation, "" if node is target else other.title_of(node)

    def anchor(target: Node) -> str:
        head, host = heads.get(target), hosts.get(target)
        if head and head.with_title and head.block.kind == "heading":
            return anchor_of(head.block.label, other.title_of(target))
        return (
            anchor_of(host.label, spine.title_of(host)) if host and host.kind == "heading" else ""
        )

    for reference in other.references:
        target, span, text, doubt = reference.target, reference.span, "", ""
        if target and reference.is_anchor:
            text = anchor(target)
        elif target and (found := _outermost(dict(reversed([*places(target)])))):
            span, text = _cited(other, reference, found)
            if len(found) > 1:
                doubt = f"now cites {', '.join(each.text for each in found)}, where its parts stand"
            elif reference.ends_a_range and text != span.of(other.text):
                doubt = "ends a range, which may now hold other clauses"
        patch = (
            other.patchwork.rewrite(span, text) if text not in ("", span.of(other.text)) else None
        )
        yield Followed(
            reference, patch, doubt if text else "has no sure target, and stays as written"
        )


def _outermost(titles: Mapping[Citation, str]) -> dict[Citation, str]:
    paths = {citation.path for citation in titles}
    return {
        citation: titles[citation]
        for citation in sorted(titles, key=lambda each: [str(part).zfill(3) for part in each.path])
        if () not in paths
        and not any(citation.path[:n] in paths for n in range(len(citation.path)))
    }


def _cited(
    other: Document, reference: Reference, found: Mapping[Citation, str]
) -> tuple[Span, str]:
    span, caption, word = reference.span, reference.caption, " ".join(reference.word.split())
    names = [citation.text for citation in found]
    if caption:
        # The letters of "2(b)" that stand inside a sentence, and so are no part of the target.
        names[0] += other.text[span.end : caption.start - 2]
        titles = (title or " ".join(caption.of(other.text).split()) for title in found.values())
        names = [f"{name} ({title})" for name, title in zip(names, titles, strict=True)]
        span = Span(span.start, caption.end + 1)
    names[1:] = [f"{word} {name}" if word and word[-1] != "s" else name for name in names[1:]]
    return span, f" {other.language.conjunction} ".join(
        filter(None, [", ".join(names[:-1]), names[-1]])
    )
