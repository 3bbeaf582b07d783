// Questions for the user. Each gives undefined when it is dismissed.
import * as vscode from "vscode";
import { type Model, type Models, type Options, whereTextGoes } from "./protocol";

/** Ticking it sets one option. A list adds to that option; any other value excludes its rivals. */
interface Choice extends vscode.QuickPickItem {
  option?: string;
  value?: unknown;
}

export function expandOptions(target: vscode.Uri): Promise<Options | undefined> {
  const others = openDocuments().filter((uri) => uri.toString() !== target.toString());
  return pickOptions("Expand Outline", [
    ...group("Form", "checklist", [[true, "Checklist", "short items to tick"]]),
    { option: "skeleton", value: true, label: "Skeleton only", description: "edit, then expand" },
    { option: "polish", value: true, label: "Polish", description: "best of three outlines" },
    ...group("Length", "length", [
      ["brief", "Brief"],
      ["long", "Long"],
    ]),
    ...group(
      "Source material",
      "sources",
      others.map((uri) => [[uri.toString()], `Use ${nameOf(uri)}`]),
    ),
    ...group("This section", "revise", [
      ["redo", "Redo this section"],
      ["deepen", "Deepen this section"],
    ]),
    ...group(
      "Points",
      "points",
      [3, 5, 20].map((points) => [points, `At most ${points} points`]),
    ),
    ...group("Route", "route", [
      ["skeleton", "Always outline first"],
      ["direct", "One ordinary call"],
    ]),
  ]);
}

export function reasonOptions(): Promise<Options | undefined> {
  return pickOptions("Concise Reason", [
    ...group("Depth", "depth", [
      ["vote", "Vote", "the majority of several answers"],
      ["refine", "Refine", "critique, then revise"],
      ["debate", "Debate", "several sketches answer each other"],
      ["graph", "Graph", "check alternatives and combine the valid ones"],
    ]),
    ...group("Style", "style", [
      ["draft", "Draft", "a few words a step"],
      ["chaining", "Chaining", "cause and data flow"],
      ["symbolism", "Symbolism", "values, arithmetic and complexity"],
      ["lexicon", "Lexicon", "concurrency, security and protocols"],
      ["full", "Full", "every step written out"],
    ]),
  ]);
}

export function mergeOptions(uris: vscode.Uri[], hasBase: boolean): Promise<Options | undefined> {
  const kinds = group("Read as", "kind", [
    ["versions", "Versions of one document", "every difference is a conflict"],
    ["separate", "Separate documents", "what they both say is said once"],
  ]);
  return pickOptions("Merge Documents", [
    ...(hasBase ? [] : kinds),
    ...group("Depth", "depth", [["graph", "Graph", "the model also drafts; much slower"]]),
    ...group("Report", "report", [
      ["html", "Open a review page", "the sources side by side"],
      [true, "Open a report", "each clause's fate, and the cost"],
    ]),
    ...group(
      "Conflicts",
      "prefer",
      uris.map((uri) => [uri.toString(), `Prefer ${nameOf(uri)}`, "its version settles conflicts"]),
    ),
  ]);
}

export async function documents(): Promise<vscode.Uri[] | undefined> {
  const items = openDocuments().map((uri) => ({ label: nameOf(uri), uri }));
  if (items.length < 2) {
    throw new Error("Open at least two documents, or select them in the Explorer.");
  }
  const picked = await vscode.window.showQuickPick(items, {
    title: "Merge Documents",
    placeHolder: "Tick two or more documents",
    canPickMany: true,
  });
  return picked?.map((item) => item.uri);
}

/** Null for none. One of the chosen can be the base, if that leaves two to merge. */
export async function base(chosen: vscode.Uri[]): Promise<vscode.Uri | null | undefined> {
  const others = openDocuments().filter((uri) => !chosen.map(String).includes(uri.toString()));
  const candidates = [...(chosen.length > 2 ? chosen : []), ...others];
  if (chosen.length < 2 || candidates.length === 0) {
    return null;
  }
  const items = [
    { label: "No base", uri: null },
    ...candidates.map((uri) => ({ label: nameOf(uri), uri })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: "Merge Documents",
    placeHolder: "The base: the version that they were edited from, if there is one",
  });
  return picked?.uri;
}

export async function model({ current, choices }: Models): Promise<Model | undefined> {
  return vscode.window.showQuickPick(choices, {
    title: "Choose Model",
    placeHolder: `Now ${current.label}. ${whereTextGoes(current.local)}.`,
  });
}

function group(title: string, option: string, rows: [unknown, string, string?][]): Choice[] {
  const choices = rows.map(([value, label, description]) => ({
    option,
    value,
    label,
    description,
  }));
  return [{ label: title, kind: vscode.QuickPickItemKind.Separator }, ...choices];
}

function pickOptions(title: string, choices: Choice[]): Promise<Options | undefined> {
  const picker = vscode.window.createQuickPick<Choice>();
  Object.assign(picker, { title, items: choices, canSelectMany: true });
  picker.placeholder = "Tick any options, then press Enter";
  let before: readonly Choice[] = [];
  picker.onDidChangeSelection((ticked) => {
    const added = ticked.find((choice) => !before.includes(choice));
    before = ticked.filter(
      (choice) =>
        choice === added || choice.option !== added?.option || Array.isArray(choice.value),
    );
    if (before.length < ticked.length) {
      picker.selectedItems = before;
    }
  });
  picker.show();
  return new Promise<Options | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(asOptions(picker.selectedItems)));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

function asOptions(ticked: readonly Choice[]): Options {
  const options: Options = {};
  for (const { option = "", value } of ticked) {
    options[option] = Array.isArray(value) ? [options[option] ?? [], value].flat() : value;
  }
  return options;
}

function openDocuments(): vscode.Uri[] {
  const tabs = vscode.window.tabGroups.all.flatMap((tabGroup) => tabGroup.tabs);
  const uris = tabs.flatMap(({ input }) => (input instanceof vscode.TabInputText ? input.uri : []));
  const served = uris.filter((uri) => uri.scheme === "file" || uri.scheme === "untitled");
  return [...new Map(served.map((uri) => [uri.toString(), uri])).values()];
}

function nameOf(uri: vscode.Uri): string {
  return vscode.workspace.asRelativePath(uri.path);
}
