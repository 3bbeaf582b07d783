"""Which sketches give the same answer. In doubt, two answers are counted apart."""

import re
from collections.abc import Sequence
from itertools import pairwise

from thoughtls.strategies.reason.sketch import Sketch
from thoughtls.strategies.text.numbers import NUMBER, plain_number

_TERM = re.compile(
    r"`(?P<quoted>[^`]+)`|(?P<value>\w*[\[{(].*[\]})]|(?<!\w)b?'[^']*'|b?\"[^\"]*\")"
    rf"|(?P<sign>-?)(?P<number>{NUMBER})|[^\W\d][\w'’]*|[^\s\w.,;:`]"
)
_DENIAL = re.compile(r"no[nt]?|never|none|cannot|nein|nicht|kein\w*|\w+n['’]t|\w*(?:않|없|아니)\w*")
_FILLERS = {"a", "an", "the", "it", "this", "is", "are", "will", "be"}
_OPPOSING_PREFIXES = ("un", "in", "im", "non", "dis", "a")


def camps(sketches: Sequence[Sketch]) -> list[list[Sketch]]:
    """Sound sketches grouped by answer: the largest first, and the earliest among equals."""
    groups: list[list[Sketch]] = []
    for sketch in filter(lambda each: each.sound, sketches):
        # "5" agrees with "5 ms" and with "5 days", so it must not bring those two together.
        allies = (g for g in groups if all(agree(each.answer, sketch.answer) for each in g))
        if group := next(allies, None):
            group.append(sketch)
        else:
            groups.append([sketch])
    return sorted(groups, key=len, reverse=True)


def votes_to_settle(sketches: Sequence[Sketch], voters: int) -> int:
    """The fewest further votes after which no other answer could catch up with the leader."""
    first, second, *_ = [*map(len, camps(sketches)), 0, 0]
    remaining = voters - len(sketches)
    return max(0, min(remaining, (second + remaining - first) // 2 + 1))


def agree(one: str, other: str) -> bool:
    """One only adds words to the other, or both open with the same yes or no."""
    shorter, longer = sorted(map(_terms, (one, other)), key=len)
    if not shorter or _opposed(shorter, longer) or _opposed(longer, shorter):
        return one == other
    if shorter[0] == longer[0] and shorter[0] in ("yes", "no"):
        quantities = [_quantities(shorter), _quantities(longer)]
        return quantities[0] == quantities[1] or not all(quantities)
    remaining = iter(longer)
    is_contained = all(term in remaining for term in shorter)
    return is_contained and _decisive(shorter) == _decisive(longer)


def _terms(answer: str) -> list[str]:
    """Words in lower case, numbers in one form, and each value or call whole."""
    terms = []
    for term in _TERM.finditer(answer):
        if term["quoted"]:
            terms += _terms(term["quoted"])
        elif term["value"]:
            terms.append(re.sub(r"('[^']*')|\s+", r"\1", term["value"].replace('"', "'")))
        elif term["number"]:
            digits = plain_number(term["number"]) or term["number"]
            terms.append(term["sign"] + re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", digits))
        elif term[0].lower() not in _FILLERS:
            terms.append(term[0].lower())
    return terms


def _decisive(terms: Sequence[str]) -> list[str]:
    """What an answer cannot add and stay the same: a number, an alternative or a denial."""
    return [term for term in terms if _is_number(term) or term == "or" or _DENIAL.fullmatch(term)]


def _quantities(terms: Sequence[str]) -> set[tuple[str, str]]:
    return {(term, unit) for term, unit in pairwise([*terms, ""]) if _is_number(term)}


def _opposed(one: Sequence[str], other: Sequence[str]) -> bool:
    opposites = {prefix + term for term in one for prefix in _OPPOSING_PREFIXES}
    return bool(opposites.difference(one).intersection(other))


def _is_number(term: str) -> bool:
    return term.lstrip("-")[:1].isdigit()
