"""Checks a text against its facts: is each there and unchanged, and is anything made up?"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from thoughtls.strategies.encodings import Encodings
from thoughtls.strategies.expand.facts.fact import Fact
from thoughtls.strategies.expand.facts.statements import Statement
from thoughtls.strategies.expand.facts.terms import (
    BLANK,
    Terms,
    blanked_out,
    initials,
    moves_a_number,
    terms_of,
    words_of,
)
from thoughtls.strategies.text.fences import fences
from thoughtls.strategies.text.languages import Language

_ABOUT = 0.5
"""A statement is about a fact from this likeness on: the mean of its shared words and cosine."""
_IN_ITS_PLACE = 0.3
"""Added to that where a text has one item for each fact, and the two have the same place."""
_MOST_OF_ITS_WORDS = 0.6
_SAME_MEANING = 0.75
_LIKELY = 0.5
_SURE = 0.9
_FEW_NEW_WORDS = 3
"""A fragment takes about that many to become a sentence."""
_RESTRICTIONS = frozenset({"not", "only", "unless", "without", "most", "least"})
_DOUBTS = frozenset({"may", "should", "if", "not"})
"""One of these keeps an open question from reading as a decision."""
_OPPOSITES = ({"before", "after"}, {"least", "most"})
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]{2}")


@dataclass(frozen=True)
class Review:
    statements: Sequence[Statement]
    stated_by: Mapping[Fact, Sequence[Statement]]
    """The facts that the text keeps."""
    attempts: Mapping[Statement, Sequence[Fact]]
    """The statements that get a fact wrong or tell only a part of it, which must go."""
    wrong: Collection[Statement]
    """Of those, the ones that get it wrong."""
    blanked: Mapping[Statement, str]
    """The statements that make something up, with blanks in its place."""
    unsupported: Sequence[Statement]


@dataclass(frozen=True)
class Checker:
    encodings: Encodings
    language: Language
    """Of the draft."""
    source_language: Language
    own_text: str
    """The topic, the outline and the text around it."""
    material: str
    """That, and all the facts in the draft."""

    async def review(
        self, statements: Sequence[Statement], facts: Sequence[Fact], *, is_strict: bool = False
    ) -> Review:
        """If strict, a statement with any word of its own is wrong unless its facts entail it."""
        told = await self._aligned(statements, facts)
        blanked = {each: self.with_blanks(each, told[each] or facts) for each in statements}
        wrong = {
            each
            for each in statements
            if told[each]
            and (blanked[each] != each.text or await self._distorts(each, told[each], facts))
        }
        unsupported = [
            s
            for s in statements
            if s not in wrong and not await self._is_supported(s, told[s], facts, is_strict)
        ]
        wrong |= {each for each in unsupported if is_strict and told[each]}
        stated_by = {fact: [each for each in statements if fact in told[each]] for fact in facts}
        kept = [fact for fact in facts if await self._keeps(stated_by[fact], fact)]
        # A statement may tell two facts, and a fact may take two statements.
        while gone := {
            *(each for each in statements if told[each] and not set(told[each]) & set(kept)),
            *wrong,
        }:
            if not (lost := [fact for fact in kept if gone & set(stated_by[fact])]):
                break
            kept = [fact for fact in kept if fact not in lost]
        return Review(
            statements,
            {fact: stated_by[fact] for fact in kept},
            {each: told[each] for each in statements if each in gone},
            wrong,
            {each: blanked[each] for each in statements if blanked[each] != each.text},
            [each for each in unsupported if each not in gone],
        )

    def with_blanks(self, statement: Statement, facts: Sequence[Fact]) -> str:
        """Any number, name, command or address that the user never gave becomes a blank."""
        known = self._of_source(self.material)
        if statement.is_code:
            lines = [line for fence in fences(statement.text) for line in fence.code.split("\n")]
            is_known = all(known.has_literal(line) for line in lines if line.strip())
            return statement.text if is_known else "[command]"
        terms, text = self._of_draft(statement.text), statement.text
        given = [self._of_draft(self.own_text), *(self._of_source(f.in_context) for f in facts)]
        invented = [
            (each.span, each.kind)
            for each in terms.quantities
            if not (each.may_be_a_word or any(source.gives(each) for source in given))
        ]
        invented += [
            (span, _kind_of_literal(span.of(text)))
            for span in terms.literals
            if not known.has_literal(span.of(text))
        ]
        # Days and months are other words in another language, and titles have capitals anyway.
        if not (self.translates or statement.is_heading):
            invented += [
                (span, "name") for span in terms.names if not known.has_name(span.of(text))
            ]
        return blanked_out(text, invented)

    def is_stated(self, fact: Fact, statements: Sequence[Statement]) -> bool:
        """Whether one sentence has most of its words, all its specifics and any denial."""
        theirs = self._of_source(fact.text)
        near = (s.text for s in statements if self._share(fact.text, s.text) >= _MOST_OF_ITS_WORDS)
        return not fact.code and any(
            all(self._specifics_kept(theirs, ours)) and "not" not in ours.logic ^ theirs.logic
            for ours in map(self._of_draft, near)
        )

    async def _aligned(
        self, statements: Sequence[Statement], facts: Sequence[Fact]
    ) -> dict[Statement, list[Fact]]:
        """The facts that each statement is about."""
        told: dict[Statement, list[Fact]] = {each: [] for each in statements}
        if not (statements and facts):
            return told
        vectors = await self.encodings.embed(
            [*(f.note for f in facts), *(s.text for s in statements)]
        )
        items = [each for each in statements if each.starts_a_line and each.is_item]
        places = set(zip(items, facts, strict=True)) if len(items) == len(facts) else set()

        def likeness(statement: Statement, fact: Fact) -> float:
            shared = self._share(fact.text or fact.note, statement.text)
            cosine = shared
            if fact.note in vectors and statement.text in vectors:
                cosine = float(vectors[fact.note] @ vectors[statement.text])
            shared = cosine if self.translates else shared
            return (shared + cosine) / 2 + _IN_ITS_PLACE * ((statement, fact) in places)

        scores = {(s, f): likeness(s, f) for s in statements for f in facts}
        for fact in facts:
            best = max(statements, key=lambda each: scores[each, fact])
            if scores[best, fact] >= _ABOUT or (best, fact) in places:
                told[best].append(fact)
        for statement in statements:
            fact = max(facts, key=lambda each: scores[statement, each])
            is_a_part = self._share(statement.text, fact.note) >= _MOST_OF_ITS_WORDS
            if not told[statement] and (is_a_part or scores[statement, fact] >= _ABOUT):
                told[statement].append(fact)
        return told

    async def _distorts(
        self, statement: Statement, told: Sequence[Fact], facts: Sequence[Fact]
    ) -> bool:
        terms = self._of_draft(statement.text)
        sources = [self._of_source(fact.in_context) for fact in told]
        logic = frozenset[str]().union(*(each.logic for each in sources))
        if "not" not in logic ^ terms.logic and any(
            pair & logic and pair & terms.logic and not pair & logic & terms.logic
            for pair in _OPPOSITES
        ):
            return True
        if _OTHER_SCRIPT.search(statement.text) and not _OTHER_SCRIPT.search(self.material):
            return True
        if moves_a_number(terms, [self._of_source(fact.text) for fact in told], self.language):
            return True
        others = self._of_source(" ".join(fact.text for fact in facts if fact not in told))
        own = self._of_source(" ".join([self.own_text, *(fact.in_context for fact in told)]))
        names = [span.of(terms.text) for span in terms.names]
        is_borrowed = any(others.has_name(name) and not own.has_name(name) for name in names)
        adds_a_denial = "not" in terms.logic and not logic & _RESTRICTIONS
        if not self._reads_english or any(fact.is_step and fact.note != fact.text for fact in told):
            return adds_a_denial
        [verdict] = await self.encodings.infer([(_premise(told), statement.text)])
        if adds_a_denial or is_borrowed:
            return verdict.entailment < _SURE
        return verdict.contradiction >= _SURE

    async def _keeps(self, statements: Sequence[Statement], fact: Fact) -> bool:
        if not statements:
            return False
        text = " ".join(each.text for each in statements)
        ours, theirs = self._of_draft(text), self._of_source(fact.text)
        logic = theirs.logic | (self._of_source(fact.heading).logic & {"not"})
        if not all(self._specifics_kept(theirs, ours)):
            return False
        if "not" in logic and not ours.logic & {"not", "without", "unless"}:
            return False
        if logic & {"only", "unless", "without"} and not ours.logic & _RESTRICTIONS:
            return False
        if "?" in fact.text and "?" not in text and not ours.logic & _DOUBTS:
            return False
        is_label = fact.is_step and fact.code and (fact.heading or len(theirs.stems) == 1)
        if is_label or not theirs.stems or self._share(fact.text, text) >= _MOST_OF_ITS_WORDS:
            return True
        if self._reads_english:
            [verdict] = await self.encodings.infer([(text, fact.text)])
            return verdict.entailment >= _SURE
        return await self._cosine(text, fact.text) >= _SAME_MEANING

    def _specifics_kept(self, fact: Terms, draft: Terms) -> Iterator[bool]:
        yield from (draft.has_quantity(each) for each in fact.quantities if not each.may_be_a_word)
        yield from (draft.has_literal(span.of(fact.text)) for span in fact.literals)
        if not self.translates:
            names = (words_of(span.of(fact.text)) for span in fact.names)
            spelt_out = {initials(span.of(draft.text)) for span in draft.names}
            yield from (any(draft.has_word(w) or w in spelt_out for w in words) for words in names)

    async def _is_supported(
        self, statement: Statement, told: Sequence[Fact], facts: Sequence[Fact], is_strict: bool
    ) -> bool:
        # What a command does is beyond the entailment model.
        if statement.is_code or statement.is_heading or any(f.code or f.details for f in told):
            return True
        premise = _premise(told or facts)
        new = self._of_draft(BLANK.sub("", statement.text)).stems - self._of_source(premise).stems
        if not is_strict:
            new -= self._of_draft(self.own_text).stems
        if len(new) <= (0 if is_strict else _FEW_NEW_WORDS * len(told)):
            return True
        if not facts:
            return False
        if self._reads_english:
            [verdict] = await self.encodings.infer([(premise, statement.text)])
            return verdict.entailment >= _LIKELY
        return await self._cosine(premise, statement.text) >= _SAME_MEANING

    @property
    def translates(self) -> bool:
        return self.language is not self.source_language

    @property
    def _reads_english(self) -> bool:
        """The entailment model knows no other language."""
        return self.language.name == self.source_language.name == "English"

    def _share(self, part: str, whole: str) -> float:
        """Of one text's words and numbers, the share that another has."""
        ours, theirs = self._of_source(part), self._of_source(whole)
        found = len(ours.stems & theirs.stems) + sum(map(theirs.has_quantity, ours.quantities))
        return found / max(1, len(ours.stems) + len(ours.quantities))

    async def _cosine(self, one: str, other: str) -> float:
        vectors = await self.encodings.embed([one, other])
        return float(vectors[one] @ vectors[other]) if {one, other} <= vectors.keys() else 0.0

    def _of_draft(self, text: str) -> Terms:
        return terms_of(text, self.language)

    def _of_source(self, text: str) -> Terms:
        return terms_of(text, self.source_language)


def _kind_of_literal(literal: str) -> str:
    if literal.startswith(("`", "-")):
        return "command"
    return "address" if "@" in literal or "/" in literal else "name"


def _premise(facts: Sequence[Fact]) -> str:
    return " ".join(f"{fact.in_context.rstrip('.')}." for fact in facts)
