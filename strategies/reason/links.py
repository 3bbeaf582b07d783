"""Links from an answer to the lines that the model was shown."""

import re
from urllib.parse import quote

from thoughtls.strategies.reason.context import LINE_REFERENCE, Context, describe_lines, first_line

_CODE = re.compile(
    r"(```.*?(?:```|\Z)|(?m:^ *~~~).*?(?:\n *~~~+|\Z)|`[^`\n]+`|\[[^\[\]\n]*\]\([^()\n]*\))",
    re.DOTALL,
)


def linked(markdown: str, context: Context | None, quotations: bool = True) -> str:
    """Points references at their lines: those by number, and else the first quotation."""
    if not context:
        return markdown
    sent = context.sent_lines()

    def link(reference: re.Match[str]) -> str:
        number = first_line(reference)
        return _link(reference[0], number, context.link) if number in sent else reference[0]

    pieces = _CODE.split(markdown)
    pieces[::2] = [LINE_REFERENCE.sub(link, prose) for prose in pieces[::2]]
    return "".join(pieces)


def footer(context: Context | None) -> list[str]:
    """What was sent, left out and not found: clauses in Markdown, with no closing full stop."""
    if not context:
        return []
    lines = context.focus.lines
    place = _link(describe_lines(lines), lines.start + 1, context.link)
    return [f"sent: {place} of `{context.file_name}`"]


def _link(text: str, line: int, link: str) -> str:
    return f"[{text}]({quote(link, safe='%/:?=&@+,;~')}#L{line})" if link else text
