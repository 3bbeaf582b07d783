"""The titles that contracts run into their clauses, and the terms that definitions open with."""

import re

from thoughtls.strategies.text.blocks import Block
from thoughtls.strategies.text.inline import visible
from thoughtls.strategies.text.sentences import sentence_spans
from thoughtls.strategies.text.spans import Span

_EMPHASISED = re.compile(
    r"(?:(\*\*|__|\*|_)(?P<words>[^*_\n]{1,100})\1|<(\w+)\b[^<>]*>(?P<tagged>[^<>\n]{1,100})</\3>)"
    r"(?P<stop>[.:]?)"
)
_BEFORE_A_COLON = re.compile(r"[^\n:.]{2,70}(?::|\s[-–—])(?=\s|$)")
_DEFINITION = re.compile(
    r"""(?:The\ term\ |An?\ )?
    (?:["“„«]\s?(?P<quoted>[^"“”«»]{1,60}?)\s?["”“»]|(?P<bare>(?:[A-Z][\w-]*\ ?){1,5}))
    (?:\ or\ \S+)?,?\s*(?:(?:shall|will)\ )?
    (?:means?|ha(?:s|ve)\ the\ meaning|is\ defined
        |bedeutet|bezeichnet|désigne|signifie|significa)\b""",
    re.VERBOSE,
)
_MOST_WORDS = 10
_SMALL_WORD = 4


def run_in_title(text: str, block: Block) -> Span | None:
    """With its markup and its closing stop, but not markup that the block's label opened."""
    start, end = block.content
    opened = block.label.open_emphasis if block.label else ""
    prose = opened + text[start : min(end, start + 300)]
    length = _title_length(prose, is_whole=start + 300 >= end)
    return Span(start, start + length - len(opened)) if length else None


def defined_term(prose: str) -> str:
    match = _DEFINITION.match(visible(prose[:240]))
    return (match["quoted"] or match["bare"]).strip() if match else ""


def is_title_case(words: str) -> bool:
    found = re.findall(r"[^\W\d_][\w'’-]*", words)
    return (
        0 < len(found) <= _MOST_WORDS
        and found[0][0].isupper()
        and found[-1][0].isupper()
        and all(word[0].isupper() or len(word) <= _SMALL_WORD for word in found)
    )


def _title_length(prose: str, is_whole: bool) -> int:
    if match := _EMPHASISED.match(prose):
        words, rest = match["words"] or match["tagged"], prose[match.end() :]
        is_closed = match["stop"] or words.rstrip()[-1:] in ".:" or rest[:1] in "\n"
        is_short = len(words.split()) <= _MOST_WORDS and len(list(sentence_spans(words))) == 1
        return match.end() if is_closed and is_short else 0
    if not prose:
        return 0
    colon = _BEFORE_A_COLON.match(prose)
    line, _, below = prose.partition("\n")
    glued = re.match(r"[^.\n]+[a-z]\.(?=[A-Z][a-z]+ )", prose)
    sentence = glued.end() if glued else next(sentence_spans(prose)).end
    stands_alone = not below.lstrip()[:1].islower() and (below or is_whole) and len(line) < 60
    for length in (colon.end() if colon else 0, sentence, len(line) * bool(stands_alone)):
        if is_title_case(prose[:length]) and not re.search(r"[`\[<(“\"*]|[,;]$", prose[:length]):
            return len(prose[:length].rstrip())
    return 0
