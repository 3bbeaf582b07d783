// Picking files: those in tabs, those in the workspace, and any other on disk.
import * as vscode from "vscode";
import { distinct, nameOf, openFiles, without } from "./documents";

export interface FileKind {
  name: string;
  /** Undefined for any. */
  extensions?: string[];
}

export const ANY_FILE: FileKind = { name: "Files" };
export const DOCUMENTS: FileKind = {
  name: "Documents",
  extensions: ["docx", "pdf", "html", "htm", "md", "txt"],
};
export const IMAGES: FileKind = {
  name: "Images",
  extensions: ["png", "jpg", "jpeg", "gif", "webp"],
};
export const BROWSE = { label: "$(folder-opened) Browse…", alwaysShow: true };

const MOST_LISTED = 2000;

interface FileItem extends vscode.QuickPickItem {
  uri?: vscode.Uri;
}

export function isOfKind({ extensions }: FileKind, uri: vscode.Uri): boolean {
  return extensions?.some((extension) => uri.path.toLowerCase().endsWith(`.${extension}`)) ?? true;
}

/** The ticked files in the order of the list, or undefined if it is dismissed. */
export async function pickFiles(
  kind: FileKind,
  prompt: { title: string; placeholder: string },
  ticked: vscode.Uri[] = [],
): Promise<vscode.Uri[] | undefined> {
  const open = openFiles().filter((uri) => isOfKind(IMAGES, uri) === (kind === IMAGES));
  const first = distinct([...ticked, ...open]);
  const items: FileItem[] = [
    ...first.map(itemFor),
    BROWSE,
    { label: "In this workspace", kind: vscode.QuickPickItemKind.Separator },
    ...without(await inWorkspace(kind), first).map(itemFor),
  ];
  const picker = vscode.window.createQuickPick<FileItem>();
  Object.assign(picker, { ...prompt, items, canSelectMany: true, ignoreFocusOut: true });
  picker.selectedItems = items.slice(0, ticked.length);
  picker.show();
  let wantsToBrowse = false;
  const chosen = await new Promise<readonly FileItem[] | undefined>((resolve) => {
    let before = picker.selectedItems;
    picker.onDidChangeSelection((selected) => {
      // Not when "select all" ticks it along with the rest.
      wantsToBrowse = selected.filter((item) => !before.includes(item)).every(isBrowse);
      wantsToBrowse &&= selected.length > before.length;
      before = selected;
      if (wantsToBrowse) {
        resolve(selected);
      }
    });
    picker.onDidAccept(() => {
      // With nothing ticked, Enter means the row that the user is on.
      const rows = picker.selectedItems.length > 0 ? picker.selectedItems : picker.activeItems;
      wantsToBrowse = rows.every(isBrowse);
      resolve(rows);
    });
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());

  const uris = chosen?.flatMap(({ uri }) => uri ?? []);
  if (uris && wantsToBrowse) {
    return pickFiles(kind, prompt, distinct([...uris, ...(await browse(kind, true))]));
  }
  return uris;
}

export async function browse(kind: FileKind, canSelectMany: boolean): Promise<vscode.Uri[]> {
  const filters = kind.extensions && { [kind.name]: kind.extensions, "All files": ["*"] };
  return (await vscode.window.showOpenDialog({ canSelectMany, filters, openLabel: "Add" })) ?? [];
}

export function itemFor(uri: vscode.Uri): FileItem {
  return { label: nameOf(uri), uri };
}

function isBrowse(item: FileItem): boolean {
  return item === BROWSE;
}

async function inWorkspace(kind: FileKind): Promise<vscode.Uri[]> {
  const spellings = kind.extensions?.flatMap((extension) => [extension, extension.toUpperCase()]);
  const pattern = spellings ? `**/*.{${spellings}}` : "**/*";
  const skipped = "**/{node_modules,__pycache__,.*}/**";
  const found = await vscode.workspace.findFiles(pattern, skipped, MOST_LISTED);
  return found.sort((one, other) => one.path.localeCompare(other.path));
}
