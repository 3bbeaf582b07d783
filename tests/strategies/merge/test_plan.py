"""The model's part, its failures, bad input, and what the user can look up afterwards."""

import re
from dataclasses import replace

import pytest

from tests.fakes import scripted_tools
from tests.strategies.merge.helpers import fates, liar, merged, sceptic
from thoughtls.strategies import limits
from thoughtls.strategies.budget import Usage
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.merge import plan
from thoughtls.strategies.merge.render import Rendering
from thoughtls.strategies.model import Reply

NARROWER = ("Send written notice of each repair.", "Send notice of each repair.")
OVERLAPPING = (
    "The caretaker checks the boiler, the lift, the roof and the gutters.",
    "The caretaker checks the boiler, the lift, the roof and the alarms.",
)
COMBINED = "The caretaker checks the boiler, the lift, the roof, the gutters and the alarms."


class KindredEmbedder:
    """Single words are all alike, so that the model is asked about them."""

    def __init__(self, inner):
        self.inner = inner

    async def embed(self, texts):
        return await self.inner.embed([text if " " in text else "word" for text in texts])


def with_kindred_words(script):
    tools = scripted_tools(script)
    return replace(tools, encoders=KindredEmbedder(tools.encoders))


def drafting(*drafts):
    replies = list(drafts)
    return lambda request: replies.pop(0) if request.max_tokens > 4 else "No"


def test_clauses_without_a_counterpart_cost_no_call():
    tools = scripted_tools(sceptic)
    assert merged("Cats purr.", "Rivers run downhill.", tools=tools).complete
    assert tools.model.requests == []


@pytest.mark.parametrize(
    ("script", "folds"), [(liar, True), (sceptic, False), (lambda _: "Yes", False)]
)
def test_a_rewording_folds_only_for_a_model_that_knows_its_words(script, folds):
    one = "Guests must tidy the shared kitchen daily."
    result = merged(one, one.replace("tidy", "clean"), tools=with_kindred_words(script))
    assert ("folded" in fates(result)) == folds


def test_code_weaves_what_each_side_only_adds():
    tools = scripted_tools(sceptic)
    result = merged(
        "The caretaker checks the boiler, the lift and the roof of the house.",
        "The caretaker checks the boiler and the roof of the house and oils the gate.",
        tools=tools,
    )
    assert result.text == (
        "The caretaker checks the boiler, the lift and the roof of the house and oils the gate.\n"
    )
    assert all(request.max_tokens <= 4 for request in tools.model.requests)


def test_the_valid_one_of_two_drafts_wins():
    result = merged(*OVERLAPPING, script=drafting(OVERLAPPING[0], COMBINED))
    assert result.text == COMBINED + "\n"
    assert [(each.fate, each.into) for each in result.clauses] == [
        ("folded", "a.md:1 + b.md:1")
    ] * 2


def test_the_better_draft_is_refined_against_what_it_lacks():
    tools = scripted_tools(drafting("Nonsense.", OVERLAPPING[0], COMBINED))
    result = merged(*OVERLAPPING, tools=tools)
    assert result.text == COMBINED + "\n"
    assert tools.model.requests[-1].messages[-1].content.endswith("alarms")
    assert re.search(r'"refine, score [\d.]+, valid"', result.report(Usage()))


@pytest.mark.parametrize(
    "draft",
    [
        COMBINED.replace("checks", "never checks"),
        COMBINED.replace("checks", "may check"),
        COMBINED.replace("alarms", "alarms weekly"),
        COMBINED.replace("the alarms", "![the alarms](x)"),
        "Sure! " + COMBINED,
        Reply(COMBINED, complete=False),
    ],
)
def test_without_a_valid_draft_the_sources_stay(draft):
    result = merged(*OVERLAPPING, script=drafting(draft, draft, draft))
    assert result.text == " ".join(OVERLAPPING) + "\n"


def test_a_remote_model_can_flag_what_no_guard_sees():
    texts = "Staff lock the front door of the shop.", "Staff prop open the front door of the shop."
    result = merged(*texts, script=lambda r: "Yes" if r.label == "merge contradict" else "No")
    assert fates(result) == ["conflict", "conflict"]


def test_a_local_model_is_held_to_an_allowance():
    def steps(extra):
        return "\n".join(f"- Send {extra}notice of repair r{n} to desk d{n}." for n in range(300))

    tools = scripted_tools(sceptic, compute_bound=True)
    assert merged(steps("written "), steps(""), tools=tools).complete
    assert 0 < len(tools.model.requests) < 150


def test_a_failing_model_leaves_a_whole_merge():
    def fail(request):
        raise ModelError("The server is down.")

    result = merged(NARROWER[0] + " The fee is $5.", NARROWER[1] + " The fee is $9.", script=fail)
    assert result.problems == ["The server is down."]
    assert fates(result) == ["kept", "conflict", "kept", "conflict"]


def test_a_failing_embedder_leaves_a_whole_merge():
    class Broken:
        async def embed(self, texts):
            raise ModelError("No embedder.")

    tools = replace(scripted_tools(sceptic), encoders=Broken())
    result = merged("## A\nOne.\n## B\nTwo.", "## B\nTwo.\n## C\nThree.", "Four.", tools=tools)
    assert result.problems == ["No embedder."]
    assert [result.text.count(word) for word in ("One", "Two", "Three", "Four")] == [1] * 4


def test_a_text_that_fails_the_audit_is_never_shown(monkeypatch):
    render = plan.render
    monkeypatch.setattr(plan, "render", lambda *given: Rendering("Cats.", render(*given).written))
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
    report = merged("See ![x](http://example.com/x) | <b>.", "Go.").report(Usage(calls=2))
    assert r"| a.md | 1 | kept |  | See !\[x\](http://example.com/x) \| \<b\>. |" in report
    assert "Cost: 2 calls" in report
    assert "```mermaid\nflowchart LR" in report
