"""What the server marks in a buffer: open conflicts, and a draft's unsupported sentences."""

import re
from collections.abc import Iterator, Sequence

from lsprotocol import types

from thoughtls.server.lsp.buffers import Buffer, identity
from thoughtls.server.lsp.editor import Editor, Hint

SOURCE = "thought-ls"


def publish(editor: Editor, uri: str) -> None:
    buffer = editor.buffer(uri)
    found = [*_conflicts(buffer), *_unsupported(editor, buffer)] if buffer else []
    if found or identity(uri) in editor.marked:
        editor.server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found))
    if found:
        editor.marked.add(identity(uri))
    else:
        editor.marked.discard(identity(uri))


def hint_at(editor: Editor, buffer: Buffer, sentences: Sequence[str], drafted: str) -> None:
    """Marks each sentence for as long as it stands in the buffer as it does in `drafted`."""
    assert buffer.address
    for sentence in sentences:
        # Placing it may have wrapped it, or given it the file's own markup.
        words = r"\W+(?:\w+\{)?".join(map(re.escape, re.findall(r"\w+", sentence)))
        if words and (found := re.search(rf"{words}[^\w\s]*", drafted)):
            editor.hints.append(Hint(buffer.address, found[0]))
    if sentences and (now := editor.latest(buffer)):
        publish(editor, now.uri)


def _conflicts(buffer: Buffer) -> Iterator[types.Diagnostic]:
    for span, conflict in buffer.conflicts:
        sources = " and ".join(dict.fromkeys(version.source for version in conflict.versions))
        severity = types.DiagnosticSeverity.Warning
        yield types.Diagnostic(span, f"Conflict between {sources}", severity, source=SOURCE)


def _unsupported(editor: Editor, buffer: Buffer) -> Iterator[types.Diagnostic]:
    texts = {hint.text for hint in editor.hints if editor.buffer(hint.address.uri) is buffer}
    for start, text in sorted((buffer.text.find(text), text) for text in texts):
        if start >= 0:
            (span,) = buffer.ranges([(start, start + len(text))])
            message = "No source supports this sentence. Check it, or delete it."
            yield types.Diagnostic(span, message, types.DiagnosticSeverity.Hint, source=SOURCE)
