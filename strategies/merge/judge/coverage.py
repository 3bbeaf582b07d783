"""Whether one sentence says all that another does: the guards, then the entailment model."""

import re
from collections.abc import Iterable

import numpy as np

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.merge.judge.guards import objections
from thoughtls.strategies.merge.read.document import Clause
from thoughtls.strategies.merge.read.wording import Wording

ENTAILED = 0.9
_KINDRED_WORDS = 0.65
_SAYS_A_PART = 0.8
_PART_LENGTHS = (0.6, 2.0)
"""As a share of the folded sentence's. Only a part about as long can hold all its details."""
_MOST_PIECES = 12
_PIECE = re.compile(r"(?<=[,;:])(?= )|(?= and )")

KeeperAndFolded = tuple[Clause, Clause]


async def entailed(pairs: Iterable[KeeperAndFolded], encodings: Encodings) -> list[KeeperAndFolded]:
    passed = [pair for pair in pairs if not any(objections(*pair))]
    inferences = await encodings.infer([(one.statement, two.statement) for one, two in passed])
    return [
        pair for pair, each in zip(passed, inferences, strict=True) if each.entailment >= ENTAILED
    ]


async def keeps_details(keeper: Clause, folded: Clause, encodings: Encodings) -> bool:
    """The entailment model overlooks details, and finds that any denial entails any other.

    So the folded sentence must be in the keeper's words, or else say what a part of it says.
    """
    if not (added := await unanswered_words(keeper.wording, folded.wording, encodings)):
        return True
    pieces, text = _PIECE.split(keeper.wording.text), folded.wording.text
    shortest, longest = (share * len(text.split()) for share in _PART_LENGTHS)
    runs = ("".join(pieces[n : n + k + 1]) for n in range(len(pieces)) for k in range(_MOST_PIECES))
    parts = [
        run.strip(" ,;.") for run in dict.fromkeys(runs) if shortest <= len(run.split()) <= longest
    ]
    meanings = await encodings.embed([*parts[:_MOST_PIECES], text])
    if not parts or text not in meanings:
        return False
    part = max(parts[:_MOST_PIECES], key=lambda each: float(meanings[each] @ meanings[text]))
    # Each word that the keeper lacks must be a rewording of one that the part has.
    own = [w for stem, w in keeper.wording.words.items() if stem not in folded.wording.words]
    if len(added) > sum(word in part.lower() for word in own):
        return False
    inferences = await encodings.infer([(folded.statement, f"{part}."), (f"{part}.", text)])
    return min(each.entailment for each in inferences) >= _SAYS_A_PART


async def unanswered_words(keeper: Wording, folded: Wording, encodings: Encodings) -> list[str]:
    """The folded wording's words for which the keeper has none of like meaning."""
    ours, theirs = (
        [word for stem, word in one.words.items() if stem not in other.words]
        for one, other in ((keeper, folded), (folded, keeper))
    )
    meanings = await encodings.embed([*ours, *theirs] if ours and theirs else ())
    if len(meanings) < len({*ours, *theirs}):
        return theirs
    rows = np.array([meanings[word] for word in ours])
    return [word for word in theirs if (rows @ meanings[word]).max() < _KINDRED_WORDS]
