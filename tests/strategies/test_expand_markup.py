"""Drafts in Org, reStructuredText, AsciiDoc and LaTeX."""

import re
import shutil
import subprocess

import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import scripted_tools
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.expand import Brief, expand
from thoughtls.strategies.expand.placement import placed
from thoughtls.strategies.expand.site import survey
from thoughtls.strategies.tools import Source


def brief_for(name, marked, **options):
    """`‸` marks the cursor. Without one, everything is selected."""
    text, cursor = marked.replace("‸", ""), marked.find("‸")
    start, end = (cursor, cursor) if cursor >= 0 else (0, len(text))
    return Brief(document=Source(name, text), start=start, end=end, **options)


def filled(name, marked, markdown="New.", **options):
    """With the Markdown at each point, or at the topic's place. `$title` is the point's title."""
    site = survey(brief_for(name, marked, **options))
    spots = [(point.spot, point.title) for point in site.points] or [(site.spot, site.topic)]
    return placed(
        site.lines, [site.place(spot, markdown.replace("$title", title)) for spot, title in spots]
    )


def tex(body):
    return f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n"


def marked_up(expected):
    """The text before and after, from one in which «new text» and ‹old text› are marked."""
    before = re.sub(r"«.*?»|[‹›]", "", expected, flags=re.DOTALL)
    return before, re.sub(r"‹.*?›|[«»‸]", "", expected, flags=re.DOTALL)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "a.org",
            "#+TITLE: T\n* TODO [#A] A [0/2] :x:\nDEADLINE: <2030-01-01>\n:properties:\n:ID: 1\n"
            ":end:\n«A\n»* DONE B\n* C\nMine.\n",
        ),
        ("a.org", "* A\n\nMine.\n\n* B\n«\nB\n»"),
        ("a.org", "- A\n«\n  A\n\n»- [X] B\n"),
        ("a.rst", "T\n===\n\nGo\n--\n«\nGo\n»\n.. _b:\n\nB\n---\n\n.. toctree::\n"),
        ("a.adoc", "= T\nAn Author\n:toc:\n\n== A\n«\nA\n»\n[[b]]\n== B\n\ninclude::b.adoc[]\n"),
        ("a.adoc", "* A\n. B\n«+\nB\n»* C\n+\nMine.\n* D\n«+\nD\n»"),
        (
            "a.tex",
            tex(
                "\\section[a]{A \\& \\emph{B}} % note\n\\label{a}\n«A \\& B\n»\n\\section{C}\n"
                "Mine. % why\n\\section{D} Mine.\n\\section*{E}\n«E\n»\n\\bibliography{x}\n"
            ),
        ),
        (
            "a.tex",
            tex("\\begin{itemize}\n  \\item A\n«\n    A\n\n»  \\item[{[x]}] B\n\\end{itemize}\n"),
        ),
        ("a (1).org", "*\xa0A\n«A\n»* B\n«B\n»"),
        ("untitled", "#+title: T\n* A\n«A\n»* B\n«B\n»"),
    ],
)
def test_text_lands_under_each_empty_point_and_after_what_belongs_to_it(name, expected):
    before, after = marked_up(expected)
    assert filled(name, before, "$title") == after


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.org", "* T\n\nMine.‸\n«\n** A\n\n*** B\n»"),
        ("a.rst", "###\nT\n###\n\nMine.‸\n«\nA\n~~~\n\nB\n===\n»\nU\n~~~\n"),
        ("a.adoc", "Mine.‸\n«\n== A\n\n=== B\n»"),
        ("a.tex", tex("«\n\\section{A}\n\n\\subsection{B}\n\n»") + "‸"),
        ("a.tex", "‸" + tex("«\n\\section{A}\n\n\\subsection{B}\n\n»")),
        ("a.tex", "\\section*{T}\nMine.‸\n«\n\\subsection*{A}\n\n\\subsubsection*{B}\n»"),
    ],
)
def test_headings_take_the_level_and_style_of_their_place(name, expected):
    before, after = marked_up(expected)
    assert filled(name, before, "# A\n\n#### B", topic="T") == after


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.org", "+ [ ] A\n«  + [ ] B\n»"),
        ("a.rst", "* [ ] A\n«\n  * [ ] B\n»"),
        ("a.adoc", "* [ ] A\n«** [ ] B\n»"),
        (
            "a.tex",
            "\\section{A}\n«\\begin{itemize}\n  \\item[{[ ]}] B\n\\end{itemize}\n»\\section{C}\nD",
        ),
    ],
)
def test_checklists(name, expected):
    before, after = marked_up(expected)
    assert filled(name, before, "- [ ] B") == after


@pytest.mark.parametrize(
    ("name", "revise", "expected"),
    [
        ("a.org", "redo", "* A\n:LOGBOOK:\n:END:\n‹Old.‸›«New.»\n* B\n"),
        ("a.rst", "redo", "A\n===\n\n‹Old.‸›«New.»\n\n.. image:: a.png\n‹\nOld.\n›\n.. _b:\n"),
        ("a.adoc", "redo", "* A\n+\n‹Old.‸›«New.»\n* B\n"),
        (
            "a.tex",
            "redo",
            tex("\\section{A}\n\n‹Old.‸›«New.»\n\n\\begin{figure}\n\\end{figure}\n‹Old.›\n"),
        ),
        ("a.tex", "deepen", tex("\\section{A}\nOld.‸\n«\nNew.\n»\n\\printbibliography\n")),
    ],
)
def test_redo_and_deepen_leave_figures_labels_and_the_documents_end(name, revise, expected):
    before, after = marked_up(expected)
    assert filled(name, before, revise=revise) == after


