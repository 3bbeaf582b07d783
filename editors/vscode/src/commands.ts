// Each command gathers its input and hands it to the server.
import * as vscode from "vscode";
import { loadUnsavedTabs } from "./documents";
import { ANY_FILE, type FileKind, IMAGES, isOfKind, pickFiles } from "./files";
import { expandOptions, PICK, reasonOptions } from "./options";
import { COMMAND_TITLES, type Options } from "./protocol";
import { currentEditor, Selection } from "./selection";
import type { Server } from "./server";

/** A command's options, or "ask" to let the user tick them. */
export type Given = Options | "ask";

export async function expand(server: Server, given: Given): Promise<void> {
  const title = COMMAND_TITLES.expand;
  const editor = currentEditor() ?? (await openUntitled(""));
  await Selection.during(editor, async (selection) => {
    const ticked = given === "ask" ? await expandOptions(selection.document.uri) : given;
    const options = ticked && (await withPickedFiles(title, ticked));
    if (!options) {
      return;
    }
    const needsTopic = selection.isBlank && !options.prompt && !options.revise;
    const [topic] = await Promise.all([
      needsTopic ? ask(title, "A topic, or nothing to fill the empty sections") : "",
      server.ready(),
    ]);
    if (topic !== undefined) {
      const prompt = topic || undefined;
      await server.execute("outlineExpand", { prompt, ...options, ...selection.place() });
    }
  });
}

/** About the selection. With no document, or an empty one, the question stands alone. */
export function reason(server: Server, given: Given): Promise<void> {
  const title = COMMAND_TITLES.reason;
  const askAbout = async (selection?: Selection) => {
    const ticked = given === "ask" ? await reasonOptions() : given;
    const options = ticked && (await withPickedFiles(title, ticked));
    if (!options) {
      return;
    }
    const [question, client] = await Promise.all([
      options.question ?? ask(title, `Your question${selection ? " about this code" : ""}`),
      server.ready(),
    ]);
    if (question !== undefined) {
      const shown = selection ? vscode.languages.getDiagnostics(selection.document.uri) : [];
      const diagnostics = await client.code2ProtocolConverter.asDiagnostics(shown);
      const argument = { ...options, ...selection?.place(), question, diagnostics };
      await server.execute("conciseReason", argument);
    }
  };
  const editor = currentEditor();
  return editor?.document.getText().trim() ? Selection.during(editor, askAbout) : askAbout();
}

export async function followUp(server: Server, answer: string, options: Options): Promise<void> {
  const question =
    options.question ?? (await ask(COMMAND_TITLES.reason, "Your follow-up question"));
  if (question !== undefined) {
    await server.execute("conciseReason", { ...options, followUp: answer, question });
  }
}

export async function explainInFull(server: Server, answer: string): Promise<void> {
  await server.execute("conciseReason", { followUp: answer, style: "full" });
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
  await openUntitled(result.text);
}

export async function stopEngine(server: Server): Promise<void> {
  const stopped = await server.execute<boolean>("stopEngine");
  const message = stopped ? "The engine has stopped." : "No engine was running.";
  vscode.window.setStatusBarMessage(message, 10_000);
}

/** The options that send these files with a question. */
export function attaching(files: vscode.Uri[]): Options {
  const images = files.filter((uri) => isOfKind(IMAGES, uri));
  const sources = files.filter((uri) => !images.includes(uri));
  return { sources: sources.map(String), images: images.map(String) };
}

export function pickToSend(title: string, kind: FileKind): Promise<vscode.Uri[] | undefined> {
  return pickFiles(kind, { title, placeholder: `Tick the ${kind.name.toLowerCase()} to send` });
}

async function withPickedFiles(title: string, given: Options): Promise<Options | undefined> {
  const options = { ...given };
  for (const [name, kind] of Object.entries({ sources: ANY_FILE, images: IMAGES })) {
    const listed = options[name];
    if (Array.isArray(listed) && listed.includes(PICK)) {
      const picked = await pickToSend(title, kind);
      if (!picked) {
        return undefined;
      }
      options[name] = [...listed.filter((each) => each !== PICK), ...picked.map(String)];
    }
  }
  await loadUnsavedTabs();
  return options;
}

function ask(title: string, placeHolder: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({ title, placeHolder, ignoreFocusOut: true });
}

async function openUntitled(content: string): Promise<vscode.TextEditor> {
  const document = await vscode.workspace.openTextDocument({ content, language: "markdown" });
  return vscode.window.showTextDocument(document);
}
