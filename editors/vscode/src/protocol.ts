// What the server sends beyond standard LSP. docs/lsp.md describes it.

export type CommandName = "expand" | "reason" | "merge";

export interface Run {
  id: string;
  command: CommandName;
  state: "running" | "done" | "incomplete" | "failed" | "cancelled";
  message: string;
  /** Empty until it is known. */
  model: string;
  local: boolean;
  uri?: string;
  question?: string;
  followUp?: string;
  asking?: { question: string; options: string[] };
  preview: string;
  result?: Result;
  /** The Word file that a merge saved. */
  output?: string;
  /** Whether the closing message holds something that the user must read. */
  attention?: boolean;
}

export interface Result {
  plain?: string;
  code?: string;
  fix?: object | null;
  unused?: string[];
  unsupported?: string[];
  notes?: string[];
}

export interface Endpoint {
  provider: string;
  base_url?: string;
  model?: string;
}

export interface Model {
  label: string;
  local: boolean;
  settings: Endpoint;
}

export interface Models {
  current: Model | null;
  choices: Model[];
  problem?: string;
}

export interface Status {
  commands?: Partial<Record<CommandName, { model: string; local: boolean; settings: Endpoint }>>;
  problem?: string;
  /** The user's config.toml. */
  file?: string;
}

/** A command's options, named as the server names them. */
export type Options = Record<string, unknown>;

export const COMMAND_TITLES: Record<CommandName, string> = {
  expand: "Expand Outline",
  reason: "Concise Reason",
  merge: "Merge Documents",
};

export function whereTextGoes(local: boolean): string {
  return local ? "Text stays on this machine" : "Text leaves this machine";
}

/** The same for every model of one server. */
export function addressOf({ provider, base_url }: Endpoint): string {
  return `${provider} ${base_url}`;
}
