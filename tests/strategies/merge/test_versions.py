"""Versions of one document: every difference is shown, or with a base, applied."""

import re
import subprocess
import textwrap

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.fakes import scripted_tools
from tests.strategies.merge.helpers import merged, versions
from thoughtls.strategies.errors import InputError
from thoughtls.strategies.merge.settling import settled, taking
from thoughtls.strategies.merge.versions import merge_versions
from thoughtls.strategies.tools import Source

HIRE = """\
# Hire

1. Keys. The Hirer collects the keys. The Hirer signs for them.
2. Fuel. The tank is returned full.
3. End. Section 2 outlasts the hire.

| Van | Day | Week |
|---|---|---|
| Small | 50 | 200 |
| Large | 80 | 300 |

```sh
book --van small
pay --now
```
"""
FILLER = "".join(f"Paragraph {word} stands between them.\n\n" for word in "abcdefgh")
MOVING = "Dogs ride in the back, and are kept on a lead at the depot.\n\n"


def compared(*texts, **options):
    result = merged(*texts, kind="versions", **options)
    assert result.problems == []
    return result


def taken(result, source):
    return settled(result.text, taking(result.conflicts, source))


def edit(old, new, text=HIRE):
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (edit("signs for", "pays for"), ["The Hirer signs for them.", "The Hirer pays for them."]),
        (edit(" The Hirer signs for them.", ""), ["The Hirer signs for them.", ""]),
        (edit("2. Fuel.", "2. Fuel. Use diesel."), ["", "Use diesel."]),
        (edit("| 80 |", "| 90 |"), ["| Large | 80 | 300 |", "| Large | 90 | 300 |"]),
        (edit("# Hire", "# Loan"), ["# Hire", "# Loan"]),
        (
            edit("--now", "--later"),
            [HIRE[HIRE.index("```") : -1], HIRE[HIRE.index("```") : -1].replace("now", "later")],
        ),
        (
            edit("full.", "**full**."),
            ["The tank is returned full.", "The tank is returned **full**."],
        ),
    ],
)
def test_each_difference_is_one_small_conflict(other, expected):
    result = compared(HIRE, other)
    assert versions(result) == [expected]
    assert (taken(result, "a.md"), taken(result, "b.md")) == (HIRE, other)


def test_any_language_needs_no_model():
    class Absent:
        pass

    tools = scripted_tools(None)
    tools = type(tools)(Absent(), Absent(), tools.progress)
    ours = "租户必须支付租金。房东负责维修。合同为期一年。"
    result = merged(ours, edit("一年", "两年", ours), kind="auto", tools=tools)
    assert (result.kind, versions(result)) == ("versions", [["合同为期一年。", "合同为期两年。"]])


def test_documents_that_share_little_are_separate():
    assert merged(HIRE, FILLER, kind="auto").kind == "separate"


@pytest.mark.parametrize(
    "other",
    [
        edit("collects the keys. The", "collects\n   the keys.  The"),
        edit("| Small | 50 |", "|Small|50    |").replace("|---|", "| ------ |"),
        edit("# Hire", "Hire\n===="),
    ],
)
def test_wrapping_and_layout_are_no_difference(other):
    assert compared(HIRE, other).text == HIRE


def test_numbers_that_only_shifted_are_no_difference():
    other = edit("2. Fuel", "2. Pets. None may ride.\n3. Fuel").replace(
        "3. End. Section 2", "4. End. Section 3"
    )
    result = compared(HIRE, other)
    assert versions(result) == [["", "2. Pets. None may ride."]]
    assert "renumbered in b.md" in result.notes[0]


def test_page_numbers_and_broken_words_are_no_difference():
    ours = "Keep all infor-\nmation secret, and do not\n\nPage 1 of 2\n\nAcme Ltd\n\npass it on.\n"
    theirs = "Keep all information secret, and do not pass it on.\n\nPage 1 of 1\n"
    assert compared(ours, theirs, suffix="txt").text == ours


def test_a_change_in_the_order_of_steps_is_one_conflict():
    ours, theirs = "1. Drop it.\n2. Back up.\n3. Load.\n", "1. Back up.\n2. Drop it.\n3. Load.\n"
    result = compared(ours, theirs)
    assert (len(result.conflicts), taken(result, "b.md")) == (1, theirs)


def test_bold_around_a_number_and_title_is_no_difference_from_plain_text():
    bold = "**1. Fees**. They are due in May.\n\n**2. Keys.** They are in the box.\n"
    sources = [Source("a.md", bold), Source("b.txt", bold.replace("**", ""))]
    assert merge_versions(sources, None, first_wins=False).text == bold


