"""What is sent of the file in question."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.projects import code_of
from thoughtls.strategies.code import File, definition_at, parses
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.model import Abilities, estimate_tokens
from thoughtls.strategies.reason.context import Diagnostic, Scope, gather

# In each file, `main` uses `helper` and `LIMIT`, and not `other`. The cursor is at ‸.
FILES = {
    "a.py": "LIMIT = 3\ndef helper(): pass\ndef other(): pass\n"
    "@cache\ndef main():\n    # other\n    return ‸helper() + LIMIT\n",
    "a.js": "const LIMIT = 3;\nconst helper = () => 1;\nfunction other() {}\n"
    "export const main = () => {\n  return [1].map(x => ‸helper() + LIMIT);\n};\n",
    "a.ts": "const LIMIT: number = 3;\nexport function helper() {}\ntype other = 1;\n"
    "function main(): number {\n  return ‸helper() + LIMIT;\n}\n",
    "a.tsx": "const LIMIT = 3;\nfunction helper() {}\nfunction other() {}\n"
    "function main() {\n  return <b>{‸helper() + LIMIT}</b>;\n}\n",
    "a.c": "#define LIMIT 3\nstatic int *helper(void) { return 0; }\nint other;\n"
    "int main(void) {\n  return *‸helper() + LIMIT;\n}\n",
    "a.cpp": "namespace n {\nconst int LIMIT = 3;\nint &helper() { return g; }\nint other;\n"
    "template <class T>\nint main() {\n  return ‸helper() + LIMIT;\n}\n}\n",
    "a.go": "package a\nconst LIMIT = 3\nfunc (t T) helper() {}\nfunc other() {}\n"
    "func main() {\n\t‸t.helper(LIMIT)\n}\n",
    "A.java": "class A {\n  int LIMIT = 3;\n  int helper() {}\n  int other() {}\n"
    "  int main() {\n    return ‸helper() + LIMIT;\n  }\n}\n",
    "a.lua": "local LIMIT = 3\nfunction M.helper() end\nlocal function other() end\n"
    "local function main()\n  return ‸M.helper() + LIMIT\nend\n",
    "a.rb": "LIMIT = 3\nclass A\n  def helper; end\n  def other; end\n"
    "  def main\n    ‸helper + LIMIT\n  end\nend\n",
    "a.rs": "const LIMIT: u8 = 3;\nimpl A {\n  fn helper() {}\n  fn other() {}\n"
    "  fn main() {\n    ‸Self::helper() + LIMIT\n  }\n}\n",
    "A.cs": "class A {\n  const int LIMIT = 3;\n  int helper() => 1;\n  int other() => 1;\n"
    "  int main() {\n    return ‸helper() + LIMIT;\n  }\n}\n",
    "a.kt": "const val LIMIT = 3\nfun helper() = 1\nfun other() = 1\n"
    "fun main(): Int {\n  return ‸helper() + LIMIT\n}\n",
    "a.php": "<?php\nconst LIMIT = 3;\nfunction helper() {}\nfunction other() {}\n"
    "function main() {\n  return ‸helper() + LIMIT;\n}\n",
    "a.sh": 'LIMIT=3\nhelper() { :; }\nother() { :; }\nmain() {\n  ‸helper "$LIMIT"\n}\n',
}
SHOP = """\
RATE = 2

def tax(price):
    "Tax."
    return price * RATE

class Cart:
    def size(self):
        return 1

    def total(self, price):
        fee = 5
        unused = 6
        return ‸tax(price) + fee‸
