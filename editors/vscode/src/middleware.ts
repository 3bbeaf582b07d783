// Where the client departs from the library's handling of LSP.
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { showBeside } from "./documents";
import { editVisible } from "./edits";
import { showReviewPage } from "./review";

export function middleware(sendPendingChanges: () => Promise<void>): Middleware {
  return {
    // Actions apply almost everywhere, which would put a light bulb on every line.
    provideCodeActions: (document, range, context, token, next) =>
      context.triggerKind === vscode.CodeActionTriggerKind.Invoke || context.diagnostics.length > 0
        ? next(document, range, context, token)
        : [],
    window: {
      // Beside the user's work and without focus, since they may be typing.
      showDocument: async ({ uri, external }) => {
        if (external) {
          return { success: await showReviewPage(vscode.Uri.parse(uri)) };
        }
        await showBeside(vscode.Uri.parse(uri));
        return { success: true };
      },
    },
    workspace: {
      handleApplyEdit: async (params, next) => {
        const result = await (editVisible(params.edit) ??
          next(params, new vscode.CancellationTokenSource().token));
        // The server needs them to try again.
        await sendPendingChanges();
        return result;
      },
    },
  };
}
