import * as vscode from "vscode";
import {
  type ApplyWorkspaceEditResult,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient";

export function visibleEditor(uri: string): vscode.TextEditor | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === wanted,
  );
}

/**
 * Applies an edit to a document that the user may be typing in, or gives undefined for any other.
 * `workspace.applyEdit` lets a keystroke slip in after its version check, which misplaces the
 * text. An editor's own `edit` checks and applies in one step.
 */
export function editVisible(edit: WorkspaceEdit): Thenable<ApplyWorkspaceEditResult> | undefined {
  const [change] = edit.documentChanges ?? [];
  const editor = TextDocumentEdit.is(change) && visibleEditor(change.textDocument.uri);
  if (!editor) {
    return undefined;
  }
  if ((change.textDocument.version ?? editor.document.version) !== editor.document.version) {
    return Promise.resolve({ applied: false });
  }
  const applying = editor.edit((builder) => {
    for (const { range, newText } of change.edits.filter((each) => "newText" in each)) {
      const { start, end } = range;
      // Not `replace`, which would leave the draft selected, for the next key to overwrite.
      builder.delete(new vscode.Range(start.line, start.character, end.line, end.character));
      builder.insert(new vscode.Position(end.line, end.character), newText);
    }
  });
  return applying.then((applied) => ({ applied }));
}
