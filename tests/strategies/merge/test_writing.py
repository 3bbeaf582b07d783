"""The spine stays as it is, and the other sources' units move whole."""

import textwrap

import pytest

from tests.strategies.merge.helpers import fates, in_order, merged

LEASE = """\
# Lease

Ann Ltd (the "Landlord") lets the flat to its occupant (the "Tenant").

1. **Rent**. The Tenant shall pay rent each month.

2. **Repairs**. The Landlord shall mend the roof.

3. **Notices**. Notices under Section 2 go to the Landlord's office.

© Ann Ltd
"""

CONTRACT = """\
Ann Ltd (the "Lessor") lets the flat to its occupant (the "Lessee").

1) Deposit: A deposit is held in trust.

2) Rent: The Lessee shall pay rent
   each month.

3) Repairs: The Lessor shall mend the roof. Drains are cleared yearly.

4) Keys: Lost keys are charged against Section 1, as are costs under Section 3 (Repairs),
   Section 9 and Section 1 of the Housing Act.
"""

NOTE = "# Zoo\n\n## Feeding\n\nQuokkas nibble leaves.\n"


def test_a_contract_is_amended_and_its_numbers_stay():
    result = merged(LEASE, CONTRACT)
    assert result.text == textwrap.dedent("""\
        # Lease

        Ann Ltd (the "Landlord") lets the flat to its occupant (the "Tenant").

        1. **Rent**. The Tenant shall pay rent each month.

        2. **Repairs**. The Landlord shall mend the roof.

           Drains are cleared yearly.

        3. **Notices**. Notices under Section 2 go to the Landlord's office.

        4. Deposit: A deposit is held in trust.

        5. Keys: Lost keys are charged against Section 4, as are costs under Section 2 (Repairs),
           Section 9 and Section 1 of the Housing Act.

        © Ann Ltd
        """)
    assert result.renamed == {"Lessor": "Landlord", "Lessee": "Tenant"}


def test_a_reference_with_no_sure_target_stays_and_is_reported():
    result = merged(LEASE, CONTRACT.replace(" and Section 1 of the Housing Act", ""))
    assert "Section 9." in result.text
    assert result.notes == ["A reference to 9 (b.md:11) has no sure target, and stays as written."]


def test_subclauses_take_the_next_number_in_their_section():
    ours = (
        "**1. Fees**.\n\n**1.1.** Payment. Pay by transfer.\n"
        "\n**2. Data**.\n\n**2.1.** Use. We keep it safe.\n"
    )
    theirs = textwrap.dedent("""\
        1. **Data**
            1. **Use.** We keep it safe.
            2. **Export.** Ask under Section 2.2 (Refunds).
        2. **Fees**
            1. **Payment.** Pay by transfer.
            2. **Refunds.** None is given.
        3. **Audit**
            1. **Visits.** Inspectors come twice.
        """)
    assert [line for line in merged(ours, theirs).text.split("\n") if line] == [
        "**1. Fees**.",
        "**1.1.** Payment. Pay by transfer.",
        "**1.2.** **Refunds.** None is given.",
        "**2. Data**.",
        "**2.1.** Use. We keep it safe.",
        "**2.2.** **Export.** Ask under Section 1.2 (Refunds).",
        "**3. Audit**.",
        "**3.1.** **Visits.** Inspectors come twice.",
    ]


def test_articles_go_on_in_numerals():
    articles = "ARTICLE I\nGOODS\n\nThe goods are bolts.\n\nARTICLE II\nPRICE\n\nPay up.\n"
    text = merged(articles, "1. Goods\n\nThe goods are bolts.\n\n2. Tax\n\nVAT is extra.\n").text
    assert text == articles + "\nARTICLE III Tax\n\nVAT is extra.\n"


def test_steps_keep_their_order_and_take_the_spine_s_bullet():
    result = merged(
        "- [ ] Freeze the branch.\n- [ ] Build the wheel.\n- [ ] Tell everyone.\n",
        "* Fetch some keys.\n* Build the wheel.\n* Upload to an index.\n",
    )
    assert result.text == (
        "- [ ] Freeze the branch.\n- [ ] Fetch some keys.\n- [ ] Build the wheel.\n"
        "- [ ] Upload to an index.\n- [ ] Tell everyone.\n"
    )


def test_plain_steps_are_renumbered_around_a_new_one():
    ours, theirs = (
        "## Drain\n\n1. Stop the pump.\n2. Open the valve.\n",
        "## Drain\n\n1. Stop the pump.\n2. Wait an hour.\n3. Open the valve.\n",
    )
    assert merged(ours, theirs).text == theirs


def test_a_step_that_a_source_repeats_stays_repeated():
    steps = "- Save the file.\n- Flush some caches.\n- Save the file.\n"
    assert merged("- Save the file.\n- Lock up.\n", steps).text.count("Save the file.") == 2


def test_items_join_a_list_only_under_the_same_lead_in():
    ours = "## Rules\n\nNever do these:\n\n- Shout\n- Run\n"
    assert merged(ours, "## Rules\n\nNever do these:\n\n- Dive\n").text == ours + "- Dive\n"
    text = merged(ours, "## Rules\n\n- Wear goggles\n").text
    assert text.index("goggles") < text.index("Never")


