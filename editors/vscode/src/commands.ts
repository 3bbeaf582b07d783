// Each command gathers its input and hands it to the server.
import * as vscode from "vscode";
import * as pick from "./pickers";
import type { Model, Models, Options } from "./protocol";
import { Selection } from "./selection";
import type { Server } from "./server";
import { selectModel } from "./settings";

/** A command's options, or "ask" to let the user tick them. */
export type Given = Options | "ask";

export function expand(server: Server, given: Given): Promise<void> {
  return Selection.during(async (selection) => {
    const options = given === "ask" ? await pick.expandOptions(selection.document.uri) : given;
    if (!options) {
      return;
    }
    const needsTopic = selection.isBlank && !options.prompt && !options.revise;
    const [topic] = await Promise.all([
      needsTopic ? ask("Expand Outline", "A topic, or nothing to fill the empty sections") : "",
      server.start(),
    ]);
    if (topic !== undefined) {
      await open(((options.sources ?? []) as string[]).map((uri) => vscode.Uri.parse(uri)));
      const prompt = topic || undefined;
      await server.execute("outlineExpand", { prompt, ...options, ...selection.place() });
    }
  });
}

export function reason(server: Server, given: Given): Promise<void> {
  return Selection.during(async (selection) => {
    const options = given === "ask" ? await pick.reasonOptions() : given;
    if (!options) {
      return;
    }
    const [question, client] = await Promise.all([
      options.question ?? ask("Concise Reason", "Your question about this code"),
      server.start(),
    ]);
    if (question !== undefined) {
      const shown = vscode.languages.getDiagnostics(selection.document.uri);
      const diagnostics = await client.code2ProtocolConverter.asDiagnostics(shown);
      const argument = { ...options, ...selection.place(), question, diagnostics };
      await server.execute("conciseReason", argument);
    }
  });
}

export async function followUp(server: Server, answer: string): Promise<void> {
  const question = await ask("Concise Reason", "Your follow-up question");
  if (question !== undefined) {
    await server.execute("conciseReason", { followUp: answer, question });
  }
}

export async function explainInFull(server: Server, answer: string): Promise<void> {
  await server.execute("conciseReason", { followUp: answer, style: "full" });
}

export async function merge(server: Server, given: Given, chosen?: vscode.Uri[]): Promise<void> {
  const [picked] = await Promise.all([chosen ?? pick.documents(), server.start()]);
  const preset = given === "ask" ? {} : given;
  const base = picked && (await baseOf(picked, preset));
  if (!picked || base === undefined) {
    return;
  }
  const uris = picked.filter((uri) => uri.toString() !== base?.toString());
  const options = given === "ask" ? await pick.mergeOptions(uris, base !== null) : given;
  if (options) {
    await open(base ? [...uris, base] : uris);
    const documents = { uris: uris.map(String), base: base?.toString() };
    await server.execute("mergeDocuments", { ...options, ...documents });
  }
}

/** Null for none. It asks only if a key binding's options leave the question open. */
async function baseOf(uris: vscode.Uri[], preset: Options): Promise<vscode.Uri | null | undefined> {
  if (typeof preset.base === "string") {
    return vscode.Uri.parse(preset.base);
  }
  return preset.base === null || preset.kind === "separate" ? null : pick.base(uris);
}

export async function cancel(server: Server, run?: string): Promise<void> {
  if (server.isRunning) {
    await server.execute("cancel", run === undefined ? undefined : { run });
  }
}

export async function showLastResult(server: Server): Promise<void> {
  const result = await server.execute<{ text: string } | null>("lastResult");
  if (!result) {
    throw new Error("There is no result yet.");
  }
  const document = { content: result.text, language: "markdown" };
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(document));
}

export async function chooseModel(server: Server): Promise<Model | undefined> {
  const model = await pick.model(await server.execute<Models>("models"));
  if (model) {
    await selectModel(model);
  }
  return model;
}

export async function stopEngine(server: Server): Promise<void> {
  const stopped = await server.execute<boolean>("stopEngine");
  const message = stopped ? "The engine has stopped." : "No engine was running.";
  vscode.window.setStatusBarMessage(message, 10_000);
}

function ask(title: string, placeHolder: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({ title, placeHolder, ignoreFocusOut: true });
}

/** The server reads only open documents, and a tab's is not opened until it is first shown. */
async function open(uris: vscode.Uri[]): Promise<void> {
  await Promise.all(uris.map((uri) => vscode.workspace.openTextDocument(uri)));
}
