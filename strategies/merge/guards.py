"""The guards: what would be lost, or changed, if one clause stood in for another."""

from collections import Counter
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby, pairwise, zip_longest

from thoughtls.strategies.merge import lexicon
from thoughtls.strategies.merge.terms import DIMENSIONS, LOGIC, SOFT, Reading, Term, key_of

_OPPOSITES = {
    (key_of(one), key_of(other))
    for row in lexicon.OPPOSITES
    for one in row
    for other in row
    if one != other
}
_RATES = {key_of(word) for word in lexicon.RATES}
_MOST_REWORDED = 5
_NEGATING_PREFIXES = ("non", "un", "in", "im", "ir", "il", "dis")
_QUALIFIERS = {"in", "on", "at", "for", "to", "by", "with", "from", "upon", "under", "who", "where"}


@dataclass
class Cover:
    """How one clause, the keeper, says what another says."""

    vetoes: set[str] = field(default_factory=set)
    """The kinds of thing that folding would change. No model can overrule one."""
    lacks: list[Term] = field(default_factory=list)
    """The other's terms that the keeper does not have."""
    narrows: list[Term] = field(default_factory=list)
    """The keeper's own terms in the phrases that the two share."""
    adds: list[Term] = field(default_factory=list)
    """All of the keeper's own terms."""

    @property
    def certain(self) -> bool:
        return not (self.vetoes or self.lacks or self.narrows)


def cover(keeper: Reading, other: Reading, title: frozenset[str] = frozenset()) -> Cover:
    """The keeper need not repeat a word of the title that it stands under."""
    pairs = _align(keeper, other)
    kept = {id(mine) for mine, _ in pairs}
    shared = [(mine, theirs) for mine, theirs in pairs if mine.kind != "light"]
    segments = {mine.segment for mine, _ in shared}
    extra = [term for term in keeper.content if id(term) not in kept]
    said = {id(term) for _, term in pairs}
    absent = [term for term in other.content if id(term) not in said]
    found = Cover(lacks=_own(absent, extra, other, keeper), adds=_own(extra, absent, keeper, other))
    found.lacks = [term for term in found.lacks if term.kind != "word" or term.key not in title]
    qualifying = _qualifying_segments(keeper)
    found.narrows = [
        term
        for term in found.adds
        if (term.segment in segments or term.segment in qualifying)
        and not (term.in_brackets or term.kind == "link")
    ]
    vetoes = found.vetoes
    vetoes.update(term.kind for term in found.lacks if term.kind not in SOFT)
    vetoes.update(term.kind for term in found.narrows if term.kind in ("limit", *DIMENSIONS))
    vetoes.update("condition" for term in found.adds if term.kind == "condition")
    checks = {
        "language": not (keeper.english and other.english),
        "subject": not shared,
        "detail": len(found.lacks) > min(len(found.narrows), _MOST_REWORDED),
        "negation": _negation_differs(keeper, other, shared),
        "obligation": _forces(keeper, segments) != _forces(other, None)
        or any(a.force != b.force for a, b in shared if not (a.in_subject or b.in_subject)),
        "opposite": _has_opposites(keeper, other),
        "order": _is_exchanged(keeper, pairs),
        "relation": _relation_differs(keeper, other, shared),
        "unit": any(term.key in _RATES for term in found.narrows + found.lacks),
        "conjunction": _conjunction_differs(shared),
        "list item": _drops_list_item(other, found.lacks),
        "scope": _narrows_scope(keeper, other, found) or _regroups(keeper, found, shared),
        "alternative": _offers_alternative(keeper, found.adds, segments),
    }
    vetoes.update(reason for reason, failed in checks.items() if failed)
    return found


def overlap(one: Reading, other: Reading) -> float:
    """The share of the shorter clause's subject matter that the longer has too."""
    first, second = one.subject_matter, other.subject_matter
    return len(first & second) / max(1, min(len(first), len(second)))


