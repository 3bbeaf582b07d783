// A run as a panel shows it. Only `html` is markup; the page shows all else as text.
import MarkdownIt from "markdown-it";
import { CELL_SCHEME, SERVED_SCHEMES } from "./documents";
import { type Run, whereTextGoes } from "./protocol";

export type RunAction =
  | "cancel"
  | "answer"
  | "previewFix"
  | "applyFix"
  | "copy"
  | "copyCode"
  | "explainInFull"
  | "openOutput";

interface Button {
  label: string;
  action: RunAction;
  option?: number;
}

const LINE_LINK = new RegExp(`^((?:${SERVED_SCHEMES.join("|")}):\\S*)#L(\\d+)`);

// Model text gets no HTML, no images, and no links but those to a line.
const markdown = new MarkdownIt({ html: false }).disable(["image", "autolink", "reference"]);
markdown.validateLink = (url) => LINE_LINK.test(url);
markdown.renderer.rules.link_open = (tokens, index) => {
  const [, file = "", line] = LINE_LINK.exec(String(tokens[index]?.attrGet("href"))) ?? [];
  // A cell's URI has a fragment of its own, which the link had to escape.
  const uri = file.startsWith(CELL_SCHEME) ? file.replace(/%23(?!.*%23)/, "#") : file;
  const target = `data-uri="${markdown.utils.escapeHtml(uri)}" data-line="${line}"`;
  return `<a href="#" data-action="showLine" ${target}>`;
};

export function rendered(run: Run, fixIsApplied: boolean): object {
  const { id, state, message, question = "" } = run;
  // Once a draft or a Word file is in its place, only what there is to say about it is left.
  const isDelivered = state === "done" && run.command !== "reason";
  return {
    id,
    state,
    question,
    warns: warns(run),
    message: fixIsApplied ? `${message}\nThe fix is applied.` : message,
    model: run.model && `${run.model} · ${whereTextGoes(run.local)}`,
    asking: run.asking?.question ?? "",
    html: isDelivered ? "" : markdown.render(run.preview),
    lists: listsOf(run),
    buttons: buttonsOf(run, isDelivered, fixIsApplied),
  };
}

/** Whether the user must read its closing message. */
export function warns({ state, attention = false }: Run): boolean {
  return attention || state === "failed" || state === "incomplete";
}

/** What the user should check in a draft or a merge. */
export function listsOf({ result }: Run): { title: string; items: string[] }[] {
  return [
    { title: "To check: your text does not support these", items: result?.unsupported ?? [] },
    { title: "In your sources, but not in the draft", items: result?.unused ?? [] },
    { title: "Notes to check", items: result?.notes ?? [] },
  ].filter(({ items }) => items.length > 0);
}

function buttonsOf(run: Run, isDelivered: boolean, fixIsApplied: boolean): Button[] {
  if (run.state === "running") {
    const answers = (run.asking?.options ?? []).map(
      (label, option): Button => ({ label, action: "answer", option }),
    );
    return [...answers, { label: "Cancel", action: "cancel" }];
  }
  const hasFix = run.result?.fix && !fixIsApplied;
  const offers: [unknown, RunAction, string][] = [
    [hasFix, "previewFix", "Show fix"],
    [hasFix, "applyFix", "Apply fix"],
    [run.output, "openOutput", "Open the Word file"],
    [run.preview && !isDelivered, "copy", "Copy"],
    [run.result?.code, "copyCode", "Copy code"],
    [run.command === "reason" && run.result, "explainInFull", "Explain in full"],
  ];
  return offers.filter(([applies]) => applies).map(([, action, label]) => ({ action, label }));
}
