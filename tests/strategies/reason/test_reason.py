from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from tests.fakes import scripted_tools
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.model import Image, Reply
from thoughtls.strategies.reason import Code, Diagnostic, Question, Scope, reason
from thoughtls.strategies.reason.agreement import agree
from thoughtls.strategies.reason.calculator import slips
from thoughtls.strategies.reason.reading import read
from thoughtls.strategies.tools import Source

pytestmark = pytest.mark.anyio

TEXT = "STEP = 2\n\ndef grow(n):\n    return n + STEP\n"
FILE = Code(Source("grow.py", TEXT), start=30, end=30, link="file:///my (old)/grow.py")
CODE = Scope(FILE)
LINK = "file:///my%20%28old%29/grow.py"
SUM = "A crate holds 6 rows of 7 eggs, and 2 break. How many are left?"
GOOD_FIX = "- adds\nAnswer: Multiply.\n```python\nreturn n * STEP\n```"
BROKEN_FIX = GOOD_FIX.replace("STEP", "(STEP")
LOCAL = {
    "prefill": True,
    "grammar": True,
    "compute_bound": True,
    "small": True,
    "context_tokens": 8192,
}


def replying(*replies, **abilities):
    pending = list(replies)

    def script(request):
        reply = pending.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return scripted_tools(script, **abilities)


def last_turn(tools, call=-1):
    return tools.model.requests[call].messages[-1].content


async def test_the_answer_comes_first_then_the_steps_then_what_was_sent():
    tools = replying("`n + STEP` adds\nsee line 3, not line 99\n#### It adds two.")
    code = Scope(replace(FILE, diagnostics=[Diagnostic(4, "n is untyped")]))
    answer = await reason(Question("What is this for?", code), tools)
    assert answer.plain == "**It adds two.**\n\n- `n + STEP` adds\n- see line 3, not line 99\n"
    assert f"- see [line 3]({LINK}#L3), not line 99\n\nSent: " in answer.text
    assert (answer.answer, answer.style, answer.complete) == ("It adds two.", "draft", True)
    assert "n is untyped" in last_turn(tools)
    assert tools.progress.render() == answer.text


@pytest.mark.parametrize(
    ("question", "code", "style"),
    [
        ("Is this well named?", CODE, "draft"),
        ("Why is the result odd?", CODE, "chaining"),
        ("What does grow(3) return?", CODE, "symbolism"),
        ("Was liefert grow(3)?", CODE, "symbolism"),
        ("Can two threads call it?", CODE, "lexicon"),
        ("이 코드에 보안 문제가 있나요?", CODE, "lexicon"),
        (SUM, Scope(), "symbolism"),
        ("Ann sews 3 threads a day for 5 days. How many is that?", Scope(), "symbolism"),
        ("What changed between Postgres 15 and 16?", Scope(), "draft"),
        ("I have 3 servers and 2 databases. Which ORM should I use?", Scope(), "draft"),
        ("How many retries does it make?", CODE, "draft"),
        ("What is a monad?", Scope(), "draft"),
    ],
)
async def test_auto_routes_by_the_question(question, code, style):
    assert (await reason(Question(question, code), replying("a\n#### b"))).style == style


@pytest.mark.parametrize("style", ["draft", "chaining", "symbolism", "lexicon", "full"])
@pytest.mark.parametrize(("question", "code"), [(SUM, Scope()), ("Is it a secret?", CODE)])
@pytest.mark.parametrize("abilities", [{}, LOCAL])
async def test_only_a_styles_sound_examples_may_be_kept(style, question, code, abilities):
    tools = replying("a\n#### b", **abilities)
    await reason(Question(question, code, style), tools)
    [request] = tools.model.requests
    assert request.shared_is_public
    assert request.shared == len(request.messages) - 1
    examples = [turn.content for turn in request.messages if turn.role == "assistant"]
    assert len(examples) > 1
    assert all(read(example).answer and not list(slips(example)) for example in examples)


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("Warum ist das Ergebnis ungerade?", "German"),
        ("Perché il risultato è dispari?", "Italian"),
        ("이 함수는 무엇을 하나요?", "Korean"),
    ],
)
async def test_the_model_is_told_the_language_of_the_question(question, language):
    tools = replying("a\n#### b")
    await reason(Question(question, CODE), tools)
    assert language in last_turn(tools)


@pytest.mark.parametrize(("wants_change", "ending"), [(False, "code?"), (True, "code")])
async def test_a_small_model_is_held_to_code_only_if_a_change_is_wanted(wants_change, ending):
    tools = replying(GOOD_FIX, **LOCAL)
    await reason(Question("Is it pure?", CODE, wants_change=wants_change), tools)
    assert tools.model.requests[0].grammar.split("\n")[0].endswith(ending)