@pytest.mark.parametrize("order", [1, -1])
def test_a_number_that_only_one_version_reads_as_a_label_comes_back_once(order):
    text = "1.4 It is due in May.\n\n1.5 {} party may end it. Notice is by post.\n"
    texts = [text.format("Each"), text.format("any")][::order]
    result = merged(*texts, kind="versions")
    for name, expected in zip(("a.md", "b.md"), texts, strict=True):
        assert settled(result.text, taking(result.conflicts, name)) == expected


def test_a_move_is_shown_once():
    ours, theirs = f"# T\n\n{MOVING}{FILLER}End.\n", f"# T\n\n{FILLER}{MOVING}End.\n"
    result = compared(ours, theirs)
    (conflict,) = result.conflicts
    assert (taken(result, "a.md"), taken(result, "b.md")) == (ours, theirs)
    assert settled(result.text, [(conflict, None)]) == ours


def test_three_versions_share_one_conflict():
    result = compared(HIRE, edit("full", "empty"), edit("full", "half full"))
    assert [[text[21:] for text in each] for each in versions(result)] == [
        ["full.", "empty.", "half full."]
    ]


def test_the_preferred_file_s_side_of_each_is_taken():
    other = edit(" The Hirer signs for them.", "").replace("full.", "full. Use diesel.")
    result = compared(HIRE, other, prefer="b.md")
    assert (result.text, result.conflicts) == (other, [])
    assert [each.text for each in result.clauses if each.fate == "overruled"] == [
        "The Hirer signs for them."
    ]


@pytest.mark.parametrize(
    ("ours", "theirs", "both"),
    [
        ((" The Hirer signs for them.", ""), ("collects", "fetches"), None),
        (("| 50 |", "| 55 |"), ("| 200 |", "| 250 |"), None),
        (("small\n", "large\n"), ("--now", "--later"), None),
        (("the keys", "[the keys](keys.md)"), ("collects", "fetches"), None),
        (("collects", "[collects](keys.md)"), ("the keys", "all spare keys"), None),
        (("collects the", "collects\n   the"), ("keys.", "spare keys."), None),
        (
            ("returned", "always returned"),
            ("returned full", "always returned quite full"),
            "theirs",
        ),
    ],
)
def test_with_a_base_edits_that_do_not_touch_combine(ours, theirs, both):
    expected = edit(*theirs) if both else edit(*ours).replace(*theirs)
    assert compared(edit(*ours), edit(*theirs), base=HIRE).text == expected
    assert compared(edit(*theirs), edit(*ours), base=HIRE).text == expected


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("The tank", "No tank"), ("full", "empty")),
        (("is returned", "is"), ("is returned", "is left")),
        ((" The Hirer signs for them.", ""), ("signs", "pays")),
        (("| 50 |", "| 55 |"), ("| 50 |", "| 60 |")),
        (("| Small | 50 | 200 |\n", ""), ("| 200 |", "| 250 |")),
        (("pay --now", "pay --later"), ("pay --now", "owe --now")),
        (("full.", "full. Use diesel."), ("full.", "full. Use petrol.")),
    ],
)
def test_with_a_base_edits_that_touch_conflict(ours, theirs):
    result = compared(edit(*ours), edit(*theirs), base=HIRE)
    assert len(result.conflicts) == 1
    assert (taken(result, "a.md"), taken(result, "b.md")) == (edit(*ours), edit(*theirs))


def test_an_edit_follows_text_that_the_other_side_moved():
    base, moved = f"# T\n\n{MOVING}{FILLER}End.\n", f"# T\n\n{FILLER}{MOVING}End.\n"
    for texts in ((moved, edit("Dogs", "Cats", base)), (edit("Dogs", "Cats", base), moved)):
        assert compared(*texts, base=base).text == edit("Dogs", "Cats", moved)


def test_two_moves_of_one_passage_conflict_unless_they_agree():
    base, moved = f"# T\n\n{MOVING}{FILLER}End.\n", f"# T\n\n{FILLER}{MOVING}End.\n"
    assert compared(moved, moved, base=base).text == moved
    elsewhere = f"# T\n\n{FILLER}End.\n".replace("Paragraph d", f"{MOVING}Paragraph d")
    result = compared(moved, elsewhere, base=base)
    assert (taken(result, "a.md"), taken(result, "b.md")) == (moved, elsewhere)


def test_the_ledger_says_who_changed_what():
    result = compared(
        edit(" The Hirer signs for them.", ""), edit("full.", "dry. Use diesel."), base=HIRE
    )
    assert {
        (e.source, e.fate, e.change, e.text)
        for e in result.clauses
        if e.source != "a.md" and e.change
    } == {
        ("base.md", "deleted", "deleted by a.md", "The Hirer signs for them."),
        ("b.md", "deleted", "deleted by a.md", "The Hirer signs for them."),
        ("base.md", "replaced", "edited by b.md", "The tank is returned full."),
        ("b.md", "kept", "edited by b.md", "The tank is returned dry."),
        ("b.md", "kept", "added by b.md", "Use diesel."),
    }


