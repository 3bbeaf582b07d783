// The user's settings and key. A workspace's settings are never read.
import * as vscode from "vscode";
import type { Model } from "./protocol";

const SETTING_NAMES = {
  provider: "provider",
  base_url: "baseUrl",
  model: "model",
  api_key_command: "apiKeyCommand",
  style_notes: "styleNotes",
  concurrency: "concurrency",
  timeout: "timeout",
  context_tokens: "contextTokens",
  max_calls: "maxCalls",
  expand: "expand",
  reason: "reason",
  merge: "merge",
};

export function program(): string {
  return userValue<string>("path") ?? "thought-ls";
}

/** Only what the user set, so that their config.toml and variables supply the rest. */
export async function serverSettings(secrets: vscode.SecretStorage): Promise<object> {
  const values = Object.entries(SETTING_NAMES).map(([name, ours]) => [name, userValue(ours)]);
  return { ...Object.fromEntries(values), api_key: await secrets.get(keyName()) };
}

export async function askForKey(secrets: vscode.SecretStorage): Promise<void> {
  const endpoint = userValue("baseUrl") ?? userValue("provider");
  if (!endpoint) {
    throw new Error("Set thought.provider first: a key is kept for one endpoint only.");
  }
  const key = await vscode.window.showInputBox({
    title: `API key for ${endpoint}`,
    prompt: "Leave it empty to remove the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (key !== undefined) {
    await (key.trim() ? secrets.store(keyName(), key.trim()) : secrets.delete(keyName()));
  }
}

export async function selectModel(model: Model): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("thought");
  // The old provider's key command goes first, so that its key never reaches the new one.
  for (const name of ["api_key_command", "base_url", "provider", "model"] as const) {
    await configuration.update(SETTING_NAMES[name], model.settings[name] ?? undefined, true);
  }
}

/** A key belongs to one endpoint, and does not follow the user to another. */
function keyName(): string {
  return `key ${userValue("provider")} ${userValue("baseUrl")}`;
}

function userValue<T>(name: string): T | undefined {
  return vscode.workspace.getConfiguration("thought").inspect<T>(name)?.globalValue || undefined;
}
