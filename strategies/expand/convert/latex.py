"""LaTeX. A draft uses no package that the document has not loaded."""

import re

from thoughtls.strategies.expand.convert.converter import FLUSH, Converter, Item, Lines, indented
from thoughtls.strategies.text.dialects import LATEX_OUTLINE

_ESCAPES = str.maketrans(
    {each: f"\\{each}" for each in "%&_#${}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}"}
)
_LEVELS = LATEX_OUTLINE.levels
_WIDEST_NATURAL_TABLE = 70
"""In characters. A wider table gets columns that wrap."""


class Latex(Converter):
    references = (
        r"~?\\(?:[a-zA-Z]*(?:cite|ref)[a-z]*|gls[a-z]*|url|emph|text(?:bf|it|tt|sc))"
        r"(?:\[[^\[\]\\\n%]*\])?\{[^{}\\\n%]*\}|(?<![\\$])\$[^\s$%](?:[^$\n%]*[^\s$%\\])?\$"
    )
    strong = "\\textbf{{{}}}"
    emphasis = "\\emph{{{}}}"

    def text(self, text: str) -> str:
        # Many languages' babel settings make the straight quote a command.
        return re.sub(r'(?<![^\s(\[])"(?=\w)', "``", _escaped(text)).replace('"', "''")

    def code(self, code: str) -> str:
        return f"\\texttt{{{_escaped(code)}}}"

    def link(self, url: str, label: str) -> str:
        if not re.search(r"(?m)^[^%\n]*\\usepackage.*\bhyperref\b", self.document):
            return f"{self.text(label)} ({self.code(url)})" if label else self.code(url)
        target = re.sub(r"[%#&]", r"\\\g<0>", url)
        return f"\\href{{{target}}}{{{self.text(label) or self.code(url)}}}"

    def heading(self, level: int, title: str) -> Lines | None:
        if level > len(_LEVELS):
            return None
        peers = [each for each in self.headings if each.depth == level] or self.headings
        is_unnumbered = peers and all(re.match(r"\s*\\\w+\*", self.lines[p.first]) for p in peers)
        return [f"\\{_LEVELS[level - 1]}{'*' if is_unnumbered else ''}{{{title}}}"]

    def code_block(self, code: Lines, language: str) -> Lines:
        inert = [line.replace("\\end{verbatim}", "\\end {verbatim}") for line in code]
        lines = ["\\begin{verbatim}", *inert, "\\end{verbatim}"]
        return [FLUSH + line.expandtabs(4) for line in lines]

    def quote(self, body: Lines) -> Lines:
        return ["\\begin{quote}", *body, "\\end{quote}"]

    def table(self, rows: list[list[str]]) -> Lines:
        widths = [max(map(len, column)) + 1 for column in zip(*rows, strict=True)]
        columns = "l" * len(widths)
        if sum(widths) > _WIDEST_NATURAL_TABLE:
            shares = ((width / sum(widths) + 1 / len(widths)) / 2 for width in widths)
            columns = "".join(f"p{{\\dimexpr{s:.2f}\\linewidth-2\\tabcolsep}}" for s in shares)
        header, *body = (f"{_no_option(' & '.join(row))} \\\\" for row in rows)
        tabular = [f"\\begin{{tabular}}{{{columns}}}", header, "\\hline", *body, "\\end{tabular}"]
        return ["\\begin{center}", *tabular, "\\end{center}"]

    def top_level(self, above: int) -> int:
        has_chapters = any(_LEVELS[each.depth - 1] == "chapter" for each in self.headings)
        return max(above + 1, _LEVELS.index("chapter" if has_chapters else "section") + 1)

    def items(self, items: list[Item], marker: str, start: int) -> Lines:
        name = "enumerate" if marker == "1." else "itemize"
        lines: Lines = []
        for item in items:
            first, *rest = item.body or [""]
            box = f"[{{{item.box.strip()}}}]" if item.box else ""
            lines += [f"\\item{box} {_no_option(first)}".rstrip(), *indented(rest, 2)]
        return [f"\\begin{{{name}}}", *indented(lines, 2), f"\\end{{{name}}}"]


def _escaped(text: str) -> str:
    """Two hyphens would be set as a dash."""
    return re.sub(r"-(?=-)", "-{}", text.translate(_ESCAPES))


def _no_option(text: str) -> str:
    """After `\\item` or a row's end, a bracket or star would be read as part of that command."""
    return f"{{}}{text}" if text.startswith(("[", "*")) else text
