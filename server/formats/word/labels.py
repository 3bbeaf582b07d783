"""Finds, at the start of a text, the numbers and bullets that a document makes by itself."""

import re
from collections.abc import Iterable

_NOTE = re.compile(r"\[\^\d+\]")
_NUMBER_BUT_NO_YEAR = r"(?!(?:19|20)\d\d)\d{1,5}"
_COUNTERS = (_NUMBER_BUT_NO_YEAR, r"(?:[a-z]|[ivxl]{2,7})", r"(?:[A-Z]|[IVXL]{2,7})")


class Labels:
    def __init__(self, labels: Iterable[str]) -> None:
        shapes = sorted({shape(label) for label in labels if label}, key=lambda s: (-len(s), s))
        self._patterns = {each: re.compile(rf"{each}\s+(?=\S)") for each in shapes}

    def split(self, text: str) -> tuple[str, int]:
        """The shape of the text's label, or nothing, and where the words after it start."""
        for each, pattern in self._patterns.items():
            if found := pattern.match(text):
                return each, found.end()
        return "", 0

    def key(self, text: str) -> str:
        """Equal for texts that differ only in spacing, or in numbers that Word counts."""
        text = " ".join(text.split())
        found, start = self.split(text)
        return f"{found}\0" * bool(found) + uncounted(text[start:])


def shape(label: str) -> str:
    """A pattern for the labels of the same form: `(c)` for `(a)`, but not `c.`."""
    return "".join(
        next((each for each in _COUNTERS if re.fullmatch(each, part)), re.escape(part))
        for part in re.findall(r"\d+|[A-Za-z]+|.", label)
    )


def uncounted(text: str) -> str:
    return _NOTE.sub("[^]", text)
