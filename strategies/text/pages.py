"""What a PDF's pages leave in its text: page numbers and running heads."""

import re

_PAGE_NUMBER = (
    r"[ \t\f]*(?:(?:Page|Seite|Página) \d+(?: (?:of|von|sur|de) \d+)?|\d+ ?of ?\d+|- \d+ -)[ \t]*"
)
_HEAD = r"(?:[^\n]{0,60}[^\s.:;,!?][ \t]*\n+)?"
_IN_A_SENTENCE = re.compile(
    rf"(?<=[\w,])[ \t]*\n+(?:{_PAGE_NUMBER}\n+{_HEAD}|\n)[ \t\f]*(?=[a-z]+ )"
)
PAGE_NUMBER = re.compile(rf"(?m)^{_PAGE_NUMBER}$")


def without_furniture(text: str) -> str:
    """With blanks in their place, so that offsets hold and a sentence runs on over the page."""
    text = _IN_A_SENTENCE.sub(lambda match: " " * len(match[0]), text)
    return PAGE_NUMBER.sub(lambda match: " " * len(match[0]), text)
