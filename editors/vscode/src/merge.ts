// Merge Documents: which documents, their base, and where the result goes.
import * as vscode from "vscode";
import type { Given } from "./commands";
import { loadUnsavedTabs, nameOf, openFiles, without } from "./documents";
import { BROWSE, browse, DOCUMENTS, IMAGES, isOfKind, itemFor, pickFiles } from "./files";
import { mergeOptions, PICK } from "./options";
import { COMMAND_TITLES, type Options } from "./protocol";
import type { Server } from "./server";

const title = COMMAND_TITLES.merge;
const WORD = { name: "Word document", extensions: ["docx"] };

export async function merge(server: Server, given: Given, chosen: vscode.Uri[]): Promise<void> {
  const prompt = { title, placeholder: "Tick two or more documents" };
  const [picked] = await Promise.all([
    chosen.length > 1 ? chosen : pickFiles(DOCUMENTS, prompt, chosen),
    server.ready(),
  ]);
  const base = picked && (await baseOf(picked, given));
  if (!picked || base === undefined) {
    return;
  }
  const uris = without(picked, base ? [base] : []);
  const options = given === "ask" ? await mergeOptions(uris, base !== null) : given;
  const destination = options && (await destinationOf(uris, options));
  if (destination) {
    await loadUnsavedTabs();
    const documents = { uris: uris.map(String), base: base?.toString() };
    await server.execute("mergeDocuments", { ...options, ...documents, ...destination });
  }
}

/** Null for none. It asks only if a key binding's options leave the question open. */
async function baseOf(chosen: vscode.Uri[], given: Given): Promise<vscode.Uri | null | undefined> {
  const preset = given === "ask" ? {} : given;
  if (typeof preset.base === "string") {
    return vscode.Uri.parse(preset.base);
  }
  // One of the chosen can be the base, if that leaves two to merge.
  const others = without(openFiles(), chosen).filter((uri) => !isOfKind(IMAGES, uri));
  const candidates = [...(chosen.length > 2 ? chosen : []), ...others];
  if (preset.base === null || preset.kind === "separate" || chosen.length < 2 || !candidates[0]) {
    return null;
  }
  const items = [{ label: "No base", uri: null }, ...candidates.map(itemFor), BROWSE];
  const placeHolder = "The base: the version that they were edited from, if there is one";
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder });
  return picked && ("uri" in picked ? picked.uri : (await browse(DOCUMENTS, false))[0]);
}

/** The options that say where the result goes. Changes are tracked in the first of `uris`. */
async function destinationOf(uris: vscode.Uri[], options: Options): Promise<Options | undefined> {
  if (options.output !== undefined && options.output !== PICK) {
    return {};
  }
  // A preferred document comes first in any case.
  const mayLead = uris.filter((uri) => !options.prefer || options.prefer === uri.toString());
  const items: (vscode.QuickPickItem & { first?: vscode.Uri })[] = [
    ...mayLead
      .filter((uri) => isOfKind(WORD, uri))
      .map((first) => ({ label: `${nameOf(first)} with tracked changes`, first })),
    ...(options.output ? [] : [{ label: "Markdown, in a new editor" }]),
  ];
  const placeHolder = "The result. A Word file is saved as a copy.";
  const form =
    items.length > 1
      ? await vscode.window.showQuickPick(items, { title, placeHolder })
      : (items[0] ?? { first: mayLead[0] });
  if (!form?.first) {
    return form && {};
  }
  const output = await vscode.window.showSaveDialog({
    title: "Save the merge",
    defaultUri: await unusedName(form.first),
    filters: { [WORD.name]: WORD.extensions },
  });
  const ordered = [form.first, ...without(uris, [form.first])];
  return output && { output: output.toString(), uris: ordered.map(String) };
}

async function unusedName(beside: vscode.Uri): Promise<vscode.Uri | undefined> {
  const folder =
    beside.scheme === "file"
      ? vscode.Uri.joinPath(beside, "..")
      : vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!folder) {
    return undefined;
  }
  const taken = new Map(await vscode.workspace.fs.readDirectory(folder));
  let name = "merged.docx";
  for (let number = 2; taken.has(name); number++) {
    name = `merged-${number}.docx`;
  }
  return vscode.Uri.joinPath(folder, name);
}
