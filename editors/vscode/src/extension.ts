import * as vscode from "vscode";
import * as commands from "./commands";
import type { Options } from "./protocol";
import { Runs } from "./runs";
import { Server } from "./server";
import { askForKey } from "./settings";

const CONFLICT_MARK = "<!-- thought-ls:conflict";

let running: Server | undefined;

export function activate({ secrets, extensionUri, subscriptions }: vscode.ExtensionContext): void {
  const server = new Server(secrets);
  running = server;
  const { cancel, followUp, explainInFull } = commands;
  const panelActions = { cancel, followUp, explainInFull };
  const runs = new Runs(vscode.Uri.joinPath(extensionUri, "media"), (action, { id }) =>
    reported(() => panelActions[action](server, id)),
  );

  const table: Record<string, (options: Options, chosen?: vscode.Uri[]) => Promise<void>> = {
    expand: (options) => commands.expand(server, options),
    expandWithOptions: () => commands.expand(server, "ask"),
    reason: (options) => commands.reason(server, options),
    reasonWithOptions: () => commands.reason(server, "ask"),
    followUp: () => commands.followUp(server, runs.answer),
    explainInFull: () => commands.explainInFull(server, runs.answer),
    merge: (options, chosen) => commands.merge(server, options, chosen),
    mergeWithOptions: () => commands.merge(server, "ask"),
    cancel: () => commands.cancel(server),
    lastResult: () => commands.showLastResult(server),
    stopEngine: () => commands.stopEngine(server),
    setKey: () => askForKey(secrets),
    chooseModel: async () => {
      const model = await commands.chooseModel(server);
      if (model) {
        runs.showModel(model.label, model.local);
      }
    },
  };
  for (const [name, command] of Object.entries(table)) {
    // A key binding passes options. A menu passes a URI, and the Explorer's all that are selected.
    const handler = (first?: Options | vscode.Uri, chosen?: vscode.Uri[]) =>
      reported(() => command(first instanceof vscode.Uri ? {} : (first ?? {}), chosen));
    subscriptions.push(vscode.commands.registerCommand(`thought-ls.${name}`, handler));
  }

  const serveConflicts = (document: vscode.TextDocument) => {
    if (document.languageId === "markdown" && document.getText().includes(CONFLICT_MARK)) {
      void reported(() => server.start());
    }
  };
  vscode.workspace.textDocuments.forEach(serveConflicts);
  subscriptions.push(
    runs,
    server.onRun((run) => runs.update(run)),
    server.onStop(() => runs.abandon()),
    vscode.workspace.onDidOpenTextDocument(serveConflicts),
    secrets.onDidChange(() => server.sendSettings()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("thought") && server.sendSettings(),
    ),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function reported(action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (error) {
    void vscode.window.showErrorMessage(error instanceof Error ? error.message : String(error));
  }
}
