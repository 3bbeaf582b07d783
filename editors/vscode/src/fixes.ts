// An answer's change to the code: shown as a diff, then applied by the server.
import { posix } from "node:path";
import * as vscode from "vscode";
import { allTabs, reveal, visibleEditors } from "./documents";
import type { Server } from "./server";

const SCHEME = "thought-fix";

interface Preview {
  uri: string;
  before: string;
  after: string;
}

export class Fixes implements vscode.Disposable {
  /** The two sides of the diff that was last shown, by URI. */
  private readonly texts = new Map<string, string>();
  private shown = 0;
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
  });

  constructor(
    private readonly server: Server,
    private readonly onApplied: (run: string) => void,
  ) {}

  async preview(run: string): Promise<void> {
    const { uri, before, after } = await this.server.execute<Preview>("previewFix", { run });
    await closeDiffs();
    this.texts.clear();
    // The file's own name gives the language. The number keeps VS Code from reusing older text.
    const name = posix.basename(vscode.Uri.parse(uri).path);
    const sides = [before, after].map((text) => {
      const side = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: `${++this.shown}` });
      this.texts.set(side.toString(), text);
      return side;
    });
    const viewColumn = visibleEditors(uri)[0]?.viewColumn ?? vscode.ViewColumn.One;
    await vscode.commands.executeCommand("vscode.diff", ...sides, `Fix for ${name}`, {
      viewColumn,
    });
  }

  async apply(run: string): Promise<void> {
    const { uri } = await this.server.execute<Preview>("previewFix", { run });
    await closeDiffs();
    await reveal(uri);
    await this.server.execute("applyFix", { run });
    this.onApplied(run);
  }

  dispose(): void {
    this.provider.dispose();
  }
}

async function closeDiffs(): Promise<void> {
  const diffs = allTabs().filter(
    ({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME,
  );
  await vscode.window.tabGroups.close(diffs);
}
