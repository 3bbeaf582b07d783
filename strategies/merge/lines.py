"""Reads the lines of Markdown or of a plain contract into a flat run of chunks.

A Markdown parser would take an indented contract for code, and "(a)" items for one paragraph.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import Literal

from thoughtls.strategies.merge.numbering import style_of
from thoughtls.strategies.merge.sentences import is_title_case, run_in_title

_LABEL = (
    r"\d{1,2}(?:\.\d{1,2})+(?:\.|(?=\W+[A-Z]))|\((?:\d{1,2}|[a-zA-Z]|[ivx]{1,5})\)"
    r"|(?:[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})[.)]"
)
_MARKER = re.compile(
    rf"(?:[-*+]\s+(?!\d\d?\.\d\d? |[A-Z]\.))?(?P<marker>(\*\*|)(?:{_LABEL})\2|^\d{{1,3}}[.)]"
    r"|^[-*+•◦▪‣–·])\s+(?:(?P<task>\[[ xX]\])\s+)?(?=\S)"
)
"""A bullet, a number or a label. Markdown has no lettered lists, so a label may follow a bullet."""
NUMBER = re.compile(
    r"(?P<marker>(?i:article|section|clause|§) ?(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,5}\b)[.:]?"
    r"|\d{1,2}(?:\.\d{1,2})*\.|\d{1,2}\.\d{1,2}|\d{1,2}\)|[IVX]{1,5}\.)(?:\s+[-–—])?\s+(?=[^\sa-z(])"
)
"""The number at the start of a heading."""
_BARE_NUMBER = re.compile(r"(?i:article|section|§) ?(?:\d{1,3}|[IVX]{1,5})\.?$")
_ATX = re.compile(r"(#{1,6})\s+(\S.*?)(?:\s#+)?$")
_UNDERLINE = re.compile(r"={2,}$|-{2,}$")
_RULE = re.compile(r"([-*_])(?: ?\1){2,}$")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}|\$\$$")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+$")
_DEFINITION = re.compile(r"\[\^[^\]]+\]:|\[[^\]]+\]:\s*\S*[/.#:]\S*(?:\s+[\"'(].*)?$")
_HTML = re.compile(
    r"<(?:!--|/?(?:div|p|table|details|summary|pre|script|style|h[1-6]|ul|ol|img|picture|center"
    r"|blockquote|section|figure|dl|hr)\b)",
    re.IGNORECASE,
)
_RAW_HTML = re.compile(r"<(!--|pre|script|style|table)", re.IGNORECASE)
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w\"'#-][^\n:=]*[:=]).*?\n\1[ \t]*$", re.S | re.M
)
_CODE_SIGNS = re.compile(r"[={}\\|]|\w\(|^[$#>] |^[a-z./<@]\S*(?: \S+){0,5}(?<![.;,])$| --?\w")


@dataclass
class Chunk:
    kind: Literal["front matter", "heading", "text", "verbatim", "indented code", "definition"]
    line: int
    """Zero-based."""
    lines: list[str]
    indent: int = 0
    marker: str = ""
    task: str = ""
    level: int = 0
    """Of a heading."""
    closer: str = ""
    """What an unclosed block needs, or it would swallow whatever the merge puts after it."""


def chunks(text: str) -> Iterator[Chunk]:
    lines = text.split("\n")
    is_markdown = any(_ATX.match(line) or _FENCE.match(line) for line in lines)
    at, margin = 0, 0
    if front := _FRONT_MATTER.match(text):
        at = front[0].count("\n") + 1
        yield Chunk("front matter", 0, lines[:at])
    while at < len(lines):
        if not lines[at].strip():
            at += 1
            continue
        chunk, at = _next_chunk(lines, at, margin, is_markdown)
        if chunk.marker and chunk.kind == "text":
            margin = chunk.indent + min(len(chunk.marker), 3) + 1
        elif chunk.indent < margin:
            margin = chunk.indent
        yield chunk


def _next_chunk(lines: list[str], at: int, margin: int, is_markdown: bool) -> tuple[Chunk, int]:
    line, indent = lines[at].strip(), _indent(lines[at])
    item = _MARKER.match(line)
    if fence := _FENCE.match(line):
        closing = re.compile(rf"\s*{re.escape(fence[0])}+\s*$")
        end = next((n for n in range(at + 1, len(lines)) if closing.match(lines[n])), None)
        code = [_outdent(each, indent) for each in lines[at : None if end is None else end + 1]]
        return Chunk("verbatim", at, code, indent, closer=fence[0] * (end is None)), at + len(code)
    is_nested_item = item and (margin or not is_markdown)
    if indent >= margin + 4 and not is_nested_item and (is_markdown or _CODE_SIGNS.search(line)):
        end = _indented_until(lines, at, margin + 4)
        return Chunk("indented code", at, _dedented(lines[at:end]), indent), end
    if heading := _ATX.match(line):
        return Chunk("heading", at, [heading[2]], level=len(heading[1])), at + 1
    if _DEFINITION.match(line):
        end = _text_until(lines, at) if line.startswith("[^") else at + 1
        end = _indented_until(lines, end - 1, indent + 2)
        return Chunk("definition", at, _dedented(lines[at:end])), end
    if end := _verbatim_until(lines, at):
        closer = "-->" * (line.startswith("<!--") and "-->" not in "".join(lines[at:end]))
        return Chunk("verbatim", at, _dedented(lines[at:end]), indent, closer=closer), end
    end = _text_until(lines, at)
    is_underlined = end < len(lines) and _UNDERLINE.match(lines[end].strip())
    if is_underlined and end <= at + 2 and not lines[end - 1].rstrip().endswith("."):
        title = " ".join(each.strip() for each in lines[at:end])
        return Chunk("heading", at, [title], level=1 if "=" in lines[end] else 2), end + 1
    if _BARE_NUMBER.match(line):
        below = at + (1 if end > at + 1 else 2)
        if below < len(lines) and is_title_case(title := lines[below].strip()) and title[-1] != ".":
            return Chunk("heading", at, [f"{line} {title}"], level=2), below + 1
    if _looks_like_heading(lines, at, is_markdown):
        number = NUMBER.match(line)
        depth = style_of(number["marker"]).count(".") if number else 0
        return Chunk("heading", at, [line], level=2 + depth), at + 1
    if item := item or NUMBER.match(line):
        rest = [lines[at].lstrip()[item.end() :], *lines[at + 1 : end]]
        task = item.groupdict().get("task") or ""
        if _FENCE.match(rest[0]):
            lines[at] = " " * (indent + item.end()) + rest[0]
            return Chunk("text", at, [], indent, item["marker"], task), at
        return Chunk("text", at, rest, indent, item["marker"], task), end
    return Chunk("text", at, lines[at:end], indent), end


def _verbatim_until(lines: list[str], at: int) -> int:
    """The end of a rule, table, quotation or HTML block that starts here, else zero."""
    line = lines[at].strip()
    if _RULE.match(line):
        return at + 1
    if not (line.startswith(">") or _HTML.match(line) or _starts_table(lines, at)):
        return 0
    if raw := _RAW_HTML.match(line):
        closer = "-->" if raw[1] == "!--" else f"</{raw[1].lower()}"
        return next(
            (n + 1 for n in range(at, len(lines)) if closer in lines[n].lower()), len(lines)
        )
    for end in range(at + 1, len(lines)):
        following = lines[end].strip()
        if not following or _ATX.match(following) or (line[0] != "<" and _MARKER.match(following)):
            return end
    return len(lines)


def _text_until(lines: list[str], at: int) -> int:
    in_item = bool(_MARKER.match(lines[at].strip()))
    for end in range(at + 1, len(lines)):
        line, before = lines[end].strip(), lines[end - 1].strip()
        starts = (_ATX, _FENCE, _RULE, _UNDERLINE, _HTML, _DEFINITION)
        if not line or line[0] == ">" or any(start.match(line) for start in starts):
            return end
        finished = before.endswith((*".:;!?。：", "; and", "; or")) or len(before) < 40
        if item := _MARKER.match(line):
            # A hard wrap can put "(b)" or "30." at the start of a line, in mid-sentence.
            is_bullet = line[0] in "-*+•" or item["marker"] in ("1.", "1)")
            kin = in_item and lines[at].strip()[0].isalnum() == line[0].isalnum()
            wrapped = line[0] == "(" and not in_item and end > at + 1 and len(before) >= 40
            if is_bullet or kin or (finished and not wrapped):
                return end
        elif _starts_table(lines, end) or (
            before.endswith(".") and run_in_title(line, False) and ":" in line[:60] and not in_item
        ):
            return end
    return len(lines)


def _indented_until(lines: list[str], at: int, indent: int) -> int:
    end = at + 1
    for index in range(end, len(lines)):
        if lines[index].strip():
            if _indent(lines[index]) < indent:
                break
            end = index + 1
    return end


def _starts_table(lines: list[str], at: int) -> bool:
    return (
        "|" in lines[at] and at + 1 < len(lines) and bool(_TABLE_RULE.match(lines[at + 1].strip()))
    )


def _looks_like_heading(lines: list[str], at: int, is_markdown: bool) -> bool:
    """A short line in capitals or title case, unless it is one item of a numbered list."""
    line = lines[at].strip()
    number = NUMBER.match(line)
    title = line[number.end() :] if number else line
    if len(title) > 70 or not title[0].isalpha() or re.search(r"[.,;\]]$|:|__", title):
        return False
    below, *further = [each.strip() for each in lines[at + 1 : at + 4]] or [""]
    following = NUMBER.match(next(filter(None, [below, *further]), ""))
    if number and following and style_of(following["marker"]) == style_of(number["marker"]):
        return False
    if _MARKER.match(line) and not number:
        return False
    stands_alone = not below or (len(title) < 45 and not below[0].islower())
    if title.isupper():
        return stands_alone and bool(number or not is_markdown)
    is_set_off = stands_alone if number else not below
    return not is_markdown and is_set_off and is_title_case(title)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _outdent(line: str, width: int) -> str:
    return line[:width].lstrip() + line[width:]


def _dedented(lines: list[str]) -> list[str]:
    return dedent("\n".join(lines)).split("\n")
