import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtls.strategies.errors import InputError
from thoughtls.strategies.model import Abilities, estimate_tokens
from thoughtls.strategies.reason import Code, Diagnostic
from thoughtls.strategies.reason.context import gather
from thoughtls.strategies.tools import Source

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


def context_of(marked, name="a.py", question="Why?", room=10_000, slow=False, **options):
    before, *rest = marked.split("‸")
    end = None if not rest else len(before) + (len(rest[0]) if len(rest) == 2 else 0)
    code = Code(Source(name, marked.replace("‸", "")), start=len(before), end=end, **options)
    return gather(code, question, room, Abilities(compute_bound=slow))


def names(context):
    return [definition.name for definition in context.definitions]


@pytest.mark.parametrize("name", FILES)
def test_a_cursor_takes_its_function_and_what_that_uses(name):
    context = context_of(FILES[name], name)
    assert context.focus.name == "main"
    assert names(context) == ["helper", "LIMIT"]


def test_the_language_id_goes_before_the_name():
    assert context_of(FILES["a.rs"], "Untitled-1", language="rust").focus.name == "main"


@pytest.mark.parametrize(
    "marked", ["‸@cache\ndef f():\n    pass\n", "@cache\ndef f():\n    pass‸\n"]
)
def test_a_decorator_belongs_to_its_function(marked):
    assert context_of("x = '漢😀'\n" + marked).focus.text == "@cache\ndef f():\n    pass"


def test_a_cursor_between_methods_takes_the_class():
    assert context_of(SHOP.replace("‸", "").replace("1\n\n", "1\n‸\n")).focus.name == "Cart"


def test_a_cursor_in_an_unknown_language_takes_the_lines_around_it():
    assert context_of("x\n" * 50 + "‸" + "x\n" * 50, "a.zig").focus.lines == range(35, 65)


def test_a_selection_is_exact_and_brings_its_signature_locals_and_their_definitions():
    context = context_of(SHOP)
    assert context.focus.text.strip() == "tax(price) + fee"
    assert names(context) == ["total", "tax", "fee", "RATE"]
    assert "unused" not in context.for_model()


def test_what_the_question_names_is_sent_too():
    assert "size" in names(context_of(SHOP, question="Should this use size?"))


def test_what_does_not_fit_is_named():
    long = SHOP.replace('    "Tax."\n', "    price += 1\n" * 200)
    context = context_of(long, room=200)
    assert context.left_out == ["the body of `tax`"]
    assert "def tax(price):" in context.for_model()
    assert "`tax`" in context_of(long, room=50).left_out


def test_only_diagnostics_on_the_code_in_question_are_sent():
    context = context_of(SHOP, diagnostics=[Diagnostic(14, "bad"), Diagnostic(1, "far")] * 2)
    assert context.notes_for_model("Why?", True) == ["Reported on line 14: bad"]


def test_a_slow_model_gets_quotations_in_place_of_line_numbers():
    assert "14| " in context_of(SHOP).for_model()
    context = context_of(SHOP, slow=True)
    assert "|" not in context.for_model()
    assert context.notes_for_model("And line 12?", True) == ["Line 12 is `fee = 5`"]


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("", "is empty"),
        ("a‸ \n ‸b", "is blank"),
        ("x = 1\n" * 9000, "lines 1–9000 .* Select fewer"),
    ],
)
def test_nothing_and_too_much_are_refused(marked, cause):
    with pytest.raises(InputError, match=cause):
        context_of(marked)


@given(st.sampled_from(list(FILES)), st.data(), st.integers(20, 200), st.booleans())
def test_any_selection_is_sent_whole_and_within_the_room(name, data, room, slow):
    text = FILES[name].replace("‸", "")
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    try:
        context = context_of(
            f"{text[:start]}‸{text[start:end]}‸{text[end:]}", name, "?", room, slow
        )
    except InputError:
        return
    assert text[start:end].strip() in context.focus.text
    assert estimate_tokens(context.for_model()) <= room
    assert all(line.strip() in text.split("\n")[n - 1] for n, line in context.sent_lines().items())
