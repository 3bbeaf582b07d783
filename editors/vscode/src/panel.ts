// The side panel that shows a run. It never takes focus, and its page can load nothing.
import MarkdownIt from "markdown-it";
import * as vscode from "vscode";
import { visibleEditor } from "./edits";
import { type Run, whereTextGoes } from "./protocol";

export type Action = "cancel" | "followUp" | "explainInFull";
type PageMessage = { action: Action | "ready" | "copy" } | { action: "line"; line: number };

const TITLES = { expand: "Draft", reason: "Answer", merge: "Merge" };
const LINE_LINK = /^(?:file|untitled):\S*#L(\d+)/;

// Model text gets no HTML, no images, and no links but those to a line.
const markdown = new MarkdownIt({ html: false }).disable(["image", "autolink", "reference"]);
markdown.validateLink = (url) => LINE_LINK.test(url);
markdown.renderer.rules.link_open = (tokens, index) => {
  const line = LINE_LINK.exec(String(tokens[index]?.attrGet("href")))?.[1];
  return `<a href="#" data-action="line" data-line="${line}">`;
};

export class Panel {
  readonly view: vscode.WebviewPanel;

  constructor(
    public run: Run,
    media: vscode.Uri,
    private readonly onAction: (action: Action, run: Run) => void,
  ) {
    this.view = vscode.window.createWebviewPanel(
      "thought",
      TITLES[run.command],
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [media] },
    );
    this.view.webview.html = page(this.view.webview, media);
    this.view.webview.onDidReceiveMessage((message: PageMessage) => this.handle(message));
  }

  draw(run: Run): void {
    this.run = run;
    const model = run.model && `${run.model} · ${whereTextGoes(run.local)}`;
    const { state, message, question = "" } = run;
    const answered = run.command === "reason" && run.result !== undefined;
    const html = markdown.render(run.preview);
    void this.view.webview.postMessage({ state, message, question, answered, model, html });
  }

  private async handle(message: PageMessage): Promise<void> {
    if (message.action === "ready") {
      this.draw(this.run);
    } else if (message.action === "copy") {
      await vscode.env.clipboard.writeText(this.run.preview);
    } else if (message.action === "line") {
      await showLine(this.run.uri ?? "", message.line);
    } else {
      this.onAction(message.action, this.run);
    }
  }
}

async function showLine(uri: string, line: number): Promise<void> {
  await vscode.window.showTextDocument(vscode.Uri.parse(uri, true), {
    viewColumn: visibleEditor(uri)?.viewColumn ?? vscode.ViewColumn.One,
    selection: new vscode.Range(line - 1, 0, line - 1, 0),
  });
}

function page(webview: vscode.Webview, media: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const ours = webview.cspSource;
  return `<!DOCTYPE html>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${ours}; script-src ${ours}">
    <link rel="stylesheet" href="${file("panel.css")}">
    <header><div id="model"></div><div id="message" role="status"></div></header>
    <p id="question"></p>
    <main></main>
    <footer>
      <button data-action="cancel" hidden>Cancel</button>
      <button data-action="followUp" hidden>Ask a follow-up</button>
      <button data-action="explainInFull" hidden>Explain in full</button>
      <button data-action="copy" hidden>Copy</button>
    </footer>
    <script src="${file("panel.js")}"></script>`;
}
