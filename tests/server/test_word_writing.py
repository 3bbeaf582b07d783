"""Merges saved as Word files."""

import io
import random
import zipfile

import anyio
import pytest
from lxml import etree

from tests.fakes import scripted_tools
from tests.server.word_files import cite, docx, field, footnote, inserted, p, r, table
from thoughtls.server.formats.word import read
from thoughtls.server.formats.word.package import W
from thoughtls.server.formats.word.revisions import Revisions
from thoughtls.server.formats.word.writing import write
from thoughtls.strategies.errors import ThoughtError
from thoughtls.strategies.merge import merge
from thoughtls.strategies.tools import Source

CLAUSES = [
    "The Hirer collects the keys at noon.",
    "The fee is $50 for each day. Fuel is included.",
    "Dogs may come aboard if they wear a lead.",
    "Life jackets are kept in the forward locker.",
    "The boat is returned clean before sunset.",
    "Either party may cancel with two days of notice.",
]


def part(data, name="document"):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read(f"word/{name}.xml"))


def changes(data):
    return [
        (etree.QName(each).localname, each.get(W + "author"), "".join(each.itertext()))
        for each in part(data).iter(W + "ins", W + "del")
        if len(each)
    ]


def text(data):
    return read(data, "a.docx").text


def contract(clauses, *more, **parts):
    return docx(*(p(each, level=1) for each in clauses), *more, **parts)


def redline(ours, theirs):
    sources = [Source("ours.docx", text(ours)), Source("theirs.docx", text(theirs))]
    return write(
        anyio.run(merge, sources, scripted_tools(lambda _: ""), None, "quick", "versions", None),
        ours,
        {"theirs.docx": read(theirs, "theirs.docx").comments},
    )


@pytest.fixture
def merged(cli, tmp_path):
    def run(files, *flags):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        names = [name for name in files if name not in flags]
        done = cli("merge", *names, "--kind", "versions", *flags, "-o", "merged.docx")
        assert (done.returncode, done.stdout) == (0, ""), done.stderr
        return (tmp_path / "merged.docx").read_bytes()

    return run


def test_a_conflict_is_their_words_over_ours_with_every_version_in_a_comment(merged):
    files = {
        f"{name}.docx": contract([each.replace("50", fee) for each in CLAUSES], header=p(name))
        for name, fee in {"a": "50", "b": "60", "c": "70"}.items()
    }
    data = merged(files)
    assert changes(data) == [("del", "b.docx", "50"), ("ins", "b.docx", "60")]
    assert [*part(data, "comments").itertext()] == [
        "Conflict: choose one.",
        "a.docx: The fee is $50 for each day.",
        "b.docx: The fee is $60 for each day.",
        "c.docx: The fee is $70 for each day.",
    ]
    assert [*part(data, "header").itertext()] == ["a"]


def test_with_a_base_each_change_is_under_its_source(merged):
    files = {
        "a.docx": contract(CLAUSES),
        "b.docx": contract([each.replace("noon", "nine") for each in CLAUSES]),
        "c.docx": contract(CLAUSES[:3] + CLAUSES[4:]),
        "base.docx": contract(CLAUSES),
    }
    assert changes(merged(files, "--base", "base.docx")) == [
        ("del", "b.docx", "noon"),
        ("ins", "b.docx", "nine"),
        ("del", "c.docx", CLAUSES[3]),
    ]


def test_a_markdown_spine_gives_real_headings_lists_and_tables(merged):
    ours = (
        "# Hire\n\n3. Pay $5 **now**.\n4. Sail.\n\n- Oars\n\n| a | b |\n| --- | --- |\n| c | d |\n"
    )
    data = merged({"a.md": ours.encode(), "b.md": ours.replace("$5", "$9").encode()})
    assert changes(data) == [("del", "b.md", "5"), ("ins", "b.md", "9")]
    assert text(data).split() == ours.replace("$5", "$9").replace("**", "").split()
    counts = [len([*part(data).iter(W + tag)]) for tag in ("pStyle", "numPr", "tr", "b")]
    assert counts == [1, 3, 2, 1]


def test_text_with_no_place_in_word_goes_to_standard_output(cli, tmp_path):
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text("| a | b |\n|---|---|\n| c | d | surplus |\n")
    done = cli("merge", "a.md", "b.md", "--kind", "versions", "-o", "merged.docx")
    assert (done.returncode, "surplus" in done.stdout) == (1, True)
    assert not (tmp_path / "merged.docx").exists()