def test_open_conflicts_must_be_settled_first():
    with pytest.raises(InputError, match=r"a\.md has open conflicts"):
        compared(compared(HIRE, edit("full", "dry")).text, HIRE)


def word(number):
    return "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(number))


def sentence(number):
    return " ".join(word(100 * number + each) for each in range(6)).capitalize() + "."


SHAPES = {
    "paragraph": lambda parts: " ".join(parts),
    "wrapped": lambda parts: textwrap.fill(" ".join(parts), 40),
    "item": lambda parts: "- " + textwrap.fill(" ".join(parts), 50, subsequent_indent="  "),
    "heading": lambda parts: "## " + parts[0][:-1],
    "table": lambda parts: "\n".join(
        ["| a | b |", "|---|---|", *(f"| {each} | x |" for each in parts)]
    ),
    "code": lambda parts: "\n".join(["```", *parts, "```"]),
}


def written(blocks):
    return "\n\n".join(SHAPES[shape](parts) for shape, parts in blocks) + "\n"


@st.composite
def documents(draw):
    shapes = draw(st.lists(st.sampled_from([*SHAPES]), min_size=2, max_size=12))
    return [
        (
            shape,
            [
                sentence(10 * n + k + 1)
                for k in range(1 if shape == "heading" else draw(st.integers(1, 3)))
            ],
        )
        for n, shape in enumerate(shapes)
    ]


def edited(draw, blocks, fresh, moves=True):
    """Each edit's new words come from `fresh` on, so that they can be told apart."""
    blocks = [(shape, [*parts]) for shape, parts in blocks]
    for number in range(fresh, fresh + draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(blocks) - 1))
        shape, parts = blocks[at]
        inside = draw(st.integers(0, len(parts) - 1))
        match draw(st.sampled_from(["word", "add", "drop", "block", "remove", *["move"] * moves])):
            case "word":
                parts[inside] = parts[inside].replace(" ", f" {word(100 * number)} ", 1)
            case "add" if shape != "heading":
                parts.insert(inside, sentence(number))
            case "drop" if len(parts) > 1:
                del parts[inside]
            case "block":
                blocks.insert(at, (draw(st.sampled_from([*SHAPES])), [sentence(number)]))
            case "remove" if len(blocks) > 1:
                del blocks[at]
            case "move":
                blocks.insert(draw(st.integers(0, len(blocks) - 1)), blocks.pop(at))
    return blocks


@st.composite
def histories(draw, moves=True):
    base = draw(documents())
    return [
        written(each)
        for each in (base, edited(draw, base, 500, moves), edited(draw, base, 700, moves))
    ]


@settings(max_examples=300)
@given(histories())
def test_taking_one_side_of_every_conflict_gives_that_side(texts):
    _, ours, theirs = texts
    result = compared(ours, theirs)
    assert taken(result, "a.md").split() == ours.split()
    assert taken(result, "b.md").split() == theirs.split()
    assert bool(result.conflicts) == (ours.split() != theirs.split())


@settings(max_examples=200)
@given(histories())
def test_merging_with_an_unchanged_side_gives_the_other(texts):
    base, ours, _ = texts
    assert compared(ours, base, base=base).text == ours
    assert compared(base, ours, base=base).text == ours
    assert compared(ours, ours, base=base).text == ours


@settings(max_examples=300)
@given(histories())
def test_with_a_base_every_edit_is_applied_or_flagged(texts):
    base, ours, theirs = ({*re.findall(r"[a-z]{4,}", text.lower())} for text in texts)
    result = compared(*texts[1:], base=texts[0])
    words = {*re.findall(r"[a-z]{4,}", result.text.lower())}
    assert (ours | theirs) - base <= words and ours & theirs <= words
    outside = settled(result.text, []).lower()
    for conflict in reversed(result.conflicts):
        outside = outside[: conflict.start] + outside[conflict.end :]
    assert not (base - (ours & theirs)) & {*re.findall(r"[a-z]{4,}", outside)}


@settings(max_examples=100)
@given(histories(moves=False))
def test_where_git_merges_cleanly_we_agree_or_flag(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("git")
    for name, text in zip(("base", "ours", "theirs"), texts, strict=True):
        (folder / name).write_text(text)
    git = subprocess.run(
        ["git", "merge-file", "-p", "ours", "base", "theirs"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assume(git.returncode == 0)
    result = compared(*texts[1:], base=texts[0])
    assert result.conflicts or result.text.split() == git.stdout.split()
