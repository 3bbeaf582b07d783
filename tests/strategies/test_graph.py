import anyio
import pytest

from tests.fakes import ScriptedModel
from thoughtls.strategies.budget import Budget
from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.graph import Plan, Trace, at_least, latest, top, valid_only
from thoughtls.strategies.model import Request

pytestmark = pytest.mark.anyio


async def plus_index(value, index):
    return value + index


async def doubled(value):
    return value * 2


async def total(values):
    return sum(values)


async def values_of(plan, trace=None):
    return [thought.value for thought in await plan.run(trace or Trace())]


async def test_thoughts_keep_parents_scores_and_validity():
    plan = Plan.of(1).generate(plus_index, 3).score(float).validate(lambda value: value > 1)
    (result,) = await plan.select(valid_only).aggregate(total).run(trace := Trace())
    assert result.value == 5
    assert [(each.score, each.valid) for each in result.parents] == [(2, True), (3, True)]
    assert 't1["generate, score 1.00, invalid"]\n  t0 --> t1' in trace.mermaid()


@pytest.mark.parametrize(
    ("selector", "expected"),
    [(top(2), [3, 2]), (at_least(2), [3, 2]), (latest, [2]), (lambda thoughts: thoughts[:1], [1])],
)
async def test_selectors(selector, expected):
    assert await values_of(Plan.of(1, 3, 2).score(float).select(selector)) == expected


async def test_branches_run_together_and_what_they_share_runs_once():
    arrived, both = [], anyio.Event()

    async def meet(value):
        arrived.append(value)
        if len(arrived) == 2:
            both.set()
        await both.wait()
        return value

    shared, trace = Plan.of(1).refine(doubled), Trace()
    with anyio.fail_after(5):
        assert await values_of(shared.refine(meet).join(shared.refine(meet)), trace) == [2, 2]
    assert len(trace.thoughts) == 4


async def test_a_plan_adapts_to_its_scores():
    def again(plan):
        return plan.refine(doubled).score(float)

    start = Plan.of(1).score(float)
    assert await values_of(start.repeat(again, until=lambda t: t[0].score > 5, at_most=9)) == [8]
    assert await values_of(start.repeat(again, until=lambda t: False, at_most=2)) == [4]
    assert await values_of(start.refine(doubled, unless=lambda thought: thought.score == 1)) == [1]
    assert await values_of(start.generate(plus_index, 2, more=lambda v: int(len(v) < 4))) == [
        1,
        2,
        3,
        4,
    ]


@pytest.mark.parametrize("cap", [{"calls": 2}, {"tokens": 150}])
async def test_a_budget_thins_a_plan_without_ending_it(cap):
    budget, trace = Budget(ScriptedModel(lambda request: "word"), **cap), Trace()

    async def ask(value, index):
        return (await budget.chat(Request([], 1))).text

    assert await values_of(Plan.of(0).generate(ask, more=lambda _: 1), trace) == ["word", "word"]
    assert "cap" in trace.failures[0]


async def test_a_failed_refinement_keeps_its_thought():
    async def fail(value):
        raise ModelError("down")

    assert await values_of(Plan.of(7).refine(fail).score(fail), trace := Trace()) == [7]
    assert trace.failures == ["down", "down"]


async def test_a_second_score_replaces_the_first():
    plan = Plan.of(1, 3, 2).score(float).score(lambda value: -value).select(top(1))
    assert await values_of(plan) == [1]


async def test_a_thought_must_pass_every_check():
    plan = Plan.of(1, 2, 3).validate(lambda value: value > 1).validate(lambda value: value < 3)
    assert await values_of(plan.select(valid_only)) == [2]
