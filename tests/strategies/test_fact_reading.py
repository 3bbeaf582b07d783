import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtls.strategies.expand.facts.read import read_facts
from thoughtls.strategies.expand.facts.statements import joined, read_statements
from thoughtls.strategies.tools import Source

WORKFLOW = """\
name: Release
on: {push: {tags: [v*]}}
jobs:
  build:
    runs-on: ubuntu-latest
    defaults: {run: {shell: bash}}
    steps:
      - name: Test
        run: make test
      - uses: org/upload@0123456789012345678901234567890123456789
"""
THREAD = """\
From: Ann Lee <ann@example.com>
To: Bo
Subject: Re: dates

Hi Bo,

I can do 3 May.

Thanks,
Ann

On Mon, 1 Apr 2024 at 09:00, Bo Chan <bo@example.com> wrote:
> The hall is
> free in May.
> --
> Bo Chan | 555 0100
"""


@pytest.mark.parametrize(
    ("name", "text", "facts"),
    [
        ("a.txt", "mtg 3 May\n\nlogs 30 days\nno VPN\n", ["mtg 3 May", "logs 30 days", "no VPN"]),
        ("a.txt", "logs 30 days\n\nno VPN\n", ["logs 30 days", "no VPN"]),
        ("a.txt", "no VPN\n- logs 30 days\n", ["no VPN", "logs 30 days"]),
        ("a.md", "# T\n## Out of scope\n* **maps**\n", ["Out of scope: maps"]),
        ("a.md", "# Rejected\n- maps\n# Agreed\n- tabs\n", ["Rejected: maps", "Agreed: tabs"]),
        (
            "a.txt",
            "Never:\n- lend keys\n\nAlways:\n- lock up\n",
            ["Never: lend keys", "Always: lock up"],
        ),
        ("a.md", "- Guests\n  - no VPN\n- ~~old~~ new\n", ["Guests: no VPN", "new"]),
        ("a.md", "- im 2. Stock, ab 3 Mio. Euro\n", ["im 2. Stock, ab 3 Mio. Euro"]),
        ("a.md", "One is\nwrapped. Two is not.\n", ["One is wrapped.", "Two is not."]),
        ("a.md", "Then build.\n\n```sh\nmake\n```\n", ["Then build. `make`"]),
        ("a.md", "| A | B |\n|---|---|\n| 1 | 2 |\n", ["| A | B |: | 1 | 2 |"]),
        ("a.csv", 'A;B\n1;"x|y"\n', ["| A | B |: | 1 | x\\|y |"]),
        ("a.org", "* Keep\n- logs\n* Drop\n- mail\n", ["Keep: logs", "Drop: mail"]),
        (
            "a.sh",
            "#!/bin/sh\nset -eu\n# Build\nmake\n\nmake test\n",
            ["Build `make`", "`make test`"],
        ),
        (
            "a.yml",
            WORKFLOW,
            [
                "Trigger `on: push: tags: v*`",
                "build: Test `make test`",
                "build: `uses: org/upload`",
            ],
        ),
        ("a.yml", "db: {port: 5432}\nx: &a [1]\ny: *a\n", ["db: port: 5432", "x: 1", "y: as a"]),
        ("a.txt", THREAD, ["The hall is free in May.", "Ann Lee: I can do 3 May."]),
        ("a.txt", "- 保存30天。\n- 保存30天。\n", ["保存30天。"]),
    ],
)
def test_facts_keep_the_context_that_gives_them_their_meaning(name, text, facts):
    assert [fact.in_context for fact in read_facts([Source(name, text)])] == facts


LINES = [
    "",
    "# A",
    "- b",
    "  - c:",
    "1. d",
    "| e | f |",
    "|-|",
    "```",
    "> g",
    "k: [",
    "From: h",
    "{a: b}: c",
]
soup = st.lists(st.sampled_from(LINES) | st.text(max_size=8), max_size=10).map("\n".join)


@given(soup, st.sampled_from([".md", ".txt", ".yml", ".sh", ".csv", ".rst", ".tex"]))
def test_any_text_can_be_read(text, suffix):
    assert all(fact.note for fact in read_facts([Source(f"a{suffix}", text)]))


@given(st.lists(st.sampled_from(["", "One. Two.", "- Three. Four", "  1. Five", "## Six"])))
def test_statements_join_back_into_their_text(lines):
    text = "\n".join(lines).strip("\n")
    assert joined(read_statements(text)) == text
