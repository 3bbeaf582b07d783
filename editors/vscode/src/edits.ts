// The server's edits, in a document that the user may be typing in.
import * as vscode from "vscode";
import {
  type ApplyWorkspaceEditResult,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient";
import { openDocument, visibleEditors } from "./documents";

const LINE_END = 2 ** 30;

/**
 * Refuses a stale edit, applies one to a visible document, and gives undefined for any other.
 * `workspace.applyEdit` lets a keystroke slip in after its version check, which misplaces the
 * text. An editor's own `edit` checks and applies in one step.
 */
export function editVisible(edit: WorkspaceEdit): Thenable<ApplyWorkspaceEditResult> | undefined {
  const [change] = edit.documentChanges ?? [];
  if (!TextDocumentEdit.is(change)) {
    return undefined;
  }
  const { uri, version } = change.textDocument;
  // A closed document has no version, and editing it would open it again.
  if (version !== null && version !== openDocument(uri)?.version) {
    return Promise.resolve({ applied: false });
  }
  const editors = visibleEditors(uri);
  const [editor] = editors;
  if (!editor) {
    return undefined;
  }
  const edits = change.edits
    .filter((each) => "newText" in each)
    .map(({ range: { start, end }, newText }) => {
      const range = new vscode.Range(start.line, start.character, end.line, end.character);
      return new vscode.TextEdit(range, newText);
    });
  for (const each of editors) {
    collapseSelections(each, edits);
  }
  const applying = editor.edit((builder) => {
    for (const { range, newText } of edits) {
      // Not `replace`, which would leave the draft selected, for the next key to overwrite.
      builder.delete(range);
      builder.insert(range.end, newText);
    }
  });
  // Without waiting for the edit, so that no keystroke comes between the two.
  for (const each of editors) {
    keepCursorOnItsLine(each, edits);
  }
  return applying.then((applied) => ({ applied }));
}

/** A selection that an edit touches would grow over the new text, and the next key erase both. */
function collapseSelections(editor: vscode.TextEditor, edits: vscode.TextEdit[]): void {
  const wouldGrow = (selection: vscode.Selection) =>
    !selection.isEmpty && edits.some(({ range }) => range.intersection(selection));
  if (editor.selections.some(wouldGrow)) {
    editor.selections = editor.selections.map((selection) =>
      wouldGrow(selection) ? new vscode.Selection(selection.active, selection.active) : selection,
    );
  }
}

/** Text that goes below a last line is inserted at its end, which would carry the cursor off. */
function keepCursorOnItsLine(editor: vscode.TextEditor, edits: vscode.TextEdit[]): void {
  const cursor = editor.selection.active;
  const below = edits.find(
    ({ range, newText }) => range.start.isEqual(cursor) && /^\r?\n/.test(newText),
  );
  if (below && cursor.character > 0) {
    const line = edits
      .filter(({ range }) => range.start.isBefore(cursor))
      .reduce((line, earlier) => line + linesAddedBy(earlier), cursor.line);
    editor.selection = new vscode.Selection(line, LINE_END, line, LINE_END);
  }
}

function linesAddedBy({ range, newText }: vscode.TextEdit): number {
  return newText.split("\n").length - 1 - (range.end.line - range.start.line);
}
