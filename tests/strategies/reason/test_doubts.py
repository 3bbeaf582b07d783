import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.strategies.reason.test_reason import LOCAL, SUM, replying
from thoughtls.strategies.reason import Question, reason
from thoughtls.strategies.reason.doubts import doubts
from thoughtls.strategies.reason.reading import read

RIGHT = " it holds 6*7=42.\nThat leaves 42-2=40.\n#### 40"
FORGETFUL = " it holds 6*7=42.\n#### 42"


def found(question, reply):
    reading = read(reply)
    return list(doubts(question, reading.steps, reading.answer))


@pytest.mark.parametrize(
    ("question", "reply", "doubt"),
    [
        (SUM, FORGETFUL, "the steps never use 2"),
        (SUM, "6*7=42.\n7-2=5.\n#### 5", "42 is worked out and then dropped"),
        (SUM, "6*7=42.\n42-2=40.\n#### 50", "no step arrives at it"),
        (SUM, "6*7=42.\n2-42=-40.\n#### 40", "a step goes below zero"),
        (SUM, "6+7=13.\n13/2=6.5.\n#### 6.5", "a count should be a whole number"),
        (
            "Wie viele Eier sind 7 halbiert?",
            "7/2=3,5\n#### 3,5",
            "a count should be a whole number",
        ),
    ],
)
def test_steps_that_went_astray(question, reply, doubt):
    assert found(question, reply) == [doubt]


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (SUM, RIGHT),
        ("A $1,200 bike is 25% off. What does it cost?", "1200*0.75=900.\n#### $900"),
        ("A $.50 fee goes up 10%. What is it now?", "0.5*1.1=0.55.\n#### 0.55"),
        ("Ein Rad kostet 1.200 € und 2,5 € Porto. Wie viel?", "1200+2.5=1202.5.\n#### 1202,5"),
        ("On the 30th, 3 jobs use 2 GB each on x86. How much?", "3*2=6.\n#### 6 GB"),
        ("How many boxes of 12 hold 40 eggs?", "40/12=3.3333.\n#### 4"),
        ("How many hours does it take to go 10 km at 4 km/h?", "10/4=2.5.\n#### 2.5"),
        ("How many GB are 3 files of 0.5 GB?", "3*0.5=1.5.\n#### 1.5"),
        ("It is 3 degrees and cools by 5. How cold is it?", "3-5=-2.\n#### -2"),
        ("Is 3 times 4 more than 2 times 5?", "3*4=12.\n2*5=10.\n#### Yes"),
        ("What do 3 at $4 and 2 at $5 cost, each?", "3*4=12.\n2*5=10.\n#### 12 and 10"),
    ],
)
def test_sound_steps_raise_no_doubt(question, reply):
    assert found(question, reply) == []


@given(*[st.text("0123456789.,=-$% \n٣x", max_size=30)] * 3)
def test_any_text_can_be_examined(question, steps, answer):
    assert len(list(doubts(question, steps.splitlines(), answer))) <= 5


@pytest.mark.anyio
async def test_the_user_is_told_of_a_doubt():
    answer = await reason(Question(SUM), replying(FORGETFUL, **LOCAL))
    assert "Check this answer: the steps never use 2." in answer.text


@pytest.mark.anyio
async def test_an_answer_forced_by_the_step_limit_says_so():
    steps = "6*7=42.\n42-2=40.\n" + "".join(f"Note {letter}.\n" for letter in "abcd")
    answer = await reason(Question(SUM), replying(f"{steps}#### 40", **LOCAL))
    assert "may need more steps" in answer.text


@pytest.mark.anyio
async def test_a_follow_up_may_lean_on_earlier_steps():
    tools = replying(RIGHT, "42-5=37.\n#### 37", **LOCAL)
    first = await reason(Question(SUM), tools)
    second = await reason(Question("And if 5 break, not 2?", thread=first.thread), tools)
    assert "Check" not in second.text


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("replies", "note"),
    [
        ([RIGHT, RIGHT], "2 of 2 sketches agree"),
        ([FORGETFUL, RIGHT, RIGHT], "2 of 3 sketches agree"),
        ([FORGETFUL, FORGETFUL, RIGHT], "Chosen from 3 sketches, as the others raise more doubts"),
    ],
)
async def test_a_doubt_weakens_a_vote(replies, note):
    tools = replying(*replies, **LOCAL)
    answer = await reason(Question(SUM, depth="vote"), tools)
    assert (answer.answer, len(tools.model.requests)) == ("40", len(replies))
    assert note in answer.text


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("question", "start"), [(SUM, ("Since", 0)), ("Wie viel ist das, 6 mal 7 minus 2?", ("", 0.6))]
)
async def test_a_second_vote_opens_with_other_words_only_in_english(question, start):
    tools = replying(RIGHT, RIGHT, **LOCAL)
    await reason(Question(question, depth="vote"), tools)
    assert (tools.model.requests[1].prefill, tools.model.requests[1].temperature) == start


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("replies", "result", "note"),
    [
        ([RIGHT], "40", "The checks found no fault"),
        ([FORGETFUL, RIGHT], "40", "Working it out in full changed the answer"),
        ([FORGETFUL, ""], "42", "never use 2. Working it out in full gave nothing valid"),
    ],
)
async def test_refine_works_in_full_only_when_in_doubt(replies, result, note):
    tools = replying(*replies, **LOCAL)
    answer = await reason(Question(SUM, depth="refine"), tools)
    assert (answer.answer, len(tools.model.requests)) == (result, len(replies))
    assert note in answer.text
    assert all(request.grammar is None for request in tools.model.requests[1:])


@pytest.mark.anyio
@pytest.mark.parametrize("response", [FORGETFUL, f"Others replied:\n{RIGHT}"])
async def test_a_debater_keeps_its_sketch_rather_than_take_a_worse_one(response):
    tools = replying(RIGHT, RIGHT, FORGETFUL, *[response] * 6, **LOCAL)
    answer = await reason(Question(SUM, depth="debate"), tools)
    assert answer.answer == "40"
    assert "Others" not in answer.text
