"""Code actions, which carry every command for editors that have no plugin. No model is called."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from lsprotocol import types

from thoughtls.server.commands import table
from thoughtls.server.lsp import merged
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.diagnostics import SOURCE
from thoughtls.server.lsp.editor import Editor

EXPAND, REASON, MERGE = table.EXPAND.editor_name, table.REASON.editor_name, table.MERGE.editor_name
CANCEL, APPLY_FIX = "thought.cancel", "thought.applyFix"

_PROSE = {
    *("", "plaintext", "text", "markdown", "gfm", "mdx", "org", "rst", "restructuredtext"),
    *("asciidoc", "latex", "tex", "plaintex"),
}
"""Language ids, which each editor spells in its own way."""
_COMMENT = re.compile(r"\s*(?:#+|//+!?|--+|;+|%+|/?\*+|<!--)\s+")
_LINES_ABOVE, _LINES_BELOW = 200, 20
_LONGEST_LINE = 2000
_MOST_DIAGNOSTICS = 3
_MERGE_PARTNERS = 5


def offered(
    editor: Editor, buffer: Buffer, params: types.CodeActionParams, fixes: Iterable[str]
) -> list[types.CodeAction]:
    """`fixes` are the runs whose answers hold a change to this place, newest first."""
    # Imported here and below, since `initialize` can do without.
    from thoughtls.strategies.expand.targets import is_commit_message

    at = params.range
    found = [
        _action("Apply the suggested fix", APPLY_FIX, {"run": run}, "quickfix")
        for run in islice(fixes, 1)
    ]
    found += merged.actions(editor, buffer, at)
    if editor.runs:
        found.append(_action("Cancel", CANCEL, {}))
    if is_commit_message(buffer.language, buffer.name):
        found.append(_action("Write the commit message", EXPAND, {"uri": buffer.uri, "range": at}))
    elif not merged.conflict_at(buffer, at):
        found += [
            *_for_the_last_result(editor, buffer, at),
            *_for_drafting(buffer, at),
            *_for_asking(buffer, at, params.context.diagnostics),
            *_for_diagnostics(buffer, params.context.diagnostics),
            *_for_merging(editor, buffer),
        ]
    kinds = params.context.only
    return [action for action in found if not kinds or action.kind in kinds]


def _for_the_last_result(
    editor: Editor, buffer: Buffer, at: types.Range
) -> Iterator[types.CodeAction]:
    if editor.unplaced:
        number, _ = buffer.place(at.start)
        below = buffer.position(number, len(buffer.lines[number]))
        edit = buffer.edit([(types.Range(below, below), f"\n{editor.unplaced}")])
        yield types.CodeAction("Thought: Insert the last result here", "refactor", edit=edit)


def _for_drafting(buffer: Buffer, at: types.Range) -> Iterator[types.CodeAction]:
    from thoughtls.strategies.expand.targets import takes_docstrings

    here, line = {"uri": buffer.uri, "range": at}, _line_at(buffer, at)
    if not _is_prose(buffer) and takes_docstrings(buffer.language, buffer.name):
        yield _action("Write a docstring", EXPAND, here | {"docstring": True})
    if (line.strip() or buffer.selects(at)) if _is_prose(buffer) else _COMMENT.match(line):
        yield _action("Expand outline", EXPAND, here)
        yield _action("Expand as a checklist", EXPAND, here | {"checklist": True})
        yield _action("Write the outline only", EXPAND, here | {"skeleton": True})
    if _is_prose(buffer) and _in_a_written_section(buffer, buffer.place(at.start)[0]):
        yield _action("Redo this section", EXPAND, here | {"revise": "redo"})
        yield _action("Deepen this section", EXPAND, here | {"revise": "deepen"})


def _for_asking(
    buffer: Buffer, at: types.Range, diagnostics: Sequence[types.Diagnostic]
) -> Iterator[types.CodeAction]:
    def asking(title: str, question: str) -> types.CodeAction:
        here = {"uri": buffer.uri, "range": at, "diagnostics": diagnostics}
        return _action(title, REASON, here | {"question": question})

    line = _line_at(buffer, at)
    comment = _COMMENT.match(line)
    question = line[comment.end() if comment else 0 :].strip()
    if question.endswith(("?", "？", "؟")) and (comment or _is_prose(buffer)):
        yield asking("Answer this question", question)
    elif not _is_prose(buffer):
        yield asking("Explain this code", "What does this code do?")
    elif buffer.selects(at):
        yield asking("Explain this text", "What does this say?")


def _for_diagnostics(
    buffer: Buffer, diagnostics: Sequence[types.Diagnostic]
) -> Iterator[types.CodeAction]:
    for each in islice((d for d in diagnostics if d.source != SOURCE), _MOST_DIAGNOSTICS):
        message = " ".join(str(each.message).split())
        cursor = types.Range(each.range.start, each.range.start)
        here = {"uri": buffer.uri, "range": cursor, "diagnostics": diagnostics}
        explain = {"question": f"Why is this reported, and how do I fix it? {message}"}
        fix = {"question": f"Fix what is reported on line {cursor.start.line + 1}: {message}"}
        yield _action(f"Explain “{message[:50]}”", REASON, here | explain, "quickfix")
        yield _action(f"Fix “{message[:50]}”", REASON, here | fix | {"diff": True}, "quickfix")


def _for_merging(editor: Editor, buffer: Buffer) -> Iterator[types.CodeAction]:
    documents = [each for each in editor.buffers.values() if _is_prose(each) and each.raw]
    others = [each for each in documents if each is not buffer]
    if len(others) == len(documents):
        return
    for other in others[-_MERGE_PARTNERS:]:
        yield _action(f"Merge with {other.name}", MERGE, {"uris": [buffer.uri, other.uri]})
    if len(others) > 1:
        uris = [buffer.uri, *(other.uri for other in others)]
        title = f"Merge all {len(uris)} open documents"
        yield _action(title, MERGE, {"uris": uris, "skipPrivate": True})


def _is_prose(buffer: Buffer) -> bool:
    return buffer.language.lower() in _PROSE


def _line_at(buffer: Buffer, at: types.Range) -> str:
    return buffer.lines[buffer.place(at.start)[0]][:_LONGEST_LINE]


def _in_a_written_section(buffer: Buffer, line: int) -> bool:
    """Reads only the lines nearby, since editors ask at every move of the cursor."""
    from thoughtls.strategies.expand.blocks import read_blocks
    from thoughtls.strategies.expand.targets import dialect_for

    first = max(0, line - _LINES_ABOVE)
    nearby = [each[:_LONGEST_LINE] for each in buffer.lines[first : line + _LINES_BELOW]]
    blocks = read_blocks(nearby, dialect_for(buffer.language, buffer.name, "\n".join(nearby)))
    headings = [b for b in blocks if b.kind == "heading" and b.first <= line - first]
    below = blocks[blocks.index(headings[-1]) + 1 :] if headings else []
    body = next((block for block in below if block.kind not in ("setting", "comment")), None)
    return body is not None and body.kind != "heading"


def _action(
    title: str, command: str, argument: dict[str, Any], kind: str = "refactor"
) -> types.CodeAction:
    title = f"Thought: {title}"
    return types.CodeAction(
        title, kind, command=types.Command(title, command, arguments=[argument])
    )
