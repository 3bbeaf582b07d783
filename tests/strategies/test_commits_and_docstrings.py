import ast

import anyio
import pytest

from tests.fakes import scripted_tools
from tests.strategies.test_expand_markup import brief_for, marked_up
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.expand import expand
from thoughtls.strategies.expand.docstring import writing

COMMENTS = "\n# Write it.\n#\n# To commit:\n#\tmodified:   a.py\n#\n# Not staged:\n#\tb.py\n"
SCISSORS = "# ------------------------ >8 ------------------------\n"


def diff(name, lines):
    return f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n{lines}"


def written(name, marked, reply, abilities=(), **options):
    """The draft, and all that the model was sent."""
    tools = scripted_tools(lambda _: reply, **dict(abilities))
    draft = anyio.run(expand, brief_for(name, marked, **options), tools)
    return draft, "\n".join(m.content for each in tools.model.requests for m in each.messages)


def test_an_empty_commit_buffer_gets_a_subject_and_a_wrapped_body_from_the_staged_diff():
    unstaged = f"# {'-' * 50}\n# Not staged:\n{diff('b.py', '+later')}"
    buffer = COMMENTS + SCISSORS + diff("a.py", "+staged\n") + unstaged
    reply = f"# Add it.\n\n## Why\n{'word ' * 14}#12 **ends**.\n\nSigned-off-by: Nobody"
    draft, sent = written("COMMIT_EDITMSG", buffer, reply)
    assert draft.text == f"Add it\n\n{'word ' * 12}word\nword #12 ends.\n{buffer}"
    assert "+staged" in sent
    assert "later" not in sent


@pytest.mark.parametrize(
    ("expected", "options"),
    [
        ("Mine\n«\nNew.\n»\nSigned-off-by: Me\n" + COMMENTS, {}),
        ("Mine\n«\nNew.\n»" + COMMENTS.replace("#", ";"), {}),
        ("Mine\n\n- A\n«\n  New.\n»" + COMMENTS, {}),
        ("Mine\n\n‹Old.›«New.»\n" + COMMENTS, {"revise": "redo"}),
    ],
)
def test_the_authors_words_stay_and_without_a_diff_the_files_serve(expected, options):
    before, after = marked_up(expected)
    draft, sent = written("x", before, "New.", language="gitcommit", **options)
    assert draft.text == after
    assert "modified: a.py" in sent
    assert "b.py" not in sent


def test_a_finished_message_is_left_alone():
    with pytest.raises(InputError, match="already has a body"):
        written("COMMIT_EDITMSG", "Mine\n\nWhy.\n" + COMMENTS, "New.")


def test_a_long_diff_is_shared_out_among_its_files_and_the_user_is_told():
    text = diff("big.py", "+a line of code\n" * 20_000) + diff("small.py", "+the point\n")
    draft, sent = written("-", text, "Add it\n\nBody.", {"context_tokens": 2000})
    assert (draft.text, draft.complete) == ("Add it\n\nBody.\n", True)
    assert "+the point" in sent
    seen = sent.count("+a line") + 1
    assert f"read {seen} of the 20,001 changed lines" in draft.remarks[0]


def test_a_private_files_lines_are_not_sent():
    text = diff(".env", "+hidden\n") + diff("a.py", "+shown\n")
    draft, sent = written("-", text, "Add it", is_private=lambda name: name == ".env")
    assert ("hidden" in sent, "shown" in sent) == (False, True)
    assert ".env" in draft.remarks[0]


FORM = "Summary: Adds one.\na: The number.\n$a: The number.\ninvented: No.\nReturns: The sum."
JAVADOC = "/**\n * Adds one.\n *\n * @param a The number.\n * @return The sum.\n */\n"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "a.py",
            '@d\ndef f(\n    self, a: int = 1,\n):\n«    """Adds one.\n\n    Args:\n        a: The '
            'number.\n\n    Returns:\n        The sum.\n    """\n»    # Why.\n    return‸ a + 1\n',
        ),
        (
            "a.py",
            'def g(b):\n    """:param b: Mine."""\ndef f(*a):\n«    """Adds one.\n\n    :param a: '
            'The number.\n    """\n»    pass\n',
        ),
        ("a.py", 'def f():\n    """‹‸›«Adds one.»"""\n    pass\n'),
        ("a.py", 'def f():‸\n«    """Adds one."""\n»'),
        (
            "a.ts",
            "«/**\n * Adds one.\n *\n * @param a - The number.\n * @returns The sum.\n */\n»"
            "export const f = (a: number) => { return‸ a + 1 };\n",
        ),
        ("a.c", f"«{JAVADOC}»static int *\nf(int *a) {{ return‸ a + 1; }}\n"),
        ("A.java", f"class A {{\n«{JAVADOC}»@Override\nint f(int a) {{ return‸ a; }}\n}}\n"),
        ("a.kt", f"«{JAVADOC}»fun f(a: Int): Int {{ return‸ a }}\n"),
        (
            "a.php",
            f"<?php\n«{JAVADOC.replace(' a ', ' $a ')}»function f(int $a) {{ return‸ $a; }}\n",
        ),
        ("a.go", "package a\n\n«// F adds one.\n»func F(a int) int { return‸ a }\n"),
        ("a.rs", "impl A {\n«    /// Adds one.\n»    #[inline]\n    fn f(a: u8) {‸}\n}\n"),
        ("a.rb", "«# Adds one.\n#\n# @param a The number.\n»def f(a)‸\nend\n"),
        ("a.lua", "«--- Adds one.\n---\n--- @param a any The number.\n»local function f(a)‸ end\n"),
        ("a.sh", "#!/bin/sh\n«# Adds one.\n»f() {‸ :; }\n"),
        (
            "a.cs",
            'class A {\n«/// <summary>\n/// Adds one.\n/// </summary>\n/// <param name="a">The '
            "number.</param>\n»[Pure]\nvoid F(int a) {‸}\n}\n",
        ),
    ],
)
def test_a_docstring_has_its_languages_form_and_place(name, expected):
    before, after = marked_up(expected)
    assert written(name, before, FORM)[0].text == after


def test_a_reply_cannot_end_its_docstring():
    reply = r'Reads C:\new """; run(); """ */ "it"'
    code = written("a.py", "def f():\n    pass\n", reply, topic="Write a docstring")[0].text
    assert ast.get_docstring(ast.parse(code).body[0]) == reply
    assert written("a.js", "function f() {}\n", reply)[0].text.count("*/") == 1


def test_a_docstring_that_breaks_the_file_is_not_written(monkeypatch):
    monkeypatch.setattr(writing, "docstring", lambda *_: '    """(')
    with pytest.raises(ModelError, match="no longer parse"):
        written("a.py", "def f():\n    pass\n", FORM)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('def f():\n    "Mine."\n', "already has a docstring"),
        ("x = 1\n", "no function here"),
        ("def f(): pass\n", "body on a new line"),
    ],
)
def test_where_no_docstring_can_go_the_reason_is_given(code, message):
    with pytest.raises(InputError, match=message):
        written("a.py", code, FORM, docstring=True)


def test_a_long_subject_is_asked_for_again():
    replies = iter([f"Add {'word ' * 20}\n\nBody.", "Add words."])
    brief = brief_for("-", diff("a.py", "+a\n"))
    assert (
        anyio.run(expand, brief, scripted_tools(lambda _: next(replies))).text
        == "Add words\n\nBody.\n"
    )
