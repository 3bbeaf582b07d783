// Gives each of the server's runs its place in a panel.
import * as vscode from "vscode";
import { type PageMessage, Panel } from "./panel";
import type { CommandName, Run } from "./protocol";
import { listsOf, warns } from "./rendering";

export class Runs {
  private panels: Panel[] = [];
  private conversation?: Panel;
  private lastEnding?: vscode.Disposable;
  private hadFix = false;

  constructor(
    private readonly media: vscode.Uri,
    private readonly onMessage: (message: PageMessage, panel: Panel) => void,
  ) {}

  get running(): Run[] {
    const runs = this.panels.flatMap((panel) => [...panel.runs.values()]);
    return runs.filter(({ state }) => state === "running");
  }

  /** The latest answer's id. */
  get answer(): string {
    if (!this.conversation?.answer) {
      throw new Error("There is no answer yet. Ask with Thought: Concise Reason.");
    }
    return this.conversation.answer.id;
  }

  /** The id of the conversation's latest answer that has a fix. */
  get fix(): string {
    const run = this.latestWithFix();
    if (!run) {
      throw new Error("The answer has no fix. Use “Ask for a change” in its panel.");
    }
    return run.id;
  }

  update(run: Run): void {
    const known = this.holding(run.id);
    const panel = known ?? this.holding(run.followUp) ?? this.emptyPanel(run.command);
    const beginsAsking = run.asking && !panel.runs.get(run.id)?.asking;
    const hasLists = listsOf(run).length > 0;
    // In front, a merge's notes would cover the merge.
    const hasResultToShow = run.output || (hasLists && run.command !== "merge");
    panel.update(run);
    this.lastEnding?.dispose();
    // Not a notification for a fault, which would turn links in a provider's message into commands.
    if (!known || beginsAsking || warns(run) || hasResultToShow) {
      panel.show();
    } else if (run.state !== "running" && run.command !== "reason") {
      if (!hasLists) {
        panel.close();
      }
      this.lastEnding = vscode.window.setStatusBarMessage(run.message, 10_000);
    }
    if (run.command === "reason" && (!known || run.result)) {
      this.conversation = panel;
    }
    this.tidy();
  }

  newConversation(): void {
    this.conversation = this.emptyPanel("reason");
    this.conversation.show(true);
    this.tidy();
  }

  markApplied(id: string): void {
    const panel = this.holding(id);
    const run = panel?.runs.get(id);
    if (panel && run) {
      panel.appliedFixes.add(id);
      panel.update(run);
      this.tidy();
    }
  }

  private holding(id?: string): Panel | undefined {
    return id === undefined ? undefined : this.panels.find(({ runs }) => runs.has(id));
  }

  private latestWithFix(): Run | undefined {
    return [...(this.conversation?.runs.values() ?? [])].filter(({ result }) => result?.fix).at(-1);
  }

  /** Takes over the panel of this command's last run, if that has ended. */
  private emptyPanel(command: CommandName): Panel {
    const finished = this.panels.find((panel) => panel.command === command && !panel.isBusy);
    finished?.clear();
    const panel = finished ?? new Panel(command, this.media, this.onMessage, () => this.tidy());
    this.panels = [...new Set([panel, ...this.panels])];
    return panel;
  }

  /** Forgets the panels that cannot come back, and binds the fix's keys only while it shows. */
  private tidy(): void {
    const { conversation } = this;
    this.panels = this.panels.filter((each) => each.isOpen || each.isBusy || each === conversation);
    const fix = this.latestWithFix();
    const hasFix = Boolean(fix && conversation?.isOpen && !conversation.appliedFixes.has(fix.id));
    if (hasFix !== this.hadFix) {
      this.hadFix = hasFix;
      void vscode.commands.executeCommand("setContext", "thought.hasFix", hasFix);
    }
  }
}
