"""Each markup language's headings, bullets and containers, as data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Literal

Form = Literal["code", "table", "quote", "link", "rule", "front matter", "closing", "other"]


@dataclass(frozen=True)
class Container:
    """Lines that are carried whole."""

    form: Form
    opening: str
    closer: str = ""
    """Matches in its last line. `{}` stands for the opening's first group."""
    nests: str = ""
    """Matches what opens another of its kind."""
    runs: Literal["line", "paragraph", "indented"] = "line"
    """How far it goes without a closer, and on from one."""
    second_line: str = ""
    interrupts: bool = True
    """Whether it can start in the middle of a paragraph."""


@dataclass(frozen=True)
class Dialect:
    name: str
    containers: Sequence[Container]
    heading: str = r"(?!)"
    """With the groups `level` and `title`."""
    underline: str = r"(?!)"
    bullet: str = r"[-*+•◦▪‣·–—●○■☐☑☒](?:[ \t\xa0]+|$)|[•・]"
    indented_code: bool = False
    levels: Sequence[str] = ()
    """The names of its headings, outermost first, if it names them."""


_HTML_BLOCKS = (
    "address|article|aside|blockquote|center|details|dl|div|figure|footer|form|h[1-6]|header|nav"
    "|ol|p|picture|pre|script|section|style|summary|table|textarea|ul|video"
)
_ENVIRONMENT = Container(
    "other", r"\\begin\{(?!document\})([\w*]+)\}", r"\\end\{{}\}", r"\\begin\{{}\}"
)
_MATHS = (Container("code", r"\$\$", r"\$\$"), Container("code", r"\\\[\s*$", r"\\\]"))
_TABLES = (
    Container("table", r"\||\+[-=]{2,}[-=+]*\+", runs="paragraph"),
    Container("table", r"[-=]{2,}(?: +[-=]{2,})+\s*$", runs="paragraph", interrupts=False),
    Container("table", r".*\|", second_line=r"\s*\|?(?: ?:?-+:? ?\|)+", runs="paragraph"),
    Container("table", r"\S", second_line=r"\s*-{2,}(?: +-{2,})+\s*$", runs="paragraph"),
)
_RULE = Container("rule", r"([-*_])(?:[ \t]*\1){2,}\s*$")
_MARKDOWN_CONTAINERS = (
    _RULE,
    *_MATHS,
    _ENVIRONMENT,
    *_TABLES,
    Container("other", r":{3,} *[^\s:]", r"^\s*:{3,}\s*$", r"^\s*:{3,} *[^\s:]"),
    Container("other", r"<!--", r"-->"),
    Container("other", rf"(?i)<({_HTML_BLOCKS})\b", r"(?i)</{}>", r"(?i)<{}\b", "paragraph"),
    Container("other", r"<([\w-]+)[^<>]*>\s*$", "</{}>", r"<{}\b", "paragraph", interrupts=False),
    Container("other", r"\{% *(\w+)", r"\{% *end{}", runs="paragraph", interrupts=False),
    Container("other", r"</|<[?!]|\{\{[<%]", runs="paragraph", interrupts=False),
    Container("other", r'!!! |\?\?\?\+? |=== "', runs="indented"),
    Container("quote", r">", runs="paragraph"),
    Container("link", r"\[[^\[\]]+\]:", runs="indented", interrupts=False),
    Container("other", r"\S", second_line=r"\s*[:~] +\S", runs="paragraph", interrupts=False),
)
_HASHES = r" {0,3}(?P<level>#{1,6})(?:[ \t\xa0]+|$|(?=[^\W\d_a-z]))(?P<title>.*)"
_SETEXT = r" {0,3}(=+|-{2,})\s*"

