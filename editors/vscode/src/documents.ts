// What the user has open.
import * as vscode from "vscode";

export const CELL_SCHEME = "vscode-notebook-cell";
export const SERVED_SCHEMES = ["file", "untitled", CELL_SCHEME];

export function isServed(uri: vscode.Uri): boolean {
  return SERVED_SCHEMES.includes(uri.scheme);
}

export function nameOf(uri: vscode.Uri): string {
  return vscode.workspace.asRelativePath(uri.path);
}

export function distinct(uris: vscode.Uri[]): vscode.Uri[] {
  return [...new Map(uris.map((uri) => [uri.toString(), uri])).values()];
}

export function without(uris: vscode.Uri[], unwanted: vscode.Uri[]): vscode.Uri[] {
  const names = new Set(unwanted.map(String));
  return uris.filter((uri) => !names.has(uri.toString()));
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** The files in tabs, also those that a viewer shows. */
export function openFiles(): vscode.Uri[] {
  const uris = allTabs().flatMap(({ input }) =>
    input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom ? input.uri : [],
  );
  return distinct(uris.filter(isServed));
}

/** A restored tab is not loaded until it is shown, so the server would miss its unsaved text. */
export async function loadUnsavedTabs(): Promise<void> {
  const uris = allTabs().flatMap(({ input, isDirty }) =>
    isDirty && input instanceof vscode.TabInputText ? input.uri : [],
  );
  await Promise.allSettled(uris.map((uri) => vscode.workspace.openTextDocument(uri)));
}

export function openDocument(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

export function visibleEditors(uri: string): vscode.TextEditor[] {
  const wanted = openDocument(uri);
  return vscode.window.visibleTextEditors.filter(({ document }) => document === wanted);
}

/** Where it is visible already, or else in the first column, so that it covers no panel. */
export async function reveal(uri: string, selection?: vscode.Range): Promise<void> {
  const viewColumn = visibleEditors(uri)[0]?.viewColumn ?? vscode.ViewColumn.One;
  await vscode.window.showTextDocument(vscode.Uri.parse(uri, true), { viewColumn, selection });
}

/** VS Code gives a new unsaved document a tab of its own if ours is slow to open, so that goes. */
export async function showBeside(uri: vscode.Uri): Promise<void> {
  const isNew = uri.scheme === "untitled" && !openDocument(uri.toString());
  const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
  const { viewColumn } = await vscode.window.showTextDocument(uri, place);
  const tabs = allTabs().filter(
    ({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString(),
  );
  const spare = tabs.filter(({ group }) => group.viewColumn !== viewColumn);
  if (isNew && spare.length > 0 && spare.length < tabs.length) {
    await vscode.window.tabGroups.close(spare, true);
  }
}
