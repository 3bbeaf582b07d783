"""Keeps text from a model or a user as text when it lands in Markdown."""

import re

_MAY_BE_ACTIVE = re.compile(r"!\[|<[A-Za-z]|\][(:](?!https?://|file://)")
_MOST_ROUNDS = 8


def defuse(markdown: str) -> str:
    """Escapes whatever a renderer would fetch or run: images, active HTML and command links.

    Code is left as it is. Each escape can change how the rest is read, so it is read again.
    """
    for _ in range(_MOST_ROUNDS):
        if not _MAY_BE_ACTIVE.search(markdown):
            return markdown
        # The server's start-up needs `fenced`, but not the parser.
        from thoughtls.strategies.active import active_places

        if not (places := active_places(markdown)):
            return markdown
        markdown = _escaped(markdown, places)
    return _escaped(markdown, {mark.start() for mark in re.finditer(r"[<\[]", markdown)})


def fenced(text: str, language: str = "") -> str:
    """A code block that nothing in the text can close."""
    longest = max((len(run) for run in re.findall(r"`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _escaped(text: str, places: set[int]) -> str:
    return "".join(f"&#{ord(each)};" if at in places else each for at, each in enumerate(text))
