"""What only the real embedding and entailment models decide."""

import pytest

from tests.benchmarks.harness import real_tools
from thoughtls.strategies.merge import merge
from thoughtls.strategies.tools import Source

pytestmark = [pytest.mark.model, pytest.mark.anyio, pytest.mark.usefixtures("embedder")]

OURS = """\
1. **Changes**. Any changes to this agreement must be in writing and signed by both parties.

2. **Liability**. Neither party is liable for a delay caused by a flood or a strike.

3. **Successors**. This agreement binds the parties and their successors.
"""
THEIRS = """\
1. **Waiver**. The failure of a party to enforce a term is not a waiver of that term.

2. **Heirs**. This agreement is binding on the heirs, executors, trustees, guardians and \
successors of each of the parties.

3. **Amendment**. Both parties must sign written changes.
"""


async def merged(*texts):
    async with real_tools(load=False) as tools:
        return await merge(
            [Source(f"{n}.md", text) for n, text in enumerate(texts)], tools, kind="separate"
        )


async def test_a_rewording_folds_and_a_detail_does_not():
    result = await merged(OURS, THEIRS)
    assert result.problems == []
    assert "must sign" not in result.text
    assert all(words in result.text for words in ("not a waiver", "trustees, guardians"))


@pytest.mark.parametrize(
    ("titles", "times"), [(("Term", "Duration"), 1), (("Free plan", "Team plan"), 2)]
)
async def test_titles_name_one_subject_or_two_settings(titles, times):
    result = await merged(
        *(f"# A\n\n## {each}\n\nIt runs until we close the site.\n" for each in titles)
    )
    assert result.text.count("It runs") == times


@pytest.mark.parametrize(
    ("ours", "theirs", "conflicts"),
    [
        ("This Agreement lasts for two years.", "This Agreement expires on March 31, 2031.", 1),
        ("The Term is three years.", "The Term runs until 1 May 2030.", 1),
        (
            "Der Vertrag läuft für zwei Jahre und wird nicht verlängert.",
            "Die Vereinbarung endet am 31. März 2031, und sie wird nicht erneuert.",
            1,
        ),
        ("This Agreement lasts for two years.", "This Agreement is signed on March 31, 2031.", 0),
    ],
)
async def test_an_end_date_and_a_term_answer_one_question(ours, theirs, conflicts):
    assert len((await merged(f"{ours}\n", f"{theirs}\n")).conflicts) == conflicts
