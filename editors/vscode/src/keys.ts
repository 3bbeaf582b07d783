// API keys in VS Code's secret storage. Each belongs to one provider and address.
import * as vscode from "vscode";
import { addressOf, type Endpoint, type Status } from "./protocol";

/** The stored keys of the servers that are in use, as the server's `api_keys`. */
export async function storedKeys(secrets: vscode.SecretStorage, status: Status): Promise<object[]> {
  const keys = serversIn(status).map(async (endpoint) => ({
    ...endpoint,
    api_key: await secrets.get(secretName(endpoint)),
  }));
  return (await Promise.all(keys)).filter(({ api_key }) => api_key);
}

export async function askForKey(secrets: vscode.SecretStorage, status: Status): Promise<void> {
  const items = serversIn(status).map((endpoint) => ({
    label: endpoint.base_url ?? endpoint.provider,
    endpoint,
  }));
  if (items.length === 0) {
    throw new Error(status.problem ?? "The embedded model needs no key. Set thought.provider.");
  }
  const placeHolder = "The server that the key is for";
  const server =
    items.length > 1 ? await vscode.window.showQuickPick(items, { placeHolder }) : items[0];
  if (!server) {
    return;
  }
  const key = await vscode.window.showInputBox({
    title: `API key for ${server.label}`,
    prompt: "Leave it empty to remove the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (key !== undefined) {
    const name = secretName(server.endpoint);
    await (key.trim() ? secrets.store(name, key.trim()) : secrets.delete(name));
  }
}

function serversIn(status: Status): Endpoint[] {
  const endpoints = Object.values(status.commands ?? {}).map(({ settings }) => settings);
  const servers = endpoints.filter(({ provider }) => provider !== "embedded");
  return [...new Map(servers.map((endpoint) => [addressOf(endpoint), endpoint])).values()];
}

function secretName(endpoint: Endpoint): string {
  return `key ${addressOf(endpoint)}`;
}
