import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtls.strategies.reason.calculator import result_of, slips


def values(text, **options):
    return [slip.value for slip in slips(text, **options)]


@pytest.mark.parametrize(
    ("step", "value"),
    [
        ("6 * 7 = 44", "42"),
        ("Both handle 120+210=320.", "330"),
        ("1. 17 × 23 = 381", "391"),
        ("2) 17 x 23 = 381 apples", "391"),
        ("- 100 − 58 = 52", "42"),
        ("total = 12 * 12 = 154", "144"),
        ("Cost: 3 * $4.50 = $12.50", "13.5"),
        ("It is 1,200 + 900 = 2,200", "2100"),
        ("Das sind 2,5 * 3 = 8,5 Liter", "7,5"),
        ("so (2 + 3) * 4 = 24", "20"),
        ("the sum (2 + 3 = 6) is even", "5"),
        ("`10 // 3 = 5`", "3"),
        ("**9 * 9 = 80**", "81"),
        ("9 * 9 = **80**", "81"),
        ("2^10 = 1000", "1024"),
        ("2 ** 10 = 1000", "1024"),
        ("17 % 5 = 3", "2"),
        ("Tip is 20% * 50 = 15", "10"),
        ("12 apples * 3 = 38 apples", "36"),
        (r"$6 \times 7 = 44$", "42"),
        ("100 / 3 = 35", "33.3333"),
        ("20 / 50 = 30%", "40"),
        ("-5 + 2 = 3", "-3"),
        ("x = -5 + 2 = 3", "-3"),
        ("5 - 8 = 3", "-3"),
        ("8\u00a0*\u00a07 = 54", "56"),
        ("합계는 6 * 7 = 44입니다", "42"),
        ("6*7=44 → too many", "42"),
        ("First 2+2=4, 3*3=10", "9"),
    ],
)
def test_a_slip_is_found(step, value):
    assert values(step) == [value]


@pytest.mark.parametrize(
    "step",
    [
        "6 * 7 = 42",
        "10 / 3 = 3.33",
        "10 / 4 = 3 buses",
        "7 / 2 = 3 remainder 1",
        "20 / 50 = 40%",
        "20 / 50 * 100 = 40%",
        "0.1 + 0.2 = 0.30000000000000004",
        "1.000 + 500 = 1.500",
        "2 * 3 + 4 = 6 + 4 = 10",
        "1/2 = 3/6",
        "x + 3 * 2 = 10",
        "2x + 3 = 7",
        "n - 1 + 2 = 9",
        "len(a) - 1 + 2 = 4",
        "f(2 + 3) = 25",
        "a[1 + 1] = 5",
        "half of 10 + 2 = 7",
        "Step 2 - 3 * 4 = 12",
        "3 apples + 2 pears + 4 = 9",
        "2 * 30 minutes = 1 hour",
        "2 * 30 = 1 minute",
        "4 * 1024 = 4 KB",
        "1000 * 1000 = 1 million",
        "2 dozen * 3 = 72",
        "1 << 2 + 1 = 8",
        "if 1 + 1 == 3",
        "2 + 2 != 5 and 2 + 2 <= 5",
        "the string '1+1=3'",
        "0110 + 0001 = 0111",
        "in binary 1 + 1 = 10",
        "1 / 0 = 5",
        "9 ** 9 ** 9 = 1",
        "__import__('os').getpid() + 1 = 2",
        "```\n1 + 1 = 3\n```",
    ],
)
def test_what_may_be_right_is_left_alone(step):
    assert values(step) == []


@pytest.mark.parametrize("step", ["255 + 1 = 0", "7 / 2 * 2 = 6", "5 ^ 1 = 4", "-7 % 3 = -1"])
def test_machine_arithmetic_stands_only_in_a_question_about_code(step):
    assert values(step, about_code=True) == []
    assert values(step)


def test_a_claim_that_the_user_made_may_be_quoted():
    assert values("You say 2+2=5.", given="Why does it print 2 + 2 = 5?") == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("He pays 3*4+$2.50", "14.5"),
        ("So 1/3", "0.3333"),
        ("So x+3*2", ""),
        ("1.000*3", ""),
        ("", ""),
    ],
)
def test_only_a_certain_result_is_filled_in(text, value):
    assert result_of(text) == value


sums = st.recursive(
    st.integers(0, 999).map(lambda number: (str(number), number)),
    lambda inner: st.one_of(
        st.builds(lambda a, b: (f"({a[0]} + {b[0]})", a[1] + b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]}-{b[0]})", a[1] - b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]} × {b[0]})", a[1] * b[1]), inner, inner),
    ),
    max_leaves=6,
)


@given(sums, st.integers(-50, 50))
def test_exactly_the_wrong_sums_are_corrected(generated, error):
    text, value = generated
    step = f"That makes {text} + 1 = {value + 1 + error}."
    assert values(step) == ([str(value + 1)] if error else [])
    assert all(values(slip.corrected(step)) == [] for slip in slips(step))


@given(st.text("0123456789+-*/%^()=., $x\ne", max_size=40), st.booleans())
def test_any_text_can_be_checked(text, about_code):
    for slip in slips(text, about_code=about_code):
        assert text[slip.position :].startswith(slip.claimed)