"""


def context_of(marked, name="a.py", question="Why?", room=10_000, slow=False, sources=(), **code):
    scope = Scope(code_of(marked, name, **code), sources)
    return gather(scope, question, room, Abilities(compute_bound=slow))


@pytest.mark.parametrize("name", FILES)
def test_a_cursor_takes_its_function_and_what_that_uses(name):
    context = context_of(FILES[name], name)
    assert "main" in context.focus.text
    others = context.text.partition("asking about")[0]
    assert "helper" in others and "LIMIT" in others and "other" not in others


def test_the_language_id_goes_before_the_name():
    assert context_of(FILES["a.rs"], "Untitled-1", language="rust").focus.lines == range(4, 7)


@pytest.mark.parametrize(
    "marked", ["‸@cache\ndef f():\n    pass\n", "@cache\ndef f():\n    pass‸\n"]
)
def test_a_decorator_belongs_to_its_function(marked):
    assert context_of("x = '漢😀'\n" + marked).focus.text == "@cache\ndef f():\n    pass"


def test_a_cursor_between_methods_takes_the_class():
    context = context_of(SHOP.replace("‸", "").replace("1\n\n", "1\n‸\n"))
    assert context.focus.text.startswith("class Cart")


def test_a_cursor_in_an_unknown_language_takes_the_lines_around_it():
    assert context_of("x\n" * 50 + "‸" + "x\n" * 50, "a.zig").focus.lines == range(35, 65)


def test_a_selection_is_exact_and_brings_its_signature_locals_and_their_definitions():
    context = context_of(SHOP)
    assert SHOP.replace("‸", "")[slice(*context.span)] == "tax(price) + fee"
    assert all(each in context.text for each in ("def total", "def tax", "fee = 5", "RATE = 2"))
    assert "size" not in context.text


def test_a_local_name_does_not_bring_its_namesakes():
    text = "def size(): pass\nclass A:\n    def rate(self): pass\n    def f(self, rate):\n"
    sent = context_of(text + "        size = 1\n        return ‸size * rate\n").text
    assert "def size" not in sent and "def rate" not in sent


def test_what_the_question_names_is_sent_too():
    assert "def size" in context_of(SHOP, question="Should this use size?").text


def test_of_a_long_definition_the_lines_that_match_are_sent_under_their_conditions():
    filler = "".join(f"    total += step({number})\n" for number in range(300))
    branch = "    if abroad:\n" + filler.replace("    ", " " * 8) + "        total += customs\n"
    text = f"def tax(total):\n{filler}{branch}{filler}\ndef main():\n    ‸tax(1)\n"
    context = context_of(text, question="Are customs included?", slow=True)
    assert all(each in context.text for each in ("def tax", "if abroad:", "+= customs", "..."))
    assert estimate_tokens(context.text) < 1200


def test_only_diagnostics_on_the_code_in_question_are_sent():
    text = context_of(SHOP, diagnostics=[Diagnostic(14, "bad"), Diagnostic(1, "far")] * 2).text
    assert text.count("Reported on line") == text.count("Reported on line 14: bad") == 1


def test_a_slow_model_gets_quotations_in_place_of_line_numbers():
    assert "14| " in context_of(SHOP).text
    text = context_of(SHOP, question="And line 12?", slow=True).text
    assert "|" not in text and text.endswith("Line 12 is `fee = 5`")


def test_a_source_is_sent_whole_if_it_fits_and_else_said_to_be_cut():
    notes = "".join(f"Rule {number} is dull.\n\n" for number in range(300)) + "Refunds are off.\n"
    options = {"question": "Are refunds on?", "sources": [File("/n.md", "n.md", notes)]}
    whole, cut = context_of(SHOP, **options), context_of(SHOP, room=500, **options)
    assert "Rule 150 " in whole.text and not whole.left_out
    assert "Refunds are off" in cut.text and "part of `n.md`" in cut.left_out


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_sent_as_its_cells_without_pictures(indent):
    outputs = [{"data": {"image/png": "A" * 90_000}}, {"ename": "KeyError", "evalue": "'é'"}]
    cells = [
        {"cell_type": "markdown", "source": ["Plot ![](data:image/png;base64,AAAAAAAA)"]},
        {"cell_type": "code", "outputs": outputs, "source": ["é = 1\n", "plot(é)"]},
    ]
    text = json.dumps({"cells": cells}, indent=indent, ensure_ascii=False)
    context = context_of(text, "n.ipynb")
    assert "AAAA" not in context.text and "KeyError: 'é'" in context.text
    assert "| plot(é)" in context.text and context.span is None
    if indent:
        assert f"{text[: text.index('plot(é)')].count(chr(10)) + 1}| plot(é)" in context.text


@pytest.mark.parametrize("text", ['{"cells": [1]}', "[]", "x = 1"])
def test_what_is_no_notebook_is_sent_as_it_is(text):
    assert text in context_of(text, "n.ipynb").text


def test_an_empty_file_is_no_context():
    assert context_of("") is None


@pytest.mark.parametrize(
    ("marked", "cause"), [("a‸ \n ‸b", "is blank"), ("x = 1\n" * 9000, "lines 1–9000 .* Select")]
)
def test_nothing_and_too_much_are_refused(marked, cause):
    with pytest.raises(InputError, match=cause):
        context_of(marked)


def test_a_comment_belongs_to_the_definition_below_and_a_docstring_to_the_one_around():
    assert definition_at("class A {\n  // a\n  // b\n  f() {}\n}\n", 14, "javascript").name == "f"
    assert definition_at(SHOP, SHOP.index("Tax."), "python").name == "tax"


def test_php_is_checked_without_its_opening_tag():
    assert parses("echo 1;", "php") and not parses("echo (1;", "php")


@given(st.sampled_from(list(FILES)), st.data(), st.integers(20, 200), st.booleans())
def test_any_selection_of_damaged_code_is_sent_whole_and_within_the_room(name, data, room, slow):
    text = FILES[name].replace("‸", "")
    spans = st.tuples(*[st.integers(0, len(text))] * 2).map(sorted)
    (cut, resumed), (start, end) = data.draw(spans), data.draw(spans)
    text = text[:cut] + data.draw(st.text("\n {}()'\"#é", max_size=4)) + text[resumed:]
    marked = f"{text[:start]}‸{text[start:end]}‸{text[end:]}"
    try:
        context = context_of(marked, name, "What is `helper`?", room, slow)
    except InputError:
        return
    if context:
        assert text[start:end].strip() in context.focus.text
        assert estimate_tokens(context.text) <= room
        outside = {row for _, run in context.sent for row in run} - {*context.focus.lines}
        assert all(text.split("\n")[row].strip() in context.text for row in outside)
