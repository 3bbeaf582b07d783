import * as vscode from "vscode";
import { act } from "./clicks";
import * as commands from "./commands";
import { reported } from "./errors";
import { Fixes } from "./fixes";
import { askForKey } from "./keys";
import { merge } from "./merge";
import { chooseModel } from "./models";
import type { Options, Run } from "./protocol";
import { onRename } from "./renames";
import { Runs } from "./runs";
import { followActiveEditor } from "./selection";
import { Server } from "./server";
import { StatusBar } from "./status";

type Command = (options: Options, files: vscode.Uri[]) => unknown;

let running: Server | undefined;

export function activate({ secrets, extensionUri, subscriptions }: vscode.ExtensionContext): void {
  const server = new Server(secrets);
  running = server;
  const statusBar = new StatusBar();
  const fixes: Fixes = new Fixes(server, (run) => runs.markApplied(run));
  const runs = new Runs(vscode.Uri.joinPath(extensionUri, "media"), (message, panel) =>
    reported(() => act(message, panel, server, fixes)),
  );

  const table: Record<string, Command> = {
    expand: (options) => commands.expand(server, options),
    expandWithOptions: () => commands.expand(server, "ask"),
    expandFromFiles: (_, files) => commands.expand(server, { sources: files.map(String) }),
    reason: (options) => commands.reason(server, options),
    reasonWithOptions: () => commands.reason(server, "ask"),
    reasonWithFiles: (_, files) => commands.reason(server, commands.attaching(files)),
    newConversation: () => runs.newConversation(),
    followUp: (options) => commands.followUp(server, runs.answer, options),
    explainInFull: () => commands.explainInFull(server, runs.answer),
    previewFix: () => fixes.preview(runs.fix),
    applyFix: () => fixes.apply(runs.fix),
    merge: (options, files) => merge(server, options, files),
    mergeWithOptions: (_, files) => merge(server, "ask", files),
    cancel: () => commands.cancel(server),
    lastResult: () => commands.showLastResult(server),
    stopEngine: () => commands.stopEngine(server),
    setKey: async () => askForKey(secrets, await server.refresh()),
    chooseModel: () => chooseModel(server),
  };
  for (const [name, command] of Object.entries(table)) {
    // A key binding passes options. A menu passes a URI, and the Explorer's all that are selected.
    const handler = (first?: Options | vscode.Uri, selected?: unknown) => {
      const options = first instanceof vscode.Uri ? {} : (first ?? {});
      return reported(async () => command(options, Array.isArray(selected) ? selected : []));
    };
    subscriptions.push(vscode.commands.registerCommand(`thought-ls.${name}`, handler));
  }

  const show = (run: Run) => {
    runs.update(run);
    statusBar.showRun(run);
  };
  subscriptions.push(
    statusBar,
    fixes,
    followActiveEditor(),
    server.onRun(show),
    // In place of a download, the user may have taken a local server's model.
    server.onRun(({ state }) => state !== "running" && server.refresh()),
    server.onStatus((status) => statusBar.showStatus(status)),
    server.onStop(() => {
      for (const run of runs.running) {
        const message = "The server stopped. Run the command again.";
        show({ ...run, state: "failed", message, asking: undefined });
      }
    }),
    onRename((from, to) => {
      if (server.isRunning) {
        void reported(() => server.execute("renamed", { from, to }));
      }
    }),
    secrets.onDidChange(() => server.refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.refresh()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("thought") && server.refresh(),
    ),
  );
  // VS Code has finished starting by now, and the server loads no model before a command.
  void server.refresh();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
