"""Takes out of a reply whatever is not the text that was asked for."""

import re
from collections import deque
from collections.abc import Iterable

from thoughtls.strategies.expand.blocks import list_item
from thoughtls.strategies.text.fences import fences, split_code
from thoughtls.strategies.text.sentences import sentence_spans
from thoughtls.strategies.text.spans import indentation

_GREETING = re.compile(
    r"\A(?:\s*(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|great(?: question)?"
    r"|hello|hi)"
    r"(?:[!.:]+|,(?= (?:here|i\b|let)))"
    r"|\s*(?:here(?:['’]s| is| are| you go)|below is|i['’]d be (?:happy|glad)|as an ai)"
    r"[^\n.!:]{0,150}(?:[.!]|:(?=\s*\n)))+",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:(?<=[.!?`]\s)|(?<=\n))(?:(?:i )?hope (?:this|that|it) help"
    r"|(?:please )?let me know (?:if|wh)|would you like me|do you want me|feel free to ask"
    r"|is there anything else)[^\n]{0,300}\Z",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"\A[#*\s]*(?:point|section|part)\s+\d+[*]*\s*(?:[:.)–-]|\n)[*\s]*", re.IGNORECASE
)
_LONGEST_SIGN_OFF = 400
_WRAPPER_LANGUAGES = ("markdown", "md", "text")
_SHORTEST_REPEAT = 20
_RECENT_SENTENCES = 200


def unwrapped(reply: str) -> str:
    """Without a greeting, a sign-off, or a fence around the whole."""
    text = _GREETING.sub("", reply).strip()
    if sign_off := _SIGN_OFF.search(text, max(0, len(text) - _LONGEST_SIGN_OFF)):
        text = text[: sign_off.start()].strip()
    return _inside_wrapper(text) or text


def _inside_wrapper(text: str) -> str | None:
    """Models put fences inside a wrapper of the same length, so its ends are read on their own."""
    first, _, rest = text.partition("\n")
    inside, _, last = rest.rpartition("\n")
    wrapper = next(fences(f"{first}\n{last}"), None)
    if not wrapper or wrapper.start or wrapper.missing_closer or list_item(first):
        return None
    inside, inner = inside.strip(), list(fences(inside))
    if wrapper.language:
        is_named = wrapper.language.lower() in _WRAPPER_LANGUAGES
        return inside if is_named and not any(fence.missing_closer for fence in inner) else None
    # An unnamed fence may be real code, which does not end like a sentence or start a list.
    reads_as_prose = inside.endswith((".", "!", "?", "。")) or list_item(inside)
    return inside if reads_as_prose and not inner else None


def section_text(reply: str, title: str) -> str:
    text = _LABEL.sub("", unwrapped(reply))
    restated = (
        rf"\A[#*_\d.)\s]*{re.escape(title.strip('*_:. '))}[*_]*"
        r"(?:[:.][*_]*(?=\s|\Z)|[ ][-–—][ ]|[ ]*\n|\Z)"
    )
    text = re.sub(restated, "", text, flags=re.IGNORECASE)
    first, _, rest = text.strip().partition("\n")
    return (rest if first.startswith("#") else text).strip()


def as_checklist(text: str) -> str:
    """Every list item gets a box. Prose with no list becomes one item a sentence."""
    runs = split_code(text)
    has_items = any(_item_text(line) for code, run in runs if not code for line in run.split("\n"))
    lines: list[str] = []
    for is_code, run in runs:
        for line in [run] if is_code else run.split("\n"):
            if is_code or line.startswith("#"):
                lines += ["", line, ""]
            elif item := _item_text(line):
                lines.append(f"{indentation(line)}- [ ] {item}")
            elif not has_items:
                lines += [f"- [ ] {each.strip()}" for each in sentences(line) if each.strip()]
            elif line.strip():
                lines += [line] if line[0].isspace() else ["", line, ""]
    return tidy("\n".join(lines))


def _item_text(line: str) -> str | None:
    item = list_item(line.lstrip())
    return line[line.rindex(item.title) :] if item else None


def sentences(text: str) -> list[str]:
    """Pieces that join back into the text."""
    ends = [span.end for span in sentence_spans(text)][:-1]
    return [text[a:b] for a, b in zip([0, *ends], [*ends, len(text)], strict=True) if a < b]


def whole_sentences(text: str) -> str:
    """Up to the end of the last sentence or line that is known to have ended."""
    last_line = text.rfind("\n") + 1
    # A sentence has ended if another could begin after it.
    *ended, _ = sentence_spans(f"{text} Next", last_line)
    return text[: ended[-1].end if ended else last_line].rstrip()


def without_repeats(sections: Iterable[str]) -> list[str]:
    """Drops a sentence that was said shortly before. A near copy stays: it may be a denial."""
    said: deque[str] = deque(maxlen=_RECENT_SENTENCES)

    def is_new(sentence: str) -> bool:
        plain = " ".join(sentence.split()).rstrip(".")
        is_repeat = len(plain) >= _SHORTEST_REPEAT and plain in said
        said.append(plain)
        return not is_repeat

    def fresh(line: str) -> str | None:
        if not line.strip() or line.startswith(("|", " ")) or list_item(line):
            return line if line.startswith("|") or is_new(_item_text(line) or line) else None
        return "".join(filter(is_new, sentences(line))).strip()

    def section(text: str) -> str:
        kept = [
            line
            for is_code, run in split_code(text)
            for line in ([run] if is_code else map(fresh, run.split("\n")))
            if line is not None
        ]
        return tidy("\n".join(kept)) or text

    return [section(text) for text in sections]


def tidy(text: str) -> str:
    """With no two blank lines in a row, outside code."""
    lines: list[str] = []
    for is_code, run in split_code(text):
        for line in [run] if is_code else run.split("\n"):
            if line or (lines and lines[-1]):
                lines.append(line)
    return "\n".join(lines).rstrip("\n")
