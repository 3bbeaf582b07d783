"""Every size limit. Input past one is refused at once, and never cut."""

FILE_BYTES = 5_000_000
OUTLINE_POINTS = 200
MERGE_SOURCES = 50
MERGE_WORDS = 250_000