def are_opposites(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    negates = len(short) > 3 and long.removesuffix(short) in _NEGATING_PREFIXES
    return negates or (one, other) in _OPPOSITES


def _align(keeper: Reading, other: Reading) -> list[tuple[Term, Term]]:
    """Pairs equal terms, in the other's order: runs first, then whatever has moved."""
    mine, theirs = (
        [term for term in reading.terms if term.kind != "light" or term.key in lexicon.PIVOTS]
        for reading in (keeper, other)
    )
    runs = SequenceMatcher(None, [t.key for t in mine], [t.key for t in theirs], autojunk=False)
    partner = {b + n: a + n for a, b, size in runs.get_matching_blocks() for n in range(size)}
    free: dict[str, list[int]] = {}
    for index in sorted(set(range(len(mine))) - set(partner.values())):
        free.setdefault(mine[index].key, []).append(index)
    for index, term in enumerate(theirs):
        if index not in partner and free.get(term.key):
            partner[index] = free[term.key].pop(0)
    return [(mine[partner[index]], theirs[index]) for index in sorted(partner)]


def _own(
    unmatched: list[Term], instead: list[Term], reading: Reading, other: Reading
) -> list[Term]:
    """A word may be said once where it was said twice, unless another has taken its place."""
    replaced = {t.kind for t in instead if t.kind != "word" or t.key in reading.keys}
    counted = {*DIMENSIONS, *LOGIC, *replaced}
    return [term for term in unmatched if term.key not in other.keys or term.kind in counted]


def _qualifying_segments(reading: Reading) -> set[int]:
    """Phrases such as "Linux:", ", on weekdays" and "(members only)", which bear on the rest."""
    found = set()
    phrases = [list(terms) for _, terms in groupby(reading.terms, lambda term: term.segment)]
    for phrase, following in zip_longest(phrases, phrases[1:]):
        first = phrase[0]
        opens_a_limit = first.key in _QUALIFIERS or first.kind in ("limit", *DIMENSIONS)
        is_label = following and following[0].joint == ":"
        if opens_a_limit or is_label or first.joint == "(" or phrase[-1].kind == "limit":
            found.add(first.segment)
    return found


def _offers_alternative(keeper: Reading, adds: list[Term], shared: set[int]) -> bool:
    """A duty to "return or destroy" is weaker than a duty to "return"."""
    excused = shared | {term.segment for term in keeper.terms if term.kind == "condition"}
    return any(
        term.joint == "or"
        and not (term.negated or term.force or term.in_subject or term.segment in excused)
        and term.segment - 1 in shared
        for term in adds
    )


def _regroups(keeper: Reading, found: Cover, shared: list[tuple[Term, Term]]) -> bool:
    """Whether the shared words mean something else among the keeper's own.

    "Release notes" are no "release", and "cooks wash pans and waiters wash cups" does not say that
    cooks wash cups.
    """
    if len(found.narrows) <= len(found.lacks) or not shared:
        return False
    matched = {mine.segment for mine, _ in shared}
    own = {id(term) for term in found.narrows}
    extends_last = any(
        before is shared[-1][0] and before.kind == term.kind == "word" and id(term) in own
        for before, term in pairwise(keeper.terms)
        if before.segment == term.segment and not term.text.endswith(("ed", "ly", "ing"))
    )
    return extends_last or len(matched & {term.segment for term in found.narrows}) > 1


def _negation_differs(keeper: Reading, other: Reading, shared: list[tuple[Term, Term]]) -> bool:
    reach = max((mine.segment for mine, _ in shared), default=0)
    in_reach = sum(segment <= reach for segment in keeper.negations)
    return in_reach != len(other.negations) or any(
        mine.negated != theirs.negated
        for mine, theirs in shared
        if not (mine.in_subject or theirs.in_subject)
        and (mine.segment in keeper.negations) == (theirs.segment in other.negations)
        and mine.kind != "party"
    )


def _forces(reading: Reading, segments: set[int] | None) -> set[str]:
    return {
        term.force
        for term in reading.terms
        if term.force and not term.negated and (segments is None or term.segment in segments)
    }


def _has_opposites(keeper: Reading, other: Reading) -> bool:
    mine, theirs = ({term.key for term in reading.terms} for reading in (keeper, other))
    return any(are_opposites(a, b) for a in mine - theirs for b in theirs - mine)


def _is_exchanged(keeper: Reading, pairs: list[tuple[Term, Term]]) -> bool:
    """Whether two terms changed places around a third: "A pays B", "from A to B"."""
    place = {id(term): index for index, term in enumerate(keeper.terms)}
    order = [(place[id(mine)], mine) for mine, _ in pairs]
    content = [at for at, term in order if term.kind != "light"]
    facts = [(at, term) for at, term in order if term.kind not in (*SOFT, *LOGIC)]
    for kind in {term.kind for _, term in facts} - {"name"}:
        if any(a > b for a, b in pairwise(at for at, term in facts if term.kind == kind)):
            return True
    seen = 0
    for at, term in order:
        after = content[seen + (term.kind != "light") :]
        if max(content[:seen], default=-1) > at > min(after, default=len(place)):
            return True
        seen += term.kind != "light"
    return False


def _relation_differs(keeper: Reading, other: Reading, shared: list[tuple[Term, Term]]) -> bool:
    """Light words count where they set a term's role: "to the depot", "from the depot"."""
    leading = _leading_words(keeper) | _leading_words(other)
    for mine, theirs in shared:
        first, second = leading[id(mine)], leading[id(theirs)]
        contrasts = [{"to", "from", "by"}, {"each", "all"}, {"every", "all"}, {"his", "her"}]
        if mine.kind in DIMENSIONS:
            contrasts.append({"to", "from", "by", "on", "at", "in", "for", "every", "about"})
        if mine.negated or mine.joint in ("if", "when", "unless"):
            contrasts.append({"any", "all"})
        if any(words & (first - second) and words & (second - first) for words in contrasts):
            return True
    return False


def _leading_words(reading: Reading) -> dict[int, set[str]]:
    """For each term, the light words just before it."""
    found, run = {}, set[str]()
    for term in reading.terms:
        if term.kind == "light":
            run.add(term.text.lower())
        else:
            found[id(term)], run = run, set()
    return found


def _conjunction_differs(shared: list[tuple[Term, Term]]) -> bool:
    return any(
        {mine.joint, theirs.joint} == {"and", "or"}
        and mine.segment != my_last.segment
        and theirs.segment != their_last.segment
        for (my_last, their_last), (mine, theirs) in pairwise(shared)
    )


def _drops_list_item(other: Reading, lacks: list[Term]) -> bool:
    """Whether a whole phrase of a list, or the end of its first item, has no counterpart."""
    sizes = Counter(term.segment for term in other.content)
    lacking = Counter(term.segment for term in lacks)
    if len(sizes) < 2:
        return False
    missing = {id(term) for term in lacks}
    return any(sizes[segment] == count for segment, count in lacking.items()) or any(
        last.segment != first.segment
        and first.joint in (",", "and", "or")
        and (id(last) in missing or id(first) in missing)
        and sizes[first.segment] + sizes[last.segment] < 12
        for last, first in pairwise(other.content)
    )


def _narrows_scope(keeper: Reading, other: Reading, found: Cover) -> bool:
    """A ban on "sensitive data" is weaker than one on "data", and "senior staff" are fewer."""
    excused = {term.segment for term in keeper.terms if term.key == "without"}
    banned = [term for term in found.narrows if term.negated and term.segment not in excused]
    occasions = {term.segment for term in keeper.terms if term.kind == "condition"}
    subjects = [t for t in found.narrows if t.in_subject and t.segment not in occasions]
    has_subject = any(term.in_subject for term in other.content)
    return (
        len(banned) > len(found.lacks)
        or (has_subject and len(subjects) > len(found.lacks))
        or any(
            term.kind in ("name", "party", "quotation") and (has_subject or not term.in_subject)
            for term in found.narrows
        )
    )
