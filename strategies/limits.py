"""Every size limit. Input past one is refused at once, and never cut."""

FILE_BYTES = 5_000_000
DOCUMENT_BYTES = 50_000_000
"""A file whose text is extracted, and which may be mostly pictures."""
IMAGE_BYTES = 10_000_000
IMAGES = 5
PDF_PAGES = 500
OUTLINE_POINTS = 200
MERGE_SOURCES = 50
MERGE_WORDS = 250_000
