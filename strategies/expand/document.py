"""Reads the document that is written into: which lines are content, and which only markup."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from thoughtls.strategies.expand.blocks import LineBlock, read_blocks
from thoughtls.strategies.text.dialects import LATEX_LIST, Dialect

_Lines = Sequence[str]


@dataclass(frozen=True)
class Document:
    blocks: list[LineBlock]
    """Those of its body. A heading includes the drawers and labels that must stay next to it."""
    front_matter_end: int = -1
    """The last line of a preamble or header. Nothing is written above it."""
    title: str = ""
    """As the front matter gives it."""


def read_document(lines: _Lines, dialect: Dialect) -> Document:
    blocks = read_blocks(lines, dialect)
    if not (rules := _RULES.get(dialect.name)):
        return Document(blocks)

    def is_all(pattern: str, block: LineBlock) -> bool:
        return bool(re.fullmatch(pattern, _text(lines, block), re.DOTALL))

    body: list[LineBlock] = []
    front_end = -1
    for block in rules.refine(lines, blocks):
        if block.kind == "code" and is_all(rules.comment, block):
            words = re.sub(r"(?m)^\s*(?:%+|#|/{2,}|\.\.)", "", _text(lines, block))
            block = replace(block, kind="comment", title=" ".join(words.split()))
        elif block.kind == "code" and is_all(rules.setting, block):
            block = replace(block, kind="setting")
        is_below_heading = body and body[-1].kind == "heading" and body[-1].last + 1 == block.first
        is_hidden = block.kind in ("comment", "setting")
        if is_hidden and is_below_heading and is_all(rules.of_heading, block):
            body[-1] = replace(body[-1], last=block.last)
        else:
            body.append(block)
    for block in takewhile(lambda block: block.kind in ("comment", "setting"), body):
        if block.kind == "setting" and is_all(rules.front_matter, block):
            front_end = block.last
    title = re.search(rules.title, "\n".join(lines[: front_end + 1]))
    body = [block for block in body if block.first > front_end]
    return Document(body, front_end, " ".join(title[1].split()) if title else "")


def _org(lines: _Lines, blocks: list[LineBlock]) -> Iterator[LineBlock]:
    """A heading's title is what is left without its keyword, priority, progress and tags."""
    keywords, finished = {"TODO", "NEXT", "WAITING"}, {"DONE", "COMMENT"}
    for declared in re.findall(r"(?im)^#\+(?:seq_|typ_)?todo:(.*)", "\n".join(lines)):
        before, bar, after = re.sub(r"\(\S*\)", "", declared).partition("|")
        keywords.update(before.split())
        finished.update(after.split() if bar else before.split()[-1:])
    for block in blocks:
        if block.kind == "heading":
            keyword, _, rest = block.title.replace("\xa0", " ").partition(" ")
            title = rest if keyword in keywords | finished else block.title
            title = re.sub(r"\[#\w\]|\[\d*(?:%|/\d*)\]|(?<!\S):[\w@#%:]+:$", "", title).strip()
            block = replace(block, title=title, is_done=keyword in finished)
        yield block


def _rst(lines: _Lines, blocks: list[LineBlock]) -> Iterator[LineBlock]:
    """What is indented below `::` is code, and one block with the paragraph that announces it."""
    literal: LineBlock | None = None
    for block in blocks:
        if literal and block.kind != "heading" and block.depth > literal.depth:
            literal = replace(literal, last=block.last)
            continue
        yield from filter(None, [literal])
        is_announcing = block.kind == "text" and lines[block.last].rstrip().endswith("::")
        literal = replace(block, kind="code") if is_announcing else None
        if not literal:
            yield block
    yield from filter(None, [literal])


def _asciidoc(lines: _Lines, blocks: list[LineBlock]) -> Iterator[LineBlock]:
    """Each new marker opens a deeper list, and `+` joins a block to the item above it."""
    markers: list[str] = []
    header_end = -1
    for block in blocks:
        if block.first <= header_end:
            continue
        if block.kind == "heading" and block.depth == 1:
            below = takewhile(lambda line: line.strip() and line[0] != "=", lines[block.last + 1 :])
            header_end = block.last + len(list(below))
            block = replace(block, last=header_end)
        if block.kind == "item":
            marker = re.sub(r"\w+", "1", block.marker.strip())
            markers = [*takewhile(marker.__ne__, markers), marker]
            block = replace(block, depth=len(markers) - 1, indent="", marker=f"{marker} ")
        elif markers and lines[block.first].strip() == "+":
            is_prose = not re.search(r"(?m)^(?!\+$)\W", _text(lines, block))
            block = replace(block, kind="text" if is_prose else "code", depth=len(markers))
        else:
            markers = []
        yield block


