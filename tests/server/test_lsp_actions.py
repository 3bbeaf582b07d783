"""Code actions suit the file's markup, and none of them needs a model."""

from tests.lsp_client import span

HEADINGS = {
    "markdown": "## {}",
    "org": "** {}",
    "restructuredtext": "{}\n~~~~~",
    "asciidoc": "== {}",
    "latex": "\\section{{{}}}",
}


def test_only_a_written_section_can_be_redone_in_any_markup(client, mock):
    for language, heading in HEADINGS.items():
        text = f"{heading.format('Scope')}\n\nOld.\n\n{heading.format('Costs')}\n"
        uri, lines = client.open(f"untitled:{language}", text, language), text.split("\n")
        for line in (0, lines.index("Old.")):
            assert "Thought: Redo this section" in client.actions(uri, span(line)), language
        offered = client.actions(uri, span(len(lines) - 2))
        assert "Thought: Expand outline" in offered, language
        assert "Thought: Redo this section" not in offered, language
    assert not mock.calls


def test_a_commit_buffer_gets_a_message_and_is_no_document_to_merge(client):
    notes = client.open("notes.md", "# Notes\n")
    uri = client.open("COMMIT_EDITMSG", "\n# Please enter the commit message.\n", "gitcommit")
    assert list(client.actions(uri, span(0))) == ["Thought: Write the commit message"]
    assert not any("Merge" in title for title in client.actions(notes, span(0)))


def test_code_gets_a_docstring_and_only_its_comments_expand(client):
    uri = client.open("a.py", "# Steps\ndef f():\n    pass\n", "python")
    offered = client.actions(uri, span(1))
    assert list(offered) == ["Thought: Write a docstring", "Thought: Explain this code"]
    assert offered["Thought: Write a docstring"]["command"]["arguments"][0]["docstring"]
    assert "Thought: Expand outline" in client.actions(uri, span(0))
