"""reStructuredText, as docutils and Sphinx both read it."""

import re
from collections.abc import Sequence

from thoughtls.strategies.expand.convert.converter import (
    GLUE,
    Converter,
    Lines,
    display_width,
    indented,
)

_NOTHING = "\\ "
"""An escaped space, which parts markup from its neighbours and does not show."""
_INLINE_MARKUP = re.compile(r"[\\*`|]|_(?![^\W_])")
_NOT_A_PARAGRAPH = re.compile(
    r"[-+/•‣⁃]|\.\.|>>>|:(?![\w:]+:`)|\(?(?:\d+|[A-Za-z#]|[ivxlc]+|[IVXLC]+)[.)](?: |$)|[\W_]+$"
)
_ADORNMENTS = "=-~^\"'+#*"


class Rst(Converter):
    references = r":[\w:]+:`[^`\n]+`|`[^`\n]+`__?|\[[\w#]+\]_|\|[\w-]+\|"
    strong = "**{}**"
    emphasis = "*{}*"

    def text(self, text: str) -> str:
        return _INLINE_MARKUP.sub(r"\\\g<0>", text)

    def code(self, code: str) -> str:
        return f":literal:`{self.text(code)}`" if "`" in code else f"``{code}``"

    def link(self, url: str, label: str) -> str:
        if url.endswith("_"):
            return self.code(url)
        label = self.text(label).replace("<", "\\<")
        return f"`{label} <{url}>`__" if label else url

    def heading(self, level: int, title: str) -> Lines | None:
        """Each level is adorned as in the document, and a new one with a character not yet used."""
        styles = {
            each.depth: (self.lines[each.last].strip()[0], each.last - each.first > 1)
            for each in self.headings
        }
        used = [styles[depth] for depth in sorted(styles)]
        unused = [(mark, False) for mark in _ADORNMENTS if (mark, False) not in used]
        if level > len(used) + len(unused):
            return None
        mark, has_overline = [*used, *unused][level - 1]
        title = self.line(title)
        rule = mark * max(3, display_width(title))
        return [rule, title, rule] if has_overline else [title, rule]

    def code_block(self, code: Lines, language: str) -> Lines:
        return [f".. code-block:: {language}" if language else "::", "", *indented(code, 3)]

    def quote(self, body: Lines) -> Lines:
        # The empty comment ends a list or directive above, which would take in indented lines.
        return ["..", "", *indented(body, 3)]

    def table(self, rows: list[list[str]]) -> Lines:
        cells = [
            f"{' ' if column else '*'} - {self.line(cell)}".rstrip()
            for row in rows
            for column, cell in enumerate(row)
        ]
        header = [":header-rows: 1"] if len(rows) > 1 else []
        return [".. list-table::", *indented([*header, "", *cells], 3)]

    def line(self, line: str) -> str:
        line = re.sub(r"::$", r":\\:", line)
        return _NOTHING + line if _NOT_A_PARAGRAPH.match(line) else line

    def inside_a_word(self, marked: str, plain: str) -> str:
        return f"\\{GLUE}{marked}\\{GLUE}"

    def marker(self, is_numbered: bool, outer: Sequence[str]) -> str:
        return "1." if is_numbered else max("-*+", key=self.bullets.count)