async def test_a_model_on_a_server_is_held_to_no_grammar():
    tools = replying("a\n#### b", grammar=True)
    await reason(Question(SUM), tools)
    assert tools.model.requests[0].grammar is None


async def test_an_argument_does_not_set_the_language():
    tools = replying("a\n#### b")
    await reason(Question("Give grow('der die das und').", CODE), tools)
    assert "German" not in last_turn(tools)


async def test_a_model_with_prefill_goes_on_from_the_corrected_value():
    tools = replying(
        "6 * 7 = 44 eggs\n44 - 2 = 42\n#### 42", "\n42 - 2 = 40\n#### 40", prefill=True
    )
    answer = await reason(Question(SUM), tools)
    assert tools.model.requests[1].prefill == "6 * 7 = 42"
    assert answer.text == (
        "**40**\n\n- 6 * 7 = 42\n- 42 - 2 = 40\n\nThe calculator corrected 6 * 7 from 44 to 42.\n"
    )


@pytest.mark.parametrize("repeated", ["", "count\n6 * 7 = 42\n"])
async def test_a_hosted_model_is_told_the_corrected_value(repeated):
    tools = replying("count\n6 * 7 = 44\n#### 42", repeated + "42 - 2 = 40\n#### 40")
    answer = await reason(Question(SUM), tools)
    assert "6 * 7 = 42" in last_turn(tools)
    assert answer.text.startswith("**40**\n\n- count\n- 6 * 7 = 42\n- 42 - 2 = 40\n\n")
    assert answer.complete


async def test_a_slip_that_the_model_insists_on_is_reported():
    answer = await reason(Question(SUM), scripted_tools(lambda _: "6 * 7 = 44\n#### 44"))
    assert "6 * 7 is 42, not 44" in answer.problems[0]
    assert "6 * 7 is 42, not 44" in answer.text


async def test_for_a_small_model_the_calculator_writes_the_results():
    tools = replying("It holds 6*7= 44", "So x = 42 - 2 = 38 eggs", "Answer: 40", **LOCAL)
    answer = await reason(Question(SUM), tools)
    assert answer.text == "**40**\n\n- It holds 6\\*7=42.\n- So x = 42 - 2 = 40.\n"


@pytest.mark.parametrize(("prefill", "second"), [(True, " 40"), (False, "#### 40")])
async def test_a_missing_answer_is_asked_for(prefill, second):
    answer = await reason(Question(SUM), replying("That leaves 40.", second, prefill=prefill))
    assert (answer.answer, answer.complete) == ("40", True)


@pytest.mark.parametrize("second", ["I said so.", ModelError("down")])
async def test_an_answer_that_cannot_be_found_is_reported(second):
    answer = await reason(Question(SUM), replying("That leaves 40.", second))
    assert (answer.answer, answer.complete) == ("", False)
    assert "That leaves 40." in answer.text
    assert "no final answer" in answer.text


async def test_a_reply_that_was_cut_off_is_incomplete():
    answer = await reason(Question(SUM), replying(Reply("a\n#### 4", complete=False)))
    assert "cut off" in answer.problems[0]


@pytest.mark.parametrize("reply", [ModelError("down"), ""])
@pytest.mark.parametrize("depth", ["quick", "vote", "refine", "debate", "graph"])
async def test_no_reply_at_all_is_an_error(reply, depth):
    with pytest.raises(ModelError):
        await reason(Question(SUM, depth=depth), replying(*[reply] * 20))


@pytest.mark.parametrize(("text", "cause"), [(" \n", "empty"), ("why " * 9000, "Shorten")])
async def test_an_empty_or_oversized_question_never_reaches_the_model(text, cause):
    with pytest.raises(InputError, match=cause):
        await reason(Question(text, CODE), replying(**LOCAL))


async def test_a_follow_up_repeats_the_conversation_exactly():
    tools = replying("adds\n#### It adds two.", "3+2=5\n#### 5")
    first = await reason(Question("What is this for?", CODE), tools)
    second = await reason(Question("What does it return for 3?", thread=first.thread), tools)
    before, after = (request.messages for request in tools.model.requests)
    assert after[: len(before)] == before
    assert after[len(before)].content == "adds\n#### It adds two."
    assert second.answer == "5"


