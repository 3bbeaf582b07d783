"""Files that are not plain text. Each format's module has `read(data, name) -> Extracted`.

It raises InputError with the cause, and is imported only when such a file is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Comment:
    author: str
    date: str
    lines: tuple[str, ...]
    paragraph: str
    """The text that it is on."""


@dataclass(frozen=True)
class Extracted:
    text: str
    """Markdown or plain text, with LF line ends."""
    notes: Sequence[str] = ()
    """Whole sentences, which name the file, on what was left behind or tracked."""
    comments: tuple[Comment, ...] = ()
