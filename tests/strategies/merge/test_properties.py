"""The ledger holds on generated documents, with a model that lies."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.strategies.merge.helpers import liar, merged, squeezed
from thoughtls.strategies.merge import find_conflicts

seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)


def one_of(choices):
    return st.sampled_from(choices.split("|"))


sentences = st.builds(
    "{} {} {} {}{}".format,
    one_of("The Buyer|The Seller|It|Staff"),
    one_of("must|may|must not"),
    one_of("ship the crates|ship the crates and pallets|store the old crates|run `make all`"),
    one_of("within 10 days|within 20 days|for $75|for $80|under Section 2|today"),
    one_of(".|.|.|:|: (a) wrap it; and (b) tape it.|, unless it rains."),
)
paragraphs = st.lists(sentences, min_size=1, max_size=3).map(" ".join)
blocks = st.one_of(
    st.builds("{}{}".format, one_of("||- |* |1. |2) |   - |(a) |    |- [ ] |2.1 "), paragraphs),
    st.builds("{}{}".format, one_of("## |### |# |## 1. "), one_of("Fees|Term|Delivery|Linux")),
    st.builds("{}{} {}".format, one_of("|1. |   a. "), one_of("**Fees**.|Term:"), paragraphs),
    one_of("```\nmake $75\n```|```\nmake $80\n```|> Quoted.|---|[x]: /one|[x]: /two|By: ______"),
)
documents = st.builds(str.join, one_of("\n\n|\n"), st.lists(blocks, min_size=1, max_size=9))
scraps = (
    st.lists(
        one_of(
            "\n|\n|\n\n| |    |\t|# |- |1. |(a) |i. |> |```|~~~|---|===|**|_|`|[|]|(|)"
            "|[x]: |[^1]|:|. |; and"
            "|<!--|-->|<div>|\\|Alpha|beta|GAMMA|Section 1|$5|。|字|עב"
            "|\u00a0|\ufdd0|\x0c|\r|Title: |{}"
            "|<!-- thought-ls:conflict v1 -->\n- **a:** One\n- **b:** Two\n"
            "<!-- /thought-ls:conflict -->"
        ),
        min_size=1,
        max_size=30,
    )
    .map("".join)
    .filter(str.strip)
)
FACT = re.compile(r"\$\d+|\d+ days|`[^`\n]+`|Buyer|Seller|pallets|unless|must not|may")


@seeded
@given(st.lists(documents, min_size=2, max_size=4))
def test_every_clause_and_fact_is_accounted_for(texts):
    result = merged(*texts, script=liar)
    assert result.complete
    names = {f"{entry.source}:{entry.line}" for entry in result.clauses}
    for entry in result.clauses:
        if entry.fate == "folded":
            assert set(entry.into.split(" + ")) <= names
        elif not re.search(r"Section|\[x\]", entry.text):
            assert squeezed(entry.text) in squeezed(result.text)
    assert set(FACT.findall("\n".join(texts))) <= set(FACT.findall(result.text))
    in_conflict = sum(entry.fate == "conflict" for entry in result.clauses)
    assert sum(len(each.versions) for each in result.conflicts) == in_conflict
    assert "![" not in result.text


@seeded
@given(st.one_of(documents, scraps))
def test_a_document_merged_with_itself_is_unchanged(text):
    result = merged(text, text, script=liar)
    assert (result.text, result.problems) == (text, [])


@seeded
@given(scraps, scraps)
def test_no_word_of_any_scrap_is_lost(one, other):
    result = merged(one, other, script=liar)
    assert result.complete
    for word in re.findall(r"Alpha|beta|GAMMA|Title|\$5|字|עב|One|Two", one + " " + other):
        assert word.lower() in result.text.lower()


@seeded
@given(documents, documents, documents)
def test_a_merge_can_be_merged_again_and_then_settled(one, other, third):
    result = merged(merged(one, other).text, third)
    assert result.complete
    text = result.text
    for conflict in reversed(result.conflicts):
        text = text[: conflict.start] + conflict.keep_all() + text[conflict.end :]
    assert not find_conflicts(text)
    assert set(FACT.findall(f"{one}\n{other}\n{third}")) <= set(FACT.findall(text))
