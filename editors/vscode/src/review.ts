// A merge's review page. A browser could not reach the file from a remote window, so it is a tab.
import * as vscode from "vscode";

/** Whether it was shown. The page runs no script and can load no file. */
export async function showReviewPage(file: vscode.Uri): Promise<boolean> {
  if (file.scheme !== "file") {
    return false;
  }
  const html = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
  const { webview } = vscode.window.createWebviewPanel(
    "thought.review",
    "Review",
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    // Retained, so that the filter and the scroll position outlast a look at the merge.
    { enableFindWidget: true, localResourceRoots: [], retainContextWhenHidden: true },
  );
  // VS Code gives the body its theme's text colour, which a dark theme makes pale on this page.
  webview.html = `${html}<style>body { color: inherit; font: inherit; padding: 0; }</style>`;
  return true;
}
