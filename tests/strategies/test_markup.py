import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from thoughtls.strategies.language import language_of
from thoughtls.strategies.markup import defuse, fenced

PIECES = [
    "![a](https://x.example/a)",
    "<img src=x>",
    "[a](command:run)",
    "![a][b]",
    "[b]: https://x.example",
    "`",
    "``",
    "```",
    "\n",
    "\n\n",
    "\\",
    " ",
    "|",
    "<div>",
    "> ",
    "!",
]
markdown = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=1500)
@given(markdown)
def test_nothing_defused_loads_or_runs(text):
    assert not re.search(r'<img|href="command:', MarkdownIt().render(defuse(text)))


@pytest.mark.parametrize(
    "code", ["Use `vec![1]` here.", "```html\n<img src=x>\n```", "A [link](https://x.example)."]
)
def test_code_and_links_are_left_alone(code):
    assert defuse(code) == code


@given(markdown)
def test_nothing_escapes_a_fence(text):
    assert [token.type for token in MarkdownIt().parse(fenced(text))] == ["fence"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Why does the loop stop?", "English"),
        ("Leitfaden für die Einarbeitung", "German"),
        ("Perché questa funzione è lenta?", "Italian"),
        ("이 함수는 왜 None을 반환하나요?", "Korean"),
        ("新员工入职指南", "Chinese"),
        ("Kubernetes", None),
    ],
)
def test_language_of(text, language):
    assert language_of(text) == language
