"""Org. It has no escape character, so its manual advises entities and zero-width spaces."""

import re
from collections.abc import Sequence

from thoughtls.strategies.expand.convert.converter import (
    Converter,
    Item,
    Lines,
    Place,
    display_width,
)

_ZERO_WIDTH = "\u200b"
_ENTITIES = {
    **{"*": "ast", "/": "slash", "_": "under", "=": "equal", "~": "tilde", "+": "plus"},
    **{"^": "asciicirc", "$": "dollar", "\\": "backslash", "|": "vert"},
}
_OPENS_MARKUP = re.compile(
    r"""(?<![^\s('"{-])([*/_=~+])(?=\S)(?=.*\1(?!\w))"""  # Emphasis.
    r"|(?<=\S)[_^](?=[\w{(*+-])|\\(?=\S)|\$(?=[^\s\d].*\$|\d\S*\$)"  # Subscripts and LaTeX.
)
# The first character of a macro, link, footnote, target, date or piece of raw export.
_OPENS_OBJECT = re.compile(
    r"\{(?=\{)|\[(?=\[|fn:|cite[:/])|<(?=[<%\d]|\w+:)|@(?=@)"
    r"|\b(?:file|shell|elisp|attachment|id|https?)(?=:\S)"
)
_NOT_A_PARAGRAPH = re.compile(
    r"[#:|]|%%|[-+*](?: |$)|-{5}|(?:\d+|[A-Za-z])[.)](?: |$)|[A-Z]{5,}: *[<\[]"
)
_WORD = re.compile(r"(?<![^ ])\(?(\S+?)[.,;:!?)]*(?= |$)")
_IMAGE = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif)\b")


class Org(Converter):
    references = (
        r"\[\[[^\[\]\n]+\](?:\[[^\[\]\n]+\])?\]|\[(?:fn|cite):[^\[\]\n]+\]"
        r"|=[\w./-]+=|~[\w./-]+~"
    )
    strong = "*{}*"
    emphasis = "/{}/"

    def text(self, text: str) -> str:
        """A name or path that would be markup reads better in verbatim than with entities."""
        marks = {mark.start() for mark in _OPENS_MARKUP.finditer(text)}
        written, position = "", 0
        for word in _WORD.finditer(text):
            if marks.intersection(range(*word.span(1))):
                written += _escaped(text[position : word.start(1)]) + self.code(word[1])
                position = word.end(1)
        return written + _escaped(text[position:])

    def code(self, code: str) -> str:
        mark = next((each for each in "~=" if each not in code), None)
        return f"{mark}{code}{mark}" if mark else _escaped(code)

    def link(self, url: str, label: str) -> str:
        if _IMAGE.search(label or url):  # Export would embed it.
            return self.code(url)
        return f"[[{url}][{_escaped(label).replace(']', ']' + _ZERO_WIDTH)}]]" if label else url

    def heading(self, level: int, title: str) -> Lines:
        keyword = _ZERO_WIDTH * bool(re.match(r"(?:TODO|DONE|COMMENT)\b|\[#", title))
        tags = _ZERO_WIDTH * bool(re.search(r":\S+:$", title))
        return [f"{'*' * level} {keyword}{title}{tags}"]

    def code_block(self, code: Lines, language: str) -> Lines:
        kind = "src" if language else "example"
        quoted = [re.sub(r"^(\s*)(?=,*(?:\*|#\+))", r"\1,", line) for line in code]
        return [f"#+begin_{kind} {language}".rstrip(), *quoted, f"#+end_{kind}"]

    def quote(self, body: Lines) -> Lines:
        # Quotations do not nest: the first end would close the outer one.
        inner = [line for line in body if line.strip() not in ("#+begin_quote", "#+end_quote")]
        return ["#+begin_quote", *inner, "#+end_quote"]

    def table(self, rows: list[list[str]]) -> Lines:
        rows = [[cell.replace("|", "\\vert{}") for cell in row] for row in rows]
        widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]

        def written(row: list[str]) -> str:
            cells = (c + " " * (w - display_width(c)) for c, w in zip(row, widths, strict=True))
            return f"| {' | '.join(cells)} |"

        rule = f"|{'+'.join('-' * (width + 2) for width in widths)}|"
        return [written(rows[0]), rule, *map(written, rows[1:])]

    def line(self, line: str) -> str:
        if re.match(r"\*+(?: |$)", line):
            return f"\\ast{{}}{line[1:]}"
        return _ZERO_WIDTH + line if _NOT_A_PARAGRAPH.match(line) else line

    def inside_a_word(self, marked: str, plain: str) -> str:
        return marked if marked.startswith("[[") else plain

    def marker(self, is_numbered: bool, outer: Sequence[str]) -> str:
        return "1." if is_numbered else max("-+", key=self.bullets.count)

    def items(self, items: list[Item], marker: str, start: int) -> Lines:
        return super().items([Item(each.box.upper(), each.body) for each in items], marker, start)

    def separator(self, place: Place, before_a_list: bool) -> Lines:
        return [] if place.lists and before_a_list else [""]


def _escaped(text: str) -> str:
    text = _OPENS_MARKUP.sub(lambda mark: f"\\{_ENTITIES[mark[0]]}{{}}", text)
    return _OPENS_OBJECT.sub(rf"\g<0>{_ZERO_WIDTH}", text)
