"""Cross-references: "Section 5(b)" and "[above](#payment)" follow what they point to."""

import re
from collections.abc import Callable, Sequence

from thoughtls.strategies.merge.document import Block, Clause, Document
from thoughtls.strategies.merge.names import outside_literals
from thoughtls.strategies.merge.numbering import label_of

_PATH = r"(?:(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,5})\b(?!\.?\d)|\(\w{1,4}\))(?:\(\w{1,4}\))*"
_REFERENCE = re.compile(
    r"(?P<word>(?i:\b(?:(?:sub-?)?(?:section|clause|paragraph)|article|part|step|item|point)s?"
    r"|\b(?:abschnitt|ziffer|artikel|absatz)|§§?)\s?)"
    rf"(?P<paths>{_PATH}(?:(?:,? (?:and|or|through|to|und) |, |[-–]){_PATH}(?! (?:day|month|year))"
    r"){0,20})"
    r"(?P<elsewhere> of (?:the |that )?(?!(?:Agreement|Contract|Terms)\b)[A-Z]| [A-Z]{2,5}\b)?"
)
_ANCHOR = re.compile(r"(?<=\]\(#)[^()\s]+(?=\))")


def slug(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).strip().replace(" ", "-")


class References:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._anchors: dict[tuple[str, str], Block] = {}
        self._numbered: dict[tuple[str, str], Block] = {}
        self._labelled: dict[tuple[Block, str], Block] = {}
        for document in documents:
            # Where numbers repeat, "Section 2" means a section, and the first of that number.
            for block in sorted(document.blocks(), key=lambda block: block.title is None):
                label = label_of(block.marker)
                if block.title and block.form == "heading":
                    name = slug(f"{block.marker} {block.title.text}")
                    self._anchors.setdefault((document.name, name), block)
                if label and block.parent:
                    self._numbered.setdefault((document.name, label), block)
                    self._labelled.setdefault((block.parent, label), block)
                    self._labelled.setdefault((block.parent.section, label), block)

    def abstract(self, clause: Clause) -> tuple[str, list[Block]]:
        """The clause's wording with "§" for each number it cites, and the blocks cited."""
        targets = []

        def note(target: Block, _: str) -> str:
            targets.append(target)
            return "§"

        return self.rewrite(clause, note), targets

    def rewrite(
        self,
        clause: Clause,
        number: Callable[[Block, str], str],
        anchor: Callable[[Block], str | None] = lambda _: None,
    ) -> str:
        """The clause's wording, with `number(target, as_written)` for each number it cites."""

        def follow_reference(match: re.Match[str]) -> str:
            def follow(path: re.Match[str]) -> str:
                target = self._resolve(clause, path[0], match["word"])
                return number(target, path[0]) if target else path[0]

            if match["elsewhere"]:
                return match[0]
            return match["word"] + re.sub(_PATH, follow, match["paths"])

        def follow_anchor(match: re.Match[str]) -> str:
            target = self._anchors.get((clause.source, match[0]))
            return (target and anchor(target)) or match[0]

        if clause.wording.startswith(("```", "~~~")):
            return clause.wording
        text = outside_literals(
            clause.wording, lambda prose: _REFERENCE.sub(follow_reference, prose)
        )
        return _ANCHOR.sub(follow_anchor, text)

    def _resolve(self, clause: Clause, path: str, word: str) -> Block | None:
        first, *rest = re.findall(r"[^()]+", path)
        target = None
        if path[0] == "(" or word.lower().startswith(("step", "item", "point")):
            outer: Block | None = clause.block
            while outer and not target:
                target, outer = self._labelled.get((outer, first)), outer.parent
        if not target and path[0] != "(":
            target = self._numbered.get((clause.source, first))
        for label in rest:
            target = target and self._labelled.get((target, label))
        return target
