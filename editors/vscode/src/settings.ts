// The user's settings. A workspace has a say only in `ignore`, and can only add to it.
import * as vscode from "vscode";
import { COMMAND_TITLES, type Endpoint } from "./protocol";

type Values = Record<string, unknown>;

/** Two that are the extension's own, and the key, which is read only from secret storage. */
const NOT_SENT = ["path", "trace", "apiKey"];

export function program(): string {
  return String(userValues().path || "thought-ls");
}

export function hasKeyCommand(): boolean {
  return Boolean(userValues().apiKeyCommand);
}

/**
 * All that the user set and no more: config.toml and variables supply the rest, and the server
 * names a setting that it does not know.
 */
export function serverSettings(): Values {
  const { ignore = [], ...rest } = inSnakeCase(userValues());
  return { ...rest, ignore: [...workspaceIgnores(), ignore].flat() };
}

export async function setEndpoint({ provider, base_url, model }: Endpoint): Promise<void> {
  const values = { provider, baseUrl: base_url, model, projector: undefined };
  for (const [name, value] of Object.entries(values)) {
    await setUserValue(name, value);
  }
}

export async function setUserValue(name: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration("thought").update(name, value, true);
}

function userValues(): Values {
  return vscode.workspace.getConfiguration().inspect<Values>("thought")?.globalValue ?? {};
}

function inSnakeCase(values: Values): Values {
  const entries = Object.entries(values).filter(([name]) => !NOT_SENT.includes(name));
  return Object.fromEntries(
    entries.map(([name, value]) => [
      name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      name in COMMAND_TITLES && typeof value === "object" && value
        ? inSnakeCase(value as Values)
        : value,
    ]),
  );
}

/** Without those that start with "!", which would lift one of the user's. */
function workspaceIgnores(): string[] {
  const patterns = (vscode.workspace.workspaceFolders ?? []).flatMap((folder) => {
    const found = vscode.workspace.getConfiguration("thought", folder).inspect("ignore");
    return [found?.workspaceValue ?? [], found?.workspaceFolderValue ?? []].flat();
  });
  return [...new Set(patterns.map(String))].filter((pattern) => !pattern.startsWith("!"));
}
