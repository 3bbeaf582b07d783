"""Clause numbers as a reader cites them, and the references that cite them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from thoughtls.strategies.text.dialects import Dialect
from thoughtls.strategies.text.inline import visible
from thoughtls.strategies.text.labels import CLAUSE_WORDS, Label, values_of
from thoughtls.strategies.text.language import language_of
from thoughtls.strategies.text.languages import Language, language_named
from thoughtls.strategies.text.outline import Node, read_outline
from thoughtls.strategies.text.spans import Span

_NUMBER = (
    r"(?P<number>(?:\d{1,3}(?:\.\d{1,3})*|[IVXL]+\b)(?![.,-]?\d|\w)(?P<parts>(?:\(\w{1,4}\))*))"
)
_CAPTION = r"(?:\s\((?P<caption>[^\W\d_a-z][^()]{1,80})\))?"
_WORD = rf"(?:\b(?i:(?:{CLAUSE_WORDS})(?:e?[sn])?|sec\.|art\.)\s+|§+\s*)"
_CITED = re.compile(rf"(?P<word>{_WORD})?(?<![\w.$]){_NUMBER}{_CAPTION}")
_SKIPPED = re.compile(r"`[^`]*`|<[^<>]{1,300}>|https?://\S+")
_RANGE = re.compile(r"(?:[–-]|\b(?:to|through|bis|à|a))\s*$")
_ANCHOR = re.compile(r"(?<=\]\(#)[^()\s]+(?=\))")

Path = tuple[int | str, ...]
"""(4, 2, "b") for 4.2(b)."""


@dataclass(frozen=True)
class Citation:
    path: Path = ()
    text: str = ""

    def of_part(self, label: Label) -> "Citation":
        """Of a clause with that label inside this one."""
        if not label.numbers_a_clause:
            return Citation((*self.path, label.number), f"{self.text}({label.number})")
        if len(label.values) > 1 or label.word or not self.path:
            return Citation(label.values, label.number)
        return Citation((*self.path, *label.values), f"{self.text}.{label.number}")


@dataclass(frozen=True)
class Reference:
    span: Span
    """Of the number, as far as it names the target; or of a link's anchor."""
    target: Node | None
    caption: Span | None = None
    """The target's title, where the reference gives it too."""
    is_anchor: bool = False
    ends_a_range: bool = False
    word: str = ""
    """Such as "Section ", if it has its own."""


def citations(node: Node, outer: Citation) -> Iterator[tuple[Node, Citation]]:
    for child in node.children:
        label = child.label
        if label and (outer.path or label.numbers_a_clause):
            yield child, (own := outer.of_part(label))
            yield from citations(child, own)
        else:
            yield from citations(child, outer)


def numbering_of(text: str, dialect: Dialect) -> tuple[dict[Node, Citation], list[Reference]]:
    root = read_outline(text, dialect)
    cited = dict(citations(root, Citation()))
    return cited, find_references(text, root, cited, language_named(language_of(text) or "English"))


def anchor_of(label: Label | None, title: str) -> str:
    return re.sub(r"[^\w -]", "", visible(f"{label or ''}{title}").lower()).replace(" ", "-")


def find_references(
    text: str, root: Node, cited: Mapping[Node, Citation], language: Language
) -> list[Reference]:
    by_path: dict[Path, list[Node]] = {}
    for node, citation in cited.items():
        by_path.setdefault(citation.path, []).append(node)
    anchors = {
        anchor_of(node.label, node.title.of(text)): node
        for node in reversed([*root.walk()])
        if node.kind == "heading" and node.title
    }
    found: list[Reference] = []
    for node in root.walk():
        if node.block.form != "code":
            found += _numbers(text, node.body, by_path, language) if by_path else ()
            found += (
                Reference(Span(*match.span()), anchors[match[0]], is_anchor=True)
                for match in _ANCHOR.finditer(text, *node.body)
                if match[0] in anchors
            )
    return sorted(found, key=lambda reference: reference.span)


def _numbers(
    text: str, body: Span, by_path: Mapping[Path, Sequence[Node]], language: Language
) -> Iterator[Reference]:
    prose = _SKIPPED.sub(lambda match: "\0" * len(match[0]), body.of(text))
    joining = re.compile(rf"\s*[,–-]?\s*(?:(?i:{language.phrases['joining'].pattern})\s+)?")
    runs: list[list[re.Match[str]]] = []
    for match in _CITED.finditer(prose):
        goes_on = runs and joining.fullmatch(prose, runs[-1][-1].end(), match.start())
        is_a_value = any(unit.match(prose, match.end() + 1) for unit in language.units.values())
        if goes_on and not is_a_value:
            runs[-1].append(match)
        elif match["word"] or match["caption"]:
            runs.append([match])
    for run in runs:
        after_a_code = re.search(
            r"\b[A-Z]{2,}\.? $", prose[max(0, run[0].start() - 12) : run[0].start()]
        )
        is_elsewhere = language.phrases["elsewhere"].match(prose, run[-1].end() + 1) or (
            after_a_code and not run[0][0].isupper()
        )
        for match in run:
            reference = _resolved(text, match, body.start, by_path, language)
            before = prose[max(0, match.start() - 12) : match.start()]
            if reference.caption or (run[0]["word"] and not is_elsewhere):
                yield replace(
                    reference, ends_a_range=match is not run[0] and bool(_RANGE.search(before))
                )


def _resolved(
    text: str,
    match: re.Match[str],
    offset: int,
    by_path: Mapping[Path, Sequence[Node]],
    language: Language,
) -> Reference:
    end = match.start("parts")
    path: Path = values_of(match.string[match.start("number") : end])
    for part in re.findall(r"\w+", match["parts"]):
        if (*path, part) not in by_path:
            break
        path, end = (*path, part), end + len(part) + 2

    def stems(words: str) -> set[str]:
        found = re.findall(r"\w+", visible(words).lower())
        return {language.stem(word) for word in found if word not in language.small_words}

    targets, caption = by_path.get(path, ()), stems(match["caption"] or "")
    named = [each for each in targets if each.title and caption & stems(each.title.of(text))]
    targets = named or targets
    return Reference(
        Span(offset + match.start("number"), offset + end),
        targets[0] if len(targets) == 1 else None,
        Span(offset + match.start("caption"), offset + match.end("caption")) if named else None,
        word=match["word"] or "",
    )
