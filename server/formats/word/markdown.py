"""Paragraphs and rows as Markdown, one line each."""

import re
from collections.abc import Sequence
from itertools import groupby

from thoughtls.server.formats.word.document import Paragraph, Row
from thoughtls.server.formats.word.numbering import BULLET

_INLINE_MARKUP = re.compile(r"[\\*`]|<(?=[\w/!?])|(?<=\])\(|&(?=#?\w+;)|~(?=~)")
_BLOCK_MARKUP = re.compile(r"^(\d+[.)] )?(?=[#>|]|[-+](?: |$)|[-_][-_ ]{2,}$)")


def markdown(blocks: Sequence[Paragraph | Row]) -> str:
    text, margin = "", -1
    for table, group in groupby(blocks, lambda each: each.table if isinstance(each, Row) else None):
        members = list(group)
        if table is not None:
            text += "\n" + _table([each for each in members if isinstance(each, Row)])
            margin = -1
        for paragraph in (each for each in members if isinstance(each, Paragraph)):
            words = _BLOCK_MARKUP.sub(r"\1\\", _escaped(paragraph.text))
            if paragraph.label == BULLET:
                text += "\n" * (margin < 0)
                margin = min(paragraph.depth, margin + 1)
                text += f"{'  ' * margin}- {words}\n"
            else:
                hashes = "#" * min(paragraph.heading, 6)
                words = re.sub(r" (#+)$", r" \\\1", words) if hashes else words
                text += f"\n{' '.join(filter(None, [hashes, _escaped(paragraph.label), words]))}\n"
                margin = -1
    return text.removeprefix("\n")


def _table(rows: Sequence[Row]) -> str:
    width = max(len(row.cells) for row in rows)
    lines = [
        [
            "<br>".join(_escaped(f"{each.label} {each.text}") for each in cell).replace("|", r"\|")
            for cell in row.cells
        ]
        + [""] * (width - len(row.cells))
        for row in rows
    ]
    lines.insert(1, ["---"] * width)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _escaped(text: str) -> str:
    text = _INLINE_MARKUP.sub(r"\\\g<0>", re.sub(r"[^\S\xa0]+", " ", text).strip())
    # Blanks to fill in stay readable: only underscores that could open emphasis are escaped.
    return re.sub(r"(?<!\w)_++(?=\S.*_)", lambda run: r"\_" * len(run[0]), text)
