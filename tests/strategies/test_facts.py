"""Drafting from sources, with models that get things wrong."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import WordEncoders
from tests.scripts import helpful, is_skeleton
from tests.strategies.test_expand import drafted
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.tools import Source


class Credulous(WordEncoders):
    """Finds everything entailed, which leaves the guards on their own."""

    async def entail(self, pairs):
        return np.tile(np.array([0, 1, 0], np.float32), (len(pairs), 1))


class Declined:
    downloaded = False

    async def embed(self, texts):
        raise ModelError("It was not downloaded.")

    entail = embed


def notes_in(call):
    return re.findall(r"(?m)^- (.*)", call.last.partition("Notes:")[2])


def faithful(call):
    if call.request.label.startswith("facts"):
        return "".join(f"- {note[0].upper()}{note[1:]}.\n" for note in notes_in(call))
    return helpful(call)


def from_notes(notes, first=None, again="", *, name="notes.md", document="", small=True, **options):
    def script(call):
        replies = {"facts": first, "facts again": again}
        return faithful(call) if first is None else replies.get(call.request.label, helpful(call))

    options = {"script": script, "topic": "" if document else "Policy"} | options
    abilities = {"small": small} | options.pop("abilities", {})
    return drafted(document, sources=[Source(name, notes)], abilities=abilities, **options)


def body(result):
    return result.text.split("\n\n", 2)[2].strip()


@pytest.mark.parametrize(
    ("note", "sentence"),
    [
        ("logs kept 7 yrs", "Logs are kept for seven years."),
        ("reply in 48h", "We reply in 48 hours."),
        ("no deploys Fri after 15:00", "There are no deploys on Friday after 3 pm."),
        ("budget 5k", "The budget is $5,000."),
        ("ask the DPO", "Ask the Data Protection Officer."),
        ("uploads max 5 MB", "Uploads must not exceed 5 MB."),
        ("guests can't print", "Guests cannot print."),
    ],
)
def test_a_faithful_rewording_stays(note, sentence):
    result = from_notes(f"- {note}\n", f"- {sentence}", encoders=Credulous())
    assert (body(result), result.draft.unused) == (sentence, [])


@pytest.mark.parametrize(
    ("note", "sentence"),
    [
        ("logs kept 30 days", "Logs are kept for 60 days."),
        ("logs kept 30 days", "Logs are kept for 30 months."),
        ("logs kept 30 days", "Logs are kept for some days."),
        ("logs kept 30 days", "Logs are kept for 30 days in Splunk."),
        ("logs 30 days, mail 90 days", "Logs stay 90 days, and mail stays 30 days."),
        ("the p95 is slow today", "The page 95 is slow today."),
        ("desks are shared? ask around", "Desks are shared, so ask around."),
        ("logs kept 30 days", "Logs are kept 30 days 동안."),
        ("guests may not print", "Guests may print."),
        ("guests print only in colour", "Guests print in colour."),
        ("pay before the trip", "Pay after the trip."),
        ("keys go to Omar at night", "Keys go to someone at night."),
        ("then run `make all` here", "Then run `make` here."),
        ("Gäste dürfen nicht auf dem Hof parken", "Gäste dürfen auf dem Hof parken."),
    ],
)
def test_a_changed_fact_gives_way_to_its_sources_words(note, sentence):
    topic = "Regeln für den Hof" if "Hof" in note else "Policy"
    result = from_notes(
        f"- {note}\n", f"- {sentence}", f"- {sentence}", encoders=Credulous(), topic=topic
    )
    assert body(result) == f"{note[0].upper()}{note[1:]}."


def test_numbers_cannot_change_places_between_facts():
    swapped = "- Logs are kept 90 days.\n- Mail is kept 30 days."
    result = from_notes("- logs 30 days\n- mail 90 days\n", swapped, encoders=Credulous())
    assert body(result) == "Logs 30 days. Mail 90 days."


def test_a_small_model_is_not_asked_to_copy_finished_sentences():
    finished = "Logs are deleted after 30 days."
    result = from_notes(
        f"- {finished}\n- mail 90 days\n", "- Mail lasts 90 days.", encoders=Credulous()
    )
    assert body(result) == f"{finished} Mail lasts 90 days."
    assert finished not in result.requests[-1].messages[-1].content


def test_a_small_model_may_not_say_more_than_a_note():
    padded = "- Policy paper copies are shredded.\n- Auditors visit every site."
    assert body(from_notes("- paper is shredded\n", padded)) == "Paper is shredded."


def test_a_name_cannot_move_to_another_fact():
    moved = "- Keys go to Omar.\n- Mail is sorted daily by Omar."
    result = from_notes("- keys go to Omar\n- mail sorted daily\n", moved)
    assert body(result) == "Keys go to Omar. Mail sorted daily."


def test_a_made_up_command_or_address_becomes_a_blank():
    reply = "Logs last 30 days. Mail it@example.com, or run `wipe`:\n\n```sh\nwipe --all\n```"
    result = from_notes("- logs 30 days\n", reply, document="## Logs\n## B\nText.", small=False)
    assert "Mail [address], or run [command]:\n\n[command]\n" in result.text


def test_an_added_denial_is_not_believed():
    assert (
        body(from_notes("- guests may print\n", "- Guests may not print.")) == "Guests may print."
    )


def test_a_lost_fact_is_asked_for_once_and_goes_in_its_place():
    notes = "- logs 30 days\n- mail 90 days\n- desks are shared\n"
    first = "- Logs last 30 days.\n- Desks are shared."
    result = from_notes(notes, first, "- Mail lasts 90 days.", encoders=Credulous())
    assert body(result) == "Logs last 30 days. Mail lasts 90 days. Desks are shared."
    assert result.requests[-1].messages[-1].content.count("\n- ") == 1


def test_what_is_made_up_becomes_a_blank_or_is_listed():
    reply = "Logs last 30 days. Auditors visit every site within 48 hours, says Jane Roe."
    result = from_notes("- logs 30 days\n", reply, document="## Logs\n## B\nText.", small=False)
    made_up = "Auditors visit every site within [period], says [name]."
    assert f"Logs last 30 days. {made_up}" in result.text
    assert result.draft.unsupported == [made_up]


def test_each_section_gets_only_its_own_facts():
    notes = "- laptops last 4 years\n- phones last 2 years\n- travel is by train\n"
    document = "## Laptops\n\n## Phones\n\n## Travel\n\nWritten.\n"
    result = from_notes(notes, document=document)
    assert "## Laptops\n\nLaptops last 4 years.\n\n## Phones\n\nPhones last 2 years." in result.text
    assert "phones" not in result.requests[0].messages[-1].content
    assert result.draft.unused == ["travel is by train"]


@pytest.mark.parametrize("revise", ["redo", "deepen"])
def test_a_revised_section_gains_the_facts_that_it_lacks_and_loses_none(revise):
    document = "## Logs\n\nOur logs‸ last 30 days.\n\nAsk first.\n"
    result = from_notes(
        "- logs last 30 days\n- logs are private\n", document=document, revise=revise
    )
    assert [result.text.count(each) for each in ("30 days", "private", "Ask first")] == [1, 1, 1]
    assert not result.draft.unused


def test_a_capable_model_plans_the_sections_and_may_leave_a_note_out():
    def script(call):
        return "- Mail: 3\n- Logs: 1, 4" if is_skeleton(call) else faithful(call)

    notes = "- logs 30 days\n- pizza was cold\n- mail 90 days\n- audits yearly\n"
    result = from_notes(notes, script=script, small=False)
    assert re.findall(r"## (.*)", result.text) == ["Mail", "Logs"]
    assert result.draft.unused == ["pizza was cold"]


def test_commands_and_tables_are_carried_as_written():
    script = "# Build it\nmake  all\n\nfor f in *; do\n  gzip $f\ndone\n"
    result = from_notes(script, "- Build it.\n- Compress each file.", name="a.sh")
    assert body(result) == (
        "1. Build it: `make  all`\n2. Compress each file:\n"
        "   ```\n   for f in *; do\n     gzip $f\n   done\n   ```"
    )
    table = "| Plan | Price |\n|---|---|\n| Team | $15 |"
    assert body(from_notes(table)) == table


def test_a_workflows_named_steps_become_a_checklist_as_they_are():
    workflow = "jobs:\n  ship:\n    steps:\n      - {name: Test it, run: make test}\n"
    result = from_notes(workflow, "- Deploy it.", name="ci.yml", checklist=True)
    assert (body(result), result.requests) == ("- [ ] Test it: `make test`", [])


def test_a_source_far_longer_than_the_window_gives_what_is_on_the_topic():
    filler = [f"- desk {n} stands by window {n} today" for n in range(3000)]
    notes = "\n".join([*filler[:2000], "- badges expire after 90 days", *filler[2000:]])
    result = from_notes(notes, topic="Badges", abilities={"context_tokens": 2000})
    assert (body(result), len(result.draft.unused)) == ("Badges expire after 90 days.", 3000)


def test_a_piece_in_one_voice_is_checked_but_not_added_to():
    def script(call):
        return "Dear all, logs last 30 days. Call 555 0100."

    result = from_notes("- logs 30 days\n- mail 90 days\n", script=script, route="direct")
    assert result.text == "Dear all, logs last 30 days. Call [number] [number].\n"
    assert result.draft.unused == ["mail 90 days"]


def test_polish_cannot_lose_a_fact():
    def script(call):
        return "Logs last a while." if "Rewrite it" in call.last else faithful(call)

    assert (
        body(from_notes("- logs last 30 days\n", script=script, polish=True))
        == "Logs last 30 days."
    )


def test_without_the_encoders_the_facts_are_still_kept():
    notes = "".join(f"- rule {n} holds\n" for n in range(3, 15))
    result = from_notes(notes, "- Nothing.", encoders=Declined())
    assert all(f"Rule {n} holds." in result.text for n in range(3, 15))
    assert "not downloaded" in result.draft.remarks[0]


def test_a_source_with_no_text_is_refused():
    with pytest.raises(InputError, match=r"no text to take facts from in notes\.md"):
        from_notes("\n---\n")


REPLIES = [
    "",
    "- Logs last 30 days.",
    "Mail is kept 7 days.",
    "- No.",
    "```\nrm x\n```",
    "## H",
    "1.",
]


@given(
    *[st.lists(st.sampled_from(REPLIES) | st.text(max_size=8)).map("\n".join)] * 2, st.booleans()
)
def test_whatever_the_replies_each_fact_is_there_and_no_other_period(first, again, checklist):
    text = from_notes("- logs 30 days\n- mail 90 days\n", first, again, checklist=checklist).text
    assert re.search("Logs (last )?30 days", text)
    assert "Mail 90 days" in text
    assert "7 days" not in text
    assert "rm x" not in text


class Suspicious(WordEncoders):
    async def entail(self, pairs):
        return np.tile(np.array([1, 0, 0], np.float32), (len(pairs), 1))


def test_the_entailment_model_finds_roles_that_changed_places():
    result = from_notes("- buyers pay sellers\n", "- Sellers pay buyers.", encoders=Suspicious())
    assert body(result) == "Buyers pay sellers."


DESIGN = "## Decision\n\nThe queue is SQS.\n\n## Broker\n"


@pytest.mark.parametrize(
    ("rewrite", "text"),
    [("The queue is SQS too.", None), ("The queue is Kafka. It is fast.", "It is fast.")],
)
def test_the_users_decision_wins(rewrite, text):
    def script(call):
        return rewrite if call.request.label.startswith("agree") else "The queue is RabbitMQ."

    assert drafted(DESIGN, script, encoders=Suspicious()).text == f"{DESIGN}\n{text or rewrite}\n"


def test_a_section_that_contradicts_another_is_listed():
    def script(call):
        days = 30 if '"A"' in call.last else 60
        return f"Logs are kept for {days} days."

    result = drafted("## A\n## B\n", script, encoders=Suspicious())
    assert result.draft.unsupported == ["Logs are kept for 60 days."]


def test_a_draft_without_sources_starts_no_download():
    class Absent:
        downloaded = False

    assert "RabbitMQ" in drafted(DESIGN, lambda _: "The queue is RabbitMQ.", encoders=Absent()).text
