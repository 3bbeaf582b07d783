"""Word files."""

from thoughtls.server.formats import Extracted
from thoughtls.server.formats.word.comments import comments_in
from thoughtls.server.formats.word.document import Document
from thoughtls.server.formats.word.markdown import markdown
from thoughtls.server.formats.word.notes import notes
from thoughtls.server.formats.word.package import Package


def read(data: bytes, name: str) -> Extracted:
    document = Document(Package(data, name))
    return Extracted(markdown(document.blocks), tuple(notes(document)), (*comments_in(document),))