def test_only_the_documents_own_citations_stay_commands():
    text = filled("a.tex", "\\section{A}\nAs~\\cite{k}.‸\n", r"So~\cite{k} \cite{j}", revise="redo")
    assert r"So~\cite{k} \textbackslash{}cite\{j\}" in text


def test_what_has_been_written_is_not_written_twice():
    with pytest.raises(InputError, match="already has text"):
        survey(brief_for("a.md", "- ‸A\n  - It is drafted.\n"))
    with pytest.raises(InputError, match="already has text"):
        survey(Brief(document=Source("a.md", "## A\n\nMine.\n"), start=0, end=4))


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("a.tex", r"5% & a_b #1 $2 \input{x}", r"5\% \& a\_b \#1 \$2 \textbackslash{}input\{x\}"),
        ("a.tex", "```\n\\end{verbatim}\n```", "\\end {verbatim}"),
        ("a.org", r"\* A", "\\ast{} A"),
        ("a.org", "#+INCLUDE: x", "\u200b#+INCLUDE"),
        ("a.org", "{{{m}}} [[shell:ls]]", "{\u200b{\u200b{m}}} [\u200b[shell\u200b:ls]]"),
        ("a.org", "Run src_sh{ls}", "~src_sh{ls}~"),
        ("a.org", "```sh\n* a\n#+end_src\n```", "#+begin_src sh\n,* a\n,#+end_src\n#+end_src"),
        ("a.rst", ".. include:: x", "\\ .. include:: x"),
        ("a.rst", "a_ |b| c::", "a\\_ \\|b\\| c:\\:"),
        ("a.adoc", "include::x[] {y}", "include&#58;&#58;x[] &#123;y}"),
        ("a.adoc", "```\ninclude::x[]\n----\n```", "-----\n\\include::x[]\n----\n-----"),
    ],
)
def test_a_models_text_stays_text(name, text, written):
    assert written in filled(name, "", text, topic="T")


RICH = """\
Some **bold**, *slanted* and `a_b --c` text with [a link](https://example.com/a) for [period].

1. First

   ```sh
   make all
   ```
2. Second
   - Inner

| Key | Value |
|---|---|
| 50% | a & b |
"""


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
@pytest.mark.parametrize(
    ("name", "reader"), [("a.org", "org"), ("a.rst", "rst"), ("a.tex", "latex")]
)
def test_another_reader_finds_the_same_structure(name, reader):
    text = filled(name, "", RICH, topic="T")
    command = ["pandoc", "-f", reader, "--wrap=none", "--no-highlight"]
    page = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    wanted = ["<strong>bold", "<em>slanted", "a_b --c</code>", "example.com/a", "[period]", "<ol"]
    wanted += ["<code>make all", "<ul>", "Inner", "</ol>", "<table", "50%<", "a &amp; b"]
    assert re.search(".*".join(map(re.escape, wanted)), page, re.DOTALL), page


LINES = {
    "a.org": ["* A", "** TODO B", ":PROPERTIES:", ":END:", "#+TITLE: T", "#+begin_src", "# c"],
    "a.rst": ["Title", "=====", "--", ".. _a:", ".. note::", "   in", "a::", "#. b"],
    "a.adoc": ["= T", "== A", "** b", ". c", "+", "----", "[[a]]", "// c", ":a: b"],
    "a.tex": [
        *(r"\documentclass{a}", r"\begin{document}", r"\end{document}", r"\section{A}", "% c"),
        *(r"\begin{itemize}", r"\item a", r"\end{itemize}", r"\label{a}", r"\section{B} c"),
    ],
    "a.md": ["# A", "## B", "```", "---"],
    "COMMIT_EDITMSG": ["# c", "#\tm: a", "diff --git a/a b/a", "@@ @@", "+a", "Acked-by: a"],
    "a.py": ["def f(a):", "    pass", "class A:", '    """Mine."""', "# c", "@d"],
    "a.ts": ["function f(a) {", "}", "/** c */", "const g = () => 1;"],
}


@pytest.mark.parametrize("name", LINES)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_in_any_dialect_no_line_of_the_users_is_lost_or_changed(name, data):
    line = st.sampled_from([*LINES[name], "", "", "text", "- a", "  - [ ] b"])
    text = data.draw(st.lists(line, max_size=10).map("\n".join))
    piece = line | st.sampled_from(RICH.split("\n")) | st.text(max_size=6)
    reply = data.draw(st.lists(piece, max_size=8).map("\n".join))
    cursor = data.draw(st.none() | st.integers(0, len(text)))
    options = data.draw(
        st.sampled_from([{}, {"topic": "T"}, {"checklist": True}, {"revise": "deepen"}])
    )
    marked = text if cursor is None else f"{text[:cursor]}‸{text[cursor:]}"
    try:
        draft = anyio.run(
            expand, brief_for(name, marked, **options), scripted_tools(lambda _: reply)
        )
    except (InputError, ModelError):
        return
    remaining = iter(placed(text.split("\n"), draft.placements).split("\n"))
    assert all(line in remaining for line in text.split("\n") if line)
