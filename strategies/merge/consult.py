"""The steps that need a model, each a small graph of thoughts. The guards have the last word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from anyio import to_thread

from thoughtls.strategies.graph import Plan, Thought, Trace, at_least, top, valid_only
from thoughtls.strategies.merge.drafts import Draft, weave
from thoughtls.strategies.merge.groups import Group
from thoughtls.strategies.merge.judge import Fold, Judge
from thoughtls.strategies.merge.meaning import Meanings, plain
from thoughtls.strategies.merge.questions import Questions
from thoughtls.strategies.model import Message, Request, estimate_prompt_tokens, estimate_tokens
from thoughtls.strategies.tasks import concurrently

T = TypeVar("T")

_LIKELY, _SURE = 0.5, 0.9
_AKIN = 0.3
"""Words whose embeddings are further apart are not worth a question."""
_LOOK_AHEAD = 64


@dataclass
class Consultation:
    questions: Questions
    judge: Judge
    meanings: Meanings
    trace: Trace
    origin: Thought[Any]

    async def fold_the_doubtful(self, folds: Sequence[Fold]) -> None:
        """Folds where the words that differ are synonyms, and the whole says the same."""
        waiting = list(folds)
        while not self.trace.failures and (batch := self._next_batch(waiting)):
            plan = (
                self._branch(batch, "guards allow a fold")
                .validate(self._is_reworded)
                .select(valid_only)
                .score(lambda fold: self._chance("same", fold.keeper, fold.other))
                .select(at_least(_LIKELY))
            )
            for fold in [thought.value for thought in await plan.run(self.trace)]:
                if self.judge.is_open(fold):
                    self.judge.groups.fold(fold.other, fold.keeper)

    async def flag_contradictions(self, pairs: Sequence[tuple[Group, Group]]) -> None:
        """Finds conflicts that lie in the sense alone, which would keep a local model too long."""
        if self.questions.tools.model.abilities.compute_bound or self.trace.failures:
            return
        plan = (
            self._branch(pairs, "may contradict")
            .score(lambda pair: self._chance("contradict", *pair))
            .select(at_least(_SURE))
        )
        for thought in await plan.run(self.trace):
            thought.valid = True
            self.judge.groups.oppose(*thought.value)

    async def combine(self, overlapping: Sequence[tuple[Group, Group]]) -> None:
        woven = await to_thread.run_sync(_weave_all, overlapping, abandon_on_cancel=True)
        for draft in await concurrently(self._best_draft, woven):
            if draft:
                self.judge.groups.redraft(draft.one, draft.other, draft.text)

    async def _best_draft(self, woven: tuple[Draft, bool]) -> Draft | None:
        """Two drafts, scored. The better is refined against what it lacks, and must validate."""
        draft, is_valid = woven
        start = self.trace.add(draft, "weave by code", [self.origin])
        start.valid = is_valid
        if is_valid:
            return draft
        if self.trace.failures or not self._spend(2 * self._writing_cost(draft)):
            return None
        plan = (
            Plan.starting_at([start])
            .generate(self._write, 2, name="draft")
            .score(Draft.score)
            .validate(Draft.is_valid)
            .select(lambda drafts: top(1)(valid_only(drafts) or drafts))
            .refine(self._refine, unless=self._is_final)
            .score(Draft.score)
            .validate(Draft.is_valid)
            .select(valid_only)
        )
        return next((thought.value for thought in await plan.run(self.trace)), None)

    def _is_final(self, best: Thought[Draft]) -> bool:
        draft = best.value
        return bool(best.valid) or not draft.missing or not self._spend(self._writing_cost(draft))

    async def _write(self, woven: Draft, attempt: int) -> Draft:
        pair = (woven.other, woven.one) if attempt else (woven.one, woven.other)
        return await self._complete(woven, self._drafting(*pair), "merge draft")

    async def _refine(self, draft: Draft) -> Draft:
        request = self.questions.tools.prompt("merge/refine", missing="; ".join(draft.missing))
        turns = [Message("assistant", draft.text), Message("user", request)]
        return await self._complete(
            draft, self._drafting(draft.one, draft.other) + turns, "merge refine"
        )

    def _drafting(self, one: Group, other: Group) -> list[Message]:
        versions = self.questions.tools.prompt("merge/draft", one=one.wording, other=other.wording)
        return [
            Message("system", self.questions.tools.prompt("merge/editor")),
            Message("user", versions),
        ]

    async def _complete(self, draft: Draft, messages: list[Message], label: str) -> Draft:
        room = estimate_tokens(draft.one.wording + draft.other.wording)
        request = Request(messages, room, label, shared=1, shared_is_public=True)
        reply = await self.questions.chat(request)
        return Draft(reply.text.strip() if reply.complete else "", draft.one, draft.other)

    def _next_batch(self, waiting: list[Fold]) -> list[Fold]:
        """Takes folds that are still open, and whose outcomes do not hang on each other."""
        batch, later, involved = list[Fold](), list[Fold](), set[Group]()
        slots = self.questions.tools.model.abilities.slots
        while waiting and len(batch) < slots and len(later) < _LOOK_AHEAD and self._spend(1):
            fold = waiting.pop(0)
            if fold.other in involved:
                later.append(fold)
            elif self.judge.is_open(fold):
                batch.append(fold)
                involved |= {fold.keeper, fold.other}
        waiting[:0] = later
        return batch

    async def _is_reworded(self, fold: Fold) -> bool:
        """Whether each word that the keeper lacks has a synonym of its own there."""
        lacking, spare = (
            list(dict.fromkeys(term.text.lower() for term in terms if term.kind == "word"))
            for terms in (fold.cover.lacks, fold.cover.narrows)
        )
        await self.meanings.learn(lacking + spare if lacking else [])
        swaps = []
        for word in lacking:
            kin = [(self.meanings.closeness(word, other), word, other) for other in spare]
            if not kin or max(kin)[0] < _AKIN:
                return False
            swaps.append(max(kin))
            spare.remove(max(kin)[2])
        for _, word, other in sorted(swaps):
            if not await self.questions.are_synonyms(word, other):
                return False
        return True

    async def _chance(self, question: str, one: Group, other: Group) -> float:
        return await self.questions.chance(question, plain(one.wording), plain(other.wording))

    def _branch(self, values: Sequence[T], name: str) -> Plan[T]:
        return Plan.starting_at([self.trace.add(value, name, [self.origin]) for value in values])

    def _spend(self, tokens: int) -> bool:
        return self.questions.allowance.spend(tokens)

    def _writing_cost(self, draft: Draft) -> int:
        """A written token takes about as long as two that are read."""
        asking = estimate_prompt_tokens(self._drafting(draft.one, draft.other))
        return asking + 2 * estimate_tokens(draft.text)


def _weave_all(pairs: Sequence[tuple[Group, Group]]) -> list[tuple[Draft, bool]]:
    return [(draft := weave(*pair), draft.is_valid()) for pair in pairs]
