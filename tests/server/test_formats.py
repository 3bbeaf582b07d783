"""Files whose text is extracted, and text in other encodings."""

import json
import subprocess
import sys
import threading

import pytest

from thoughtls.server.formats import html, pdf
from thoughtls.server.inputs import read_document
from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError

FULL = "The recipient shall keep all of the information secret and"
PICTURE = "q 200 0 0 200 72 300 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def at(height, text, left=72):
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F 10 Tf {left} {height} Td ({escaped}) Tj ET\n"


def body(*lines):
    """An empty line is the gap between paragraphs."""
    return "".join(at(700 - 12 * row, line) for row, line in enumerate(lines) if line)


def pdf_of(*pages, trailer="", each_page=""):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R{each_page}>>",
            f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        ]
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(file)}"
    return f"{file}{table}{end}\n%%EOF\n".encode("cp1252")


def paragraphs(*pages):
    return pdf.read(pdf_of(*pages), "a.pdf").text.removesuffix("\n").split("\n\n")


def test_a_sentence_runs_on_past_heads_and_page_numbers():
    pages = [body(f"1. {FULL}", FULL), body("return it.", "", "2. Law."), body("3. End.")]
    dressed = [
        at(760, "Acme NDA") + page + at(40, f"Page {number} of 3")
        for number, page in enumerate(pages, 1)
    ]
    read = pdf.read(pdf_of(*dressed), "a.pdf")
    assert read.text == f"1. {FULL} {FULL} return it.\n\n2. Law.\n\n3. End.\n"
    assert read.notes == ["The running heads and footers of a.pdf were left out: “Acme NDA”."]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([body(FULL, "(b) so on.")], [f"{FULL} (b) so on."]),
        ([body(FULL, "more.", "Next one.")], [f"{FULL} more.", "Next one."]),
        ([body(f"{FULL} con-", "sent. No consent.")], [f"{FULL} consent. No consent."]),
        ([body(f"{FULL} con-"), body("sent. No consent.")], [f"{FULL} consent. No consent."]),
        ([body(f"{FULL} re-", "sign it.")], [f"{FULL} re-sign it."]),
        ([body(f"{FULL} 10-", "15 days.")], [f"{FULL} 10-15 days."]),
        ([body(FULL, "1") + at(760, "Fees")], [f"{FULL} 1", "Fees"]),
        ([body(FULL) + at(40, "1"), body("more.", "2")], [f"{FULL} more."]),
        ([body("Total") + at(40, "250")], ["Total", "250"]),
        ([body("One.") + at(40, "- 1 -")], ["One."]),
        (
            [body("Schedule 1", "", "Fees."), body("Schedule 2", "", "Sites.")],
            ["Schedule 1", "Fees.", "Schedule 2", "Sites."],
        ),
        (
            [body("The left column", "goes on in") + at(700, "the right one.", left=320)],
            ["The left column goes on in the right one."],
        ),
    ],
)
def test_paragraphs_of_a_pdf(pages, expected):
    assert paragraphs(*pages) == expected


def test_what_a_pdf_leaves_behind_is_reported():
    comment = "/Annots[<</Subtype/Text/Rect[0 0 9 9]/Contents(No)>>]"
    data = pdf_of(body("One.") + PICTURE, PICTURE, each_page=comment)
    assert pdf.read(data, "a.pdf").notes == [
        "On page 2, a.pdf has only pictures, perhaps of scanned text, which were not read.",
        "On page 1, a.pdf has pictures, which were left out.",
        "On pages 1–2, a.pdf has comments or other markup, which were left out.",
    ]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<00><00>]"