MARKDOWN = Dialect("markdown", _MARKDOWN_CONTAINERS, _HASHES, _SETEXT, indented_code=True)
PLAIN = Dialect("plain", _MARKDOWN_CONTAINERS, _HASHES, _SETEXT)
RST = Dialect(
    "rst",
    (
        Container("link", r"\.\. [_\[|]", runs="indented"),
        Container("other", r"\.\.(?: |$)", runs="indented"),
        Container("rule", r"([^\w\s])\1{3,}\s*$", interrupts=False),
        *_TABLES,
        Container("code", r">>> ", runs="paragraph"),
        Container("other", r":[^:`]+:(?: |$)", runs="paragraph", interrupts=False),
    ),
    underline=r"([^\w\s])\1{2,}\s*|([=~^-])\2\s*",
    bullet=r"(?:[-*+•]|#\.)(?:[ \t]+|$)",
    indented_code=True,
)
ASCIIDOC = Dialect(
    "asciidoc",
    (
        Container("code", r"(-{4,}|\.{4,})\s*$", r"^{}\s*$"),
        Container("table", r"([|,]={3,})\s*$", r"^{}\s*$"),
        Container("other", r"(([=*_+/])\2{3,}|--)\s*$", r"^{}\s*$"),
        Container("other", r"\[.*\]\s*$|\.[^\s.]|\+\s*$|:[\w!-]+:|//|\w+::\S", runs="paragraph"),
        Container("other", r"\S.*::(?: |$)", runs="paragraph", interrupts=False),
    ),
    heading=r"(?P<level>={1,6})[ \xa0]+(?P<title>.*)",
    bullet=r"(?:\*{1,5}|\.{1,5}|-) +",
    indented_code=True,
)
ORG = Dialect(
    "org",
    (
        Container("code", r"(?i)#\+begin_(\w+)", r"(?i)#\+end_{}"),
        Container("other", r"(?i):(?!end:)[\w-]+:\s*$", r"(?i)^\s*:END:"),
        Container("other", r"#(?:[+ ]|$)|: |(?:SCHEDULED|DEADLINE|CLOSED|CLOCK):"),
        Container("link", r"\[fn:", runs="paragraph"),
        _RULE,
        _ENVIRONMENT,
        *_TABLES,
    ),
    heading=r"(?P<level>\*+)[ \xa0]+(?P<title>.*)",
)
LATEX = Dialect(
    "latex",
    (
        Container("front matter", r"\\documentclass", r"\\begin\{document\}"),
        Container("closing", r"\\end\{document\}"),
        _ENVIRONMENT,
        *_MATHS,
        Container("other", r"(?:.*[^\\])?%", runs="paragraph"),
        Container("other", r"\\\w+\*?(?:\[.*\])?(?:\{.*\})?\s*$", interrupts=False),
    ),
    heading=r"\s*\\(?P<level>chapter|(?:sub){0,2}section)\*?\{(?P<title>(?:[^{}]|\{[^{}]*\})*)\}"
    r"\s*(?:\\label\{[^{}]*\}\s*)?",
    bullet=r"(?!)",
    levels=("chapter", "section", "subsection", "subsubsection"),
)
LATEX_LIST = r"\\(begin|end)\{(?:itemize|enumerate|description)\}"
LATEX_OUTLINE = replace(
    LATEX,
    containers=(
        Container("front matter", r"\\documentclass", r"^[^%]*\\begin\{document\}"),
        Container("closing", r"\\end\{document\}"),
        Container("other", rf"%|{LATEX_LIST}(?:\[.*\])?\s*(?:%|$)"),
        _ENVIRONMENT,
        *_MATHS,
        Container("other", r"\\(?:bibliography|printbibliography|appendix|(?:new|clear)page)"),
        Container("other", r"\\(?!item)\w+\*?(?:\[.*\])?(?:\{.*\})?\s*(?:%|$)", interrupts=False),
    ),
    heading=r"\s*\\(?P<level>part|chapter|(?:sub){0,2}section|(?:sub)?paragraph(?=.*\}\s*$))\*?"
    r"\s*(?:\[[^\]]*\])?\{(?P<title>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}.*",
    bullet=r"\\item\b\s*",
    levels=("part", *LATEX.levels, "paragraph", "subparagraph"),
)
"""For writing into: lists are read item by item, where a merge carries them whole."""

_BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".docx"), MARKDOWN),
    ".pdf": PLAIN,
    **dict.fromkeys((".adoc", ".asciidoc"), ASCIIDOC),
    ".rst": RST,
    ".org": ORG,
    **dict.fromkeys((".tex", ".ltx", ".latex"), LATEX),
}
_BY_CONTENT = (
    (r"\\documentclass|\\section\*?\{", LATEX),
    (r"(?i:#\+(?:title:|begin_))", ORG),
    (r"#{1,6} \S|```", MARKDOWN),
    (r"\.\. (?:[\w-]+::|_)", RST),
    (r"={1,3} \w", ASCIIDOC),
)


def dialect_of(name: str, text: str) -> Dialect:
    """By the file's name, or by its text if the name says nothing, as an unsaved buffer's does."""
    by_content = (dialect for sign, dialect in _BY_CONTENT if re.search(f"(?m)^(?:{sign})", text))
    # Sources of one name are told apart by what follows it in brackets.
    suffix = PurePath(re.sub(r" \([^()]*\)$", "", name)).suffix.lower()
    return _BY_SUFFIX.get(suffix) or next(by_content, PLAIN)


def heading(dialect: Dialect, level: int, underlines: str = "") -> tuple[str, str, str]:
    """What goes before and after a title, and what underlines it. `underlines` are by level."""
    if dialect is RST:
        characters = underlines + "".join(each for each in '=-~^"+#' if each not in underlines)
        return "", "", characters[min(level, len(characters)) - 1]
    if dialect is LATEX:
        return f"\\{LATEX.levels[min(level, len(LATEX.levels)) - 1]}{{", "}", ""
    sign = {ASCIIDOC.name: "=", ORG.name: "*"}.get(dialect.name, "#")
    return f"{sign * min(level, 6)} ", "", ""
