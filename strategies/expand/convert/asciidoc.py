"""AsciiDoc. Its backslash works only before complete markup, so text is escaped by entities."""

import re
from collections.abc import Sequence
from itertools import count

from thoughtls.strategies.expand.convert.converter import Converter, Item, Lines, Place

_INLINE_MARKUP = re.compile(
    r"(?<![^\W_])[*_#+](?=\S)|([*_#+])(?=\1)|[`^~](?=\S*[`^~])|`|\\"  # Emphasis and passthroughs.
    r"|\{(?=[\w:-]+\})|<(?=<)|\((?=\()|\[(?=\[)|&(?=#?\w+;)"  # Attributes, anchors, index terms.
    r"|:(?=:|[^\s\[]*\[)|;(?=;)|(?<!\S)\+"  # Macros, description lists and line breaks.
)
_NOT_A_PARAGRAPH = re.compile(
    r"[-=.:/|<>'•]|\[.*\]$|[*#]+(?: |$)|(?:\d+|\w)\. |[IVXivx]+\) "
    r"|(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): |[\W_]+$"
)
_PREPROCESSED = re.compile(r"^(?=(?:include|ifn?def|ifeval|endif)::)")
_DEEPEST_HEADING = 6


class AsciiDoc(Converter):
    references = r"<<[^<>\n]+>>|\{[\w-]+\}"
    strong = "*{}*"
    emphasis = "_{}_"

    def text(self, text: str) -> str:
        escaped = (_INLINE_MARKUP.sub(_entity, piece) for piece in text.split("C++"))
        return "{cpp}".join(escaped)

    def code(self, code: str) -> str:
        if re.fullmatch(r"[^\W_]+(?:[ ./_-][^\W_]+)*", code):
            return f"`{code}`"
        # A list's `::` is found before any passthrough.
        if re.search(r"[+`\\]|::|;;", code):
            return "`" + re.sub(r"[^\w ]|_", _entity, code) + "`"
        return f"`+{code}+`"

    def link(self, url: str, label: str) -> str:
        if re.search(r"__|[+~]|::|;;|#.*#", url):
            return self.code(url)
        label = re.sub(r'[\]=^"]', _entity, self.text(label))
        return f"{url}[{label}]" if label else url

    def heading(self, level: int, title: str) -> Lines | None:
        return [f"{'=' * level} {title}"] if level <= _DEEPEST_HEADING else None

    def code_block(self, code: Lines, language: str) -> Lines:
        fence = _delimiter("-", code)
        inert = [_PREPROCESSED.sub(r"\\", line) for line in code]
        return [*[f"[source,{language}]"] * bool(language), fence, *inert, fence]

    def quote(self, body: Lines) -> Lines:
        return [_delimiter("_", body), *body, _delimiter("_", body)]

    def table(self, rows: list[list[str]]) -> Lines:
        written = [" ".join("| " + cell.replace("|", "\\|") for cell in row) for row in rows]
        return ["[%header]", "|===", *map(str.rstrip, written), "|==="]

    def line(self, line: str) -> str:
        return f"{{empty}}{line}" if _NOT_A_PARAGRAPH.match(line) else line

    def inside_a_word(self, marked: str, plain: str) -> str:
        is_marked = marked[0] in "*_`" and marked[0] == marked[-1] and marked[1] != "+"
        return f"{marked[0]}{marked}{marked[0]}" if is_marked else plain

    def top_level(self, above: int) -> int:
        """`=` is the document's title, which only a new document gets."""
        return max(above + 1, 2 if self.document.strip() else 1)

    def marker(self, is_numbered: bool, outer: Sequence[str]) -> str:
        """A list nests by having a marker that no list around it has."""
        markers = (("." if is_numbered else "*") * length for length in count(1))
        return next(marker for marker in markers if marker not in outer)

    def items(self, items: list[Item], marker: str, start: int) -> Lines:
        lines: Lines = []
        for item in items:
            first, *rest = item.body or [""]
            lines += [f"{marker} {item.box}{first or '{empty}'}", *rest]
        return lines

    def separator(self, place: Place, before_a_list: bool) -> Lines:
        if not place.lists:
            return [""]
        return [] if before_a_list else ["+"]


def _entity(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


def _delimiter(mark: str, content: Lines) -> str:
    return next(mark * length for length in count(4) if mark * length not in content)
