// The text that a command is about. It follows edits while a prompt is open or the server starts.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { isServed } from "./documents";

let lastActive: vscode.TextEditor | undefined;

export function followActiveEditor(): vscode.Disposable {
  lastActive = vscode.window.activeTextEditor;
  return vscode.window.onDidChangeActiveTextEditor((editor) => {
    lastActive = editor ?? lastActive;
  });
}

/** The editor that the user is in, or was in before they moved to a panel beside it. */
export function currentEditor(): vscode.TextEditor | undefined {
  const visible = vscode.window.visibleTextEditors;
  const editor = vscode.window.activeTextEditor ?? visible.find((each) => each === lastActive);
  if (!editor || isServed(editor.document.uri)) {
    return editor;
  }
  if (!editor.selection.isEmpty) {
    throw new Error("Thought cannot read this kind of editor. Copy the text into a new file.");
  }
  return undefined;
}

export class Selection {
  readonly document: vscode.TextDocument;
  /** Whether it is a bare cursor on an empty line. */
  readonly isBlank: boolean;
  private offsets: [number, number];
  private readonly listener: vscode.Disposable;

  /** The editor's selection, for as long as `use` runs. */
  static async during(
    editor: vscode.TextEditor,
    use: (selection: Selection) => Promise<void>,
  ): Promise<void> {
    const selection = new Selection(editor);
    await use(selection).finally(() => selection.listener.dispose());
  }

  private constructor({ document, selection }: vscode.TextEditor) {
    this.document = document;
    this.isBlank = selection.isEmpty && document.lineAt(selection.start).isEmptyOrWhitespace;
    this.offsets = [document.offsetAt(selection.start), document.offsetAt(selection.end)];
    this.listener = vscode.workspace.onDidChangeTextDocument((event) => {
      for (const change of event.document === document ? event.contentChanges : []) {
        this.offsets = [moved(this.offsets[0], change), moved(this.offsets[1], change)];
      }
    });
  }

  place(): { uri: string; range: Range } {
    const position = (offset: number) => {
      const { line, character } = this.document.positionAt(offset);
      return { line, character };
    };
    const range = { start: position(this.offsets[0]), end: position(this.offsets[1]) };
    return { uri: this.document.uri.toString(), range };
  }
}

function moved(offset: number, change: vscode.TextDocumentContentChangeEvent): number {
  if (offset <= change.rangeOffset) {
    return offset;
  }
  return Math.max(offset - change.rangeLength, change.rangeOffset) + change.text.length;
}
