"""The merged text reads as one document."""

import textwrap

import pytest

from tests.strategies.merge.helpers import fates, merged, versions

LEASE = """\
# Lease

Ann Ltd (the "Landlord") lets the flat to its occupant (the "Tenant").

1. **Rent**. The Tenant shall pay rent each month.
2. **Repairs**. The Landlord shall: (a) heat the flat; and (b) mend the roof.
3. **Notices**. Notices under Section 2(b) go to the Landlord's office.

Signed by the Landlord and the Tenant.
"""

CONTRACT = """\
LEASE

    Ann Ltd ("Lessor") lets the flat to its occupant ("Lessee").

    1) Rent: The Lessee shall pay rent
       each month.

    2) Deposit: A deposit is held in trust.

    3) Repairs: The Lessor shall:
    (a) mend the roof; and
    (b) clear the drains.

    4) Keys: Lost keys are charged against Section 2, as are costs under Section 3(b).
"""


def test_a_plain_contract_joins_a_markdown_one():
    assert merged(LEASE, CONTRACT).text == textwrap.dedent("""\
        # Lease

        Ann Ltd (the "Landlord") lets the flat to its occupant (the "Tenant").

        1. **Rent**. The Tenant shall pay rent each month.

        2. **Deposit**. A deposit is held in trust.

        3. **Repairs**. The Landlord shall: (a) heat the flat; (b) mend the roof; and \
(c) clear the drains.

        4. **Keys**. Lost keys are charged against Section 2, as are costs under Section 3(c).

        5. **Notices**. Notices under Section 3(b) go to the Landlord's office.

        Signed by the Landlord and the Tenant.
        """).replace("\n        ", "\n")


def test_the_ledger_gives_each_clause_its_line():
    entries = [each for each in merged(LEASE, CONTRACT).clauses if each.source == "b.md"]
    assert [(each.line, each.fate, each.into) for each in entries if "roof" in each.text] == [
        (11, "folded", "a.md:6")
    ]
    assert [each.line for each in entries if "drains" in each.text] == [12]


def test_steps_keep_their_order_and_take_one_style():
    result = merged(
        "- [ ] Freeze the branch.\n- [ ] Build the wheel.\n- [ ] Tell everyone.\n",
        "* Fetch the keys.\n* Build the wheel.\n* Upload to the index.\n",
    )
    assert result.text == (
        "- [ ] Freeze the branch.\n- [ ] Fetch the keys.\n- [ ] Build the wheel.\n"
        "- [ ] Upload to the index.\n- [ ] Tell everyone.\n"
    )


def test_a_step_that_a_source_repeats_stays_repeated():
    steps = "- Save the file.\n- Flush the cache.\n- Save the file.\n"
    assert merged("- Save the file.\n- Lock up.\n", steps).text.count("Save the file.") == 2


def test_references_to_other_documents_are_left_alone():
    other = "1. Pets: Cats are welcome here.\n2. Law: Section 1 of the Housing Act holds here.\n"
    assert "Section 1 of the Housing Act" in merged(LEASE, other).text


def test_headings_are_renumbered_and_links_follow_them():
    result = merged(
        "# Guide\n\n## 1. Start\n\nPlug it in.\n\n## 2. Care\n\nWipe it.\n",
        "Guide\n=====\n\n1. Care\n-------\n\nWipe it.\n\n"
        "2. Faults\n---------\n\nSee [care](#1-care).\n",
    )
    assert result.text.endswith("## 3. Faults\n\nSee [care](#2-care).\n")


def test_an_introduction_comes_first_and_the_catch_all_last():
    result = merged(
        "# A\n## Rent\nPay.\n## Pets\nNone.\n## General\nSmile.",
        "# A\n## Introduction\nHello.\n## Pets\nNone.\n## Keys\nTwo.",
        "# A\n## Bins\nTuesday.\n## Bikes\nShed.",
    )
    titles = [line[3:] for line in result.text.split("\n") if line.startswith("## ")]
    assert titles == ["Introduction", "Rent", "Pets", "Keys", "Bins", "Bikes", "General"]


