import pytest

from tests.benchmarks.harness import real_tools
from tests.server.conftest import SMALL_MODEL
from thoughtls.strategies.reason import Code, Question, Scope, reason
from thoughtls.strategies.tools import Source

pytestmark = [pytest.mark.model, pytest.mark.anyio]

CODE = Scope(Code(Source("double.py", "def double(n):\n    return n * 2\n")))


async def test_the_engine_accepts_our_grammars_and_they_yield_answers():
    async with real_tools(model=SMALL_MODEL) as tools:
        value = await reason(Question("What is double(4)?", CODE), tools)
        verdict = await reason(Question("Is it pure?", thread=value.thread), tools)
        total = await reason(Question("Ann has 3 bags of 4 pears. How many pears?"), tools)
    assert value.answer
    assert verdict.answer
    assert total.answer
    assert "wrong arithmetic" not in total.text
