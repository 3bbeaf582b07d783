"""Ways to say a topic once, scored for retention and redundancy, and then checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.markup import defuse
from thoughtls.strategies.merge.align import Alignment
from thoughtls.strategies.merge.align.pairs import Pair
from thoughtls.strategies.merge.consultant import Consultant
from thoughtls.strategies.merge.judge.coverage import ENTAILED, entailed, unanswered_words
from thoughtls.strategies.merge.judge.verdicts import Verdict
from thoughtls.strategies.merge.read.document import Clause
from thoughtls.strategies.merge.read.wording import wording_of

_MARKUP = re.compile(r"[^\w\s,.;:'’\"“”()-]|_")
WHOLE = 0.5
"""The least merit of a candidate that loses nothing."""
_USUAL_SENTENCE = 20
_LONGEST_DRAFT = 0.9
"""Of the two sentences end to end."""


@dataclass(frozen=True)
class Candidate:
    verdicts: Sequence[Verdict]
    retention: float = 1.0
    """The share of the sources' words that it keeps, or has a word of like meaning for."""
    words_saved: int = 0
    missing: Sequence[str] = ()

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> "Candidate":
        folds = [each for each in verdicts if each.kind != "conflict"]
        return cls(verdicts, words_saved=sum(len(each.theirs.wording.stems) for each in folds))

    @classmethod
    async def aggregated(cls, parts: list["Candidate"]) -> "Candidate":
        """Of two parts that take one sentence, the earlier stands: a fold, before a draft."""
        first = {v.theirs: part for part in reversed(parts) for v in part.verdicts}
        parts = [part for part in parts if all(first[v.theirs] is part for v in part.verdicts)]
        verdicts = [verdict for part in parts for verdict in part.verdicts]
        retention = min(part.retention for part in parts)
        return cls(verdicts, retention, sum(part.words_saved for part in parts))

    def merit(self) -> float:
        """Retention comes first: no saving makes up for a word that is lost."""
        concision = self.words_saved / (self.words_saved + _USUAL_SENTENCE)
        return WHOLE * (1 + concision if self.retention == 1 else self.retention)


class Drafter:
    def __init__(
        self, alignment: Alignment, encodings: Encodings, consultant: Consultant, model_drafts: int
    ) -> None:
        self.count = model_drafts * consultant.has_allowance
        self._spine, self._other = alignment.spine.document, alignment.other.document
        self._encodings, self._consultant = encodings, consultant

    async def fold(self, pair: Pair, *_: object) -> Candidate:
        """The model scores its retention. The entailment model and the guards have passed it."""
        is_whole = await self._consultant.agrees(
            "covers", pair.ours.statement, pair.theirs.statement
        )
        return replace(
            Candidate.of([Verdict("covered", pair.ours, pair.theirs)]), retention=is_whole
        )

    async def take_theirs(self, pair: Pair, *_: object) -> Candidate:
        return await self._measured(Verdict("combined", pair.ours, pair.theirs))

    async def draft(self, pair: Pair, _: object, attempt: int) -> Candidate:
        verdict = Verdict("combined", pair.ours, pair.theirs)
        ours, theirs = self._as_written(verdict)
        text = await self._consultant.draft(ours, theirs, attempt)
        return await self._measured(replace(verdict, draft=text or ours))

    async def refine(self, candidate: Candidate) -> Candidate:
        (verdict,) = candidate.verdicts
        revising = [verdict.draft, *candidate.missing]
        text = await self._consultant.draft(*self._as_written(verdict), 0, revising)
        return await self._measured(replace(verdict, draft=text)) if text else candidate

    async def is_sound(self, candidate: Candidate) -> bool:
        (verdict,) = candidate.verdicts
        ours, theirs, draft = verdict.ours, verdict.theirs, self._as_clause(verdict)
        if candidate.missing or (verdict.draft and not self._is_well_formed(verdict, draft)):
            return False
        if not set(draft.wording.names) <= set(ours.wording.words) and not verdict.draft:
            return False  # It would put the other source's defined terms in the spine's clause.
        sources = [(draft, ours), (draft, theirs)] if verdict.draft else [(draft, ours)]
        if await entailed(sources, self._encodings) != sources:
            return False
        both = f"{ours.statement} {theirs.statement}", draft.statement
        return not verdict.draft or (await self._encodings.infer([both]))[0].entailment >= ENTAILED

    async def _measured(self, verdict: Verdict) -> Candidate:
        ours, theirs, draft = (
            verdict.ours.wording,
            verdict.theirs.wording,
            self._as_clause(verdict).wording,
        )
        # A model may add to the spine's sentence, and may not reword it.
        missing = [
            word for stem, word in ours.words.items() if verdict.draft and stem not in draft.words
        ]
        missing += await unanswered_words(draft, theirs if verdict.draft else ours, self._encodings)
        retention = 1 - len(missing) / max(1, len(ours.words) + len(theirs.words))
        saved = len(ours.stems) + len(theirs.stems) - len(draft.stems)
        return Candidate([verdict], retention, max(0, saved), missing)

    def _is_well_formed(self, verdict: Verdict, draft: Clause) -> bool:
        text, (ours, theirs) = verdict.draft, self._as_written(verdict)
        wording, sources = draft.wording, (verdict.ours.wording, verdict.theirs.wording)
        return (
            all(any(stem in each.words for each in sources) for stem in wording.words)
            and wording.logic <= sources[0].logic | sources[1].logic
            and len(text) <= _LONGEST_DRAFT * len(ours + theirs)
            and text[:1] in (ours[:1], theirs[:1])
            and text[-1:] in (ours[-1:], theirs[-1:])
            and all(
                ours.count(sign) <= text.count(sign) <= ours.count(sign) + theirs.count(sign)
                for sign in _MARKUP.findall(text + ours)
            )
            and all(text.count(a) == text.count(b) for a, b in ("()", "[]", "<>"))
            and text.count("`") % 2 == 0
            and "\n" not in text
            and defuse(text) == text
        )

    def _as_written(self, verdict: Verdict) -> tuple[str, str]:
        ours, theirs = (
            verdict.ours.span.of(self._spine.text),
            verdict.theirs.span.of(self._other.text),
        )
        return " ".join(ours.split()), " ".join(theirs.split())

    def _as_clause(self, verdict: Verdict) -> Clause:
        if not verdict.draft:
            return verdict.theirs
        return replace(verdict.ours, wording=wording_of(verdict.draft, self._spine.language))
