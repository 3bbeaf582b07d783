"""Writes a draft, which is Markdown, in another markup language. What was text stays text."""

from thoughtls.strategies.expand.convert.asciidoc import AsciiDoc
from thoughtls.strategies.expand.convert.converter import Converter
from thoughtls.strategies.expand.convert.latex import Latex
from thoughtls.strategies.expand.convert.org import Org
from thoughtls.strategies.expand.convert.rst import Rst

__all__ = ["CONVERTERS", "Converter"]

CONVERTERS: dict[str, type[Converter]] = {
    "asciidoc": AsciiDoc,
    "latex": Latex,
    "org": Org,
    "rst": Rst,
}
"""By the dialect's name."""
