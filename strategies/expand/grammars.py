"""The shapes that a small model is held to. It ignores them when they are only asked for.

They forbid little: a model that may not write what it wants to finds a stranger way to.
"""

from collections.abc import Sequence

_CAPITAL = r"capital ::= [A-Z\u00C0-\u00DE\u0100-\u017F\u0370-\u0E7F\u3041-\uD7AF¿¡]"


def skeleton(fewest: int, most: int) -> str:
    return rf"""
root ::= point ("\n" point){{{fewest - 1},{most - 1}}}
point ::= "- " capital [^\n:*(]*
{_CAPITAL}
"""


def section(paragraphs: int, with_code: bool) -> str:
    """No lists, which do not fit the length. Where code is allowed, a list gets in as code."""
    or_code = r'| ":\n" "\n"? code' if with_code else ""
    return rf"""
root ::= paragraph ("\n\n" paragraph){{0,{paragraphs - 1}}}
paragraph ::= capital [^\n]* ([.!?。؟।] {or_code})
code ::= "```" [a-ln-z] [a-z]* "\n" (([^`\n] [^\n]*)? "\n")+ "```"
{_CAPITAL}
"""


def checklist(most: int) -> str:
    return rf"""
root ::= item ("\n" item){{1,{most - 1}}}
item ::= "- " capital [^\n:*]+
{_CAPITAL}
"""


def one_of(words: Sequence[str]) -> str:
    return 'root ::= " " (' + " | ".join(f'"{word}"' for word in words) + ")"


def line_for_each(count: int, *, with_code: bool) -> str:
    """No note can be skipped or added. One that starts in lower case cannot just be copied."""
    banned = "" if with_code else "`"
    # A model that may not end the last line as it likes goes on writing in it.
    return rf"""
root ::= line ("\n" line){{{count - 1}}} "\n"{{0,2}}
line ::= "- " [^a-z\n* {banned}] [^\n{banned}]+
"""


def headings(count: int) -> str:
    numbered = ' "\\n" '.join(f'"{number}. " heading' for number in range(1, count + 1))
    return rf"""
root ::= {numbered} "\n"{{0,2}}
heading ::= capital [^\n:;*(]*
{_CAPITAL}
"""
