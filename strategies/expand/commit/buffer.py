"""Reads what git puts in a commit buffer: the message so far, its comments, and the diff."""

import re
from dataclasses import dataclass
from itertools import dropwhile, takewhile

TRAILER = re.compile(r"(?:\w+(?:-\w+)+|Fixes|Closes|Refs|Link|Cc): \S|\(cherry picked from")

_SCISSORS = re.compile(r"(\S+) -{20,} >8 -{20,}")
_COMMENT_MARKS = "#;@!$%^&|:"
"""Those from which `core.commentChar=auto` chooses."""


@dataclass(frozen=True)
class CommitBuffer:
    lines: list[str]
    comment_mark: str
    message: list[int]
    """The lines of the subject and body, without blank lines and trailers."""
    files: list[str]
    """As git's comment lists those to be committed."""
    diff: list[str]


def read_commit_buffer(text: str) -> CommitBuffer:
    lines = text.split("\n")
    end = next(
        (n for n, line in enumerate(lines) if line.startswith("diff --") or _SCISSORS.match(line)),
        len(lines),
    )
    mark = _comment_mark(lines[: end + 1])
    own = [n for n in range(end) if lines[n].strip() and not lines[n].startswith(mark)]
    while own and TRAILER.match(lines[own[-1]]) and (len(own) > 1 or own[0] > 0):
        own.pop()

    # git's headings are translated, but the staged files and their diff always come first.
    def is_file(line: str) -> bool:
        return line.startswith(f"{mark}\t")

    files = takewhile(is_file, dropwhile(lambda line: not is_file(line), lines[:end]))
    below = dropwhile(lambda line: not line.startswith("diff --"), lines[end:])
    diff = takewhile(lambda line: not line.startswith(f"{mark} -----"), below)
    listed = [" ".join(line.removeprefix(mark).split()) for line in files]
    return CommitBuffer(lines, mark, own, listed, list(diff))


def _comment_mark(lines: list[str]) -> str:
    if scissors := _SCISSORS.match(lines[-1]):
        return scissors[1]
    # git parts its comments by lines that hold the mark alone.
    return next(
        (line for line in reversed(lines) if len(line) == 1 and line in _COMMENT_MARKS), "#"
    )
