"""The review page: the sources side by side, in one file that has no script and loads nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path

from thoughtls.strategies.merge.differences import differing_words
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.merge.write.rows import Row, Shown, rows

_STYLING = re.compile(
    r"(?<![\w ])\*\*|\*\*(?![\w ])|(?<= )\*\*\b|\b\*\*(?= )|\A#+ |</?span\b[^<>]*>"
)
_FILTERS = {
    "conflict": "Conflicts",
    "change": "Changes",
    "fold": "Folds",
    "one-sided": "One-sided text",
}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(merged: Merged) -> str:
    return "\n".join(_parts(merged)) + "\n"


def _parts(merged: Merged) -> Iterator[str]:
    names, table = [source.name for source in merged.sources], rows(merged)
    title = escape(f"Merge of {', '.join(names)}")
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    yield '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>"
    fates = Counter(entry.fate for entry in merged.clauses)
    counts = ", ".join(f"{count} {fate}" for fate, count in fates.most_common())
    yield f"<p>Open conflicts: {len(merged.conflicts)}. Clauses: {counts}.</p>"
    yield from (f"<p><strong>Incomplete:</strong> {escape(each)}</p>" for each in merged.problems)
    if merged.notes:
        notes = "".join(f"<li>{escape(note)}</li>" for note in merged.notes)
        yield f"<details><summary>To check ({len(merged.notes)})</summary>"
        yield f"<ul>{notes}</ul></details>"
    topics = Counter[str](kind for row in table for kind in row.kinds)
    yield "<form>Topics with"
    yield f'<label><input type="radio" name="show" checked> Anything ({len(table)})</label>'
    for kind, label in _FILTERS.items():
        if topics[kind] or kind != "change":
            yield f'<label><input type="radio" name="show" id="{kind}">'
            yield f"{label} ({topics[kind]})</label>"
    yield "</form>\n<table>\n<thead><tr><th>Topic</th>"
    yield from (f'<th scope="col">{escape(name)}</th>' for name in names)
    yield "</tr></thead>\n<tbody>"
    yield from (_row(row, names) for row in table)
    yield "</tbody>\n</table>\n</html>"


def _row(row: Row, names: list[str]) -> str:
    kinds = " ".join(sorted(row.kinds))
    cells = (
        "".join(_clause(each) for each in row.clauses if each.entry.source == name)
        for name in names
    )
    columns = "".join(f"<td>{cell}</td>" for cell in cells)
    return f'<tr class="{kinds}"><th scope="row" dir="auto">{escape(row.title)}</th>{columns}</tr>'


def _clause(shown: Shown) -> str:
    entry, text = shown.entry, _readable(shown.entry.text)
    versions: dict[str, str] = {}
    for other in shown.others:
        versions[other.source] = f"{versions.get(other.source, '')} {_readable(other.text)}"
    pieces, position = [], 0
    for start, end in differing_words(text, [*versions.values()]):
        pieces += [escape(text[position:start]), f"<mark>{escape(text[start:end])}</mark>"]
        position = end
    is_a_copy = any(other.text.split() == entry.text.split() for other in shown.others)
    folded = f"{'same as' if is_a_copy else 'folded into'} {entry.into}"
    fate = entry.change or (folded if entry.fate == "folded" else entry.fate)
    words = "".join(pieces) + escape(text[position:])
    remark = f"<small>line {entry.line}, {escape(fate)}</small>"
    return f'<p class="{shown.kind} {entry.fate}" dir="auto">{words} {remark}</p>'


def _readable(text: str) -> str:
    """Links and other tags stay as written, since the difference may lie in them."""
    return text if "`" in text or "~~~" in text else _STYLING.sub("", text)
