// Follows the server's runs in the status bar and in side panels.
import * as vscode from "vscode";
import { type Action, Panel } from "./panel";
import { type Run, whereTextGoes } from "./protocol";

export class Runs implements vscode.Disposable {
  private readonly running = new Map<string, Run>();
  private readonly panels = new Set<Panel>();
  private readonly status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Right);
  private latestAnswer?: string;
  private lastEnding?: vscode.Disposable;

  constructor(
    private readonly media: vscode.Uri,
    private readonly onAction: (action: Action, run: Run) => void,
  ) {
    this.status.name = "Thought";
    this.status.text = "$(lightbulb) Thought";
    this.status.command = {
      title: "Show commands",
      command: "workbench.action.quickOpen",
      arguments: [">Thought: "],
    };
    this.status.show();
  }

  get answer(): string {
    if (this.latestAnswer === undefined) {
      throw new Error("There is no answer yet. Ask with Thought: Concise Reason.");
    }
    return this.latestAnswer;
  }

  update(run: Run): void {
    const panel = this.running.has(run.id) ? this.panelOf(run) : this.openPanel(run);
    const ended = run.state !== "running";
    this.lastEnding?.dispose();
    if (ended) {
      this.running.delete(run.id);
    } else {
      this.running.set(run.id, run);
    }
    if (run.command === "reason" && run.result) {
      this.latestAnswer = run.id;
    }
    if (run.model) {
      this.showModel(run.model, run.local, run.message);
    }

    if (run.state === "failed" || run.state === "incomplete") {
      // A notification would turn links in a provider's message into commands.
      (panel ?? this.openPanel(run)).draw(run);
    } else if (ended && run.command !== "reason") {
      panel?.view.dispose();
      this.lastEnding = vscode.window.setStatusBarMessage(run.message, 10_000);
    } else {
      panel?.draw(run);
    }
  }

  /** Ends the runs of a server that is gone. */
  abandon(): void {
    const message = "The server stopped. Run the command again.";
    for (const run of this.running.values()) {
      this.update({ ...run, state: "failed", message });
    }
    this.latestAnswer = undefined;
  }

  showModel(model: string, local: boolean, message = ""): void {
    this.status.text = `${local ? "$(lock)" : "$(cloud-upload)"} ${model}`;
    this.status.tooltip = `Thought: ${model}\n${whereTextGoes(local)}\n${message}`.trim();
  }

  dispose(): void {
    this.status.dispose();
  }

  private panelOf(run: Run): Panel | undefined {
    return [...this.panels].find(
      ({ run: shown }) => shown.id === run.id && shown.state === "running",
    );
  }

  /** Takes over the panel of this command's last run, if there is one. */
  private openPanel(run: Run): Panel {
    const finished = [...this.panels].find(
      ({ run: shown }) => shown.command === run.command && shown.state !== "running",
    );
    if (finished) {
      // Revealing it in the active column would cover the user's own document.
      const { active, viewColumn } = finished.view;
      const covers = !active && viewColumn === vscode.window.activeTextEditor?.viewColumn;
      finished.view.reveal(covers ? vscode.ViewColumn.Beside : undefined, true);
      return finished;
    }
    const panel = new Panel(run, this.media, this.onAction);
    this.panels.add(panel);
    panel.view.onDidDispose(() => this.panels.delete(panel));
    return panel;
  }
}
