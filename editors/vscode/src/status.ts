// The status bar item. It shows a lock only while no command would send text away, and none does.
import * as vscode from "vscode";
import { COMMAND_TITLES, type CommandName, type Run, type Status, whereTextGoes } from "./protocol";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Right);
  private readonly running = new Map<string, Run>();
  private status: Status = {};
  private lastMessage = "";

  constructor() {
    this.item.name = "Thought";
    this.item.command = {
      title: "Show commands",
      command: "workbench.action.quickOpen",
      arguments: [">Thought: "],
    };
    this.draw();
    this.item.show();
  }

  showStatus(status: Status): void {
    this.status = status;
    this.draw();
  }

  /** A run keeps the model that it began with, whatever the settings have become. */
  showRun(run: Run): void {
    if (run.state !== "running") {
      this.running.delete(run.id);
      this.lastMessage = `Last run: ${run.message}`;
    } else if (run.model) {
      this.running.set(run.id, run);
    }
    this.draw();
  }

  dispose(): void {
    this.item.dispose();
  }

  private draw(): void {
    const configured = Object.entries(this.status.commands ?? {}).map(([command, used]) => ({
      ...used,
      command: command as CommandName,
    }));
    const uses = [...configured, ...this.running.values()];
    const shown = uses.find(({ local }) => !local) ?? configured[0];
    if (shown && !(shown.local && this.status.problem)) {
      const more = new Set(uses.map(({ model }) => model)).size - 1;
      const icon = shown.local ? "$(lock)" : "$(cloud-upload)";
      this.item.text = `${icon} ${shown.model.replaceAll("$(", "\\$(")}${more ? ` +${more}` : ""}`;
    } else {
      this.item.text = `${this.status.problem ? "$(warning)" : "$(lightbulb)"} Thought`;
    }
    const lines = uses.map(
      ({ command, model, local }) =>
        `${COMMAND_TITLES[command]}: ${model}. ${whereTextGoes(local)}.`,
    );
    const all = [this.status.problem, ...new Set(lines), this.lastMessage];
    this.item.tooltip = all.filter(Boolean).join("\n");
  }
}
