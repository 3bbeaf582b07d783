"""Word files as Markdown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.server.word_files import cite, deleted, docx, field, footnote, inserted, p, r, table
from thoughtls.server.formats.word import package, read
from thoughtls.server.formats.word.lines import lines_in, parse
from thoughtls.strategies.errors import InputError

BOX = f"<w:txbxContent>{p('Boxed')}</w:txbxContent>"
JOINED = '<w:rPr><w:del w:id="3" w:author="Seller"/></w:rPr>'


@pytest.mark.parametrize(
    ("body", "blocks"),
    [
        (
            [p("x", level=level) for level in (0, 1, 2, 2, 3, 3, 1, 2, 4, 0)],
            [f"{n} x" for n in ["1.", "1.1", "(a)", "(b)", "(i)", "(ii)", "1.2", "(a)", "-", "2."]],
        ),
        (
            [p("x", level=0), p("y", level=0, listed=2), p("z", level=0, listed=2)],
            ["1. x", "7. y", "8. z"],
        ),
        ([p(r("Fees", "<w:b/>"), level=0)], ["## 1. Fees"]),
        ([p("See ", field("REF _Ref1 \\r", "2.1"), ".")], ["See 2.1."]),
        ([p("In ", deleted("30"), inserted("15"), " days")], ["In 15 days"]),
        ([p(deleted("x"), level=0, properties=JOINED), p("y", level=0)], ["1. y"]),
        ([p("One ", properties=JOINED), p("line")], ["One line"]),
        ([f"<w:sdt><w:sdtContent>{p('Filled in')}</w:sdtContent></w:sdt>"], ["Filled in"]),
        (
            [p("A", f"<w:r><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></w:r>")],
            ["A", "Boxed"],
        ),
        (
            [table(["a|b"], [p("c") + table(["d"]), "e"])],
            ["| a\\|b |  |\n| --- | --- |\n| c<br>d | e |"],
        ),
    ],
)
def test_the_text_is_what_a_reader_sees(body, blocks):
    assert read(docx(*body), "a.docx").text == "\n\n".join(blocks) + "\n"


def test_a_style_gives_its_heading_level_and_number():
    styles = (
        '<w:style w:styleId="A"><w:name w:val="heading 2"/><w:pPr><w:numPr><w:numId w:val="1"/>'
        '</w:numPr></w:pPr></w:style><w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    data = docx(p("Fees", properties='<w:pStyle w:val="B"/>'), styles=styles)
    assert read(data, "a.docx").text == "## 1. Fees\n"


def test_footnotes_follow_the_body_and_the_rest_goes_into_notes():
    marks = '<w:r><w:commentReference w:id="0"/><w:drawing/></w:r>'
    data = docx(
        p("Pay", cite(5), inserted(" now"), marks),
        footnotes=footnote(5, "In euros."),
        header=p("Draft"),
        comments=f'<w:comment w:id="0" w:author="Buyer">{p("Why?")}</w:comment>',
    )
    extracted = read(data, "a.docx")
    assert extracted.text == "Pay[^1] now\n\n[^1]: In euros.\n"
    assert list(extracted.notes) == [
        "a.docx has tracked changes (1 by Seller), which are read as its proposed text.",
        "a.docx has a comment by Buyer on “Pay[^1] now”: “Why?”.",
        "a.docx has a header, which is not merged: “Draft”.",
        "a.docx has content that is not read: picture or drawing (1).",
    ]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.text("ab1. )(*_`#>-+|[]!<&;~\\=", min_size=1, max_size=12).filter(str.strip))
def test_text_that_looks_like_markup_stays_text(text):
    escaped = r(text.replace("&", "&amp;").replace("<", "&lt;"))
    markdown = read(docx(p(escaped), table([p(escaped)])), "a.docx").text
    assert [line.text for line in lines_in(parse(markdown))] == [" ".join(text.split())] * 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "damaged"),
        (docx(p("x"))[:-40], "damaged"),
        (docx("<w:p>"), "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (b"\xd0\xcf\x11\xe0", "old .doc format"),
    ],
    ids=["empty", "cut", "bad XML", "encrypted", "old"],
)
def test_an_unreadable_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, "a.docx")


def test_a_small_file_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(InputError, match="unpacks to more than the limit of 40 MB"):
        read(docx(" " * package.XML_BYTES), "a.docx")


def test_a_file_of_empty_tags_is_refused_before_it_fills_the_memory():
    with pytest.raises(InputError, match="limit of 2,000,000 tags"):
        read(docx("<w:p/>" * package.XML_TAGS), "a.docx")


def test_entities_which_could_hide_text_or_read_a_file_are_refused(monkeypatch):
    data = docx(p("Pay &sum; now."))
    declared = b'<!DOCTYPE d [<!ENTITY sum "500">]><w:document'
    real = package.Package._bytes
    monkeypatch.setattr(
        package.Package, "_bytes", lambda *part: real(*part).replace(b"<w:document", declared)
    )
    with pytest.raises(InputError, match="is damaged"):
        read(data, "a.docx")