UNREADABLE = {
    "is scanned": pdf_of(PICTURE),
    "holds no text": pdf_of(""),
    "is encrypted": pdf_of(body("One."), trailer=LOCK),
    "is damaged": pdf_of(body("One."))[:60],
    "is over the limit of 500 pages": pdf_of(*[""] * (limits.PDF_PAGES + 1)),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_pdf_is_refused_with_its_cause(cause):
    with pytest.raises(InputError, match=f"a.pdf {cause}"):
        pdf.read(UNREADABLE[cause], "a.pdf")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-16", "Größe 契約"),
        ("utf-32", "Größe 契約"),
        ("cp1252", "The “Recipient” shall pay €500 – it’s due."),
        ("cp1252", "Die Größe der Räume wird später geprüft."),
        ("cp1252", "Les données reçues à côté sont protégées."),
        ("cp1252", "Fee: £500. See § 4."),
        ("cp1252", "The “CAFÉ” is closed."),
    ],
)
def test_text_as_windows_saves_it(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(f"{text}\r\n".encode(encoding))
    assert read_document(str(tmp_path / "a.txt")).text == f"{text}\n"


@pytest.mark.parametrize(
    "data",
    [
        "Umowa została zawarta na pięć lat.".encode("cp1250"),
        "Příjemce nesmí sdělit důvěrné informace.".encode("cp1250"),
        "Договор заключён на пять лет.".encode("cp1251"),
        "Sözleşme beş yıl için geçerlidir.".encode("cp1254"),
        "この契約は五年間有効です。".encode("cp932"),
        "It’s mostly UTF-8, ".encode() + b"caf\xe9.",
        "Cut short".encode("utf-16")[:-1],
    ],
)
def test_an_unclear_encoding_is_refused(tmp_path, data):
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(InputError, match="encoding is unclear"):
        read_document(str(tmp_path / "a.txt"))


def test_html_becomes_markdown():
    page = """<meta charset="iso-8859-1"><title>Tab</title><script>run()</script>
        <h1>Terms</h1><p>It’s
        <b>due</b>.<img alt="Seal"></p><ol type="a" start="2"><li><p>Fees.</p><li>Tax.</ol>
        <table><tr><td>Item<td>Price<tr><td>Seat<td>5</table>"""
    read = html.read(page.encode("cp1252"), "a.html")
    assert read.text == (
        "# Terms\n\nIt’s **due**.Seal\n\nb. Fees.\n\nc. Tax.\n\n"
        "| Item | Price |\n| --- | --- |\n| Seat | 5 |\n"
    )
    assert read.notes == ["a.html has pictures, which were left out."]


def test_html_keeps_its_figures():
    page = b"<ol><li value=7>10<sup>2</sup><li>Next</ol>"
    assert html.read(page, "a.html").text == "7. 10<sup>2</sup>\n\n8. Next\n"


def test_html_keeps_its_markup_only_among_html(cli, tmp_path):
    for name in ("a.html", "b.html"):
        (tmp_path / name).write_text("<script>run()</script>\n\n<p>It is due.</p>\n")
    (tmp_path / "c.md").write_text("It is due.\n")
    assert cli("merge", "a.html", "b.html").stdout == (tmp_path / "a.html").read_text()
    assert cli("merge", "a.html", "c.md").stdout == "It is due.\n"


def test_a_pdf_is_merged_and_its_notes_are_given(cli, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf_of(body(FULL, "pay in 30 days.") + PICTURE))
    (tmp_path / "b.txt").write_text(f"{FULL} pay in 60 days.\n", "utf-16")
    done = cli("merge", "a.pdf", "b.txt", "--kind", "versions", "--json", "--report", "r.md")
    result = json.loads(done.stdout)
    assert len(result["conflicts"]) == 1
    assert result["notes"][0] == "On page 1, a.pdf has pictures, which were left out."
    assert "has pictures" in (tmp_path / "r.md").read_text()


@pytest.mark.parametrize(
    "arguments", [["expand", "Write a launch plan", "--source"], ["reason", "When?", "--file"]]
)
def test_a_source_is_extracted_for_the_model(cli, mock, tmp_path, arguments):
    (tmp_path / "a.pdf").write_bytes(pdf_of(body("Launch is in May.") + PICTURE))
    done = cli(*arguments, "a.pdf")
    assert "Launch is in May." in str(mock.calls)
    assert "a.pdf has pictures" in done.stderr


def test_the_gate_sees_the_extracted_text(cli, mock, tmp_path):
    key = ["-----BEGIN RSA PRIVATE KEY-----", *["MIIEowIBAAKCAQEA" * 4] * 4]
    text = "\n".join([*key, "-----END RSA PRIVATE KEY-----"])
    (tmp_path / "a.txt").write_text(text, "utf-16")
    (tmp_path / "a.pdf").write_bytes(pdf_of(body(*text.split("\n"))))
    for name in ("a.txt", "a.pdf"):
        assert "holds a private key" in cli("expand", "Plan", "--source", name).stderr
    assert mock.calls == []


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.pdf", pdf_of(body("# Plan"))), ("a.md", "# Plan\n".encode("utf-16"))],
    ids=["pdf", "utf-16"],
)
def test_a_converted_file_is_never_written_over(cli, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    (tmp_path / "b.md").write_text("# Plan\n")
    for arguments in (
        ["expand", "--file", name, "-o", name],
        ["resolve", name, "--keep-all", "-o", name],
        ["git-merge", "b.md", name, "b.md", name],
        ["merge", name, "b.md", "-o", name],
    ):
        done = cli(*arguments)
        assert (done.returncode, name in done.stderr) == (2, True)
    assert (tmp_path / name).read_bytes() == data


def test_reading_markdown_loads_no_reader(tmp_path):
    (tmp_path / "a.md").write_text("One.\n")
    script = (
        "import sys; from thoughtls.server.inputs import read_document; read_document('a.md');"
        "print({'pypdfium2', 'bs4', 'charset_normalizer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"


def test_threads_never_meet_inside_pdfium(monkeypatch):
    second, met = [], []
    arrived = threading.Event()

    def pages(data, name, real=pdf._pages):
        if second:
            arrived.set()
        else:
            second.append(threading.Thread(target=pdf.read, args=(data, name)))
            second[0].start()
            met.append(arrived.wait(0.3))
        return real(data, name)

    monkeypatch.setattr(pdf, "_pages", pages)
    paragraphs(body("Text."))
    second[0].join()
    assert (met, arrived.is_set()) == ([False], True)
