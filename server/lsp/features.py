"""Connects LSP methods to what serves them. It loads nothing that `initialize` can do without."""

import asyncio
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from thoughtls.server import VERSION
from thoughtls.server.commands.table import TABLE
from thoughtls.server.lsp import actions, diagnostics, merged
from thoughtls.server.lsp.buffers import Buffer
from thoughtls.server.lsp.editor import Editor
from thoughtls.strategies.errors import InputError, describe

if TYPE_CHECKING:
    from thoughtls.server.lsp.dispatch import Dispatcher

COMMANDS = (
    *(row.editor_name for row in TABLE),
    actions.CANCEL,
    actions.APPLY_FIX,
    "thought.answer",
    "thought.lastResult",
    "thought.locate",
    "thought.models",
    "thought.previewFix",
    "thought.renamed",
    "thought.status",
    "thought.stopEngine",
)


class _Protocol(LanguageServerProtocol):
    editor: Editor
    dispatcher: "asyncio.Future[Dispatcher] | None" = None

    def load_dispatcher(self) -> "asyncio.Future[Dispatcher]":
        """The commands take a while to import, so that happens once, off the event loop."""

        async def load() -> "Dispatcher":
            module = await asyncio.to_thread(import_module, f"{__package__}.dispatch")
            dispatcher: Dispatcher = module.Dispatcher(self.editor)
            dispatcher.check_settings()
            return dispatcher

        self.dispatcher = self.dispatcher or asyncio.ensure_future(load())
        return self.dispatcher

    # pygls's own handler cannot be cancelled, and mangles arguments.
    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(  # type: ignore[override]
        self, params: types.ExecuteCommandParams
    ) -> Any:
        buffers = dict(self.editor.buffers)
        try:
            dispatcher = await asyncio.shield(self.load_dispatcher())
            return await dispatcher.execute(params.command, params.arguments or [], buffers)
        except InputError as error:
            if not self.editor.shows_runs:
                # Helix only logs a command's error.
                self.editor.tell(str(error), types.MessageType.Error)
            raise JsonRpcInvalidParams(self.editor.worded(str(error))) from None
        except Exception as error:
            message = self.editor.worded(describe(error))
            raise JsonRpcException(message, types.LSPErrorCodes.RequestFailed) from None


def create_server() -> tuple[LanguageServer, Editor]:
    # pygls's incremental sync miscounts lines after a form feed or U+2028.
    server = LanguageServer(
        "thought-ls", VERSION, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
    )
    protocol = server.protocol
    assert isinstance(protocol, _Protocol)
    editor = protocol.editor = Editor(server)
    for command in COMMANDS:
        # Only so that they are advertised.
        server.command(command)(lambda: None)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options
        editor.name = params.client_info.name if params.client_info else ""
        editor.options = options if isinstance(options, dict) else {}
        editor.settings = editor.options.get("settings") or {}
        editor.root = Path(server.workspace.root_path or editor.root)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        protocol.load_dispatcher()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configure(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and "thought" in params.settings:
            editor.settings = params.settings["thought"] or {}

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def move_root(_: types.DidChangeWorkspaceFoldersParams) -> None:
        if editor.root not in editor.folders:
            editor.root = next(iter(editor.folders), editor.root)

    def opened(params: types.DidOpenTextDocumentParams) -> None:
        item, encoding = params.text_document, server.workspace.position_encoding or "utf-16"
        encoding = types.PositionEncodingKind(encoding).value
        buffer = Buffer(item.uri, item.version, item.text, item.language_id, encoding)
        store(item.uri, editor.followed(buffer))

    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if (old := editor.buffer(params.text_document.uri)) and params.content_changes:
            text = params.content_changes[-1].text
            store(old.uri, replace(old, version=params.text_document.version, raw=text))

    def closed(params: types.DidCloseTextDocumentParams) -> None:
        store(params.text_document.uri, None)

    def store(uri: str, buffer: Buffer | None) -> None:
        editor.update(uri, buffer)
        diagnostics.publish(editor, uri)

    # In place of pygls's own, which keep a future for good at every keystroke.
    protocol.fm.add_builtin_feature(types.TEXT_DOCUMENT_DID_OPEN, opened)
    protocol.fm.add_builtin_feature(types.TEXT_DOCUMENT_DID_CHANGE, changed)
    protocol.fm.add_builtin_feature(types.TEXT_DOCUMENT_DID_CLOSE, closed)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (buffer := editor.buffer(params.text_document.uri)):
            return []
        loaded = protocol.dispatcher and protocol.dispatcher.done() and protocol.dispatcher.result()
        fixes = loaded.answers.with_fixes_at(buffer, params.range) if loaded else ()
        return actions.offered(editor, buffer, params, fixes)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        buffer = editor.buffer(params.text_document.uri)
        return merged.hover(editor, buffer, params.position) if buffer else None

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    def highlight(params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
        buffer = editor.buffer(params.text_document.uri)
        return merged.highlights(buffer, params.position) if buffer else None

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        if not (editor.merges and (buffer := editor.buffer(params.text_document.uri))):
            return None
        files = (await asyncio.shield(protocol.load_dispatcher())).files
        return await merged.definitions(editor, buffer, params.position, files)

    @server.feature(types.WINDOW_WORK_DONE_PROGRESS_CANCEL)
    def cancel(params: types.WorkDoneProgressCancelParams) -> None:
        editor.cancel(params.token)

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        editor.cancel()

    return server, editor
