import random
import textwrap

import pytest

from thoughtls.strategies.code import File
from thoughtls.strategies.reason.fix import Fix, Unfit, find_fix

DROPS = Unfit("the code leaves out lines that should stay")
BROKEN = Unfit("the code does not parse")

CART = '''import math


class Cart:
    def total(self, prices):
        """The sum to pay.

        In cents.
        """
«        # Prices are net.
        amount = 0
        for price in prices:
            amount += price  # no rounding yet
        tax = amount * self.rate
        self.log(amount, tax)
        return amount + tax»

    def empty(self):
        self.items.clear()
'''
LOOP = """function total(prices) {
\tlet sum = 0;
\t// Skip nothing.
\tfor (let i = 0; i <= prices.length; i++) {
\t\tsum += prices[i]; // in cents
\t}
\treturn sum;
}
"""
BODY = textwrap.dedent(CART.partition("«")[2].partition("»")[0])


def plain(text):
    return text.replace("«", "").replace("»", "")


def changed(text, code, name="a.py", question="Fix it.", is_asked=False, language=""):
    """The text after the fix, or why there is none. The selection stands between « and »."""
    span = (text.index("«"), text.index("»") - 1) if "«" in text else (0, len(text.rstrip("\n")))
    text, reply = plain(text), f"- a\nAnswer: Do this.\n```{language}\n{code}\n```"
    found = find_fix(reply, question, File(f"/{name}", name, text), span, is_asked)
    return text[: found.start] + found.code + text[found.end :] if isinstance(found, Fix) else found


@pytest.mark.parametrize(
    "code",
    [
        "tax = amount * self.rate / 100",
        "tax = amount * self.rate / 100\nself.log(amount, tax)",
        "14| tax = amount * self.rate / 100",
        BODY.replace("self.rate", "self.rate / 100"),
        BODY.replace("self.rate", "self.rate / 100").replace("# Prices are net.\n", ""),
        BODY.replace("self.rate", "self.rate / 100").replace("  # no rounding yet", ""),
        BODY.replace("self.rate", "self.rate / 100").replace("    ", "  "),
        BODY.replace("self.rate", "self.rate / 100").replace("    ", "\t"),
        "def total(self, prices):\n" + textwrap.indent(BODY, "    ").replace("rate", "rate / 100"),
        'def total(self, prices):\n    """Total."""\n'
        + textwrap.indent(BODY, "    ").replace("rate", "rate / 100"),
    ],
)
@pytest.mark.parametrize("is_asked", [False, True])
def test_however_it_is_written_only_the_change_lands(code, is_asked):
    assert changed(CART, code, is_asked=is_asked) == plain(CART).replace("rate", "rate / 100")


@pytest.mark.parametrize(
    "code",
    [
        "for (let i = 0; i < prices.length; i++) {",
        "for (let i = 0; i < prices.length; i++) {\n  sum += prices[i];\n}",
        "function total(prices) {\n  let sum = 0;\n  for (let i = 0; i < prices.length; i++) {\n"
        "    sum += prices[i];\n  }\n  return sum;\n}",
    ],
)
def test_tabs_brackets_and_comments_survive(code):
    assert changed(LOOP, code, "a.js", language="js") == LOOP.replace("<=", "<")


def test_a_rewrite_keeps_the_comments_of_what_it_replaces():
    code = "amount = sum(price for price in prices)\n" + BODY.split("yet\n")[1]
    assert textwrap.indent(
        "# Prices are net.\n# no rounding yet\namount = sum(price for price in prices)\ntax =",
        " " * 8,
    ) in changed(CART, code)


def test_a_function_written_anew_leaves_nothing_of_the_old_one():
    code = "function total(prices) {\n  return prices.reduce((a, b) => a + b, 0);\n}"
    assert changed(LOOP, code, "a.js") == (
        "function total(prices) {\n\t// Skip nothing.\n\t// in cents\n"
        "\treturn prices.reduce((a, b) => a + b, 0);\n}\n"
    )


def test_a_loop_may_become_a_callback():
    text = (
        "function names(users) {\n  var all = [];\n  for (var user of users) {\n"
        "    all.push(format.displayName(user));\n  }\n  return all;\n}\n"
    )
    code = (
        "function names(users) {\n  return users.map(function (user) {\n"
        "    return format.displayName(user);\n  });\n}"
    )
    assert changed(text, code, "a.js") == f"{code}\n"


def test_new_lines_before_a_kept_one_replace_nothing():
    after = changed(CART, "if not self.rate:\n    raise ValueError\ntax = amount * self.rate")
    guard = "if not self.rate:\n            raise ValueError\n        tax ="
    assert after == plain(CART).replace("tax =", guard)


def test_in_a_whole_file_only_the_function_that_was_written_changes():
    after = changed(plain(CART), "def empty(self):\n    self.items = []", is_asked=True)
    assert after == plain(CART).replace("items.clear()", "items = []")


@pytest.mark.parametrize(
    "placeholder",
    ["...", "# ... rest unchanged", "# existing code", "# der Rest bleibt gleich", "pass  # ..."],
)
@pytest.mark.parametrize("question", ["Fix it.", "Remove the bug."])
def test_a_placeholder_for_code_is_never_offered(placeholder, question):
    code = f"tax = amount * self.rate / 100\n{placeholder}\nreturn amount + tax"
    assert changed(CART, code, question=question) == DROPS


