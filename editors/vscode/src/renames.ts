// Tells when a document goes on under another URI.
import * as vscode from "vscode";
import { openFiles, without } from "./documents";

/**
 * VS Code has no event for Save As, or for saving an untitled file. It copies the active
 * document's text into a file that has no tab yet, saves that, and empties the original. The
 * server must know before the last step, so the copy is the sign, or else the saving.
 */
export function onRename(tell: (from: string, to: string) => void): vscode.Disposable {
  const tellIfCopy = (document: vscode.TextDocument) => {
    const active = vscode.window.activeTextEditor?.document;
    if (active && isCopy(document, active)) {
      tell(active.uri.toString(), document.uri.toString());
    }
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) {
        tellIfCopy(document);
      }
    }),
    vscode.workspace.onDidSaveTextDocument(tellIfCopy),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) {
        tell(oldUri.toString(), newUri.toString());
      }
    }),
  );
}

function isCopy(document: vscode.TextDocument, original: vscode.TextDocument): boolean {
  const textOf = (each: vscode.TextDocument) => each.getText().replaceAll("\r\n", "\n");
  return (
    document !== original &&
    document.uri.scheme === "file" &&
    document.lineCount === original.lineCount &&
    without([document.uri], openFiles()).length > 0 &&
    textOf(document) === textOf(original)
  );
}