def test_links_follow_their_headings():
    result = merged(
        "# Guide\n\n## 1. Start\n\nPlug it in.\n\n## 2. Care\n\nWipe it.\n",
        (
            "Guide\n=====\n\n1. Care\n-------\n\nWipe it.\n"
            "\n2. Faults\n---------\n\nSee [care](#1-care).\n"
        ),
    )
    assert result.text.endswith("## 3. Faults\n\nSee [care](#2-care).\n")


def test_releases_stay_newest_first():
    release = "## {} - {}\n\n- {}\n\n".format
    old, new = release("1.3", "Export", "Add CSV"), release("1.5", "Sync", "Go online")
    middle = release("1.4", "Themes", "Darken it")
    assert (
        merged(f"# Log\n\n{middle}{old}", f"# Log\n\n{new}{middle}").text
        == f"# Log\n\n{new}{middle}{old}"
    )


BLOCKS = [
    "````md\n```sh\n# not a heading\n\n- nor an item\n```\n````",
    "| Size | Price |\n|---|--:|\n| Small. Thin. | $3 |",
    "> Quoted. Twice.\n> - and listed",
    "<details>\n<summary>More</summary>\n\nIt is small.\n\n</details>",
    "$$\nx = 1\n\n- y\n$$",
    ":::note\n\nIt is small.\n\n:::",
    "Shard\n: It is small.",
    "2.5 GB is enough.\n\nJ. Doe signs.",
    "3. Bronze\n2. Silver\n1. Gold",
]


@pytest.mark.parametrize("block", BLOCKS)
def test_blocks_come_through_whole(block):
    result = merged("# Tool\n\nIt is small.\n", f"# Tool\n\nLook here.\n\n{block}\n\nAll done.\n")
    assert f"Look here.\n\n{block}\n\nAll done.\n" in result.text


MARKUPS = {
    "rst": (
        "Tool\n====\n\nUse\n---\n\nRun it.\n",
        "\nStop\n----\n\nLike this::\n\n   a.stop()\n   a.end()\n",
    ),
    "adoc": (
        "= Tool\n\n== Use\n\nRun it.\n",
        "\n== Stop\n\n[source]\n----\n== a\n\nRun it.\n----\n",
    ),
    "org": ("* Tool\n\n** Use\n\nRun it.\n", "\n** Stop\n\n#+BEGIN_SRC sh\nRun it.\n#+END_SRC\n"),
    "tex": (
        "\\section{Use}\n\nRun it.\n",
        "\n\\section{Stop}\n\n\\begin{verbatim}\nRun it.\n\\end{verbatim}\n",
    ),
}


@pytest.mark.parametrize("suffix", MARKUPS)
def test_other_markups_merge_by_their_own_headings(suffix):
    shared, more = MARKUPS[suffix]
    assert merged(shared, shared + more, suffix=suffix).text == shared + more


def test_a_latex_document_ends_once():
    document = (
        "\\documentclass{article}\n\\begin{document}\n\n\\section{%s}\n\n%s\n\n\\end{document}\n"
    )
    text = merged(
        document % ("Cats", "They purr."), document % ("Rivers", "Water flows."), suffix="tex"
    ).text
    assert text.endswith("They purr.\n\n\\section{Rivers}\n\nWater flows.\n\n\\end{document}\n")
    assert text.count("\\documentclass") == 1


def test_a_source_on_another_subject_follows_under_its_own_title():
    assert merged(LEASE, NOTE).text == LEASE + "\n" + NOTE.replace("# ", "## ")


def test_an_unclosed_fence_does_not_swallow_what_follows():
    assert "code\n```\n\n# Zoo" in merged("```\ncode\n", NOTE).text


def test_labels_that_two_sources_share_are_kept_apart():
    result = merged(
        "Read the [manual][docs] today.[^1]\n\n[docs]: https://a.example\n[^1]: Long.\n",
        "Cite our [docs] in `x[docs]` work.[^1]\n\n[docs]: https://b.example\n[^1]: Short.\n",
    )
    assert "Read the [manual][docs] today.[^1]" in result.text
    assert "Cite our [docs][docs-2] in `x[docs]` work.[^1-2]" in result.text
    assert result.text.endswith("[docs-2]: https://b.example\n[^1-2]: Short.\n")


def test_no_title_or_front_matter_is_lost():
    page = "---\nid: {}\n---\n# {}\n\n## Care\n\nFeed it daily.\n".format
    result = merged(page(1, "Cats"), page(2, "Dogs"))
    assert in_order(["id: 1", "# Cats", "Merged with: Dogs", "## Care"], result.text.split("\n"))
    assert result.text.endswith("```\n---\nid: 2\n---\n```\n")


def test_signatures_stay_whole_and_last():
    signed = "1. **Rent**. Pay monthly.\n\n{}By: ______\nTitle: {}\n".format
    text = merged(signed("", "Owner"), signed("2. **Pets**. No dogs.\n\n", "Agent")).text
    assert text.endswith("No dogs.\n\nBy: ______\nTitle: Owner\n\nBy: ______\nTitle: Agent\n")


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
        lambda text: text.replace("1. ", "1\\. ").replace("2. ", "2\\. ").replace("3. ", "3\\. "),
        lambda text: "\n".join(textwrap.fill(line, 44) for line in text.split("\n")),
        str.rstrip,
    ],
)
def test_a_copy_saved_another_way_adds_nothing(saved):
    result = merged(LEASE, saved(LEASE))
    assert result.text == LEASE
    assert fates(result).count("folded") == len(result.clauses) // 2
