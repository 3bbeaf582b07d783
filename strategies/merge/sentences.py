"""Divides a paragraph: its run-in title, its sentences, and the lettered items inside one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from thoughtls.strategies.merge.lexicon import LIGHT, VERBS

MARK = "\udfff"
"""No valid text holds this, so it stands in for a conflict mark while a source is parsed."""

_UNSPACED = r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
_ATOM = re.compile(
    r"(?<!`)(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)|<[^<>]{1,300}>|\[[^\[\]]{0,300}\]|\([^()]{0,500}\)"
    r"|“[^“”]{0,300}[^.!?“”]”|(?<![\w*])(\*{1,3}|_{1,3})(?=[^\s*_])[^*_]{0,1000}[^\s*_]\2(?![\w*])",
    re.DOTALL,
)
_END = re.compile(
    rf"[.!?؟।][\"”’')*_]*(?:\[\^[^\]]+\])?\s+|[。！？][”」』）]*\s*|(?={MARK})|{MARK}\s*"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|no|nr|nos|vs|cf|inc|ltd|co|corp|sec|art|para|fig|min|max|approx"
    r"|incl|bzw|ggf|vgl|abs|ca)|(?<![\w'’])[^\W\d]|(?<!\S)\d\d?(?=\. (?:Jan|Feb|Mär|Apr|Mai|Jun"
    r"|Jul|Aug|Sep|Okt|Nov|Dez)))\.\s",
    re.IGNORECASE,
)
_EMPHASISED_TITLE = re.compile(
    r"(?P<open>\*\*|__|\*|_)(?P<title>[^*_\n.:]{2,80})"
    r"(?P<close>[.:](?P=open)|(?P=open)[.:]|(?P=open)$)(?:\s+|$)"
)
_PLAIN_TITLE = re.compile(r"(?P<open>)(?P<title>[^\W\d_][\w '’&/,-]{1,60})(?P<close>[.:])(?:\s+|$)")
_ASIDES = {"note", "warning", "optional", "tip", "example", "important", "reminder", "caution"}
_TAIL = re.compile(r"(?:[;,](?: (?:and/or|and|or))?| (?:and/or|and|or)|\.)$")


def unwrap(lines: Sequence[str]) -> tuple[str, list[int]]:
    """The lines as one text, and where each starts in it. Deliberate line breaks stay."""
    pieces, starts, length = [], [], 0
    for line, following in pairwise([*lines, ""]):
        piece, following = line.strip(), following.strip()
        stops_short = len(piece) < 32 and piece.rpartition(" ")[2] not in LIGHT
        is_field = "___" in piece or (stops_short and bool(re.match(r"[*_\[]*[A-Z\d]", following)))
        if not following or re.fullmatch(_UNSPACED * 2, piece[-1:] + following[0]):
            pass
        elif piece.endswith(("\\", "<br>", "<br/>", "<br />")):
            piece += "\n"
        elif line.endswith("  ") and not following[0].islower() and len(piece) < 60:
            piece += "  \n"
        else:
            piece += "  \n" if is_field and not piece.endswith((*".!?,:", MARK)) else " "
        pieces.append(piece)
        starts.append(length)
        length += len(piece)
    return "".join(pieces), starts


def run_in_title(text: str, numbered: bool) -> re.Match[str] | None:
    """A title such as "**Term**." or "Governing Law:" at the start of a paragraph."""
    emphasised = _EMPHASISED_TITLE.match(text)
    match = emphasised or _PLAIN_TITLE.match(text)
    if not match or match["title"].lower() in _ASIDES or "___" in text[: match.end() + 3]:
        return None
    words, rest = match["title"].split(), text[match.end() :]
    if VERBS.intersection(word.lower() for word in words) or not words[0][0].isupper():
        return None
    if emphasised:
        return match if len(words) <= 8 else None
    # "Effective Date: May 15" is a field and its value, not a section and its text.
    is_field = bool(rest) and len(rest.split()) < 6 and not rest.endswith((".", ":", MARK))
    ends_title = match["close"] == ":" or (numbered and bool(rest))
    return match if ends_title and is_title_case(match["title"]) and not is_field else None


def is_title_case(text: str) -> bool:
    words = text.split()
    capitals = all(not word[0].islower() or word in LIGHT for word in words)
    return 0 < len(words) <= 8 and capitals and text[0].isupper() and words[-1] not in LIGHT


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence with its offset. Lines that were broken on purpose stay together."""
    masked = _masked(text)
    start = 0
    for end in _END.finditer(masked):
        near = text[max(0, end.start() - 8) : end.end() + 4]
        dot = min(8, end.start())
        following = text[end.end() : end.end() + 1]
        abbreviated = any(found.end() == dot + 2 for found in _ABBREVIATION.finditer(near))
        at_mark = MARK in end[0] or following == MARK
        if not at_mark and (abbreviated or following.islower() or "\n" in end[0]):
            continue
        if sentence := text[start : end.end()].strip():
            yield start, sentence
        start = end.end()
    if sentence := text[start:].strip():
        yield start, sentence


def inline_items(sentence: str) -> list[tuple[int, str, str]]:
    """The offset, marker and text of each item in "will: (a) this, and (b) that." """
    first = re.search(r"(?<=: )\((a|i|1)\) ", sentence)
    if not first:
        return []
    labels = {"a": "abcdefghijklmnop", "1": "123456789"}.get(first[1])
    starts = [(first.start(), first[0])]
    for label in (labels or ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii"])[1:]:
        joint = re.compile(rf"(?:[;,]| and| or) (\({label}\) )").search(sentence, starts[-1][0])
        if not joint:
            break
        starts.append((joint.start(1), joint[1]))
    items = [
        (start, marker.strip(), sentence[start + len(marker) : end].strip())
        for (start, marker), (end, _) in pairwise([*starts, (len(sentence), "")])
    ]
    return items if len(items) > 1 and all(split_tail(text)[0] for *_, text in items) else []


def split_tail(item: str) -> tuple[str, str]:
    """An item's own words, and the punctuation and conjunction that join it to the next."""
    match = _TAIL.search(item[-12:])
    return (item[: -len(match[0])], match[0]) if match else (item, "")


def _masked(text: str) -> str:
    """Blanks out code, links, brackets and emphasis, inside which no sentence ends."""

    def blank(atom: re.Match[str]) -> str:
        closers = len(atom[2] or ")") + 1
        ends_sentence = not atom[1] and atom[0][0] in "(*_" and atom[0][-closers] in ".!?"
        if MARK in atom[0] or atom[0].startswith("[^"):
            return atom[0]
        return atom[0][-closers:].rjust(len(atom[0]), "X") if ends_sentence else "X" * len(atom[0])

    return _ATOM.sub(blank, text)
