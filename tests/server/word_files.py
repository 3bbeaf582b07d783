"""Word files for tests, from the XML of their parts."""

import io
import zipfile

from thoughtls.server.formats.word.clean import blank
from thoughtls.server.formats.word.package import NAMESPACE, RELATION

NAMES = (
    f'xmlns:w="{NAMESPACE}" xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (form, text) in enumerate(
            [
                ("decimal", "%1."),
                ("decimal", "%1.%2"),
                ("lowerLetter", "(%3)"),
                ("lowerRoman", "(%4)"),
                ("bullet", "o"),
            ]
        )
    )
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0">'
    '<w:startOverride w:val="7"/></w:lvlOverride></w:num>'
)


def docx(*body, **parts):
    parts = {"numbering": NUMBERING, **parts}
    with zipfile.ZipFile(io.BytesIO(blank())) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    content = f"<w:body>{''.join(body)}<w:sectPr/></w:body>"
    files["word/document.xml"] = f"<w:document {NAMES}>{content}</w:document>"
    for kind, xml in parts.items():
        files[f"word/{kind}.xml"] = f"<w:{kind} {NAMES}>{xml}</w:{kind}>"
        link = f'<Relationship Id="{kind}" Type="{RELATION}{kind}" Target="{kind}.xml"/></'
        links = "word/_rels/document.xml.rels"
        files[links] = files[links].replace("</", link)
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return output.getvalue()


def r(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*runs, level=None, listed=1, properties=""):
    if level is not None:
        place = f'<w:ilvl w:val="{level}"/><w:numId w:val="{listed}"/>'
        properties = f"<w:numPr>{place}</w:numPr>{properties}"
    content = "".join(each if each.startswith("<") else r(each) for each in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{c if c[:1] == '<' else p(c)}</w:tc>" for c in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{each}</w:tr>' for each in cells)}</w:tbl>"


def inserted(text):
    return f'<w:ins w:id="1" w:author="Seller">{r(text)}</w:ins>'


def deleted(text):
    return f'<w:del w:id="2" w:author="Seller"><w:r><w:delText>{text}</w:delText></w:r></w:del>'


def field(code, shown):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{r(shown)}{end}"


def cite(name):
    return f'<w:r><w:footnoteReference w:id="{name}"/></w:r>'


def footnote(name, text):
    return f'<w:footnote w:id="{name}">{p(text)}</w:footnote>'
