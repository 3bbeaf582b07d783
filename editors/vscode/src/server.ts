// The one connection to the server, started when it is first needed.
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import which from "which";
import { editVisible } from "./edits";
import type { Run } from "./protocol";
import { showReviewPage } from "./review";
import { program, serverSettings } from "./settings";

export class Server {
  private client?: LanguageClient;
  private settings: object = {};
  private readonly runs = new vscode.EventEmitter<Run>();
  private readonly stops = new vscode.EventEmitter<void>();
  readonly onRun = this.runs.event;
  readonly onStop = this.stops.event;

  constructor(private readonly secrets: vscode.SecretStorage) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  async start(): Promise<LanguageClient> {
    if (!this.isRunning) {
      this.settings = await serverSettings(this.secrets);
    }
    this.client ??= this.createClient();
    await this.client.start();
    return this.client;
  }

  async stop(): Promise<void> {
    if (this.isRunning) {
      await this.client?.stop();
    }
  }

  async execute<Result>(command: string, argument?: object): Promise<Result> {
    const params = { command: `thought.${command}`, arguments: argument ? [argument] : [] };
    return (await this.start()).sendRequest(ExecuteCommandRequest.type, params);
  }

  async sendSettings(): Promise<void> {
    if (this.client?.needsStop()) {
      this.settings = await serverSettings(this.secrets);
      const params = { settings: { thought: this.settings } };
      await this.client.sendNotification(DidChangeConfigurationNotification.type, params);
    }
  }

  private createClient(): LanguageClient {
    const command = which.sync(program().replace(/^~(?=[/\\])/, homedir()), { nothrow: true });
    if (!command) {
      const remedy = "Run `pipx install .` in a clone of thought-ls, or set thought.path.";
      throw new Error(`Cannot find ${program()}. ${remedy}`);
    }
    const client = new LanguageClient(
      "thought",
      "Thought",
      // Not the workspace, whose files must have no say in what runs.
      { command, args: ["serve"], options: { cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file" }, { scheme: "untitled" }],
        initializationOptions: () => ({
          runs: true,
          newBuffer: "untitled",
          settings: this.settings,
        }),
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: this.middleware(),
      },
    );
    client.onNotification("thought/run", (run: Run) => this.runs.fire(run));
    client.onDidChangeState(({ oldState }) => oldState === State.Running && this.stops.fire());
    return client;
  }

  private middleware(): Middleware {
    return {
      // Actions apply almost everywhere, which would put a light bulb on every line.
      provideCodeActions: (document, range, context, token, next) =>
        context.triggerKind === vscode.CodeActionTriggerKind.Invoke ||
        context.diagnostics.length > 0
          ? next(document, range, context, token)
          : [],
      window: {
        // Beside the user's work and without focus, since they may be typing.
        showDocument: async ({ uri, external }) => {
          if (external) {
            return { success: await showReviewPage(vscode.Uri.parse(uri)) };
          }
          const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
          await vscode.window.showTextDocument(vscode.Uri.parse(uri), { ...place, preview: false });
          return { success: true };
        },
      },
      workspace: {
        handleApplyEdit: async (params, next) => {
          const result = await (editVisible(params.edit) ??
            next(params, new vscode.CancellationTokenSource().token));
          // The library holds changes back during steady typing, until any message is sent.
          // The server needs them to try again.
          await this.client?.sendNotification("$/setTrace", { value: "off" });
          return result;
        },
      },
    };
  }
}
