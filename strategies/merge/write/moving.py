"""Cuts a unit out of its source as written, under its new head and at its new indentation."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from thoughtls.strategies.merge.patchwork import Patch, Patchwork, Piece, reindented, substituted
from thoughtls.strategies.merge.read.document import Document
from thoughtls.strategies.merge.write.heads import Head
from thoughtls.strategies.merge.write.remainder import Remainder
from thoughtls.strategies.text.dialects import MARKDOWN, RST, heading
from thoughtls.strategies.text.outline import Node
from thoughtls.strategies.text.spans import Span, line_end, line_start, trimmed

_STOPPED = re.compile(r"[.:?–—-][*_]*(?:</\w+>)?$")


@dataclass(frozen=True)
class Mover:
    spine: Document
    other: Document
    heads: Mapping[Node, Head]
    remainder: Remainder
    references: Sequence[Patch]

    def excerpt(self, span: Span) -> list[Piece]:
        first, last = (bisect_left(self.references, at, key=lambda p: p.span.start) for at in span)
        return self.other.patchwork.cut(span, self.references[first:last])

    def follows(self, one: Node, other: Node) -> bool:
        """Whether no blank line parts them in their source."""
        return bool(
            re.fullmatch(r"[ \t]*\n[ \t]*", self.other.text[one.span.end : other.span.start])
        )

    def unit(self, node: Node) -> list[Piece]:
        """From the start of its line, with the children that go with it."""
        head, pieces = self.heads[node], self._own(node)
        is_bare_title = pieces and head.block.kind == "paragraph" and not self.remainder.prose(node)
        for index, child in enumerate(head.children):
            block, unit = self.heads[child].block, self.unit(child)
            if is_bare_title and not index and block.kind == "paragraph":
                stop = " " if _STOPPED.search(Patchwork(pieces).text) else ". "
                pieces += [Piece(stop), *substituted(unit, r"\A\s+", lambda _: "")]
                continue
            # Markdown knows no lettered lists, so it needs blank lines between their items.
            needs_a_blank = block != child.block and not block.content_column > block.column
            gap = self._gap_before((child if index else node.children[0]).span.start)
            is_tight = gap.count("\n") == 1 and not needs_a_blank
            pieces += [Piece("\n" if is_tight else "\n\n"), *unit] if pieces else unit
        return pieces

    def titled(self, title: Sequence[Piece], level: int, number: str = "") -> list[Piece]:
        """A heading in the spine's markup."""
        text, titled = self.spine.text, self.spine.titles if self.spine.dialect is RST else ()
        underlines = {
            node.block.level: text[node.block.span.end - 1] for node in titled if node.block.level
        }
        in_order = "".join(underlines[each] for each in sorted(underlines))
        before, after, underline = heading(self.spine.dialect, level, in_order)
        below = f"\n{underline * max(3, len(number + Patchwork(title).text))}" if underline else ""
        return [Piece(before + number), *title, Piece(after + below)]

    def _own(self, node: Node) -> list[Piece]:
        text, old, block = self.other.text, node.block, self.heads[node].block
        prose, title = (
            self.remainder.prose(node),
            node.title if self.heads[node].with_title else None,
        )
        is_whole = title == node.title and len(prose) >= len(self.other.own[node])
        keeps_its_markup = (
            old.kind != "heading" or self.spine.dialect is self.other.dialect is not RST
        )
        if block == old and is_whole and keeps_its_markup:
            start = line_start(text, old.span.start)
            start = old.span.start if text[start : old.span.start].strip() else start
            return self.excerpt(Span(start, line_end(text, old.span.end)))
        reopened = old.label.open_emphasis if old.label else ""
        body = [Piece(reopened)] if prose and prose[0].start == old.content.start else []
        for index, span in enumerate(prose):
            body += [Piece(self._gap_before(span.start) if index else ""), *self.excerpt(span)]
        body = reindented(body, old.content_column, block.content_column)
        if block.kind == "heading":
            words = (
                self.excerpt(title if old.kind == "heading" else self._bare(title)) if title else []
            )
            number = str(block.label or "").replace("*", "")
            return [
                *self.titled(words, block.level, number),
                *([Piece("\n\n"), *body] if body else ()),
            ]
        opening = self._run_in(node, title, reopened)
        if not (opening or body):
            return []
        indent = Piece(" " * block.column + block.bullet)
        return [indent, *opening, Piece(" " if title and body else ""), *body]

    def _run_in(self, node: Node, title: Span | None, reopened: str) -> list[Piece]:
        """The number and the title, with their emphasis balanced."""
        block = self.heads[node].block
        label, words = block.label, title.of(self.other.text) if title else ""
        emphasis, space = (label.open_emphasis, label.space or " ") if label else ("", "")
        number = str(label or "").rstrip()
        if not title:
            return [Piece(number + emphasis + space + block.box)] if label or block.box else []
        if emphasis:
            return [Piece(number + space), *self.excerpt(self._bare(title)), Piece(f"{emphasis}.")]
        is_heading = node.kind == "heading"
        bold = "**" if is_heading and self.spine.dialect is MARKDOWN and "*" not in words else ""
        stop = "." if not _STOPPED.search(words) and (is_heading or self.other.own[node]) else ""
        return [
            Piece(number + space + block.box + reopened + bold),
            *self.excerpt(title),
            Piece(bold + stop),
        ]

    def _bare(self, title: Span) -> Span:
        words = title.of(self.other.text)
        start = title.end - len(words.lstrip("*_"))
        return trimmed(self.other.text, start, title.start + len(words.rstrip(" *_.:–—-")))

    def _gap_before(self, offset: int) -> str:
        before = self.other.text[max(0, offset - 200) : offset]
        return before[len(before.rstrip()) :]
