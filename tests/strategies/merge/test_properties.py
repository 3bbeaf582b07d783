"""Nothing is lost from generated documents or real passages, under models that agree to all."""

import re
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.strategies.merge.helpers import credulous, in_order, merged, settled, versions
from thoughtls.strategies.merge import find_conflicts

seeded = settings(max_examples=150)
NOTE = "# Zoo\n\n## Feeding\n\nQuokkas nibble leaves.\n"
ROOT = Path(__file__).parents[3]


def one_of(choices):
    return st.sampled_from(choices.split("|"))


sentences = st.builds(
    "{} {} {} {}{}".format,
    one_of("The Buyer|The Seller|It|Staff"),
    one_of("must|may|must not"),
    one_of("ship the crates|ship the crates and pallets|store the old crates|run `make all`"),
    one_of("within 10 days|within 20 days|for $75|for $80|under Section 2|today"),
    one_of(".|.|.|:|: (a) wrap it; and (b) tape it.|, unless it rains.|; and"),
)
paragraphs = st.lists(sentences, min_size=1, max_size=3).map(" ".join)
blocks = st.one_of(
    st.builds(
        "{}{}".format,
        one_of("||- |* |1. |2. |2) |   - |(a) |(b) |    |- [ ] |2.1 |1.1 "),
        paragraphs,
    ),
    st.builds(
        "{}{}".format, one_of("## |### |# |## 1. |## 2. "), one_of("Fees|Term|Delivery|Linux")
    ),
    st.builds(
        "{}{} {}".format, one_of("|1. |2. |   a. "), one_of("**Fees**.|Term:|Linux."), paragraphs
    ),
    one_of("```\nmake $75\n```|```\nmake $80\n```|> Quoted.|---|[x]: /one|[x]: /two|By: ______"),
    one_of('"Crate" means a box.|"Crate" means a tin.|"Yard" means a place.|**2. Fees**.'),
)
documents = st.builds(str.join, one_of("\n\n|\n"), st.lists(blocks, min_size=1, max_size=9))
scraps = (
    st.lists(
        one_of(
            "\n|\n|\n\n| |    |\t|# |- |1. |(a) |i. |> |```|~~~|---|===|**|_|`|[|]|(|)"
            "|[x]: |[^1]|:|. |; and|<!--|-->|<div>|\\|Alpha|beta|GAMMA|Section 1|$5|。|字|עב"
            "|\u00a0|\ufdd0|\x0c|Title: |{}"
            "|<!-- thought-ls:conflict v1 -->\n- **a:** One\n- **b:** Two\n"
            "<!-- /thought-ls:conflict -->"
        ),
        min_size=1,
        max_size=30,
    )
    .map("".join)
    .filter(str.strip)
)
FACT = re.compile(r"\$\d+|\d+ days|`[^`\n]+`|Buyer|Seller|unless|must not|may")


@seeded
@given(st.lists(documents, min_size=2, max_size=4))
def test_every_clause_and_fact_is_accounted_for(texts):
    result = merged(*texts, tools=credulous(), depth="graph")
    assert result.problems == []
    names = {f"{entry.source}:{entry.line}" for entry in result.clauses}
    assert all(set(e.into.split(" + ")) <= names for e in result.clauses if e.fate == "folded")
    assert set(FACT.findall("\n".join(texts))) <= set(FACT.findall(result.text))


@seeded
@given(documents, documents)
def test_taking_the_spine_s_side_leaves_its_words_in_order(spine, other):
    text = settled(merged(spine, other), lambda conflict: conflict.take(0))
    assert in_order(re.findall(r"[^\W\d]+", spine), re.findall(r"[^\W\d]+", text))


@seeded
@given(st.one_of(documents, scraps))
def test_beside_an_unrelated_note_any_text_comes_back(text):
    assume(re.search(r"\w", text))
    assert in_order(text.rstrip().split("\n")[:-1], merged(text, NOTE).text.split("\n"))
    assert in_order(re.findall(r"\w+", text), re.findall(r"\w+", merged(NOTE, text).text))


@seeded
@given(st.one_of(documents, scraps))
def test_a_document_merged_with_itself_is_unchanged(text):
    assume(re.search(r"\w", text))
    result = merged(text, text, tools=credulous())
    assert (result.text, result.problems) == (text, [])


@seeded
@given(scraps, scraps)
def test_no_word_of_any_scrap_is_lost(one, other):
    result = merged(one, other)
    assert result.problems == []
    for word in re.findall(r"Alpha|beta|GAMMA|Title|\$5|字|עב|One|Two", one + " " + other):
        assert word.lower() in result.text.lower()


@seeded
@given(documents, documents, documents)
def test_a_merge_can_be_merged_again_and_then_settled(one, other, third):
    result = merged(merged(one, other).text, third)
    assert result.problems == []
    text = settled(result, lambda conflict: conflict.keep_all())
    assert not find_conflicts(text)
    assert set(FACT.findall(f"{one}\n{other}\n{third}")) <= set(FACT.findall(text))


PASSAGES = [
    " ".join(paragraph.split())
    for paragraph in (ROOT / "LICENSE").read_text("utf-8").split("\n\n")[2:]
] + [
    "Either party may end this lease by giving 30 days of written notice. The Tenant must then "
    "return all keys to the Landlord before the last day. Deposits are repaid.",
    "Back up the database before the upgrade. If the check fails, stop and call the owner of the "
    "service. Never edit the files by hand.",
    "Der Mieter muss die Wohnung bis zum Ende des Monats räumen. Die Kaution wird danach gezahlt.",
]
OTHER_WORDS = "not|only|never|also|some|gross|foreign|may|or|after|60|unless agreed|in part"
ARTICLES = {"a", "an", "the", "der", "die", "des"}


@st.composite
def edits_of_meaning(draw):
    """A passage, and a copy with one word replaced, added or dropped, or two words swapped."""
    words = draw(st.sampled_from(PASSAGES)).split()
    plain = [
        n
        for n, word in enumerate(words[:-1])
        if n and word.isalpha() and word.lower() not in ARTICLES
    ]
    at, new = (
        draw(st.sampled_from([n for n in plain if words[n - 1][-1] != "."])),
        draw(one_of(OTHER_WORDS)),
    )
    new = new.upper() if words[at].isupper() else new
    swaps = [[words[at + 1], words[at]]] if at + 1 in plain else []
    part = draw(st.sampled_from([[new], [new, words[at]], [], *swaps]))
    edited = [*words[:at], *part, *words[at + 1 + (part in swaps) :]]
    assume(edited != words and not (new == "may" and words[at + 1] == "not"))
    return " ".join(words), " ".join(edited)


@settings(max_examples=300)
@given(edits_of_meaning(), st.booleans())
def test_one_edit_of_meaning_never_loses_a_version(texts, is_reversed):
    ours, theirs = texts[::-1] if is_reversed else texts
    result = merged(ours, theirs, tools=credulous(), depth="graph")
    assert len(versions(result)) == 1
    assert settled(result, lambda conflict: conflict.take(0)).split() == ours.split()
    assert settled(result, lambda conflict: conflict.take(1)).split() == theirs.split()
