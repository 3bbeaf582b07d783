"""Splits a reply into its steps and its final answer, in whatever form the model marked it."""

import re
from dataclasses import dataclass, field

from thoughtls.strategies.text.fences import Fence, fences, opens_fence, without_code

_THINKING = re.compile(
    r"\A\s*<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A(?:(?!<think>).)*?^</think>",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_ANSWER_WORD = (
    r"(?:(?:the |final |short ){0,2}answer|(?:end)?antwort|risposta(?: finale)?|respuesta|réponse"
    r"|(?:최종 )?(?:정답|답변|답)|答案)"
)
_LABEL = rf"[*_]*{_ANSWER_WORD}(?:[*_]* ?[:：](?:[*_]+(?=\s))?|[*_]*[ \t]*$)"
# The first on its line, since a later one closes the answer or is part of it.
_HASHES = re.compile(r"^(?:[^\n]*?[ \t.*])??(?P<mark>####)(?!#)", re.MULTILINE)
_LABELLED = re.compile(rf"^[ \t]*(?:#+ |[-*>] )?{_LABEL}|<answer>", re.IGNORECASE | re.MULTILINE)
_STATED = re.compile(
    r"\bthe (?:final )?answer is(?::|(?= [-$\d\[{('\"`*]| (?:yes|no|true|false|none)\b))",
    re.IGNORECASE,
)
_BOXED = re.compile(r"(?:(?:\$\$?|\\[(\[])\s?)?\\boxed\s*\{")
_HEADING = re.compile(
    r"\s*\**(?:step \d|\d+\. \w|(?:steps|reasoning|explanation|analysis|summary|conclusion)\W*$)",
    re.IGNORECASE,
)
_FENCE_AFTER_MARKER = re.compile(r"^((?:####|Answer:)[^\n]*?) *(```\w+)$", re.MULTILINE)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+(?![\d\s]*=)")


@dataclass(frozen=True)
class Reading:
    steps: tuple[str, ...]
    """Lines and whole code blocks."""
    answer: str
    """Empty if the reply marks none."""
    text: str = field(default="", compare=False)
    """The whole reply, without any thinking."""


def read(reply: str) -> Reading:
    reply = _THINKING.sub("", reply.replace("\r\n", "\n")).strip()
    reply = _FENCE_AFTER_MARKER.sub(r"\1\n\2", reply)
    # A reply that is one bare block has only been wrapped in it.
    whole = _as_one_block(reply)
    if whole and "```" not in whole.code and _HASHES.search(whole.code):
        reply = whole.code.strip()
    prose = without_code(reply, "`")

    markers = filter(None, (_last_hashes(prose), _last(_BOXED, prose), _last(_LABELLED, prose)))
    if marker := max(markers, key=lambda each: each.end(), default=_last(_STATED, prose)):
        before, after = reply[: marker.start(marker.lastgroup or 0)], reply[marker.end() :]
        answer, rest = _box(after) if marker.re is _BOXED else _first_statement(after)
        before = re.sub(r"(?im)[*_]{1,3}\Z|^(?:so|thus|therefore|hence),? *\Z", "", before)
        before = re.sub(rf"(?im)^(?:#+ )?{_LABEL}\s*\Z|{_ANSWER_WORD} is:?\s*\Z", "", before)
        return Reading(_steps(before) + _steps(rest), _unwrapped(answer), reply)
    if re.fullmatch(r"-?\d+(?:\.\d+)?", reply):
        return Reading((), reply, reply)
    return Reading(_steps(reply), "", reply)


def _as_one_block(text: str) -> Fence | None:
    return next(
        (block for block in fences(text) if (block.start, block.end) == (0, len(text))), None
    )


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(reversed(list(pattern.finditer(text))), None)


def _last_hashes(prose: str) -> re.Match[str] | None:
    """`####` also starts a Markdown heading, which is no answer."""
    marker = _last(_HASHES, prose)
    if not marker:
        return None
    title, _, body = prose[marker.end() :].partition("\n")
    is_one_of_several = re.search(r"^#{1,4} ", prose[: marker.start()], re.MULTILINE)
    is_heading = body.strip("` \n") and (_HEADING.match(title) or is_one_of_several)
    return None if is_heading and not re.match(rf"(?i)\s*{_LABEL}", title) else marker


def _first_statement(text: str) -> tuple[str, str]:
    """The answer's line, with the lines, list or code that it leads into; and what follows."""
    if "</answer>" in text:
        answer, _, rest = text.partition("</answer>")
        return answer, rest
    text = re.sub(rf"(?im)\A\s*{_LABEL}", "", text).strip()
    end = 0 if opens_fence(text.partition("\n")[0]) else len(text.partition("\n")[0])
    if text[:end].endswith(":"):
        return text, ""
    wrapped = re.compile(r"(?<=[^\W\d]|,)\n[a-z][^\n]*")
    while end > 60 and (line := wrapped.match(text, end)):
        end = line.end()
    following = len(text) - len(text[end:].lstrip("\n"))
    end = next((block.end for block in fences(text) if block.start == following), end)
    return text[:end], text[end:]


def _box(text: str) -> tuple[str, str]:
    """What stands before the closing brace, and the lines after it."""
    depth = 1
    for brace in re.finditer(r"[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            inside = re.sub(r"\\(?:text\w*|mathrm)\{([^{}]*)\}", r"\1", text[: brace.start()])
            inside = re.sub(r"\\d?frac\{(\w+)\}\{(\w+)\}", r"\1/\2", inside).replace("{,}", ",")
            return re.sub(r"\\([$%{}_ ])", r"\1", inside), text[brace.end() :].partition("\n")[2]
    return "", text


def _unwrapped(answer: str) -> str:
    answer = answer.strip().removesuffix("####").strip()
    if box := _BOXED.search(answer):
        return _box(answer[box.end() :])[0].strip()
    block = _as_one_block(answer)
    if block and "\n" not in block.code.strip():
        return block.code.strip()
    if answer.endswith("**") and answer.count("**") == 1:
        answer = answer.removesuffix("**")
    while wrapped := re.fullmatch(r"\*\*([^*]+)\*\*\.?|`([^`]+)`\.?|([-$]?[\d.,]*\d)\.", answer):
        answer = wrapped[wrapped.lastindex or 0].strip()
    return answer


def _steps(text: str) -> tuple[str, ...]:
    steps, position = [], 0
    for block in fences(text):
        steps += [*_lines(text[position : block.start]), text[block.start : block.end]]
        position = block.end
    return (*steps, *_lines(text[position:]))


def _lines(text: str) -> list[str]:
    lines = (_BULLET.sub("", re.sub(r"^#+ ", "", line)).strip() for line in text.split("\n"))
    return [line for line in lines if re.search(r"\w", line)]
