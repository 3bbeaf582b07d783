"""Code actions, which carry every command for editors that have no plugin. No model is called."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lsprotocol import types

from thoughtls.server.commands import table
from thoughtls.server.lsp import merged
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.editor import Editor

EXPAND, REASON, MERGE = table.EXPAND.editor_name, table.REASON.editor_name, table.MERGE.editor_name
CANCEL, APPLY_FIX = "thought.cancel", "thought.applyFix"

_PROSE = {"", "markdown", "gfm", "mdx", "plaintext", "text", "rst", "org", "asciidoc", "gitcommit"}
_COMMENT = re.compile(r"\s*(?:#+|//+!?|--+|;+|%+|/?\*+|<!--)\s+")
_NEARBY = 200
_MERGE_PARTNERS = 5


def offered(
    editor: Editor, buffer: Buffer, params: types.CodeActionParams
) -> list[types.CodeAction]:
    found = [*merged.actions(editor, buffer, params.range), *_commands(editor, buffer, params)]
    kinds = params.context.only
    return [action for action in found if not kinds or action.kind in kinds]


def _commands(
    editor: Editor, buffer: Buffer, params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    number, _ = buffer.place(params.range.start)
    line = buffer.lines[number][:2000]
    selected = buffer.selects(params.range)
    here = {"uri": buffer.uri, "range": params.range}
    is_prose = buffer.language in _PROSE
    comment = _COMMENT.match(line)

    if editor.runs:
        yield _action("Cancel", CANCEL, {})
    if merged.conflict_at(buffer, params.range):
        return
    if editor.unplaced:
        below = buffer.position(number, len(buffer.lines[number]))
        edit = buffer.edit([(types.Range(below, below), f"\n{editor.unplaced}")])
        yield types.CodeAction("Thought: Insert the last result here", "refactor", edit=edit)

    if (line.strip() or selected) if is_prose else comment:
        yield _action("Expand outline", EXPAND, here)
        yield _action("Expand as a checklist", EXPAND, here | {"checklist": True})
        yield _action("Write the outline only", EXPAND, here | {"skeleton": True})
    if is_prose and _in_a_written_section(buffer.lines, number):
        yield _action("Redo this section", EXPAND, here | {"revise": "redo"})
        yield _action("Deepen this section", EXPAND, here | {"revise": "deepen"})

    asked = here | {"diagnostics": params.context.diagnostics}
    question = line[comment.end() if comment else 0 :].strip()
    if question.endswith(("?", "？", "؟")) and (is_prose or comment):
        yield _action("Answer this question", REASON, asked | {"question": question})
    elif selected or not is_prose:
        question = f"What does this {'say' if is_prose else 'code do'}?"
        yield _action(
            f"Explain this {'text' if is_prose else 'code'}", REASON, asked | {"question": question}
        )
    for diagnostic in islice(
        (d for d in params.context.diagnostics if d.source != merged.SOURCE), 3
    ):
        message = " ".join(str(diagnostic.message).split())
        question = f"Why is this reported, and how do I fix it? {message}"
        about = {
            "range": types.Range(diagnostic.range.start, diagnostic.range.start),
            "question": question,
        }
        yield _action(f"Explain “{message[:50]}”", REASON, asked | about)

    if is_prose and buffer.raw:
        others = [
            b for b in editor.buffers.values() if b is not buffer and b.language in _PROSE and b.raw
        ]
        for other in others[-_MERGE_PARTNERS:]:
            yield _action(f"Merge with {other.name}", MERGE, {"uris": [buffer.uri, other.uri]})
        if len(others) > 1:
            uris = [buffer.uri, *(other.uri for other in others)]
            yield _action(
                f"Merge all {len(uris)} open documents", MERGE, {"uris": uris, "skipPrivate": True}
            )


def _in_a_written_section(lines: list[str], number: int) -> bool:
    def is_heading(line: str) -> bool:
        return line.startswith(("#", "===", "---"))

    below = next((line for line in lines[number + 1 : number + _NEARBY] if line.strip()), "#")
    above = lines[max(0, number - _NEARBY) : number + 1]
    has_text = not is_heading(below) or bool(
        lines[number].strip() and not is_heading(lines[number])
    )
    return has_text and any(map(is_heading, above))


def _action(title: str, command: str, argument: dict[str, Any]) -> types.CodeAction:
    title = f"Thought: {title}"
    return types.CodeAction(
        title, "refactor", command=types.Command(title, command, arguments=[argument])
    )
