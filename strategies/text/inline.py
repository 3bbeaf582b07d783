"""What a reader sees of a piece of prose."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

TYPOGRAPHY = str.maketrans(
    dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("‐‑–—−", "-")
    | dict.fromkeys("\xad\u200b\ufeff", "")
    | {"…": "...", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff"}
)

_MARKUP = re.compile(r"[*_`\[<&\\$]")
_STYLE_TAG = re.compile(r"</?(?:span|b|i|em|strong|u|font|br)\b", re.IGNORECASE)


def visible(prose: str) -> str:
    """On one line and without emphasis. Code, maths and link targets stand in backticks."""
    prose = " ".join(prose.split())
    if not _MARKUP.search(prose):
        return prose
    pieces, target = [], ""
    for token in _parser().parseInline(prose)[0].children or ():
        match token.type:
            case "code_inline" | "math_inline":
                pieces.append(_literal(token.content))
            case "link_open":
                target = "" if token.markup == "autolink" else str(token.attrs["href"])
            case "link_close" if target:
                pieces.append(f" {_literal(target)}")
            case "image":
                pieces.append(f"{token.content} {_literal(str(token.attrs['src']))}")
            case "html_inline" if _STYLE_TAG.match(token.content):
                pieces.append(" " if "br" in token.content[:4] else "")
            case _:
                pieces.append(token.content)
    return " ".join("".join(pieces).split())


def _literal(text: str) -> str:
    return "`" + text.replace("`", "ˋ") + "`"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    return MarkdownIt().use(dollarmath_plugin, allow_space=False, allow_digits=False)
