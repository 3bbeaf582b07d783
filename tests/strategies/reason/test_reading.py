import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtls.strategies.reason.reading import read
from thoughtls.strategies.reason.render import render


@pytest.mark.parametrize(
    "ending",
    [
        "\n#### 42",
        " #### 42",
        "\n####42",
        "\r\n#### 42\r\n",
        "\n####\n42",
        "\n#### 42 ####",
        "\n#### **42**",
        "\n**#### 42**",
        "\n#### `42`.",
        "\n#### Answer: 42",
        "\n#### Final Answer\n\n42",
        "\n#### $\\boxed{42}$",
        "\n\\boxed{42}",
        "\n$$\\boxed{\\text{42}}$$",
        "\nThe answer is \\(\\boxed{42}\\).",
        "\n**Final answer:** 42",
        "\n**Answer**: 42",
        "\n**Answer: 42**",
        "\n## Answer\n42",
        "\nSo the answer is 42.",
        "\n<answer>42</answer>",
        "\nAntwort: 42",
        "\nRisposta: 42",
        "\n정답: 42",
        "\n####\n```\n42\n```",
    ],
)
def test_every_usual_marker_gives_the_same_reading(ending):
    reading = read("six sevens" + ending)
    assert (reading.steps, reading.answer) == (("six sevens",), "42")


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>#### 7</think>\n#### 42", "42"),
        ("#### 7\n</think>\n#### 42", "42"),
        ("#### 7\nNo, wait.\n#### 42", "42"),
        ("#### 42\nHope that helps!", "42"),
        ("Answer: 42\n\nBecause of six sevens.", "42"),
        ("#### Step 1\nadd\n#### Step 2\nmultiply\n\nAnswer: 42", "42"),
        ("```\nsix sevens\n#### 42\n```", "42"),
        ("42", "42"),
        ("#### The loop\nruns six times\nAnswer: 42", "42"),
        ("Answer: 42\nIf it is empty, the answer is 0.", "42"),
        ("\\boxed{{'a': {1}}}", "{'a': {1}}"),
        ("\\boxed{\\frac{1}{2}}", "1/2"),
        ("#### '####'", "'####'"),
        ("#### 'a #### b'", "'a #### b'"),
        ("#### ' x '", "' x '"),
        ("#### `a` calls `b`", "`a` calls `b`"),
        ("#### It strips <think> tags.", "It strips <think> tags."),
        ("#### Do this.\n```py\nx = 1\n#### y\n```\nBye", "Do this.\n```py\nx = 1\n#### y\n```"),
        ("#### Two faults:\n- one\n- two", "Two faults:\n- one\n- two"),
    ],
)
def test_the_answer_is_found(reply, answer):
    assert read(reply).answer == answer


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "6 * 7 = 42",
        "I do not know what the answer is.",
        "The answer is hard to tell.",
        "six sevens\n####",
        "<think>so #### 42",
        "\\boxed{42",
        "#### Step 1\nadd\n#### Step 2\nmultiply to get 42",
        "Look:\n```python\n#### 42\n```",
    ],
)
def test_an_answer_is_never_guessed(reply):
    assert read(reply).answer == ""


def test_steps_lose_their_bullets_and_keep_their_code():
    reply = "1. first\n\n* second\n```c\nint a;\n\nint b;\n```\n- 3 is odd\n#### yes\nlast"
    assert read(reply).steps == (
        "first",
        "second",
        "```c\nint a;\n\nint b;\n```",
        "3 is odd",
        "last",
    )


@given(st.lists(st.sampled_from(["####", "\\boxed{", "}", "```", "\n", "Answer:", "*", " ", "a"])))
def test_any_reply_can_be_read(pieces):
    reply = "".join(pieces)
    assert set(read(reply).answer) <= set(reply)


def test_an_answer_in_triple_backticks_on_one_line_is_no_block():
    assert read("no language\n#### ```a```").answer == "```a```"


@pytest.mark.parametrize("fence", ["```", "~~~"])
@pytest.mark.parametrize("reply", ["Use it.\n{}\n#### Done", "Use it.\n#### This one\n{}"])
def test_a_block_of_code_is_shown_as_written(fence, reply):
    block = f"{fence}html\n<img src=x>\n{fence}"
    assert f"\n{block}\n" in render(read(reply.format(block)), None)
