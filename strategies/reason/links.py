"""Links from an answer to the lines that the model was shown."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from thoughtls.strategies.code import File
from thoughtls.strategies.code.files import is_code
from thoughtls.strategies.reason.context import Context
from thoughtls.strategies.reason.context.mentions import LINE_REFERENCE, first_line
from thoughtls.strategies.reason.context.prompt import describe_lines, lines_of, runs

_BLOCK_OR_LINK = r"```.*?(?:```|\Z)|(?m:^ *~~~).*?(?:\n *~~~+|\Z)|\[[^\[\]\n]*\]\([^()\n]*\)"
_CODE = re.compile(rf"({_BLOCK_OR_LINK}|`[^`\n]+`)", re.DOTALL)
_FILE = r"(?<![\w./\\-])(?P<file>[\w./\\-]*\w\.[A-Za-z]\w{0,5})\b"
_FILE_AND_LINE = re.compile(rf"(?P<tick>`?){_FILE}:(?P<first>\d{{1,7}})(?:[-–:]\d+)?(?P=tick)")
_FILE_AFTER = re.compile(rf"\)?,? (?:of|in|from|von|di|de|del) (?:the file )?`?{_FILE}")
_FILE_BEFORE = re.compile(rf"{_FILE}`?(?:'s|의)?[,:]? \(?(?:(?:at|on|in) )?\Z")
_DOCUMENT = re.compile(r"\.(?:md|rst|txt|ya?ml|toml|ini|cfg|html|css|ipynb|json)\Z")
_LONGEST_FILE_NAME = 200
_MOST_NAMED = 8
_MOST_RUNS = 4


def linked(markdown: str, context: Context | None, quotations: bool = True) -> str:
    """Points references at their lines: those by number, and else the first quotation."""
    if not context:
        return markdown
    code = [span.span() for span in _CODE.finditer(markdown)]
    links: dict[tuple[int, int], str] = {}
    references = [*_FILE_AND_LINE.finditer(markdown), *LINE_REFERENCE.finditer(markdown)]
    for found in references:
        start, end = found.span()
        if not any(a < end and start < b and (a, b) != (start, end) for a, b in [*code, *links]):
            number = first_line(found)
            if file := _file_meant(found, number - 1, context):
                links[start, end] = _link(found[0], file, number)
    for start, end in code if quotations and not references else ():
        if place := _only_line_with(markdown[start:end].strip("`"), context):
            file, number = place
            is_focus = context.focus and file == context.focus.file
            label = f"line {number}" + ("" if is_focus else f" of {_code_span(_short(file))}")
            links[end, end] = f" ({_link(label, file, number)})"
            break
    for (start, end), link in sorted(links.items(), reverse=True):
        markdown = markdown[:start] + link + markdown[end:]
    return markdown


def footer(context: Context | None) -> list[str]:
    """What was sent, left out and not found: clauses in Markdown, with no closing full stop."""
    if not context:
        return []
    sent = [_describe(file, rows) for file, rows in context.rows.items()]
    if count := len(context.diagnostics):
        sent.append("1 diagnostic" if count == 1 else f"{count} diagnostics")
    notes = []
    if context.not_found:
        notes.append(f"not found, so not read: {', '.join(map(_code_span, context.not_found))}")
    if context.is_search_partial:
        notes.append("the project is too large for all of it to be searched")
    if sent:
        notes.append(f"sent: {'; '.join(sent)}")
    if left_out := context.left_out:
        more = f" and {len(left_out) - _MOST_NAMED} more" if len(left_out) > _MOST_NAMED else ""
        notes.append(f"left out for room: {', '.join(left_out[:_MOST_NAMED])}{more}")
    return notes


def _file_meant(reference: re.Match[str], row: int, context: Context) -> File | None:
    """The one that is named beside it; else the code in question; else the only one it can be."""
    text, start = reference.string, reference.start()
    files = [file for file, rows in context.rows.items() if row in rows]
    named = (
        reference
        if "file" in reference.groupdict()
        else _FILE_AFTER.match(text, reference.end())
        or _FILE_BEFORE.search(text, max(0, start - _LONGEST_FILE_NAME), start)
    )
    name = named["file"].replace("\\", "") if named else ""
    # `res.send` looks like a file's name, so its extension decides.
    if is_code(name) or _DOCUMENT.search(name):
        files = [file for file in files if file.path.endswith(f"/{name.removeprefix('./')}")]
    elif context.focus and row in context.focus.lines:
        return context.focus.file
    return files[0] if len(files) == 1 else None


def _only_line_with(quoted: str, context: Context) -> tuple[File, int] | None:
    """A bare name is no quotation."""
    if not re.search(r"\w.*[^\w.]|[^\w.].*\w", quoted) or "\n" in quoted:
        return None
    search = re.compile(rf"(?<!\w){re.escape(quoted)}(?!\w)").search
    places = [
        (file, row + 1)
        for file, rows in context.rows.items()
        for row in rows
        if search(lines_of(file)[row])
    ]
    return places[0] if len(places) == 1 else None


def _describe(file: File, rows: Iterable[int]) -> str:
    pieces = list(runs(file, list(rows)))
    if len(pieces) > _MOST_RUNS:
        places = _link(f"{sum(map(len, pieces))} lines", file, pieces[0].start + 1)
    elif len(pieces) == 1:
        places = _link(describe_lines(pieces[0]), file, pieces[0].start + 1)
    else:
        numbers = (_link(describe_lines(run).split()[1], file, run.start + 1) for run in pieces)
        places = f"lines {', '.join(numbers)}"
    return f"{places} of {_code_span(file.name)}"


def _short(file: File) -> str:
    return file.name.rpartition("/")[2]


def _link(text: str, file: File, line: int) -> str:
    return f"[{text}]({quote(file.link, safe='%/:?=&@+,;~')}#L{line})" if file.link else text


def _code_span(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
