"""One sentence for two that overlap: woven by code, or drafted by the model, and always checked."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from thoughtls.strategies.markup import defuse
from thoughtls.strategies.merge.groups import Group
from thoughtls.strategies.merge.guards import cover
from thoughtls.strategies.merge.terms import Reading, fingerprint, read

_PIECE = re.compile(r"\s*(?:`[^`]*`|\[[^\[\]]*\]\([^()]*\)|<[^<>]*>|[^\s,;:()<]+(?<!\.)|\S)")
_MARKUP = re.compile(r"[^\w\s,.;'’]")


@dataclass(frozen=True)
class Draft:
    text: str
    one: Group
    other: Group

    @cached_property
    def reading(self) -> Reading:
        return read(self.text)

    @cached_property
    def missing(self) -> list[str]:
        """Each source's own phrases must come through in its own words."""
        phrases = _own_phrases(self.one, self.other) + _own_phrases(self.other, self.one)
        return [each for each in phrases if fingerprint(each) not in fingerprint(self.text)]

    def score(self) -> float:
        """The mean of coverage, lack of redundancy, coherence and precision."""
        sources = self.one.reading, self.other.reading
        wanted, said = sources[0].keys | sources[1].keys, self.reading.keys
        coverage = len(said & wanted) / max(1, len(wanted)) / (1 + len(self.missing))
        precision = len(said & wanted) / max(1, len(said))
        concision = len(said) / max(1, len(self.reading.content))
        steps = _steps(self.reading)
        coherence = len(steps & (_steps(sources[0]) | _steps(sources[1]))) / max(1, len(steps))
        return (coverage + concision + coherence + precision) / 4

    def is_valid(self) -> bool:
        text, wordings = self.text, (self.one.wording, self.other.wording)
        covers = [cover(self.reading, each.reading) for each in (self.one, self.other)]
        return (
            not self.missing
            and not any(found.vetoes or found.lacks for found in covers)
            and self.reading.keys <= self.one.reading.keys | self.other.reading.keys
            and len(text) < 0.85 * sum(map(len, wordings))
            and any(text[:1] == each[:1] and text[-1:] == each[-1:] for each in wordings)
            and all(
                text.count(sign) <= sum(each.count(sign) for each in wordings)
                for sign in _MARKUP.findall(text)
            )
            and all(text.count(a) == text.count(b) for a, b in ("()", "[]", "“”", "<>"))
            and text.count("`") % 2 == "".join(text.split("`")[::2]).count("*") % 2 == 0
            and "\n" not in text
            and defuse(text) == text
        )


def weave(one: Group, other: Group) -> Draft:
    """The first sentence, with what only the second says put in where the second has it."""
    mine, theirs = _pieces(one), _pieces(other)
    woven = []
    for _, a, a_end, b, b_end in _compare(mine, theirs):
        own, alternative = "".join(mine[a:a_end]), "".join(theirs[b:b_end])
        woven.append(alternative if read(own).keys < read(alternative).keys else own)
    return Draft("".join(woven).strip(), one, other)


def _own_phrases(group: Group, other: Group) -> list[str]:
    mine = _pieces(group)
    differing = (
        "".join(mine[start:end]).strip(" ,;:.")
        for change, start, end, _, _ in _compare(mine, _pieces(other))
        if change != "equal"
    )
    return [phrase for phrase in differing if not read(phrase).keys <= other.reading.keys]


def _pieces(group: Group) -> list[str]:
    return _PIECE.findall(" " + group.wording)


def _compare(mine: list[str], theirs: list[str]) -> list[tuple[str, int, int, int, int]]:
    keys = ([fingerprint(piece) or "." for piece in pieces] for pieces in (mine, theirs))
    return list(SequenceMatcher(None, next(keys), next(keys), autojunk=False).get_opcodes())


def _steps(reading: Reading) -> set[tuple[str, str]]:
    return set(pairwise(term.key for term in reading.terms))
