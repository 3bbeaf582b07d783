"""Withdraws the verdicts that would part a clause from the text that gives it its meaning."""

from collections.abc import Iterator, Mapping, Sequence

from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.judge.verdicts import Verdict, one_to_one
from thoughtls.strategies.merge.marks import CLOSING
from thoughtls.strategies.merge.read.document import Clause, Document

_SELF_CONTAINED = 12
"""In words. A longer sentence says enough to be known again, whatever its first word refers to."""
_OVERLAPPING = 0.6
_FEWEST_WORDS = 4


def in_context(verdicts: Sequence[Verdict], spine: Document, other: Document) -> list[Verdict]:
    def holds_a_mark(verdict: Verdict) -> bool:
        """Marks cannot nest."""
        ours, theirs = verdict.span(verdict.ours), verdict.span(verdict.theirs)
        return verdict.kind == "conflict" and CLOSING in ours.of(spine.text) + theirs.of(other.text)

    found = {verdict.theirs: verdict for verdict in verdicts if not holds_a_mark(verdict)}
    for clause in other.clauses:
        if clause in found and not _follows_the_same(found[clause], found):
            del found[clause]
    led: dict[Clause, list[Clause]] = {}
    for clause in other.clauses:
        if clause.lead_in and clause.role != "title":
            led.setdefault(clause.lead_in, []).append(clause)
    for clause in reversed(other.clauses):
        # Each item was judged with its lead-in, so what covers them all covers that too.
        items = [found.get(item) for item in led.get(clause, ())]
        if items and items[0] and all(each and each.kind != "conflict" for each in items):
            keeper = items[0].ours
            found.setdefault(clause, Verdict("covered", keeper.lead_in or keeper, clause))
        before = found.get(clause.previous) if clause.previous else None
        if before and clause not in found and _needs(clause, before):
            del found[before.theirs]
    return [*_outermost([found[clause] for clause in other.clauses if clause in found])]


def can_fold(pairs: Sequence[Pair], verdicts: Sequence[Verdict], other: Document) -> list[Pair]:
    """For each sentence that can go without harm to the text around it, its likeliest pair."""
    bound = {clause.previous for clause in other.clauses if _leans(clause)}
    bound |= {verdict.theirs for verdict in verdicts}
    conflicts = [v.span(v.ours) for v in verdicts if v.kind == "conflict" and not v.ours.mark]
    free = (
        pair
        for pair in reversed(pairs)
        if not (
            pair.theirs in bound or pair.theirs.led_to or pair.theirs.lead_in or _leans(pair.theirs)
        )
        and not any(span.holds(pair.ours.span) for span in conflicts)
    )
    return [*reversed({pair.theirs: pair for pair in free}.values())]


def can_be_drafted(pairs: Sequence[Pair], other: Document) -> list[Pair]:
    """The pairs that one sentence could replace."""
    return one_to_one(
        pair
        for pair in can_fold(pairs, (), other)
        if pair.likelihood >= _OVERLAPPING
        and pair.shares_topic
        and len(pair.ours.wording.words) >= _FEWEST_WORDS
        and not (pair.ours.led_to or pair.ours.lead_in or pair.ours.mark or pair.ours.references)
        and all(each.span.end <= each.node.body.end for each in (pair.ours, pair.theirs))
    )


def _leans(clause: Clause) -> bool:
    if clause.role == "container":
        return clause.node.block.form in ("code", "rule")
    return clause.wording.leans


def _follows_the_same(verdict: Verdict, found: Mapping[Clause, Verdict]) -> bool:
    ours, theirs = verdict.ours, verdict.theirs
    is_long = theirs.role == "sentence" and len(theirs.wording.stems) >= _SELF_CONTAINED
    if is_long or not _leans(theirs) or not theirs.previous:
        return True
    return theirs.previous in found and found[theirs.previous].ours is ours.previous


def _needs(clause: Clause, before: Verdict) -> bool:
    """A clause that stays needs the one before it, unless it will follow that one's counterpart."""
    is_last = before.ours.span.end >= before.ours.node.body.end
    is_fold = before.kind != "conflict" and not before.theirs.led_to
    return is_fold and clause.wording.leans and clause.node is before.theirs.node and not is_last


def _outermost(verdicts: Sequence[Verdict]) -> Iterator[Verdict]:
    """Nothing inside a list that is in conflict as a whole has a verdict of its own."""
    wholes = [v for v in verdicts if v.kind == "conflict" and (v.ours.led_to or v.theirs.led_to)]
    for verdict in verdicts:
        is_inside = any(
            whole is not verdict
            and (
                whole.span(whole.theirs).holds(verdict.theirs.span)
                or whole.span(whole.ours).holds(verdict.ours.span)
            )
            for whole in wholes
        )
        if not is_inside:
            yield verdict