@pytest.mark.parametrize(
    "arguments",
    [("merge", "a.md", "a.md", "--json"), ("resolve", "a.md"), ("expand", "Boats")],
)
def test_nothing_else_is_saved_under_a_word_name(cli, tmp_path, arguments):
    (tmp_path / "a.md").write_text("Text.\n")
    done = cli(*arguments, "-o", "out.docx")
    assert (done.returncode, "Only a merged document" in done.stderr) == (2, True)


def test_the_spines_own_changes_stay_and_ours_are_not_nested_in_them():
    ours = contract(CLAUSES, p("Pay ", inserted("within ten days"), " of the invoice."))
    data = redline(ours, contract(CLAUSES, p("Pay within five days of the invoice.")))
    assert changes(data) == [
        ("ins", "Seller", "within ten"),
        ("del", "theirs.docx", "ten"),
        ("ins", "theirs.docx", "five"),
        ("ins", "Seller", " days"),
    ]


def test_every_sources_comments_stay_on_their_clauses_once():
    def commented(clauses, remarks):
        marks = {n: f'<w:r><w:commentReference w:id="{n}"/></w:r>' for n in remarks}
        xml = (
            f'<w:comment w:id="{n}" w:author="Legal">{p(s)}</w:comment>' for n, s in remarks.items()
        )
        body = (p(each, marks.get(n, ""), level=1) for n, each in enumerate(clauses))
        return docx(*body, comments="".join(xml))

    ours = commented(CLAUSES, {0: "Agreed."})
    theirs = commented([c.replace("50", "60") for c in CLAUSES], {0: "Agreed.", 1: "Our rate."})
    found = read(redline(ours, theirs), "a.docx").comments
    assert [(each.lines, each.paragraph) for each in found if each.author == "Legal"] == [
        (("Agreed.",), CLAUSES[0]),
        (("Our rate.",), CLAUSES[1].replace("50", "60")),
    ]


def test_new_words_look_like_those_they_replace():
    ours = contract(CLAUSES, p("Pay within ", r("ten", "<w:i/>"), " days."))
    data = redline(ours, contract(CLAUSES, p("Pay within five days.")))
    assert part(data).find(f".//{W}ins/{W}r/{W}rPr/{W}i") is not None


@pytest.mark.parametrize("seed", range(60))
def test_accepting_the_changes_gives_the_other_version(seed):
    chance = random.Random(seed)

    def edited(texts):
        words = (each.split() for each in texts if chance.random() < 0.85)
        kept = [" ".join(w if chance.random() < 0.93 else "other" for w in each) for each in words]
        if chance.random() < 0.3:
            kept.insert(chance.randrange(len(kept) + 1), kept.pop() if kept else "Sail.")
        return kept

    def version():
        rows = [each.split()[:2] for each in edited(["Oars 2", "Ropes 14", "Flares 6"])]
        return contract(
            edited(CLAUSES),
            p("Prices", cite(1), " follow ", field("REF a", "the list"), "."),
            table(
                chance.choice([["Item", "Count"], ["Gear", "Stock"]]),
                *([*row, ""][:2] for row in rows),
            ),
            *map(p, edited(["Signed at the harbour office.", "Keep this copy on board."])),
            footnotes=footnote(1, f"In {chance.choice(['euros', 'pounds'])} with tax."),
        )

    ours, theirs = version(), version()
    assert text(redline(ours, theirs)) == text(theirs)


@pytest.mark.parametrize(
    ("method", "broken", "fault"),
    [
        ("insert", lambda *_, **__: None, "accepting"),
        ("mark", lambda _, tag, author, *runs: _unlisted(tag, runs), "rejecting"),
    ],
)
def test_a_file_that_fails_its_check_is_not_given_out(monkeypatch, method, broken, fault):
    monkeypatch.setattr(Revisions, method, broken)
    with pytest.raises(ThoughtError, match=fault):
        redline(contract(CLAUSES), contract([each.replace("50", "60") for each in CLAUSES]))


def _unlisted(tag, runs):
    mark = etree.Element(W + tag)
    mark.extend(runs)
    return mark


def test_a_spine_that_was_saved_during_the_run_is_not_tracked_over():
    sources = [Source(name, text(contract(CLAUSES))) for name in ("a.docx", "b.docx")]
    made = anyio.run(merge, sources, scripted_tools(lambda _: ""), None, "quick", "versions", None)
    with pytest.raises(ThoughtError, match="changed during the run"):
        write(made, contract([*CLAUSES, "A new clause."]), {})