async def test_a_follow_up_may_ask_for_the_full_explanation():
    tools = replying("a\n#### b", "c\n#### d")
    first = await reason(Question("What is this for?", CODE), tools)
    second = await reason(Question("Explain.", style="full", thread=first.thread), tools)
    assert second.style == "full"
    assert "return n + STEP" in tools.model.requests[1].messages[-3].content


async def test_a_reply_stays_text():
    steps = "2*3*4 in __init__ of List<T>, 3*.5*$2\n![x](http://example.com/x.png) <img src=x>"
    answer = await reason(Question("Why?", CODE), replying(f"{steps}\n#### ['*a*', '<b>']"))
    page = MarkdownIt().render(answer.text)
    assert "<img" not in page
    assert "2*3*4 in __init__ of List&lt;T&gt;, 3*.5*$2" in page
    assert "['*a*', '&lt;b&gt;']" in page


@pytest.mark.parametrize(
    ("votes", "winner", "agreement"),
    [
        (["40", "40.00", "40 eggs"], "40", "3 of 3 sketches agree"),
        (["41", "40", "40", "40"], "40", "3 of 4 sketches agree"),
        (["41", "40", "40", "41", "40"], "40", "3 of 5 sketches agree"),
        (["5", "5 ms", "5 days", "5 weeks", "5 years"], "5", "2 of 5 sketches agree"),
        (["1", "2", "3", "4", "5"], "1", "No two of 5 sketches agree"),
    ],
)
async def test_a_vote_stops_once_its_majority_is_certain(votes, winner, agreement):
    tools = replying(*(f"step\n#### {vote}" for vote in votes))
    answer = await reason(Question(SUM, depth="vote"), tools)
    assert (answer.answer, len(tools.model.requests)) == (winner, len(votes))
    assert agreement in answer.text


async def test_parallel_votes_share_the_question_in_private():
    tools = replying(*["#### 40"] * 3)
    await reason(Question(SUM, depth="vote"), tools)
    for request in tools.model.requests[1:]:
        assert (request.shared, request.shared_is_public) == (len(request.messages), False)


async def test_a_vote_outlives_a_failed_call_and_says_so():
    tools = replying("#### 40", ModelError("down"), "#### 40", "#### 40")
    answer = await reason(Question(SUM, depth="vote"), tools)
    assert (answer.answer, answer.problems) == ("40", ["down"])


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("1,000", "1000.0", True),
        ("100", "1", False),
        ("1.50", "1.5", True),
        ('["a", 1]', "['a',1]", True),
        ("'a b'", "'ab'", False),
        ("'A'", "'a'", False),
        ("[1, 2, 3, 4]", "[4, 3, 2, 1]", False),
        ("It removes duplicates from the list.", "This removes duplicates.", True),
        ("It is safe to call twice.", "It is not safe to call twice.", False),
        ("The loop runs 3 times.", "The loop runs 4 times.", False),
        ("5 ms", "5 days", False),
        ("$5", "€5", False),
        ("5", "-5", False),
        ("5", "5 or 6", False),
        ("The timeout is 5 seconds.", "5 seconds", True),
        ("It waits for 5 ms and then retries.", "It waits for 5 days and then retries.", False),
        ("This function is safe to call twice.", "This function is unsafe to call twice.", False),
        ("It sorts the list in ascending order.", "It sorts the list in descending order.", False),
        ("The file overrides the flag.", "The flag overrides the file.", False),
        ("It is O(n).", "It is O(n log n).", False),
        ("It returns `[1, 2]`.", "[1,2]", True),
        ("No, it returns an empty list.", "No, nothing is raised.", True),
        ("Yes, after 5 ms.", "Yes, after 5 days.", False),
        ("Yes, it is safe.", "Yes, it is unsafe.", False),
        ("Yes, it is cached.", "No, it is cached.", False),
    ],
)
def test_agreement(one, other, same):
    assert agree(one, other) == agree(other, one) == same


async def test_refine_revises_after_a_critique():
    tools = replying("6*7=42\n#### 42", "Fault: two break.", "42-2=40\n#### 40")
    answer = await reason(Question(SUM, depth="refine"), tools)
    assert "Fault: two break." in last_turn(tools)
    assert last_turn(tools).endswith(SUM)
    assert answer.answer == "40"


async def test_refine_keeps_an_answer_without_fault():
    answer = await reason(Question(SUM, depth="refine"), replying("#### 40", "Correct."))
    assert (answer.answer, answer.complete) == ("40", True)


async def test_debaters_see_each_other_and_stop_when_they_agree():
    tools = replying("none\n#### 42", "two break\n#### 40", "one\n#### 41", *["ok\n#### 40"] * 3)
    answer = await reason(Question(SUM, depth="debate"), tools)
    assert "two break" in last_turn(tools, 3)
    assert "none" not in last_turn(tools, 3)
    assert "3 of 3 sketches agree after debate" in answer.text