def test_a_section_whose_clauses_are_all_said_elsewhere_goes():
    rent = "Rent is paid by the week."
    result = merged(f"Term: It runs on and on.\n\nGeneral: {rent}", f"## Term\n## Fees\n{rent}")
    assert "Fees" not in result.text
    assert [each.into for each in result.clauses if each.text == "Fees"] == ["a.md:3"]


def test_articles_and_their_sections_are_renumbered_together():
    articles = (
        "ARTICLE I\nGOODS\n\nSection 1.1 The goods are bolts.\n\n"
        "ARTICLE II\n\nPRICE\n\nSection 2.1 See Section 2.2 and Article II.\n\n"
        "Section 2.2 Pay up.\n"
    )
    text = merged(articles, "1. Goods\n\nThe goods are bolts.\n\n2. Tax\n\nVAT is extra.\n").text
    assert "## ARTICLE II Tax\n\nVAT is extra.\n\n## ARTICLE III PRICE" in text
    assert "- Section 3.1 See Section 3.2 and Article III.\n- Section 3.2 Pay up." in text


BLOCKS = [
    "````md\n```sh\n# not a heading\n\n- nor an item\n```\n````",
    "| Size | Price |\n|---|--:|\n| Small. Thin. | $3 |",
    "> Quoted. Twice.\n> - and listed",
    "<details>\n<summary>More</summary>\n</details>",
    "$$\nx = 1\n\n- y\n$$",
]


@pytest.mark.parametrize("block", BLOCKS)
def test_blocks_come_through_whole(block):
    result = merged("# Tool\n\nIt is small.\n", f"# Tool\n\nLook here.\n\n{block}\n\nAll done.\n")
    assert f"Look here.\n\n{block}\n\nAll done.\n" in result.text


def test_tables_that_differ_in_a_cell_conflict():
    table = "| Size | Price |\n|---|---|\n| Small | ${} |"
    tables = [table.format(3), table.format(4)]
    assert versions(merged(*(f"Our prices:\n\n{each}\n" for each in tables))) == [tables]


def test_labels_that_two_sources_share_are_kept_apart():
    result = merged(
        "Read the [manual][docs] today.[^1]\n\n[docs]: https://a.example\n[^1]: Long.\n",
        "Cite our [docs] in `x[docs]` work.[^1]\n\n[docs]: https://b.example\n[^1]: Short.\n",
    )
    assert "Read the [manual][docs] today.[^1]" in result.text
    assert "Cite our [docs][docs-2] in `x[docs]` work.[^1-2]" in result.text
    assert result.text.endswith("[docs-2]: https://b.example\n\n[^1-2]: Short.\n")


def test_no_title_or_front_matter_is_lost():
    result = merged("---\nid: 1\n---\n# Cats\n\nPurr.\n", "---\nid: 2\n---\n# Dogs\n\nBark.\n")
    assert result.text.startswith("---\nid: 1\n---\n\n# Cats\n\nMerged with: Dogs\n")
    assert "```\n---\nid: 2\n---\n```" in result.text


def test_a_source_with_two_of_the_names_keeps_both():
    both = 'Bo (the "Lessee") sublets to Cy (the "Tenant"). The Lessee collects the post.'
    assert "The Lessee collects the post." in merged(LEASE, both).text


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(" the ", "\u00a0the "),
        lambda text: text.replace("'", "’").replace('"L', "“L").replace('")', "”)"),
        lambda text: text.replace("# Lease", "Lease\n====="),
        lambda text: text.replace("1. ", "1)\t").replace("2. ", "2)\t").replace("3. ", "3)\t"),
        lambda text: "\n".join(textwrap.fill(line, 44) for line in text.split("\n")),
        str.rstrip,
    ],
)
def test_a_copy_saved_another_way_adds_nothing(saved):
    result = merged(LEASE, saved(LEASE))
    assert result.text == LEASE
    assert fates(result).count("folded") == len(result.clauses) // 2
