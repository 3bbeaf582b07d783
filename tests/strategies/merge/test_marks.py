"""Conflict marks, which saved documents hold for good."""

import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.strategies.merge.helpers import merged, versions, write_conflict
from thoughtls.strategies.budget import Usage
from thoughtls.strategies.merge import Version, find_conflicts
from thoughtls.strategies.merge.write.report import report

# Never edit this sample: documents like it are on users' disks.
VERSION_1 = """\
1. Pay on time. **⚠ Conflict, choose one:** <!-- thought-ls:conflict v1 -->
   - **a.md:** The fee is $5.
   - **b.md:** The fee is $9.
   <!-- /thought-ls:conflict -->
   Keep the receipt.
"""


def settled(text, choose):
    (conflict,) = find_conflicts(text)
    return text[: conflict.start] + choose(conflict) + text[conflict.end :]


def test_version_1_is_what_a_merge_writes():
    clause = "1. Pay on time. The fee is ${}. Keep the receipt."
    assert merged(clause.format(5), clause.format(9)).text + "\n" == VERSION_1.replace(
        "\n   Keep", " \n    Keep"
    )


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_take_one_or_keep_all(end):
    text = VERSION_1.replace("\n", end)
    rest = f"{end}   Keep the receipt.{end}"
    assert settled(text, lambda found: found.take(1)) == f"1. Pay on time. The fee is $9.{rest}"
    both = f"1. Pay on time. The fee is $5. The fee is $9.{rest}"
    assert settled(text, lambda found: found.keep_all()) == both


def test_marks_show_when_rendered():
    html = MarkdownIt().render(VERSION_1)
    assert "<strong>⚠ Conflict, choose one:</strong>" in html
    assert "<li><strong>b.md:</strong> The fee is $9.</li>" in html


def test_marks_survive_a_formatter_and_an_edit():
    text = VERSION_1.replace("   - ", "\n   * ").replace("is $9.", "is $9,\n     or less.")
    assert find_conflicts(text)[0].versions[1] == Version("b.md", "The fee is $9,\nor less.")


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{VERSION_1}```\n",
        VERSION_1.replace("<!-- /thought-ls:conflict -->", ""),
        VERSION_1.replace("v1 -->", "v1 --> Ask Bo about this."),
        VERSION_1.replace("v1", "v2"),
    ],
)
def test_what_cannot_be_settled_safely_is_no_conflict(text):
    assert find_conflicts(text) == []


@pytest.mark.parametrize("name", ["__init__.md", "a**b:** [c](d) &amp; <e>.md", "契約\n.txt"])
def test_any_name_and_any_block_come_back(name):
    written = [Version(name, "```sh\n- **x:** y\n\n  z\n```"), Version("b.md", "- **x:** y")]
    assert find_conflicts(write_conflict(written))[0].versions == written


@pytest.mark.parametrize(
    ("text", "gap"), [("| {} |\n|---|\n| 1 |", "\n\n"), ("| {} |\n| 1 |", "\n")]
)
def test_keeping_all_joins_rows_but_not_whole_tables(text, gap):
    mark = write_conflict([Version(name, text.format(name)) for name in "ab"])
    assert settled(mark, lambda found: found.keep_all()) == gap.join(map(text.format, "ab"))


def test_a_block_is_taken_at_its_items_indentation():
    step = "- Run this:\n\n  ```\n  make {}\n\n  exit\n  ```\n"
    text = merged(step.format("one"), step.format("two")).text
    assert settled(text, lambda found: found.take(1)) == step.format("two")


def test_a_marked_document_merges_again():
    assert merged(VERSION_1, VERSION_1).text == VERSION_1
    assert merged(VERSION_1, "1. The fee is $9.").text == VERSION_1
    again = merged(VERSION_1, "1. The fee is $7.")
    assert versions(again) == [["The fee is $5.", "The fee is $9.", "The fee is $7."]]
    assert (5, "Keep the receipt.") in [(each.line, each.text) for each in again.clauses]


def test_precedence_settles_and_is_recorded():
    result = merged("The fee is $5.", "The fee is $9.", "The fee is nine dollars.", prefer="c.md")
    assert (result.text, result.conflicts) == ("The fee is nine dollars.", [])
    assert [(each.source, each.fate, each.into) for each in result.clauses[1:]] == [
        ("a.md", "overruled", "c.md:1"),
        ("b.md", "folded", "c.md:1"),
    ]
    assert "- **a.md:1, by c.md:1:** The fee is $5." in report(result, Usage())


def test_precedence_leaves_what_the_source_is_silent_on():
    result = merged("The fee is $5.", "The fee is $9.", "Dogs bark.", prefer="c.md")
    assert len(result.conflicts) == 1


def test_finding_marks_loads_no_heavy_library():
    check = "import sys, thoughtls.strategies.merge.marks; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"numpy", "markdown_it", "anyio"} & set(loaded)
