"""Working in a merged document: its conflicts, and where each clause came from."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lsprotocol import types

from thoughtls.server.lsp.buffers import Buffer, identity
from thoughtls.server.lsp.editor import Editor, RememberedMerge
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.merge.marks import MarkedConflict
from thoughtls.strategies.merge.settling import Choice, edits, taking

if TYPE_CHECKING:
    from thoughtls.server.lsp.private_files import PrivateFiles
    from thoughtls.strategies.merge import Provenance


def conflict_at(buffer: Buffer, at: types.Range) -> tuple[types.Range, MarkedConflict] | None:
    line = at.start.line
    return next((c for c in buffer.conflicts if c[0].start.line <= line <= c[0].end.line), None)


def actions(editor: Editor, buffer: Buffer, at: types.Range) -> Iterator[types.CodeAction]:
    def fix(title: str, span: types.Range, text: str) -> types.CodeAction:
        return types.CodeAction(title, "quickfix", edit=buffer.edit([(span, text)]))

    def settling(title: str, choices: Iterable[Choice]) -> types.CodeAction:
        changes = edits(buffer.text, choices)
        ranges = buffer.ranges([(span.start, span.end) for span, _ in changes])
        edit = buffer.edit([(each, text) for each, (_, text) in zip(ranges, changes, strict=True)])
        return types.CodeAction(title, "quickfix", edit=edit)

    if found_conflict := conflict_at(buffer, at):
        conflict, every = found_conflict[1], [each for _, each in buffer.conflicts]
        for index, version in enumerate(conflict.versions):
            lacking = "" if version.text else ", which has no such text"
            yield settling(f"Take the version from {version.source}{lacking}", [(conflict, index)])
        yield settling("Keep all versions", [(conflict, None)])
        if len(every) > 1:
            for source in dict.fromkeys(version.source for version in conflict.versions):
                yield settling(f"In the whole file, take {source}", taking(every, source))
            yield settling("In the whole file, keep all", ((each, None) for each in every))
    elif traced := _trace(editor, buffer, at.start):
        line, found = buffer.place(at.start)[0], traced[1]
        end = buffer.position(line, found.end)
        for clause, wording in found.restorable:
            yield fix(f"Restore the wording of {clause.source}", types.Range(end, end), wording)


def highlights(buffer: Buffer, position: types.Position) -> list[types.DocumentHighlight] | None:
    """The words in which the versions of the conflict at the cursor differ."""
    if not (found := conflict_at(buffer, types.Range(position, position))):
        return None
    from thoughtls.strategies.merge.differences import differing_words

    versions = [version.span for version in found[1].versions if version.text]
    texts = [span.of(buffer.text) for span in versions]
    spans = [
        (span.start + start, span.start + end)
        for span, text in zip(versions, texts, strict=True)
        for start, end in differing_words(text, texts)
    ]
    return [types.DocumentHighlight(each) for each in buffer.ranges(spans)]


def hover(editor: Editor, buffer: Buffer, position: types.Position) -> types.Hover | None:
    if not (traced := _trace(editor, buffer, position)):
        return None
    line, found = buffer.place(position)[0], traced[1]
    # Fenced, so that a source's links and images stay text.
    parts = [
        fenced(f"{c.source}, line {c.line} ({c.change or c.fate}):\n{c.text}", "text")
        for c in found.clauses
    ]
    return types.Hover(
        types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(parts)),
        types.Range(buffer.position(line, found.start), buffer.position(line, found.end)),
    )


async def definitions(
    editor: Editor, buffer: Buffer, position: types.Position, files: "PrivateFiles"
) -> list[types.Location] | None:
    from thoughtls.server.following import nearest

    if not (traced := _trace(editor, buffer, position)):
        return None
    merge, locations = traced[0], []
    for clause in traced[1].clauses:
        then, line = merge.sources[clause.source], clause.line - 1
        uri = then.uri_now
        if clause.source in merge.extracted:
            uri = await files.extracted(then)
        elif now := editor.latest(then):
            uri, line = now.uri, nearest(then.lines, now.lines, line)
        start = types.Position(line, 0)
        locations.append(types.Location(uri, types.Range(start, start)))
    return locations


def _trace(
    editor: Editor, buffer: Buffer, position: types.Position
) -> "tuple[RememberedMerge, Provenance] | None":
    """By the line's text, which survives edits elsewhere and saving under another name."""
    if identity(buffer.uri) in editor.extracted:
        return None
    for merge in reversed(editor.merges):
        if all(editor.latest(source) is not buffer for source in merge.sources.values()):
            line, column = buffer.place(position)
            if found := merge.merged.provenance(buffer.lines[line], column):
                return merge, found
    return None
