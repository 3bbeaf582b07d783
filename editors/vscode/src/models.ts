// Choose Model.
import * as vscode from "vscode";
import { addressOf, type Model, type Models, whereTextGoes } from "./protocol";
import type { Server } from "./server";
import { hasKeyCommand, setEndpoint, setUserValue } from "./settings";

const TITLE = "Choose Model";

export async function chooseModel(server: Server): Promise<void> {
  const { current, choices, problem } = await server.execute<Models>("models");
  const others = choices.filter((model) => !current || !isSame(model, current));
  const items = [...(current ? [current] : []), ...others].map((model) => ({
    label: `${model.local ? "$(lock)" : "$(cloud-upload)"} ${model.label}`,
    description: model === current ? "current" : undefined,
    detail: `${whereTextGoes(model.local)} · ${model.settings.base_url ?? model.settings.provider}`,
    model,
  }));
  const placeHolder = problem ?? "The embedded model, and those on local servers";
  const model = (await vscode.window.showQuickPick(items, { title: TITLE, placeHolder }))?.model;
  if (model && model !== current && (await settleKeyCommand(model, current))) {
    await server.changingSettings(() => setEndpoint(model.settings));
  }
}

/** Asks before another server would get the command's key. False if the user gives up. */
async function settleKeyCommand({ settings }: Model, current: Model | null): Promise<boolean> {
  const staysPut = current && addressOf(current.settings) === addressOf(settings);
  if (!hasKeyCommand() || staysPut || settings.provider === "embedded") {
    return true;
  }
  const remove = { label: "Remove thought.apiKeyCommand" };
  const keep = { label: "Keep it", detail: `Its key will be sent to ${settings.base_url}` };
  const chosen = await vscode.window.showQuickPick([remove, keep], {
    title: TITLE,
    placeHolder: "Your key command was set for another server",
  });
  if (chosen === remove) {
    await setUserValue("apiKeyCommand", undefined);
  }
  return chosen !== undefined;
}

function isSame(one: Model, other: Model): boolean {
  return one.label === other.label && addressOf(one.settings) === addressOf(other.settings);
}
