"""One thing that a source says."""

import re
from dataclasses import dataclass

_SENTENCE_END = re.compile(r"""[.!?。！？؟।]["'”’)]*$""")
_CODE_SHOWN = 200
_LONGEST_TERM = 6


@dataclass(frozen=True, eq=False)
class Fact:
    text: str
    """In the source's words, on one line. Empty for a command that has no comment."""
    passage: object
    """Equal for facts that lean on each other, and so must stay together."""
    heading: str = ""
    code: str = ""
    """Goes into the draft as it is, so that no model can mistype it."""
    details: str = ""
    """A step's settings, which help to describe it and need not be repeated."""
    table_head: str = ""
    """Of the table in which `text` is a row. Rows go into the draft as they are."""
    is_step: bool = False
    """Whether its place in the order matters."""
    has_speaker: bool = False
    """Whether `text` starts with the name of the person who says "I" in it."""
    is_title: bool = False
    """A first line that seems to name its source. It may be a fact, so it is listed as unused."""

    @property
    def note(self) -> str:
        """As a model is shown it."""
        code = " ".join(self.code.split())
        code = code if len(code) <= _CODE_SHOWN else f"{code[:_CODE_SHOWN]} …"
        parts = (self.text, self.details and f"({self.details})", code and f"`{code}`")
        return " ".join(filter(None, parts))

    @property
    def in_context(self) -> str:
        """With its heading, since "Out of scope" changes what the notes under it mean."""
        context = self.table_head.partition("\n")[0] or self.heading
        return f"{context}: {self.note}" if context else self.note

    @property
    def is_a_term(self) -> bool:
        """It names a thing and says nothing of it, so its heading is all its meaning."""
        is_bare = not (self.code or self.is_step or re.search(r"[\d.,:;?!]", self.text))
        return is_bare and self.size <= _LONGEST_TERM

    @property
    def size(self) -> int:
        return word_count(self.note)


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-6:]))


def word_count(text: str) -> int:
    """By size too, for scripts without spaces and languages of long words."""
    return max(len(text.split()), len(text.encode(errors="replace")) // 7)
