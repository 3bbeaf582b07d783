// What a panel's buttons, links and question box do.
import * as vscode from "vscode";
import * as commands from "./commands";
import { reveal, without } from "./documents";
import { ANY_FILE, IMAGES } from "./files";
import type { Fixes } from "./fixes";
import type { PageMessage, Panel } from "./panel";
import { COMMAND_TITLES } from "./protocol";
import type { Server } from "./server";

export async function act(
  message: PageMessage,
  panel: Panel,
  server: Server,
  fixes: Fixes,
): Promise<unknown> {
  const run = "run" in message ? panel.runs.get(message.run) : undefined;
  switch (message.action) {
    case "ask":
      return ask(server, panel, message.question, message.diff);
    case "addFiles":
    case "addImages": {
      const kind = message.action === "addFiles" ? ANY_FILE : IMAGES;
      const picked = await commands.pickToSend(COMMAND_TITLES.reason, kind);
      panel.attach([...panel.attached, ...(picked ?? [])]);
      return panel.show(true);
    }
    case "detach":
      return panel.attach(without(panel.attached, [vscode.Uri.parse(message.uri)]));
    case "showLine":
      return showLine(server, message.run, message.uri, Number(message.line) - 1);
    case "cancel":
      return commands.cancel(server, message.run);
    case "answer":
      return server.execute("answer", { run: message.run, option: Number(message.option) });
    case "explainInFull":
      return commands.explainInFull(server, message.run);
    case "previewFix":
      return fixes.preview(message.run);
    case "applyFix":
      return fixes.apply(message.run);
    case "copy":
      return vscode.env.clipboard.writeText(run?.result?.plain ?? run?.preview ?? "");
    case "copyCode":
      return vscode.env.clipboard.writeText(run?.result?.code ?? "");
    case "openOutput":
      return openInItsProgram(vscode.Uri.parse(run?.output ?? "", true));
  }
}

async function ask(server: Server, panel: Panel, question: string, diff: boolean): Promise<void> {
  const options = { question, diff, ...commands.attaching(panel.attached) };
  await (panel.answer
    ? commands.followUp(server, panel.answer.id, options)
    : commands.reason(server, options));
  panel.sent(question);
}

async function showLine(server: Server, run: string, uri: string, line: number): Promise<void> {
  const now = await server.execute<{ uri: string; line: number }>("locate", { run, uri, line });
  await reveal(now.uri, new vscode.Range(now.line, 0, now.line, 0));
}

/** A remote window has no Word to start, but its Explorer can download the file. */
function openInItsProgram(file: vscode.Uri): Thenable<unknown> {
  return vscode.env.remoteName
    ? vscode.commands.executeCommand("revealInExplorer", file)
    : vscode.env.openExternal(file);
}
