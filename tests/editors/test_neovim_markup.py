"""Neovim's file types reach the server, which drafts in the file's own markup."""

import pytest

from tests.waiting import eventually

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]

COMMIT = """
# Please enter the commit message for your changes.
# ------------------------ >8 ------------------------
diff --git a/mean.py b/mean.py
--- a/mean.py
+++ b/mean.py
@@ -1,2 +1,2 @@
 def mean(values):
-    return sum(values) / len(values)
+    return sum(values) / max(len(values), 1)
"""


@pytest.mark.parametrize(
    ("filetype", "heading"),
    [
        ("org", "** Goals"),
        ("rst", "Goals\n-----"),
        ("asciidoc", "== Goals"),
        ("tex", "section{Goals}"),
        ("plaintex", "section{Goals}"),
    ],
)
def test_a_draft_is_in_the_markup_of_the_file_type(nvim, filetype, heading):
    nvim.open("plan", "")
    nvim.wait_for_server()
    nvim.keys(f":set filetype={filetype}<CR>:Thought expand --route=skeleton a release plan<CR>")
    nvim.ending()
    assert heading in nvim.text()
    assert "#" not in nvim.text()
    nvim.keys("/About Goals<CR>gra")
    nvim.choose("Redo this section")


def test_a_commit_message_is_written_without_asking_for_a_topic(nvim, script, mock):
    script.reply = lambda call: "Handle an empty list in mean\n\nIt divided by zero."
    nvim.open("COMMIT_EDITMSG", COMMIT)
    eventually(lambda: nvim.current().filetype == "gitcommit")
    nvim.keys(":Thought expand<CR>")
    nvim.ending()
    assert nvim.text().startswith("Handle an empty list in mean\n\nIt divided by zero.\n")
    assert nvim.text().endswith(COMMIT)
    assert "max(len(values), 1)" in mock.calls[0].prompt
