"""Splits prose into sentences, never inside a link, a code span, brackets or emphasis."""

import re
from collections.abc import Iterator

from thoughtls.strategies.text.spans import Span, trimmed

_END = re.compile(
    r"""(?P<stop>[.!?…؟।](?:["'”’»)\]*_~]|</\w{1,9}>|\[\^\w{1,20}\]){0,6})\s+"""
    r"""(?=(?:[\s"'“‘„«¿¡(\[*_~]|<\w[^<>]{0,200}>){0,6}(?P<next>[\w`$€£]))"""
    r"|[。！？][”」』）]?"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|\w\.\w|e\. g|Inc|Corp|Co|Ltd|Nos?|Nr|Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Sra|Mme|Art|Abs"
    r"|Sec|Fig|Ph\.D|vs?|cf|ca|approx|min|max|incl|bzw|ggf|vgl|inkl|gem|z|art|núm)|^\W*\w{1,2})$"
)
_GERMAN_DATE = re.compile(
    r"\d\.\s+(?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember)\b"
)
_UNBROKEN = re.compile(
    r"(`+)[^`].{0,500}?\1"
    r"|\[[^\[\]]{0,400}\](?:\([^()\s]*\))?"
    r"|(\*\*|__|~~)(?=\S).{1,2000}?(?<=\S)\2"
    r"|(?<![\w*])([*_])(?=[^\s*_]).{1,600}?(?<=\S)\3(?![\w*])"
    r"|<(span|b|i|em|strong|u|a|del|s|ins|mark|sup|code)\b.{1,2000}?</\4>"
    r"|\((?:[^()]|\([^()]{0,200}\)){1,600}\)"
    r"|\{(?:[^{}]|\{[^{}]{0,200}\}){1,600}\}"
    r"|“[^“”]{1,400}”",
    re.DOTALL,
)


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Together they hold every visible character between the offsets."""
    prose = text[start:end]
    unbroken = _UNBROKEN.finditer(prose)
    enclosing, position = next(unbroken, None), 0
    for match in _END.finditer(prose):
        cut = match.end("stop") if match["stop"] else match.end()
        while enclosing and enclosing.end() <= cut:
            enclosing = next(unbroken, None)
        if (enclosing and enclosing.start() < cut) or _goes_on(match, position):
            continue
        yield trimmed(text, start + position, start + cut)
        position = cut
    if prose[position:].strip():
        yield trimmed(text, start + position, start + len(prose))


def _goes_on(match: re.Match[str], sentence_start: int) -> bool:
    if not match["stop"]:
        return False
    prose, stop = match.string, match.start()
    before = prose[max(sentence_start, stop - 12) : stop]
    is_abbreviated = match["stop"] == "." and (
        _ABBREVIATION.search(before.lstrip()) or _GERMAN_DATE.match(prose, max(0, stop - 1))
    )
    return match["next"].islower() or bool(is_abbreviated)
