// The one connection to the server, and the settings that it has been given.
import { homedir } from "node:os";
import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import which from "which";
import { SERVED_SCHEMES } from "./documents";
import { messageOf } from "./errors";
import { storedKeys } from "./keys";
import { middleware } from "./middleware";
import type { Run, Status } from "./protocol";
import { program, serverSettings } from "./settings";

export class Server {
  private client?: LanguageClient;
  private startedProgram?: string;
  private keys: object[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private settingsFile?: { path: string; watcher: vscode.Disposable };
  private readonly runs = new vscode.EventEmitter<Run>();
  private readonly statuses = new vscode.EventEmitter<Status>();
  private readonly stops = new vscode.EventEmitter<void>();
  readonly onRun = this.runs.event;
  readonly onStatus = this.statuses.event;
  readonly onStop = this.stops.event;

  constructor(private readonly secrets: vscode.SecretStorage) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  /** Starts the server if need be, sends it the settings, and learns which models they name. */
  refresh(): Promise<Status> {
    return this.inTurn(async () => {
      const status = await this.synchronise().catch((error) => ({ problem: messageOf(error) }));
      this.statuses.fire(status);
      return status;
    });
  }

  /** The server sees none of the states between the first change and the last. */
  changingSettings(change: () => Promise<void>): Promise<void> {
    return this.inTurn(change);
  }

  /** Resolves once the server runs, and has every change of settings so far. */
  ready(): Promise<LanguageClient> {
    return this.inTurn(async () => {
      if (!this.isRunning) {
        this.statuses.fire(await this.synchronise());
      }
      return this.start();
    });
  }

  async execute<Result>(command: string, argument?: object): Promise<Result> {
    return request(await this.ready(), command, argument);
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.dispose();
    }
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async synchronise(): Promise<Status> {
    if (this.startedProgram !== program()) {
      await this.stop();
    }
    const client = await this.start();
    const send = () =>
      client.sendNotification(DidChangeConfigurationNotification.type, {
        settings: { thought: this.settings() },
      });
    await send();
    const status = await request<Status>(client, "status");
    // Only the server knows the addresses in use, since config.toml may name them.
    this.keys = await storedKeys(this.secrets, status);
    await send();
    this.watch(status.file);
    return status;
  }

  private settings(): object {
    return { ...serverSettings(), api_keys: this.keys };
  }

  private watch(path?: string): void {
    if (path && path !== this.settingsFile?.path) {
      this.settingsFile?.watcher.dispose();
      const pattern = new vscode.RelativePattern(vscode.Uri.file(dirname(path)), basename(path));
      const watcher = vscode.workspace.createFileSystemWatcher(pattern);
      for (const on of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) {
        on(() => this.refresh());
      }
      this.settingsFile = { path, watcher };
    }
  }

  private async start(): Promise<LanguageClient> {
    this.client ??= this.createClient();
    await this.client.start();
    return this.client;
  }

  private createClient(): LanguageClient {
    this.startedProgram = program();
    const command = which.sync(program().replace(/^~(?=[/\\])/, homedir()), { nothrow: true });
    if (!command) {
      const remedy = "Run `pipx install .` in a clone of thought-ls, or set thought.path.";
      throw new Error(`Cannot find ${program()}. ${remedy}`);
    }
    const client: LanguageClient = new LanguageClient(
      "thought",
      "Thought",
      // Not the workspace, whose files must have no say in what runs.
      { command, args: ["serve"], options: { cwd: homedir() } },
      {
        documentSelector: SERVED_SCHEMES.map((scheme) => ({ scheme })),
        initializationOptions: () => ({
          runs: true,
          newBuffer: "untitled",
          settings: this.settings(),
          spelling: { setting: "thought.{camelCase}", apiKey: "Run Thought: Set API Key" },
        }),
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        // The library holds changes back during steady typing, until any message is sent.
        middleware: middleware(() => client.sendNotification("$/setTrace", { value: "off" })),
      },
    );
    client.onNotification("thought/run", (run: Run) => this.runs.fire(run));
    client.onDidChangeState(({ oldState }) => oldState === State.Running && this.stops.fire());
    return client;
  }
}

function request<Result>(client: LanguageClient, name: string, argument?: object): Promise<Result> {
  const params = { command: `thought.${name}`, arguments: argument ? [argument] : [] };
  return client.sendRequest(ExecuteCommandRequest.type, params);
}
