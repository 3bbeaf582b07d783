"""Splits sources into facts. Notes and documents are read here, other kinds by their own module."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath

from thoughtls.strategies.expand.facts import emails, programs
from thoughtls.strategies.expand.facts.fact import Fact, ends_a_sentence, word_count
from thoughtls.strategies.text.blocks import Block, read_blocks
from thoughtls.strategies.text.dialects import MARKDOWN, PLAIN, Dialect, dialect_of
from thoughtls.strategies.text.fences import fences
from thoughtls.strategies.text.sentences import sentence_spans
from thoughtls.strategies.tools import Source

_LONGEST_LABEL = 5
_LONGEST_TITLE = 12
_LONGEST_NOTE = 40
_LONGEST_FACT = 120
"""In words. Text with no full stops is cut into pieces of this size."""
_SENTENCES_IN_A_PASSAGE = 4
_NARROWEST_WRAP = 60
_WRAP_SLACK = 10
"""People wrap by eye, and proportional type leaves lines of uneven length."""
_TABLE_RULE = re.compile(r"[\s|:+=-]+")
_STRUCK_OR_BOLD = re.compile(r"~~[^~]+~~|(?<![\w*])\*\*(?=\w)|(?<=\S)\*\*(?![\w*/])")
_DELIMITERS = {".csv": ",;", ".tsv": "\t"}


def read_facts(sources: Sequence[Source]) -> list[Fact]:
    """In order. What a later source or a quoted email says again is read once."""
    facts: dict[object, Fact] = {}
    for source in sources:
        for fact in _facts_of(source):
            if any(map(str.isalnum, fact.note)):
                # A step may well be taken twice.
                facts.setdefault(fact if fact.is_step else fact.in_context.casefold(), fact)
    return list(facts.values())


def _facts_of(source: Source) -> Iterator[Fact]:
    name, text = source.name, source.text
    suffix = PurePath(name.partition(" (")[0]).suffix.lower()
    if suffix in _DELIMITERS:
        yield from _rows(_as_table(text, _DELIMITERS[suffix]), "")
    elif (facts := programs.facts_of(suffix, text)) is not None:
        yield from facts
    elif messages := emails.messages_in(text):
        for message in messages:
            for fact in _prose(message.body, PLAIN):
                said = message.attributed(fact.text)
                yield replace(fact, text=said, has_speaker=said != fact.text)
    else:
        yield from _prose(text, dialect_of(name, text))


def _prose(text: str, dialect: Dialect) -> list[Fact]:
    blocks = read_blocks(text, dialect)
    has_headings = any(block.kind == "heading" for block in blocks[1:])
    facts: list[Fact] = []
    headings: list[tuple[int, str]] = []
    parents: list[tuple[int, str, object]] = []
    """Of each block that the next may stand under: its column, its lead-in and its passage."""
    for index, block in enumerate(blocks):
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        content = block.content.of(text)
        if index == 0 and _is_title(text, blocks):
            facts += [Fact(_plain(content), object(), is_title=True)] * (block.kind != "heading")
            continue
        if block.kind == "heading":
            headings = [each for each in headings if each[0] < block.level]
            headings.append((block.level, _plain(content).rstrip(":")))
            parents = []
            continue
        # A top heading above others names the whole document.
        named = [title for level, title in headings[-2:-1] if level > 1]
        heading = ": ".join([*named, *(title for _, title in headings[-1:])])
        if block.kind == "container":
            facts[-1:] = _with_container(facts[-1:], block, content, heading)
            continue
        column = block.column if block.kind == "item" or block.column else -1
        parents = [each for each in parents if each[0] < column]
        statements = _statements(content)
        if block.kind == "item" and word_count(content) <= _LONGEST_NOTE and "\n" not in content:
            statements = [" ".join(statements)] * bool(statements)
        has_list = following and following.kind == "item" and following.column > column
        lead_in = ""
        if has_list and statements and _leads_in(statements[-1]):
            lead_in = statements.pop().rstrip(":：")
        if column < 0 and _is_label(lead_in) and not statements and not has_headings:
            headings = [(1, lead_in)]
            continue
        prefix = "".join(f"{words}: " for _, words, _ in parents if words)
        owner = next((passage for at, _, passage in parents if at >= 0), None)
        is_step = bool(block.label and block.label.is_markdown)
        passage = owner or object()
        for number, statement in enumerate(statements):
            if number and not number % _SENTENCES_IN_A_PASSAGE and not owner:
                passage = object()
            done = " (done)" if "x" in block.box.lower() else ""
            facts.append(Fact(prefix + statement + done, passage, heading, is_step=is_step))
            if not ends_a_sentence(statement) and column < 0:
                passage = object()
        parents.append((column, lead_in, passage))
    return facts


def _is_title(text: str, blocks: Sequence[Block]) -> bool:
    """Whether the first block names the source. Other headings say something of their facts."""
    block, content = blocks[0], blocks[0].content.of(text)
    if len(blocks) == 1 or content.endswith(":") or ends_a_sentence(content):
        return False
    if block.kind == "heading":
        return all(each.kind != "heading" or each.level > block.level for each in blocks[1:])
    is_one_line = "\n" not in content and word_count(content) <= _LONGEST_TITLE
    has_peers = sum(each.kind == "paragraph" for each in blocks) > 1 and blocks[1].kind == "item"
    is_one_of_many = blocks[1].kind == "paragraph" and "\n" not in blocks[1].span.of(text)
    is_apart = not (is_one_of_many and not _leads_in(blocks[1].span.of(text)))
    is_a_heading = has_peers and _is_label(content)
    return block.kind == "paragraph" and is_one_line and is_apart and not is_a_heading


def _is_label(text: str) -> bool:
    is_short = 0 < word_count(text) <= _LONGEST_LABEL
    return is_short and not ends_a_sentence(text) and not any(map(str.isdigit, text))


def _leads_in(text: str) -> bool:
    return text.endswith((":", "：")) or _is_label(text)


def _statements(content: str) -> list[str]:
    """Sentences, and lines that somebody ended on purpose."""
    lines = [line.strip() for line in content.split("\n")]
    width = max(map(len, lines))
    is_prose = ends_a_sentence(lines[-1]) or lines[-1].endswith(":")
    runs = [[lines[0]]]
    for above, line in pairwise(lines):
        would_overflow = len(above) + len(line.partition(" ")[0]) + _WRAP_SLACK > width
        is_full = width >= _NARROWEST_WRAP and would_overflow
        if (is_prose and (is_full or line[:1].islower())) or (is_full and len(lines) == 2):
            runs[-1].append(line)
        else:
            runs.append([line])
    sentences = (each for run in runs for each in _sentences(_plain(" ".join(run))))
    return [piece for sentence in sentences for piece in _pieces(sentence)]


def _sentences(line: str) -> list[str]:
    """A short note stays whole, since its full stops are as likely to end abbreviations."""
    is_prose = ends_a_sentence(line) or line.endswith((":", "："))
    if not is_prose and word_count(line) <= _LONGEST_NOTE:
        return [line] if line else []
    return [span.of(line) for span in sentence_spans(line)]


def _pieces(sentence: str) -> list[str]:
    return [
        each.strip() for each in re.findall(rf"(?:\S{{1,40}} ?){{1,{_LONGEST_FACT}}}", sentence)
    ]


def _plain(text: str) -> str:
    return " ".join(_STRUCK_OR_BOLD.sub("", text).split())


def _with_container(last: list[Fact], block: Block, content: str, heading: str) -> list[Fact]:
    """The fact before a container, if there is one, and the container's own."""
    if block.form in ("rule", "front matter", "closing", "link") or content.startswith("<!--"):
        return last
    if block.form == "table" and "|" in content:
        return [*last, *_rows(content, heading)]
    if block.form in ("code", "table"):
        fence = next(fences(content), None)
        code = programs.dedented(fence.code if fence else " " * block.column + content)
        if (
            last
            and last[0].heading == heading
            and not (last[0].code or last[0].table_head or last[0].is_title)
        ):
            return [replace(last[0], code=code)]
        return [*last, Fact("", object(), heading, code)]
    inside = re.sub(r"(?m)^[ \t>]+|</?\w[^<>]*>", "", content)
    if block.form == "quote":
        return [*last, *(replace(each, heading=heading) for each in _prose(inside, MARKDOWN))]
    return [*last, *(Fact(each, object(), heading) for each in _statements(inside))]


def _rows(table: str, heading: str) -> Iterator[Fact]:
    lines = [line.strip() for line in table.split("\n") if not _TABLE_RULE.fullmatch(line or "-")]
    rows = [f"| {line.removeprefix('|').removesuffix('|').strip()} |" for line in lines]
    if len(rows) == 1:
        yield Fact(rows[0].strip("| "), object(), heading)
    passage = object()
    for row in rows[1:]:
        columns = len(re.findall(r"(?<!\\)\|", rows[0])) - 1
        yield Fact(row, passage, heading, table_head=f"{rows[0]}\n|{'---|' * columns}")


def _as_table(text: str, delimiters: str) -> str:
    first_line = text.partition("\n")[0]
    try:
        rows = list(
            csv.reader(text.splitlines(True), delimiter=max(delimiters, key=first_line.count))
        )
    except csv.Error:
        rows = [[line] for line in text.split("\n")]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows if row)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
