"""What is the user's to decide: keeps a draft from contradicting that, or from deciding it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from thoughtls.strategies.expand.facts.statements import joined, read_statements, replaced
from thoughtls.strategies.expand.facts.terms import Terms, blanked_out, terms_of, words_of
from thoughtls.strategies.model import Encoders
from thoughtls.strategies.tasks import in_thread
from thoughtls.strategies.text.languages import language_named

_SHORTEST_DECISION = 2
_MOST_DECISIONS = 60
_MOST_SUSPECTS = 2000
_MOST_JUDGED = 40
_SAME_SUBJECT = 0.4
"""The entailment model finds a contradiction in most unrelated sentences that name two things."""
_CONTRADICTS = 0.9
_NEAR_COPY = 0.6


@dataclass(frozen=True)
class Contradiction:
    section: int
    sentence: str
    other: str
    """The user's decision, or a sentence of an earlier section."""
    is_of_a_decision: bool


def decisions_in(own_text: str, language: str | None) -> list[str]:
    """The user's sentences and points that name something, give a number or rule something out."""
    found = []
    for statement in read_statements(own_text):
        text = statement.text
        is_title = text.istitle() and not any(map(str.isdigit, text))
        if not (statement.is_code or is_title) and len(text.split()) >= _SHORTEST_DECISION:
            terms = terms_of(text, language_named(language or "English"))
            if terms.names or terms.quantities or "not" in terms.logic:
                found.append(text)
        if len(found) == _MOST_DECISIONS:
            break
    return found


def with_blanks_for_amounts(text: str, own_text: str, language: str) -> str:
    """A deadline or a price that a model thought of would pass for the user's."""
    given = terms_of(own_text, language_named(language))

    def blanked(sentence: str) -> str:
        quantities = terms_of(sentence, language_named(language)).quantities
        chosen = [each for each in quantities if each.kind != "number"]
        return blanked_out(
            sentence, [(q.span, q.kind) for q in chosen if not given.has_quantity(q)]
        )

    statements = read_statements(text)
    texts = [[each.text if each.is_code else blanked(each.text)] for each in statements]
    return joined(replaced(statements, texts))


async def contradictions(
    sections: Mapping[int, str], decisions: Sequence[str], encoders: Encoders
) -> list[Contradiction]:
    """Of English text. Words pick the suspects, so that most drafts load no further model."""
    suspects = await in_thread(_suspects, sections, decisions)
    if not suspects:
        return []
    # It imports NumPy, which a draft without suspects need not wait for.
    from thoughtls.strategies.encodings import Encodings

    encodings = Encodings(encoders)
    vectors = await encodings.embed(
        text for each in suspects for text in (each.sentence, each.other)
    )
    if encodings.failures:
        return []
    likeness = {each: float(vectors[each.sentence] @ vectors[each.other]) for each in suspects}
    near = [each for each in suspects if likeness[each] >= _SAME_SUBJECT]
    near = sorted(near, key=lambda each: -likeness[each])[:_MOST_JUDGED]
    verdicts = await encodings.infer([(each.other, each.sentence) for each in near])
    return [each for each, v in zip(near, verdicts, strict=True) if v.contradiction >= _CONTRADICTS]


def without_sentences(text: str, unwanted: Sequence[str]) -> str:
    statements = read_statements(text)
    return joined(replaced(statements, [[s.text] * (s.text not in unwanted) for s in statements]))


def _suspects(sections: Mapping[int, str], decisions: Sequence[str]) -> list[Contradiction]:
    sentences = [
        (index, each.text, set(words_of(each.text)))
        for index, text in sorted(sections.items())
        for each in read_statements(text)
        if not each.is_code
    ]
    decided = _terms(" ".join(decisions)) if decisions else None
    found = [
        Contradiction(index, sentence, decision, True)
        for index, sentence, _ in sentences
        for decision in decisions
        if decided and any(_departures(_terms(sentence), _terms(decision), decided))
    ]
    for (one, earlier, theirs), (other, later, ours) in combinations(sentences, 2):
        if one != other and len(ours & theirs) >= _NEAR_COPY * len(ours | theirs) > 0:
            first, second = _terms(earlier), _terms(later)
            if _plain_stems(first) == _plain_stems(second) and any(
                _departures(second, first, first)
            ):
                found.append(Contradiction(other, later, earlier, False))
    return found[:_MOST_SUSPECTS]


def _departures(sentence: Terms, decision: Terms, decided: Terms) -> Iterator[bool]:
    """Whether it has a name, a number or a denial in place of the decision's."""
    shared = len(sentence.stems & decision.stems)
    names = [span.of(sentence.text) for span in sentence.names] + sentence.text.split()[:1] * bool(
        shared
    )
    if decision.names and not any(sentence.has_name(s.of(decision.text)) for s in decision.names):
        yield any(not decided.has_name(name) for name in names)
    if decision.quantities and shared > 1:
        yield any(not decided.has_quantity(each) for each in sentence.quantities)
    if 2 * shared > len(decision.stems):
        yield ("not" in sentence.logic) != ("not" in decision.logic)


def _plain_stems(terms: Terms) -> frozenset[str]:
    """Without its names and numbers: what the sentence is about."""
    spans = [*terms.names, *(each.span for each in terms.quantities)]
    return _terms(blanked_out(terms.text, [(span, "") for span in spans])).stems


def _terms(text: str) -> Terms:
    return terms_of(text, language_named("English"))
