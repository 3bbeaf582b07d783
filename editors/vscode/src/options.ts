// The lists of options to tick. Each gives undefined when it is dismissed.
import * as vscode from "vscode";
import { nameOf, openFiles, without } from "./documents";
import type { Options } from "./protocol";

/** Ticking it sets one option. A list adds to that option; any other value excludes its rivals. */
interface Choice extends vscode.QuickPickItem {
  option?: string;
  value?: unknown;
}

type Row = [value: unknown, label: string, description?: string];

/** In a list of files, it stands for those that the user is still to pick. */
export const PICK = "pick";

export function expandOptions(target: vscode.Uri): Promise<Options | undefined> {
  const others = without(openFiles(), [target]);
  return pickOptions("Expand Outline", [
    ...group("Form", "checklist", [[true, "Checklist", "short items to tick"]]),
    { option: "skeleton", value: true, label: "Skeleton only", description: "edit, then expand" },
    { option: "docstring", value: true, label: "Docstring", description: "for this function" },
    { option: "polish", value: true, label: "Polish", description: "best of three outlines" },
    ...group("Length", "length", [
      ["brief", "Brief"],
      ["long", "Long"],
    ]),
    ...group("Source material", "sources", [
      ...others.map((uri): Row => [[uri.toString()], `Use ${nameOf(uri)}`]),
      [[PICK], "Use other files…", "text, Word, PDF or HTML"],
    ]),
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
    ...group("Answer", "diff", [[true, "Ask for a change", "a fix that you can apply"]]),
    ...group("Send too", "sources", [[[PICK], "Add files…"]]),
    { option: "images", value: [PICK], label: "Add images…", description: "for a vision model" },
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
    ...group("Result", "output", [[PICK, "Save as a Word file"]]),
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

function group(title: string, option: string, rows: Row[]): Choice[] {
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
