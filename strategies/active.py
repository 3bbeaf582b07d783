"""Asks the Markdown parser where a text holds something that a renderer would fetch or run."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from urllib.parse import unquote

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_Rule = Callable[[StateInline, bool], bool]
_DEEPEST = 100
_MARK = re.compile(r"[<!\[]")
_ACTIVE_SCHEME = re.compile(
    # A notebook's cell is a text like any other.
    r"(?!vscode-notebook-cell:)(?:command|cursor|data|javascript|vbscript|(?:vscod|ms-)[\w-]*):",
    re.IGNORECASE,
)
_ACTIVE_ELEMENTS = (
    "audio|base|embed|form|frame|iframe|image|img|input|link|math|meta|object|picture|plaintext"
    "|script|source|style|svg|textarea|title|track|video|xmp"
)
_INERT_ATTRIBUTES = "align|class|colspan|dir|id|lang|name|open|rowspan|start|title|width"
_ACTIVE_TAG = re.compile(
    rf"""<(?=[a-z]) (?! (?!(?:{_ACTIVE_ELEMENTS})(?![\w-])) [\w-]++
        (?: \s++ (?:{_INERT_ATTRIBUTES}) (?: =(?:"[^"<>]*+"|'[^'<>]*+'|[\w%]++) )? )*+ \s*+/?> )""",
    re.IGNORECASE | re.VERBOSE,
)


def active_places(markdown: str) -> set[int]:
    """The offset of the `<`, `!` or `[` that starts each.

    Tokens know only their first line. But the parser neither adds nor drops one of these three
    characters, so counting them leads from a token's text back to the source.
    """
    marks = [mark.start() for mark in _MARK.finditer(markdown)]
    line_starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", markdown))]
    places = set()
    for parser in _parsers():
        in_earlier_cells = Counter[int]()
        for token in parser.parse(markdown):
            if token.level >= _DEEPEST - 1:
                # The parser has skipped whatever lies deeper.
                return set(marks)
            if token.map and token.type in ("inline", "html_block", "definition"):
                line = token.map[0]
                first = bisect_left(marks, line_starts[line]) + in_earlier_cells[line]
                own = [mark.start() for mark in _MARK.finditer(token.content)]
                in_earlier_cells[line] += len(own)
                places |= {marks[first + bisect_left(own, at)] for at in _active_in(token)}
    return places


def _active_in(token: Token) -> Iterator[int]:
    """Offsets into its content."""
    start = token.meta.get("start", 0)
    if token.type.startswith("html"):
        yield from (start + tag.start() for tag in _ACTIVE_TAG.finditer(token.content))
    elif token.type == "image_start" or _is_active_link(token):
        yield start
    elif token.type == "inline":
        for child in token.children or ():
            yield from _active_in(child)


def _is_active_link(token: Token) -> bool:
    address = unquote(str(token.attrs.get("href") or token.meta.get("url", "")))
    return bool(_ACTIVE_SCHEME.match(re.sub(r"[\x00-\x20]", "", address)))


@cache
def _parsers() -> list[MarkdownIt]:
    """Renderers differ on HTML and tables, and what is code to one may be active to another."""
    parsers = []
    for html, tables in product((True, False), repeat=2):
        options = {"html": html, "inline_definitions": True, "maxNesting": _DEEPEST}
        parser = _EveryLink("commonmark", options).enable(["table"] * tables)
        parser.inline.ruler.at("image", _image_start)
        for name in ("link", "autolink", "html_inline"):
            parser.inline.ruler.at(name, _noting_start(getattr(rules_inline, name)))
        parsers.append(parser)
    return parsers


class _EveryLink(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Another renderer may take a link that this one would refuse."""
        return True


def _image_start(state: StateInline, silent: bool) -> bool:
    """Even without an address, since `![name]` may find one in the rest of the user's document."""
    if not state.src.startswith("![", state.pos):
        return False
    if not silent:
        state.push("image_start", "", 0).meta["start"] = state.pos
    state.pos += 1
    return True


def _noting_start(rule: _Rule) -> _Rule:
    def noted(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        is_match = rule(state, silent)
        if made := next((token for token in state.tokens[count:] if token.type != "text"), None):
            made.meta["start"] = start
        return is_match

    return noted
