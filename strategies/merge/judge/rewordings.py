"""A rewording folds when the entailment model finds it covered and no guard objects."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.encodings import Encodings
from thoughtls.strategies.merge.judge.copies import Copies, is_comparable, is_near_copy
from thoughtls.strategies.merge.judge.guards import objections
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.languages import language_named
from thoughtls.strategies.merge.read.document import Clause
from thoughtls.strategies.merge.read.wording import Wording, wording_of

ENTAILED = 0.9
_MAY_BE_REWORDED = 0.35
_KINDRED_WORDS = 0.65
_SAYS_A_PART = 0.8
_SHORTEST_PART = 0.6
_MOST_PARTS = 12
_PARTS = re.compile(r"(?<=[,;:])(?= )|(?= and )")


def may_be_reworded(
    pairs: Sequence[Pair], verdicts: Sequence[Verdict], copies: Copies
) -> list[Pair]:
    """The entailment model knows English alone."""
    closed = {verdict.theirs for verdict in verdicts}
    disputed = {verdict.ours for verdict in verdicts if verdict.kind == "conflict"}

    # A sentence with a near copy in its topic is that copy's rival, and folds into no other.
    closed |= {
        each.theirs for each in pairs if each.shares_topic and _are_edits(each.ours, each.theirs)
    }
    # What a source says twice, it means twice.
    closed |= {each.theirs for each in pairs if copies.are_same(each.ours, each.theirs)}
    return [
        pair
        for pair in pairs
        if pair.theirs not in closed
        and pair.ours not in disputed
        and pair.likelihood >= _MAY_BE_REWORDED
        and pair.ours.role == "sentence"
        and (is_comparable(pair) or pair.theirs.span == pair.theirs.node.body)
        and pair.ours.wording.language == pair.theirs.wording.language == "English"
        and pair.ours.is_statement
        and pair.theirs.is_statement
        and not _are_edits(pair.ours, pair.theirs)
        and copies.cite_the_same(pair.ours, pair.theirs)
    ]


def _are_edits(ours: Clause | None, theirs: Clause | None) -> bool:
    """Whether one sentence, or its lead-in, may be the other with words changed or added."""
    if not ours or not theirs:
        return False
    one, other = ours.wording, theirs.wording
    shorter = min(len(one.stems), len(other.stems))
    is_qualified = (
        one.stems[:2] == other.stems[:2] and LCSseq.similarity(one.stems, other.stems) == shorter
    )
    is_edited = one.tokens != other.tokens and (is_qualified or is_near_copy(one, other))
    return is_edited or _are_edits(ours.lead_in, theirs.lead_in)


async def covered(pairs: Sequence[Pair], encodings: Encodings) -> list[Verdict]:
    """Two lead-ins must cover each other, since their lists become one."""
    pairs = [pair for pair in pairs if pair.ours.led_to or not pair.theirs.led_to]
    forward = await covers([(pair.ours, pair.theirs) for pair in pairs], encodings)
    pairs = [pair for pair, holds in zip(pairs, forward, strict=True) if holds]
    lead_ins = [pair for pair in pairs if pair.theirs.led_to]
    backward = await covers([(pair.theirs, pair.ours) for pair in lead_ins], encodings)
    one_way = {pair for pair, holds in zip(lead_ins, backward, strict=True) if not holds}
    best = {pair.theirs: pair for pair in reversed(pairs) if pair not in one_way}
    return [Verdict("covered", pair.ours, pair.theirs) for pair in best.values()]


async def covers(pairs: Sequence[tuple[Clause, Clause]], encodings: Encodings) -> list[bool]:
    """Whether each pair's first sentence says all that its second does."""
    passed = [pair for pair in pairs if not any(objections(*pair))]
    inferences = await encodings.infer([(one.statement, two.statement) for one, two in passed])
    passed = [
        pair for pair, each in zip(passed, inferences, strict=True) if each.entailment >= ENTAILED
    ]
    # The model overlooks details, and finds that any denial entails any other. So the folded
    # sentence must also be in the keeper's words, or else say what a part of the keeper says.
    lacking = await unanswered_words([(one.wording, two.wording) for one, two in passed], encodings)
    holding = {pair for pair, stems in zip(passed, lacking, strict=True) if not stems}
    for pair in passed:
        if pair not in holding and await _says_a_part(*pair, encodings):
            holding.add(pair)
    return [pair in holding for pair in pairs]


async def _says_a_part(keeper: Clause, folded: Clause, encodings: Encodings) -> bool:
    """Only a part about as long as the folded sentence can hold all its details."""
    pieces = _PARTS.split(keeper.wording.text)
    length = len(folded.wording.text.split())
    runs = (
        "".join(pieces[start:end]).strip(" ,;.")
        for start in range(len(pieces))
        for end in range(start + 1, min(len(pieces), start + _MOST_PARTS) + 1)
    )
    parts = [run for run in runs if _SHORTEST_PART * length <= len(run.split()) <= 2 * length][
        :_MOST_PARTS
    ]
    meanings = await encodings.embed([*parts, folded.wording.text])
    if not parts or folded.wording.text not in meanings:
        return False
    nearest = max(parts, key=lambda part: float(meanings[part] @ meanings[folded.wording.text]))
    part = wording_of(nearest, language_named(keeper.wording.language))
    (added,) = await unanswered_words([(keeper.wording, folded.wording)], encodings)
    # Each word that the keeper lacks must be a rewording of one that it has.
    if len(added) > len(set(part.words) - set(folded.wording.words)):
        return False
    inferences = await encodings.infer(
        [(folded.statement, f"{nearest}."), (f"{nearest}.", folded.wording.text)]
    )
    return min(each.entailment for each in inferences) >= _SAYS_A_PART


async def unanswered_words(
    pairs: Sequence[tuple[Wording, Wording]], encodings: Encodings
) -> list[list[str]]:
    """The second wording's stems that have no kin in the first: the model overlooks details."""

    def own(one: Wording, other: Wording) -> dict[str, str]:
        return {stem: word for stem, word in one.words.items() if stem not in other.words}

    words = (
        word
        for one, other in pairs
        for word in (*own(one, other).values(), *own(other, one).values())
    )
    meanings = await encodings.embed(words)

    def has_kin(word: str, others: Iterable[str]) -> bool:
        rows = [meanings[other] for other in others if other in meanings]
        return (
            bool(rows)
            and word in meanings
            and (np.stack(rows) @ meanings[word]).max() >= _KINDRED_WORDS
        )

    return [
        [
            stem
            for stem, word in own(folded, keeper).items()
            if not has_kin(word, own(keeper, folded).values())
        ]
        for keeper, folded in pairs
    ]
