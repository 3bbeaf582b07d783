// What the server sends beyond standard LSP. docs/lsp.md describes it.

export interface Run {
  id: string;
  command: "expand" | "reason" | "merge";
  state: "running" | "done" | "incomplete" | "failed" | "cancelled";
  message: string;
  /** Empty until it is known. */
  model: string;
  local: boolean;
  uri?: string;
  question?: string;
  preview: string;
  result?: object;
}

export interface Model {
  label: string;
  local: boolean;
  settings: Record<string, unknown>;
}

export interface Models {
  current: Model;
  choices: Model[];
}

/** A command's options, named as the server names them. */
export type Options = Record<string, unknown>;

export function whereTextGoes(local: boolean): string {
  return local ? "Text stays on this machine" : "Text leaves this machine";
}
