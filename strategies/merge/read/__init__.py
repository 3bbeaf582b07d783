"""Reads a document as clauses with their spans, wordings, numbers and references."""

from thoughtls.strategies.merge.patchwork import Patchwork
from thoughtls.strategies.merge.read.document import Document, read
from thoughtls.strategies.merge.read.names import party_names, renaming, separate_labels
from thoughtls.strategies.text.dialects import dialect_of
from thoughtls.strategies.text.language import language_of
from thoughtls.strategies.text.languages import language_named
from thoughtls.strategies.tools import Source


def read_spine(source: Source) -> Document:
    language = language_named(language_of(source.text) or "English")
    return read(Patchwork.of(0, source.text), dialect_of(source.name, source.text), language)


def read_later(number: int, source: Source, spine: Document) -> tuple[Document, dict[str, str]]:
    """With the spine's names for the parties, and each name that was changed."""
    language = language_named(language_of(source.text) or spine.language.name)
    names = party_names(spine.text, source.text, language)
    text = Patchwork.of(number, source.text)
    text = text.patched(renaming(spine.text, text, names))
    text = text.patched(separate_labels(spine.text, text))
    return read(text, dialect_of(source.name, source.text), language), names
