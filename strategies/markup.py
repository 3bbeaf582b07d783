"""Keeps text from a model or a user as text when it lands in Markdown."""

import re

_CODE = re.compile(
    r"^(?P<fence>```+)[^`\n]*\n.*?^(?P=fence)[ \t]*$|(?<![`\\])`[^`\n<]+`(?!`)",
    re.MULTILINE | re.DOTALL,
)
_ACTIVE = re.compile(
    r"!(?=\[)"
    r"|<(?=(?:img|image|picture|source|video|audio|track|svg|iframe|frame|object|embed|input"
    r"|link|meta|base|style|script|form)\b)"
    r"|<(?=[a-z][^<>]*\b(?:style|background|href|on[a-z]+)\s*=)"
    r"|<(?=(?:command|vscode[\w-]*|javascript):)"
    r"|\](?=[(:]\s*<?(?:command|vscode[\w-]*|javascript):)",
    re.IGNORECASE,
)


def defuse(markdown: str) -> str:
    """Escapes whatever a renderer would fetch or run: images, active HTML and command links."""
    if not _ACTIVE.search(markdown):
        return markdown
    pieces, position = [], 0
    for code in _CODE.finditer(markdown):
        pieces += [_escape_active(markdown[position : code.start()]), code[0]]
        position = code.end()
    escaped = "".join(pieces) + _escape_active(markdown[position:])
    # The pattern above only approximates code spans. The parser has the last word.
    return _escape_active(markdown) if _is_active(escaped) else escaped


def fenced(text: str, language: str = "") -> str:
    """A code block that nothing in the text can close."""
    longest = max((len(run) for run in re.findall(r"`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _escape_active(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", text)


def _is_active(markdown: str) -> bool:
    from markdown_it import MarkdownIt

    blocks = MarkdownIt().enable("table").parse(markdown)
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    return any(
        token.type == "image" or (token.type.startswith("html") and _ACTIVE.search(token.content))
        for token in tokens
    )
