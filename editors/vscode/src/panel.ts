// A side panel: one draft, one merge or one conversation. Its page can load nothing.
import * as vscode from "vscode";
import { distinct, nameOf } from "./documents";
import type { CommandName, Run } from "./protocol";
import { type RunAction, rendered } from "./rendering";

export type PageMessage =
  | { action: RunAction; run: string; option?: number }
  | { action: "showLine"; run: string; uri: string; line: string }
  | { action: "ask"; question: string; diff: boolean }
  | { action: "addFiles" | "addImages" }
  | { action: "detach"; uri: string };

const TITLES = { expand: "Draft", reason: "Answer", merge: "Merge" };

/** It keeps its runs when its tab is closed, so that a follow-up can bring them back. */
export class Panel {
  readonly runs = new Map<string, Run>();
  readonly appliedFixes = new Set<string>();
  /** Files to send with the next question. */
  attached: vscode.Uri[] = [];
  private view?: vscode.WebviewPanel;
  private wantsFocus = false;

  constructor(
    readonly command: CommandName,
    private readonly media: vscode.Uri,
    private readonly onMessage: (message: PageMessage, panel: Panel) => void,
    private readonly onClose: () => void,
  ) {}

  get isOpen(): boolean {
    return this.view !== undefined;
  }

  get isBusy(): boolean {
    return [...this.runs.values()].some(({ state }) => state === "running");
  }

  /** The latest run that can be followed up. */
  get answer(): Run | undefined {
    return [...this.runs.values()].filter(({ result }) => result).at(-1);
  }

  /** Beside the user's work, and without focus unless they asked to type here. */
  show(takeFocus = false): void {
    this.wantsFocus = takeFocus;
    if (this.view) {
      // Revealing it in the active column would cover the user's own document.
      const { active, viewColumn } = this.view;
      const covers = !active && viewColumn === vscode.window.activeTextEditor?.viewColumn;
      this.view.reveal(covers ? vscode.ViewColumn.Beside : undefined, !takeFocus);
      this.draw([]);
    } else {
      this.view = this.createView(takeFocus);
    }
  }

  close(): void {
    this.view?.dispose();
  }

  clear(): void {
    this.runs.clear();
    this.appliedFixes.clear();
  }

  update(run: Run): void {
    this.runs.set(run.id, run);
    this.draw([run]);
  }

  attach(files: vscode.Uri[]): void {
    this.attached = distinct(files);
    this.draw([]);
  }

  /** Empties the question box, once the server has taken what was in it. */
  sent(question: string): void {
    this.attached = [];
    this.draw([], question);
  }

  private draw(changed: Run[], sent?: string): void {
    void this.view?.webview.postMessage({
      ids: [...this.runs.keys()],
      changed: changed.map((run) => rendered(run, this.appliedFixes.has(run.id))),
      attached: this.attached.map((uri) => ({ uri: uri.toString(), name: nameOf(uri) })),
      isBusy: this.isBusy,
      placeholder: this.answer ? "Ask a follow-up" : "Ask about the selection, or anything else",
      takeFocus: this.wantsFocus,
      sent,
    });
    // A hidden panel has no page, and gets this message again once it has.
    this.wantsFocus &&= !this.view?.visible;
  }

  private createView(takeFocus: boolean): vscode.WebviewPanel {
    const view = vscode.window.createWebviewPanel(
      "thought",
      TITLES[this.command],
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: !takeFocus },
      // Not `retainContextWhenHidden`: with it, VS Code moves the focus into a panel as it hides it.
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [this.media] },
    );
    view.webview.html = page(view.webview, this.media, this.command === "reason");
    view.webview.onDidReceiveMessage((message: PageMessage | "ready") =>
      message === "ready" ? this.draw([...this.runs.values()]) : this.onMessage(message, this),
    );
    view.onDidDispose(() => {
      this.view = undefined;
      this.onClose();
    });
    return view;
  }
}

function page(webview: vscode.Webview, media: vscode.Uri, takesQuestions: boolean): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const ours = webview.cspSource;
  return `<!DOCTYPE html>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src ${ours}; script-src ${ours}">
    <link rel="stylesheet" href="${file("panel.css")}">
    <main></main>
    <footer ${takesQuestions ? "" : "hidden"}>
      <div id="attached" class="buttons"></div>
      <textarea rows="2" aria-label="Question"></textarea>
      <div class="buttons">
        <button id="send" title="Enter sends. Shift+Enter starts a new line.">Send</button>
        <button id="change" title="Send, and ask for a fix to apply.">Ask for a change</button>
        <button data-action="addFiles">Add files…</button>
        <button data-action="addImages">Add images…</button>
      </div>
    </footer>
    <template>
      <article>
        <p class="question"></p>
        <div class="text"></div>
        <div class="lists"></div>
        <div class="ending">
          <div class="model"></div>
          <div class="message" role="status"></div>
          <p class="asking" role="alert"></p>
          <div class="buttons"></div>
        </div>
      </article>
    </template>
    <script src="${file("panel.js")}"></script>`;
}
