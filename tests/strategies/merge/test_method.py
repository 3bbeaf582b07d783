"""The plan for a topic, the models' failures, bad input, and what can be looked up afterwards."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.fakes import WordEncoders, scripted_tools
from tests.strategies.merge.helpers import fates, merged
from thoughtls.strategies import limits
from thoughtls.strategies.budget import Usage
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.merge.write.moving import Mover
from thoughtls.strategies.merge.write.report import report
from thoughtls.strategies.model import Reply

OVERLAPPING = (
    "The caretaker checks the boiler, the lift and the gutters of the house.",
    "Alarms of the house, its boiler and its lift the caretaker checks.",
)
COMBINED = "The caretaker checks the boiler, the lift, its alarms and the gutters of the house."
OPPOSED = "Staff lock the front door of the shop.", "The front door of the shop staff prop open."


def drafting(*drafts):
    replies = list(drafts)
    return scripted_tools(lambda _: replies.pop(0))


class Contradicting(WordEncoders):
    async def entail(self, pairs):
        return np.tile(np.array([1, 0, 0], np.float32), (len(pairs), 1))


def doubting(script, **abilities):
    return replace(scripted_tools(script, **abilities), encoders=Contradicting())


def test_at_quick_the_model_drafts_once():
    assert merged(*OVERLAPPING, tools=drafting(COMBINED)).text == COMBINED


def test_the_fuller_sentence_takes_the_place_of_one_that_it_covers():
    fuller = (
        "Of the house, the gutters and the lift and the boiler the caretaker checks each spring."
    )
    result = merged(OVERLAPPING[0], fuller)
    assert (result.text, result.clauses[0].into) == (fuller, "b.md:1")


def test_the_best_of_several_drafts_replaces_both_sentences():
    result = merged(*OVERLAPPING, tools=drafting(OVERLAPPING[0], COMBINED, "No."), depth="graph")
    assert (result.text, result.rewordings) == (COMBINED, 1)
    assert [(e.fate, e.into) for e in result.clauses] == [("folded", "a.md:1 + b.md:1")] * 2
    operations = re.findall(r'\["([a-z]+)', result.graph)
    assert (operations.count("draft"), operations[-2:]) == (3, ["aggregate", "patch"])


def test_the_best_draft_is_refined_against_what_it_lacks():
    tools = drafting("Nonsense.", OVERLAPPING[0], "No.", COMBINED)
    result = merged(*OVERLAPPING, tools=tools, depth="graph")
    assert result.text == COMBINED
    assert tools.model.requests[-1].messages[-1].content.endswith("alarms")
    assert re.search(r'"refine, score [\d.]+, valid"', report(result, Usage()))


@pytest.mark.parametrize(
    "draft",
    [
        COMBINED.replace("checks", "never checks"),
        COMBINED.replace("checks", "may check"),
        COMBINED.replace("alarms", "alarms weekly"),
        COMBINED.replace(" and the gutters", ""),
        COMBINED.replace("its alarms", "![its alarms](house)"),
        "Sure! " + COMBINED,
        Reply(COMBINED, complete=False),
    ],
)
def test_without_a_valid_draft_the_sources_stay(draft):
    result = merged(*OVERLAPPING, tools=drafting(*[draft] * 4), depth="graph")
    assert result.text == "\n\n".join(OVERLAPPING)


@pytest.mark.parametrize(("answer", "fate"), [("Yes", "conflict"), ("No", "kept")])
@pytest.mark.parametrize("is_slow", [True, False])
def test_two_models_together_flag_what_no_value_shows(answer, fate, is_slow):
    result = merged(*OPPOSED, tools=doubting(lambda _: answer, compute_bound=is_slow))
    assert fates(result) == [fate, fate]


def test_a_small_model_is_not_called_at_quick():
    tools = doubting(lambda _: "Yes", small=True)
    for texts in (OPPOSED, OVERLAPPING):
        assert (fates(merged(*texts, tools=tools)), tools.model.requests) == (["kept", "kept"], [])


def test_a_local_model_is_held_to_an_allowance():
    def word(number):
        return "".join("bdfgklmnpr"[int(digit)] for digit in str(number))

    ours, theirs = (
        "\n".join(
            "- " + each.replace("front", f"f{word(n)}").replace("shop", f"s{word(n)}")
            for n in range(300)
        )
        for each in OPPOSED
    )
    tools = doubting(lambda _: "No", compute_bound=True)
    assert merged(ours, theirs, tools=tools).complete
    assert 0 < len(tools.model.requests) < 150


def test_a_failing_model_leaves_a_whole_merge():
    def fail(request):
        raise ModelError("The server is down.")

    result = merged(
        OPPOSED[0] + " The fee is $5.", OPPOSED[1] + " The fee is $9.", tools=doubting(fail)
    )
    assert result.problems == ["The server is down."]
    assert fates(result) == ["kept", "conflict", "kept", "conflict"]


def test_failing_encoders_leave_a_whole_merge():
    class Broken:
        async def embed(self, texts):
            raise ModelError("No embedder.")

    tools = replace(drafting(), encoders=Broken())
    result = merged("## A\nOne.\n## B\nTwo.", "## B\nTwo.\n## C\nThree.", "Four.", tools=tools)
    assert result.problems == ["No embedder."]
    assert [result.text.count(word) for word in ("One", "Two", "Three", "Four")] == [1] * 4


def test_a_text_that_fails_the_audit_is_never_shown(monkeypatch):
    excerpt = Mover.excerpt
    monkeypatch.setattr(
        Mover, "excerpt", lambda mover, span: excerpt(mover, span._replace(end=span.end - 6))
    )
    result = merged("Cats.", "Dogs bark.")
    assert result.text == "Cats.\n\nDogs bark."
    assert "b.md:1" in result.problems[0]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["One."], "only a.md"),
        (["One.", " \n\t"], "b.md is empty"),
        (["One.", "word " * limits.MERGE_WORDS], "b.md takes the merge past"),
        (["字" * 5 * limits.MERGE_WORDS, "One."], "a.md takes the merge past"),
        (["One."] * (limits.MERGE_SOURCES + 1), "limit of 50 documents"),
    ],
)
def test_bad_input_is_refused_by_name(texts, message):
    with pytest.raises(InputError, match=message):
        merged(*texts)


def test_provenance_finds_a_clause_and_restores_what_was_folded():
    result = merged("- Be kind. The term is two years.\n", "Go.\n\nThe term is 24 months.\n")
    for line in ("- Be kind. The term is two years.", "1. Edited! The term is two years. More."):
        found = result.provenance(line, line.index("years"))
        assert line[found.start : found.end] == "The term is two years."
        assert [(each.source, each.line) for each in found.clauses] == [("a.md", 1), ("b.md", 3)]
        assert found.restorable == [(found.clauses[1], " The term is 24 months.")]
    assert result.provenance("- Be kind. The term is two years.", 0) is None
    assert result.provenance("Something that the user typed.", 4) is None


def test_the_report_holds_source_text_as_text():
    text = report(merged("See ![x](http://example.com/x) | <b>.", "Go."), Usage(calls=2))
    assert r"| a.md | 1 | kept |  | See !\[x\](http://example.com/x) \| \<b\>. |" in text
    assert "Cost: 2 calls" in text
    assert "```mermaid\nflowchart LR" in text
