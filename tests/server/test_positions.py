"""Properties of positions, and of following lines through the user's edits."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from thoughtls.server.following import follow, rebased
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.strategies.expand.placement import Placement, edits_for, placed

awkward = st.text("ab 😀μ漢\n\r\f\x85\u2028\t")
encodings = st.sampled_from(["utf-8", "utf-16", "utf-32"])


@given(awkward, st.sampled_from(["", "\ufeff"]), encodings)
def test_offsets_survive_the_round_trip(text, mark, encoding):
    buffer = Buffer("file:///a", 1, mark + text, "", encoding)
    assert len(buffer.lines) == len(re.split(r"\r\n|\r|\n", text))
    offsets = range(len(buffer.text) + 1)
    assert [buffer.offset(span.start) for span in buffer.ranges([(n, n) for n in offsets])] == [
        *offsets
    ]


@given(awkward, encodings, st.integers(0, 20), st.integers(0, 2**31 - 1))
def test_any_position_is_inside_the_text(text, encoding, line, character):
    buffer = Buffer("file:///a", 1, text, "", encoding)
    assert 0 <= buffer.offset(types.Position(line, character)) <= len(buffer.text)


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from(["", "typed", "## Other", "- x"]))),
    st.booleans(),
)
def test_text_follows_its_heading_and_removes_nothing(insertions, retitle):
    old = ["## Alpha", "", "## Beta", "", "## Gamma", ""]
    new = [line + " too" if retitle and line else line for line in old]
    for at, line in insertions:
        new.insert(at, line)
    moved = [*rebased(old, new, [Placement(n, f"under {old[n][3:]}") for n in (0, 2, 4)]).values()]
    assert all(edit.start == edit.end for edit in edits_for(new, moved))
    result = placed(new, moved)
    for name in ("Alpha", "Beta", "Gamma"):
        assert re.search(rf"## {name}( too)?\n\nunder {name}", result)


def test_a_moved_line_is_followed_and_a_deleted_one_is_not_mistaken():
    old = ["- Step one", "- Step two", "- Budget", "end"]
    assert follow(old, ["- Step two!", "- Budget", "end"], [-1, 0, 1, 2]) == [-1, None, 0, 1]
    assert follow(old, ["- Budget", "end", "- Step one", "- Step two"], [0, 1, 2]) == [2, 3, 0]


def test_lookalike_headings_keep_their_places():
    old = ["# A", "## Notes", "# B", "## Notes"]
    assert follow(old, ["new", "# A", "## Notes", "x", "# B", "## Notes"], [1, 3]) == [2, 5]


@given(st.lists(st.sampled_from(["", "text", "- item"]), min_size=2), st.data())
def test_an_edit_is_whole_lines_unless_it_ends_the_file(lines, data):
    after = data.draw(st.integers(-1, len(lines) - 2))
    replaces = data.draw(st.integers(0, len(lines) - 2 - after)) if after >= 0 else 0
    placement = Placement(after, "new", data.draw(st.sampled_from(["", None])), replaces)
    (edit,) = edits_for(lines, [placement])
    text = "\n" + "\n".join(lines)
    assert text[edit.start] == text[edit.end] == "\n"
    kept = [*lines[: after + 1], "new", *lines[after + 1 + replaces :]]
    assert placed(lines, [placement]).split() == " ".join(kept).split()


@pytest.mark.parametrize(
    ("line", "typed", "draft", "stays_above"),
    [
        ("A sentence that", "goes on.", Placement(0, "Text."), True),
        ("一つの文が", "続く。", Placement(0, "Text."), True),
        ("- An item that", "  goes on", Placement(0, "  - Text", None), True),
        ("  # A comment that", "  # goes on", Placement(0, "  # One\n  # Two", None), True),
        ("# A comment", "code()", Placement(0, "# One", None), False),
        ("def f():", "    return 1", Placement(0, '    """Text."""', None, in_code=True), False),
        ("## Heading", "Mine.", Placement(0, "Text."), False),
        ("A sentence.", "## Heading", Placement(0, "Text."), False),
        ("A sentence.", "** Heading", Placement(0, "Text."), False),
        ("A sentence.", "\\section{Next}", Placement(0, "Text."), False),
        ("- One", "- Two", Placement(0, "  - Text", None), False),
        ("1. One", "2. Two", Placement(0, "   - Text", None), False),
    ],
)
def test_only_a_paragraph_that_runs_on_stays_above_the_draft(line, typed, draft, stays_above):
    assert rebased([line, ""], [line, typed, ""], [draft])[draft].after == int(stays_above)
