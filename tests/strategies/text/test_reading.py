"""Outlines, sentences, fences and numbers, from text as people save it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtls.strategies.text import dialects
from thoughtls.strategies.text.fences import split_code
from thoughtls.strategies.text.inline import visible
from thoughtls.strategies.text.numbers import in_digits, readings
from thoughtls.strategies.text.outline import read_outline
from thoughtls.strategies.text.sentences import sentence_spans

FULL = "and the rest of this line runs on to the right margin of the page as it"


def sketch(text, dialect=dialects.MARKDOWN):
    """Each node's number and title, or its kind, with its children in brackets."""

    def drawn(node):
        label, title = node.block.label, node.title.of(text).strip("*.: ") if node.title else ""
        name = " ".join(filter(None, [label and label.number, title])) or node.block.kind[0]
        return name + (f"[{', '.join(map(drawn, node.children))}]" if node.children else "")

    return ", ".join(map(drawn, read_outline(text, dialect).children))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n\nText.\n\n## 1. B\n\n- x\n  - y\n\n## 2. C\n", "A[p, 1 B[i[i]], 2 C]"),
        (
            (
                "**1. Fees**.\n\n**1.1.** Tax. We pay:\n\n(a) this, and\n"
                "\n(b) that.\n\n**2. End**. Go."
            ),
            "1 Fees[1.1 Tax[a, b]], 2 End",
        ),
        (
            "1.  **Rent**\n\n    1.  Pay it now.\n\n    2.  Or later on.\n\n2.  **End**\n",
            "1 Rent[1, 2], 2 End",
        ),
        ("1\\. Pay it now.\n\nMore on that.\n\n2\\. Then leave.\n\nBy: ____", "1[p], 2, c"),
        ("2.5 GB is enough.\n\nJ. Doe signs.\n\nSection 1 applies to it.", "p, p, p"),
        ("## 1.4 - Themes\n\n## 1.3 - Export", "1.4 - Themes, 1.3 - Export"),
        ("Bring these:\n\n- rope\n- map\n\nRun this:\n\n```\n- x\n```", "p[i, i], p[c]"),
        ("**Age**. Be grown.\n\nReally.\n\n**Fees**. Pay up.\n\n**End**. Go.", "Age[p], Fees, End"),
        ("Note: it is late.\n\nGo home.", "p, p"),
        ("<details>\n\n<details>\n\n# x\n\n</details>\n\n</details>\n\nAfter.", "c, p"),
        ("一、付款。\n二、交货。", "一, 二"),
    ],
)
def test_outlines(text, expected):
    assert sketch(text) == expected


def test_text_from_a_pdf_is_parted_by_its_short_lines_and_its_numbers():
    clause = f"{FULL}\n{FULL}\n(b) {FULL}\n3\nends here."
    text = f"It starts {FULL}\nstops.\nIt goes on {FULL}\nstops:\n"
    text += f"1. Term. It {clause}\n2.\nLaw. It {clause}"
    assert sketch(text, dialects.PLAIN) == "p, p, 1 Term, 2 Law"


def test_a_contract_saved_as_one_paragraph_is_parted_at_its_numbers():
    text = "We agree: " + " ".join(f"{n}. It goes {FULL * 15}." for n in (1, 2, 3))
    assert sketch(text, dialects.PLAIN) == "p, 1, 2, 3"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.rst",
            "===\nA b\n===\n\nUse\n===\n\n.. note::\n\n   One.\n\n   Two.\n\nTip\n---\n",
            "A b[Use[c, Tip]]",
        ),
        ("a.adoc", "= A\n\n== B\n\n* x\n** y\n\n====\n== no\n====\n", "A[B[i[i], c]]"),
        ("a.org", "* A\n:PROPERTIES:\n:END:\n** B\n- x\n", "A[c, B[i]]"),
        ("Untitled-1", "\\section{A}\n\\begin{x}\n\n\\section{no}\n\\end{x}\n", "A[c]"),
    ],
)
def test_other_markups(name, text, expected):
    assert sketch(text, dialects.dialect_of(name, text)) == expected


@pytest.mark.parametrize(
    "sentences",
    [
        ["Pay Acme Inc. Ltd. by the U.S. Mail, e.g. Today.", "Then go!"],
        ["See `a. B` and [it. So](x) (or this. That).", "**One. Two.**", "“Three.”", "End"],
        ["Es gilt ab dem 1. März.", "Danach nicht."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [span.of(text) for span in sentence_spans(text)] == sentences


PIECES = (
    "\n|\n|\n\n| |    |\t|# |* |- |1. |2. |1.1 |(a) |> |```|---|===|**|`|(|)|:|. |A|b|。|<div>"
    "|</div>|$$|:::|.. |\\begin{x}|\\end{x}|----|#+begin_x|%"
)
SCRAPS = st.lists(st.sampled_from(PIECES.split("|")), max_size=40).map("".join)
DIALECTS = [each for each in vars(dialects).values() if isinstance(each, dialects.Dialect)]


@given(SCRAPS, st.sampled_from(DIALECTS))
def test_every_visible_character_is_in_one_block_and_one_sentence(text, dialect):
    blocks = [node.block.span.of(text) for node in read_outline(text, dialect).walk()]
    sentences = [span.of(text) for span in sentence_spans(text)]
    assert "".join("".join(blocks).split()) == "".join(text.split())
    assert "".join("".join(sentences).split()) == "".join(text.split())


@given(SCRAPS)
def test_code_and_prose_add_up_to_the_text(text):
    joined = "\n".join(run for _, run in split_code(text))
    assert re.fullmatch(r"(\n\s*`{3,})?", joined.removeprefix(text))


def test_visible_text_keeps_signs_and_targets():
    prose = '**A** <span id="x">b</span> 2 * 3, [c](d) `e_*f*` <del>g</del> $x*y*z$'
    assert visible(prose) == "A b 2 * 3, c `d` `e_*f*` <del>g</del> `x*y*z`"


@pytest.mark.parametrize(
    ("language", "words", "digits"),
    [
        ("English", "Twenty-four or one hundred and five, someone", "24 or 105, someone"),
        ("German", "einundzwanzig Tage", "21 Tage"),
        ("French", "quatre-vingt-dix jours", "90 jours"),
        ("Spanish", "treinta y dos días", "32 días"),
    ],
)
def test_number_words(language, words, digits):
    assert in_digits(words, language) == digits


def test_a_number_may_have_two_readings():
    assert [sorted(readings(each)) for each in ("1,500", "1,5", "1.2.3")] == [
        [1.5, 1500],
        [1.5],
        [],
    ]
