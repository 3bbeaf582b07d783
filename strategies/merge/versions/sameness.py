"""Which differences are no edit, and which two edits of one sentence can both apply."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from thoughtls.strategies.merge.versions.diff import Diff, diff
from thoughtls.strategies.merge.versions.parts import Edition, Part, key_of
from thoughtls.strategies.text.dialects import MARKDOWN
from thoughtls.strategies.text.inline import visible
from thoughtls.strategies.text.spans import Span

_BROKEN_WORD = re.compile(r"[^\W\d]-[ \t]*\n")
_HYPHEN = re.compile(r"(?<=[^\W\d])- ?(?=[^\W\d])")
_UNDERSCORES = re.compile(r"(?<![\w`])_+(?=\S)|(?<=\S)_+(?![\w`])")
_END_OF_BOLD = re.compile(r"(?<=[^\s*])\*\*(?=[.:]?(?: |$))")
"""Bold that opens before a clause's number closes in its first sentence."""
_MARKUP = re.compile(
    r"\]\([^()]*\)|\]\[[^\[\]]*\]|https?://[^\s)>]+|</?(?:[abiu]|em|strong|span|code|br)\b[^<>]*>"
    r"|[`\[\]<>\\](?![ =\d])|(?<! )[*_`\]]+|[*_]+(?! )"
)


class Sameness:
    def __init__(self, reference: Edition, diffs: Sequence[Diff]) -> None:
        self._reference = reference
        self._diffs = {each.parts[0].edition: each for each in diffs if each.parts}

    def are_same(self, ours: Sequence[Part], theirs: Sequence[Part]) -> bool:
        """But for wrapping, typography, the style of emphasis, and numbers that only shifted."""
        if _keys(ours) == _keys(theirs):
            return True
        both = [*ours, *theirs]
        if not (ours and theirs) or any(part.block.form == "code" for part in both):
            return False
        keeps_emphasis = all(part.edition.dialect is MARKDOWN for part in both)
        is_hyphenated = any(_BROKEN_WORD.search(part.text) for part in both)

        def loosely(parts: Sequence[Part]) -> str:
            text = " ".join(map(self._with_the_reference_s_numbers, parts))
            text = (
                _UNDERSCORES.sub(lambda m: "*" * len(m[0]), text)
                if keeps_emphasis
                else _END_OF_BOLD.sub("", visible(text))
            )
            return _HYPHEN.sub("", text) if is_hyphenated else text

        return loosely(ours) == loosely(theirs)

    def touches_only_markup(self, base: Part, edited: Part) -> bool:
        one, other = (_MARKUP.sub("", each.key).split() for each in (base, edited))
        return (one == other and base.block.form != "code") or self.are_same([base], [edited])

    @property
    def renumbered(self) -> list[Edition]:
        """The versions in which a clause has another number than in the reference."""
        return [
            edition
            for edition, found in self._diffs.items()
            if any(
                _number(found.reference[n]) != _number(found.parts[m])
                for n, m in found.pairs.items()
            )
        ]

    def _with_the_reference_s_numbers(self, part: Part) -> str:
        shifted = [each for each in self._shifted.get(part.edition, ()) if part.body.holds(each[0])]
        text, end, pieces = part.edition.readable, part.body.start, []
        for span, number in shifted:
            pieces += [text[end : span.start], number]
            end = span.end
        return (
            key_of("".join(pieces) + text[end : part.body.end], part.form) if shifted else part.key
        )

    @cached_property
    def _shifted(self) -> Mapping[Edition, Sequence[tuple[Span, str]]]:
        """Each reference to a renumbered clause, with that clause's number in the reference."""
        if not (editions := self.renumbered):
            return {}
        from thoughtls.strategies.merge.read.references import numbering_of

        ours, _ = numbering_of(self._reference.readable, self._reference.dialect)
        numbers = {node.span.start: citation.text for node, citation in ours.items()}
        shifted = {}
        for edition in editions:
            found, (_, references) = (
                self._diffs[edition],
                numbering_of(edition.readable, edition.dialect),
            )
            starts = {
                found.parts[m].span.start: found.reference[n].span.start
                for n, m in (found.pairs | found.moves).items()
            }
            cited = (
                (r.span, numbers.get(starts.get(r.target.span.start, -1)))
                for r in references
                if r.target and not r.is_anchor
            )
            shifted[edition] = [(span, number) for span, number in cited if number]
        return shifted


def contains(base: Part, larger: Part, smaller: Part) -> bool:
    """Whether one edit of a sentence makes every change that another makes."""
    changes, others = (_changes(diff(base.parts, each.parts)) for each in (larger, smaller))

    def is_made(start: int, end: int, words: str) -> bool:
        return any(
            (
                (start, end) == (first, last)
                and (words == new or (start == end and f" {words} " in f" {new} "))
            )
            or (not words and not new and first <= start and end <= last)
            for first, last, new in changes
        )

    return all(is_made(*change) for change in others)


def _changes(found: Diff) -> list[tuple[int, int, str]]:
    return [(*each, _keys(found.within(each))) for each in found.changes()]


def _keys(parts: Sequence[Part]) -> str:
    return " ".join(part.key for part in parts)


def _number(part: Part) -> tuple[int, ...]:
    return part.block.label.values if part.block.label else ()
