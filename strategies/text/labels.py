"""The numbers and letters that open clauses, and whether they form a real sequence."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from string import ascii_lowercase

CLAUSE_WORDS = (
    "section|subsection|article|clause|paragraph|item|step|abschnitt|artikel|ziffer|paragraf"
    "|paragraphe|sección|artículo|cláusula|apartado"
)

_LABEL = re.compile(
    rf"""(?P<before>(?P<emphasis>\*\*|__|\*|_|)
            (?P<word>(?i:{CLAUSE_WORDS}|art\.)[ \xa0]|§[ \xa0]?|)(?P<bracket>\\?[(（]|))
        (?P<number>\d{{1,3}}(?:\.\d{{1,3}}){{0,4}}|[ivxl]{{2,6}}|[IVXL]{{2,6}}|[a-zA-Z]
            |[一二三四五六七八九十])
        (?P<after>(?:\*\*|__)?(?:\\?[.)]|[:）、．]|(?<=\d)[ ]\.)?(?:(?P=emphasis))?)
        (?P<space>[ \t\xa0]+|$|(?<=[）、．]))""",
    re.VERBOSE | re.MULTILINE,
)
_TENS, _ONES = ["", "x", "xx", "xxx", "xl", "l"], "- i ii iii iv v vi vii viii ix".split()  # noqa: SIM905
_ROMAN = [tens + ones.strip("-") for tens in _TENS for ones in _ONES][1:]
_ALPHABETS = {
    "a": list(ascii_lowercase),
    "A": list(ascii_lowercase.upper()),
    "i": _ROMAN,
    "I": [numeral.upper() for numeral in _ROMAN],
    "一": list("一二三四五六七八九十"),
}
_LONGEST_GAP = 5
"""Clauses get deleted, so a sequence may skip a few numbers."""

Family = tuple[str, str, bool, int]


@dataclass(frozen=True)
class Label:
    """Written as `before`, the number, `after` and `space`."""

    before: str
    style: str
    """The first number of its kind: "1", "a", "A", "i", "I" or "一"."""
    values: tuple[int, ...]
    number: str
    after: str
    space: str
    word: str = ""
    open_emphasis: str = ""
    """Markup that starts before the number and ends after the clause's title."""

    def __str__(self) -> str:
        return self.before + self.number + self.after + self.space

    @property
    def family(self) -> Family:
        return self.style, self.word, self.before.endswith(("(", "（")), len(self.values)

    @property
    def numbers_a_clause(self) -> bool:
        """As "4.", "4.2" and "Article IV" do, and "(b)" and "(2)" do not."""
        return bool(self.word) or (self.style in "1I一" and not self.family[2])

    @property
    def is_markdown(self) -> bool:
        return not self.before and self.number.isdigit() and self.after in (".", ")")

    def with_values(self, values: tuple[int, ...]) -> "Label":
        alphabet = _ALPHABETS.get(self.style, [])
        in_alphabet = 0 < values[-1] <= len(alphabet)
        number = alphabet[values[-1] - 1] if in_alphabet else ".".join(map(str, values))
        return replace(self, values=values, number=number)


def values_of(number: str) -> tuple[int, ...]:
    """Of a clause number as a reference writes it: "4.2" or "IV"."""
    if number[0].isdigit():
        return tuple(map(int, number.split(".")))
    return (_ROMAN.index(number.lower()) + 1,) if number.lower() in _ROMAN else ()


def labels_at(text: str, position: int = 0, *, bare: bool = False) -> list[Label]:
    """Each reading, since "(i)" is a letter or a numeral. `bare` allows "1 Scope"."""
    match = _LABEL.match(text, position)
    if not match:
        return []
    number, after, word = match["number"], match["after"], match["word"].strip().lower()
    delimiter = after.strip("*_\\ ")
    if match["bracket"] and delimiter not in (")", "）"):
        return []
    if delimiter in ("", ":") and not (word or "." in number or (bare and number.isdigit())):
        return []
    readings = [("1", values_of(number))] if number[0].isdigit() else []
    for style, alphabet in _ALPHABETS.items():
        if number in alphabet:
            readings.append((style, (alphabet.index(number) + 1,)))
    unclosed = "" if match["emphasis"] in after else match["emphasis"]
    return [
        Label(match["before"], style, values, number, after, match["space"], word, unclosed)
        for style, values in readings
    ]


class Sequences:
    """Follows a document's labels in order. A number outside any sequence is text."""

    def __init__(self, candidates: Iterable[Label]) -> None:
        self._anywhere = {(label.family, label.values) for label in candidates}
        self._open = Counter[tuple[Family, tuple[int, ...]]]()
        """Counted, since nested lists are often numbered alike."""
        self._clause: tuple[int, ...] = ()

    def following(self, readings: Iterable[Label], gap: int = 1) -> Label | None:
        """The reading that comes next in an open sequence."""
        for step in range(1, gap + 1):
            for label in readings:
                if self._open[_shifted(label, -step)] > 0:
                    return label
        return None

    def starting(self, readings: Iterable[Label]) -> Label | None:
        """The reading that opens a new sequence."""
        for label in readings:
            has_next = _shifted(label, 1) in self._anywhere
            is_a_part = len(label.values) > 1 and label.values[:-1] == self._clause
            # "A. Smith", "1.1 GB" and "Section 1 applies" open lines too.
            is_plain = label.is_markdown or label.family[2] or label.style == "a"
            if label.values[-1] == 1 and (has_next or is_a_part or is_plain):
                return label
        return None

    def belonging(self, readings: list[Label]) -> Label | None:
        """At the start of a block, where a sequence may also skip numbers or start late."""
        late = (
            label
            for label in readings
            if label.style == "1"
            and _shifted(label, 1) in self._anywhere
            and (len(label.values) == 1 or label.values[:-1] == self._clause)
        )
        return (
            self.following(readings)
            or self.starting(readings)
            or self.following([each for each in readings if each.style == "1"], _LONGEST_GAP)
            or next(late, None)
        )

    def add(self, label: Label) -> None:
        if label.numbers_a_clause and not label.is_markdown:
            for family, values in [*self._open]:
                if family[0] not in "1I一" or family[2]:
                    del self._open[family, values]
        self._open[_shifted(label, -1)] -= 1
        if self._open[_shifted(label, -1)] <= 0:
            del self._open[_shifted(label, -1)]
        self._open[label.family, label.values] += 1
        if label.numbers_a_clause:
            self._clause = label.values


def _shifted(label: Label, by: int) -> tuple[Family, tuple[int, ...]]:
    return label.family, (*label.values[:-1], label.values[-1] + by)