def test_lines_go_only_if_the_question_or_the_answer_says_so():
    code = BODY.replace("self.log(amount, tax)\n", "")
    assert changed(CART, code) == DROPS
    after = changed(CART, code, question="Remove the logging.")
    assert after == plain(CART).replace("        self.log(amount, tax)\n", "")


def test_new_lines_do_not_excuse_skipping_those_that_set_a_variable():
    code = "def total(self, prices):\n    assert prices\n    return amount + tax"
    assert changed(CART, code) == DROPS


def test_a_function_that_nobody_named_stays():
    text = "def a(n):\n    return n\n\ndef keep():\n    run()\n\ndef c(m):\n    return m\n"
    code = "def a(n):\n    return -n\n\ndef c(m):\n    return -m"
    assert changed(text, code, question="Remove the bug.") == DROPS


def test_an_empty_block_removes_the_line_that_was_asked_about():
    text = "«import os»\nprint(1)\n"
    assert changed(text, "", question="Fix: os is unused", is_asked=True) == "print(1)\n"


@pytest.mark.parametrize(
    ("text", "name", "code"),
    [
        (CART, "a.py", "tax = (amount * self.rate"),
        (CART, "a.py", BODY.replace("    amount +=", "amount -=")),
        (LOOP, "a.js", "for (let i = 0; i < prices.length; i++ {"),
        ("def f(:\n    «return g(1»\n", "a.py", "return g(1, 2"),
    ],
)
def test_code_that_does_not_parse_in_its_place_is_not_offered(text, name, code):
    assert changed(text, code, name) == BROKEN


def test_a_syntax_error_can_be_fixed_beside_another():
    text = "let a = ;\n\n«let total = add(1, 2;»\n"
    assert (
        changed(text, "let total = add(1, 2);", "a.js") == "let a = ;\n\nlet total = add(1, 2);\n"
    )


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ("cart = Cart()\nprint(cart.total([1, 2]))", "python"),
        ("def test_total():\n    assert Cart().total([]) == 0", ""),
        ("tax = amount * self.rate", "python"),
        ("tax=$((amount * rate))", "bash"),
    ],
)
def test_an_example_or_a_quotation_is_no_change(code, language):
    assert changed(CART, code, language=language) is None
    assert isinstance(changed(CART, code, language=language, is_asked=True), Unfit)


def test_a_line_that_would_fit_two_places_is_not_offered():
    text = "def a():\n    close(stream)\n\ndef b():\n    close(stream)\n"
    assert changed(text, "close(stream, 1)") is None


def test_a_comment_stays_on_its_side_of_a_bracket():
    text = "if (a) {\n  run(1);\n  // inside\n}\n\n// after\nstop(now);\n"
    code = "if (a) {\n  run(2);\n}\n\nstop(now);"
    assert changed(text, code, "a.js") == text.replace("1", "2")


def test_of_before_and_after_the_second_is_the_change():
    code = "tax = amount * self.rate\n```\nbecomes\n```\ntax = amount * self.rate * 2"
    assert changed(CART, code) == plain(CART).replace("rate", "rate * 2")


def test_half_of_a_change_is_not_offered():
    code = "tax = amount * self.rate * 2\n```\nand\n```\nreturn amount + tax + 1"
    assert changed(CART, code) == Unfit("the change is in several pieces")


def test_a_diff_is_read_as_its_result():
    code = "-tax = amount * self.rate\n+tax = amount * self.rate * 2\n self.log(amount, tax)"
    assert changed(CART, code, language="diff") == plain(CART).replace("rate", "rate * 2")


@pytest.mark.parametrize("code", ["max(sizes, default=0)", "size = max(sizes, default=0) + 1"])
def test_a_line_that_was_selected_in_part_keeps_its_rest(code):
    text = "def f(sizes):\n    size = «max(sizes)» + 1"
    assert changed(text, code, is_asked=True) == plain(text).replace("s) +", "s, default=0) +")


@pytest.mark.parametrize("margin", ["", "    "])
def test_the_value_of_a_string_is_not_reindented(margin):
    text = 'def f():\n«    query = """\n    SELECT a\n\n      FROM b\n    """\n    run(query)»\n'
    code = textwrap.indent('query = """\nSELECT a\n\n  FROM b\n"""\nrun(query, 1)', margin)
    assert changed(text, code) == plain(text).replace("(query)", "(query, 1)")


def test_a_comment_may_be_the_change():
    text = "def f(n):\n    # dubble\n    return 2 * n\n"
    assert "# Twice n.\n" in (after := changed(text, "def f(n):\n  # Twice n.\n  return 2 * n"))
    assert "dubble" not in after


def test_a_language_without_a_grammar_keeps_its_comments_too():
    text = "SELECT name -- shown\nFROM users\nWHERE age > 18\n"
    code = "SELECT name\nFROM users\nWHERE age >= 18"
    assert changed(text, code, "a.sql", language="sql") == text.replace(">", ">=")


@pytest.mark.parametrize("seed", range(150))
def test_a_damaged_reply_never_costs_a_comment_or_a_line_in_silence(seed):
    chance = random.Random(seed)
    lines = BODY.replace("self.rate", "self.rate / 100").split("\n")
    kept = [line for line in lines if chance.random() < 0.75]
    kept = [line.partition("  #")[0] if chance.random() < 0.5 else line for line in kept]
    after = changed(CART, "\n".join(kept), is_asked=chance.random() < 0.5)
    if isinstance(after, str):
        assert after.replace(" / 100", "") == plain(CART)
