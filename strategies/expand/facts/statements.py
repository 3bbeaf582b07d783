"""A draft as a row of sentences, of which any can be taken out or joined by another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thoughtls.strategies.text.fences import split_code
from thoughtls.strategies.text.sentences import sentence_spans

PARAGRAPH = "\n\n"

_MARKER = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,3}[.)]) +(?:\[[ xX]\] +)?|#{1,6} +|> +)?")


@dataclass(frozen=True, eq=False)
class Statement:
    lead: str
    """What stands between it and the one before: a space, or line ends and a list marker."""
    text: str
    is_code: bool = False

    @property
    def starts_a_line(self) -> bool:
        return "\n" in self.lead

    @property
    def is_item(self) -> bool:
        return bool(self.lead.strip("\n\t #>"))

    @property
    def is_heading(self) -> bool:
        return "#" in self.lead


def read_statements(markdown: str) -> list[Statement]:
    return list(_statements(markdown))


def _statements(markdown: str) -> Iterator[Statement]:
    lead = PARAGRAPH
    for is_code, run in split_code(markdown):
        if is_code:
            yield Statement(lead, run, is_code=True)
            lead = "\n"
            continue
        for line in run.split("\n"):
            marker = _MARKER.match(line)
            position = 0
            for span in sentence_spans(line, marker.end() if marker else 0):
                yield Statement(lead + line[position : span.start], span.of(line))
                lead, position = "", span.end
            lead += "\n"


def joined(statements: Sequence[Statement]) -> str:
    return "".join(each.lead + each.text for each in statements).lstrip("\n")


def replaced(statements: Sequence[Statement], texts: Sequence[Sequence[str]]) -> list[Statement]:
    """Each statement gives way to its texts. In a list, a second one is an item of its own."""
    result: list[Statement] = []
    line_lead = spare_lead = ""
    for statement, own in zip(statements, texts, strict=True):
        lead = statement.lead
        if statement.starts_a_line:
            line_lead = "\n" + lead.lstrip("\n") if statement.is_item else " "
            lead = PARAGRAPH + lead.lstrip("\n") if spare_lead.startswith(PARAGRAPH) else lead
        elif "\n" in spare_lead:
            lead = spare_lead
        spare_lead = "" if own else lead
        for number, text in enumerate(own):
            is_code = statement.is_code and text == statement.text
            follows_code = bool(result) and result[-1].is_code and number
            further = PARAGRAPH if follows_code or is_code else line_lead
            result.append(Statement(further if number else lead, text, is_code))
    return result