def _latex(lines: _Lines, blocks: list[LineBlock]) -> Iterator[LineBlock]:
    """Lists nest by their environments, whose first line goes with the first item."""
    open_lists = 0
    opened_at: int | None = None
    for block in blocks:
        text = _text(lines, block)
        if text.startswith("\\end{document}"):
            return
        edge = re.fullmatch(rf"{LATEX_LIST}(?:\[.*\])?\s*(?:%.*)?", text)
        if edge and edge[1] == "begin":
            open_lists += 1
            opened_at = block.first if opened_at is None else opened_at
            continue
        if opened_at is not None and block.kind == "code" and not edge:
            continue
        if opened_at is not None:
            block, opened_at = replace(block, first=opened_at), None
        if block.kind == "heading":
            open_lists = 0
            yield from _latex_heading(block, text)
        elif edge:
            open_lists = max(0, open_lists - 1)
            yield replace(block, kind="list end", depth=2 * open_lists)
        elif block.marker.startswith("\\item") and open_lists and "\\end{" not in text:
            yield replace(_latex_item(block), depth=2 * open_lists - 2)
        else:
            kind = "text" if block.kind == "item" else block.kind
            yield replace(block, kind=kind, depth=max(0, 2 * open_lists - 1))


def _latex_heading(block: LineBlock, line: str) -> Iterator[LineBlock]:
    yield replace(block, title=_without_commands(block.title))
    rest = line.partition(f"{block.title}}}")[2]
    if re.sub(r"\\(?:label|index)\{[^{}]*\}|%.*", "", rest).strip():
        yield replace(block, kind="text", title=rest, depth=0)


def _latex_item(block: LineBlock) -> LineBlock:
    box = re.match(
        r"\[(?:\{\[([ xX])\]\}|\$\\(?:square|Box|(boxtimes|checkmark))\$)\]", block.title
    )
    title = _without_commands(block.title[box.end() if box else 0 :])
    is_done = bool(box and (box[2] or box[1] in ("x", "X")))
    return replace(block, title=title, marker="- ", box="[ ] " if box else "", is_done=is_done)


def _without_commands(title: str) -> str:
    title = re.sub(r"\\(?:label|index|footnote)\{[^{}]*\}|(?<!\\)%.*", "", title)
    title = re.sub(r"\\(?:emph|text\w\w)\{([^{}]*)\}", r"\1", title)
    return re.sub(r"\\([&%$#_])", r"\1", title).replace("~", " ").strip()


def _text(lines: _Lines, block: LineBlock) -> str:
    return "\n".join(lines[block.first : block.last + 1]).strip()


@dataclass(frozen=True, kw_only=True)
class _Rules:
    """Each pattern but `title` must match a whole block."""

    refine: Callable[[_Lines, list[LineBlock]], Iterable[LineBlock]]
    comment: str
    setting: str
    of_heading: str = "(?!)"
    """The comments and settings that belong to a heading directly above them."""
    front_matter: str
    title: str = "(?!)"


_ORG_DRAWER = r":[\w-]+:\s*\n.*"
_ORG_KEYWORD = r"#\+(?!include|name|caption|attr_|call|results|header|tblfm)\w+:.*"
_LATEX_OPENING = (
    r"\\(?:documentclass|begin\{document\}|maketitle|title|author|date|tableofcontents|frontmatter"
    r"|mainmatter|listof[a-z]+|usepackage|(?:re)?newcommand|(?:this)?pagestyle)(?![a-z]).*"
)
_RULES = {
    "org": _Rules(
        refine=_org,
        comment=r"#(?: .*)?",
        setting=rf"(?i){_ORG_DRAWER}|{_ORG_KEYWORD}|(?:scheduled|deadline|closed|clock):.*",
        of_heading=".*",
        front_matter=".*",
        title=r"(?im)^#\+title:(.*)",
    ),
    "rst": _Rules(
        refine=_rst,
        comment=r"\.\.(?!\s+(?:[_\[|]|[\w:-]+::)).*",
        setting=r"\.\. (?:[_\[|]|(?:index|(?:current)?module|highlight|meta|sectionauthor)::).*"
        r"|:(?:orphan|tocdepth|nosearch):.*",
        front_matter=":.*",
    ),
    "asciidoc": _Rules(
        refine=_asciidoc,
        comment=r"////.*////|(?://[^\n]*(?:\n|\Z))+",
        setting=r"(?:(?:\[[^\n]*\]|:[\w!-]+:[^\n]*|//[^\n]*|(?:ifn?def|endif|toc)::[^\n]*)"
        r"(?:\n|\Z))+",
        of_heading="//.*",
        front_matter=":.*",
    ),
    "latex": _Rules(
        refine=_latex,
        comment="%.*",
        setting=rf"{_LATEX_OPENING}|\\(?:label|index|(?:print)?bibliography|appendix|backmatter"
        r"|newpage|clear(?:double)?page|addcontentsline|begin\{thebibliography\}).*",
        of_heading=r"(?:%|\\(?:label|index|addcontentsline)).*",
        front_matter=_LATEX_OPENING,
        title=r"(?m)^[^%\n]*\\title\{([^{}\\]*)",
    ),
}
