"""A new Word document, for a spine that is not one."""

import io
import zipfile

from thoughtls.server.formats.word import elements
from thoughtls.server.formats.word.lines import Cells, Line, parse
from thoughtls.server.formats.word.numbering import BULLET
from thoughtls.server.formats.word.package import NAMESPACE, RELATION, Element, Package, new

_SCHEMAS = "http://schemas.openxmlformats.org/package/2006/"
_LINKS = f'<Relationships xmlns="{_SCHEMAS}relationships">{{}}</Relationships>'
_BLANK = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}content-types"><Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override '
    'PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument'
    '.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": _LINKS.format(
        f'<Relationship Id="rId1" Type="{RELATION}officeDocument" Target="word/document.xml"/>'
    ),
    "word/_rels/document.xml.rels": _LINKS.format(""),
    "word/document.xml": f'<w:document xmlns:w="{NAMESPACE}"><w:body/></w:document>',
}
_HEADING_HALF_POINTS = (36, 30, 26, 24, 22, 22)
_INDENT = 425
_DEEPEST = 8


def blank() -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for path, text in _BLANK.items():
            archive.writestr(path, text)
    return output.getvalue()


def clean(text: str) -> bytes:
    package = Package(blank(), "The merged document")
    package.add("styles").extend(_styles())
    lists = _Lists(package.add("numbering"))
    for block in parse(text):
        if isinstance(block, Line):
            package.body.append(_paragraph(block, lists))
            continue
        if block.is_first:
            package.body.extend([elements.table(len(block.cells)), new("p")])
        package.body[-2].append(_row(block))
    return package.to_bytes()


class _Lists:
    """A new list starts wherever the Markdown's numbers do not follow on."""

    def __init__(self, part: Element) -> None:
        self._part = part
        self._count = 0
        self._expected: dict[tuple[int, str], str] = {}

    def place(self, marker: str, depth: int) -> Element:
        name = self._expected.pop((depth, marker), None) or self._start(marker, depth)
        following = marker if marker == BULLET else f"{int(marker[:-1]) + 1}{marker[-1]}"
        self._expected[depth, following] = name
        return new("numPr", new("ilvl", val=str(depth)), new("numId", val=name))

    def _start(self, marker: str, depth: int) -> str:
        self._count += 1
        name, is_bullet = str(self._count), marker == BULLET
        levels = (
            new(
                "lvl",
                new("start", val=marker[:-1] or "1"),
                new("numFmt", val="bullet" if is_bullet else "decimal"),
                new("lvlText", val="•" if is_bullet else f"%{level + 1}{marker[-1]}"),
                new("pPr", new("ind", left=str(_INDENT * (level + 1)), hanging=str(_INDENT))),
                ilvl=str(level),
            )
            for level in range(depth + 1)
        )
        self._part.insert(self._count - 1, new("abstractNum", *levels, abstractNumId=name))
        self._part.append(new("num", new("abstractNumId", val=name), numId=name))
        return name


def _paragraph(line: Line, lists: _Lists) -> Element:
    properties = new("pPr")
    if line.heading or line.is_code:
        properties.append(new("pStyle", val=f"Heading{line.heading}" if line.heading else "Code"))
    if line.marker and line.text != line.marker:
        properties.append(lists.place(line.marker, min(line.depth - 1, _DEEPEST)))
        line = line.after(len(line.marker) + 1)
    elif line.depth:
        properties.append(new("ind", left=str(_INDENT * line.depth)))
    return new("p", properties, *elements.runs(line))


def _row(row: Cells) -> Element:
    cells = (elements.cell([new("p", *elements.runs(line)) for line in each]) for each in row.cells)
    return new("tr", *([new("trPr", new("tblHeader"))] if row.is_first else []), *cells)


def _styles() -> list[Element]:
    def style(name: str, *properties: Element) -> Element:
        identifier = name.title().replace(" ", "")
        return new(
            "style", new("name", val=name), *properties, type="paragraph", styleId=identifier
        )

    font = new("rPr", new("rFonts", ascii="Calibri", hAnsi="Calibri"), new("sz", val="22"))
    spacing = new("pPr", new("spacing", after="120"))
    headings = (
        style(
            f"heading {level + 1}",
            new("qFormat"),
            new(
                "pPr",
                new("keepNext"),
                new("spacing", before="240"),
                new("outlineLvl", val=str(level)),
            ),
            new("rPr", new("b"), new("sz", val=str(size))),
        )
        for level, size in enumerate(_HEADING_HALF_POINTS)
    )
    return [
        new("docDefaults", new("rPrDefault", font), new("pPrDefault", spacing)),
        style("Code", new("pPr", new("spacing", after="0"))),
        *headings,
    ]