@pytest.mark.parametrize("depth", ["refine", "debate", "graph"])
async def test_a_failure_after_the_sketches_keeps_the_best_of_them(depth):
    def script(request):
        if request.messages[-1].content != SUM:
            raise ModelError("down")
        return f"step\n#### {41 if request.seed == 1 else 40}"

    answer = await reason(Question(SUM, depth=depth), scripted_tools(script))
    assert (answer.answer, answer.problems) == ("40", ["down"])


async def test_the_graph_drops_code_that_does_not_parse_then_combines_and_refines():
    broken = "a\n#### Use this.\n```python\ndef grow(n:\n```"
    good = "b\n#### Add a type.\n```python\ndef grow(n: int):\n    return n + STEP\n```"
    tools = replying(broken, good, "c\n#### Rename it.", broken, good, "Correct.")
    answer = await reason(Question("How do I improve it?", CODE, depth="graph"), tools)
    combining = "".join(turn.content for turn in tools.model.requests[4].messages)
    assert "Rename it." in combining
    assert "Use this." not in combining
    assert answer.answer.startswith("Add a type.")
    assert "2 of 4 sketches passed the checks" in answer.text


async def test_the_graph_does_not_combine_a_majority_away():
    tools = replying(*["a\n#### 40"] * 3, "b\n#### 41", "Correct.")
    answer = await reason(Question(SUM, depth="graph"), tools)
    assert (answer.answer, answer.complete) == ("40", True)
    assert "Combining" not in answer.text


def applied(answer):
    return TEXT[: answer.fix.start] + answer.fix.code + TEXT[answer.fix.end :]


@pytest.mark.parametrize("wants_change", [False, True])
async def test_a_change_is_offered_as_a_fix_and_as_code_alone(wants_change):
    question = Question("Make it multiply.", CODE, wants_change=wants_change)
    answer = await reason(question, replying(GOOD_FIX))
    assert applied(answer) == TEXT.replace("+", "*")
    assert (answer.code, answer.complete) == ("return n * STEP\n", True)


async def test_a_follow_up_may_hold_a_fix():
    tools = replying("a\nAnswer: b", GOOD_FIX)
    first = await reason(Question("What is this for?", CODE), tools)
    assert (first.fix, first.code) == (None, "")
    assert "n * STEP" in applied(await reason(Question("Fix it.", thread=first.thread), tools))


async def test_code_that_does_not_parse_is_refined_once():
    tools = replying(BROKEN_FIX, GOOD_FIX)
    answer = await reason(Question("Make it multiply.", CODE), tools)
    assert "does not parse" in last_turn(tools)
    assert applied(answer) == TEXT.replace("+", "*")


@pytest.mark.parametrize("wants_change", [False, True])
async def test_code_that_still_does_not_parse_is_not_offered(wants_change):
    question = Question("Make it multiply.", CODE, wants_change=wants_change)
    answer = await reason(question, replying(BROKEN_FIX, BROKEN_FIX))
    assert (answer.fix, answer.complete) == (None, not wants_change)
    assert answer.text.count("No fix is offered, because the code does not parse.") == 1


async def test_code_that_was_cut_off_is_not_offered():
    reply = Reply(f"{GOOD_FIX}\nAnd then", complete=False)
    assert not (await reason(Question("Fix it.", CODE), replying(reply))).fix


async def test_a_change_needs_code():
    with pytest.raises(InputError, match="needs code"):
        await reason(Question("Fix it.", wants_change=True), replying())


async def test_an_image_goes_with_its_question_and_stays_in_the_thread():
    image, tools = Image("image/png", "AAAA"), replying("Answer: a", "Answer: b")
    first = await reason(Question("What is wrong here?", images=[image]), tools)
    await reason(Question("Why?", thread=first.thread), tools)
    assert [turn.images for turn in tools.model.requests[1].messages[-3:]] == [(image,), (), ()]
    assert "Asked with 1 image." in first.text


async def test_code_may_open_on_the_line_of_the_answer():
    tools = replying(GOOD_FIX.replace("Multiply.\n", ""))
    assert "n * STEP" in applied(await reason(Question("Fix it.", CODE), tools))


async def test_a_stray_fence_is_no_request_to_delete():
    tools = replying(*["Answer: Remove the addition.\n```"] * 2)
    assert not (await reason(Question("Fix it.", CODE, wants_change=True), tools)).fix
