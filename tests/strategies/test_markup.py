import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from thoughtls.strategies.markup import defuse, fenced
from thoughtls.strategies.text.language import language_of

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
    "[k](&#99;ommand:run)",
    "[k][c]",
    "[c]: <COMMAND:run>",
    "<command:run>",
    '<p title=">" onclick=run>',
    "~~~",
    "- ",
    "    ",
    "\r",
    "a|b\n-|-\n",
    "<!--",
    "[",
    "]",
]
markdown = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=1500)
@given(markdown)
def test_nothing_defused_loads_or_runs(text):
    # The user's own document may define what the reply refers to.
    page = defuse(text) + "\n\n[b]: https://x.example"
    for renderer in (MarkdownIt(), MarkdownIt().enable("table"), MarkdownIt("js-default")):
        assert not re.search(r'(?i)<img|<p title|href="command:', renderer.render(page))


@given(markdown)
def test_defusing_only_escapes(text):
    assert re.sub(r"&#(33|60|91);", lambda code: chr(int(code[1])), defuse(text)) == text


@pytest.mark.parametrize(
    ("text", "defused"),
    [
        ("`<img>` and <img> and `<img>`", "`<img>` and &#60;img> and `<img>`"),
        ("> - a\n>   [k](&#99;ommand:foo) `[k]`", "> - a\n>   &#91;k](&#99;ommand:foo) `[k]`"),
        ("a|b\n-|-\n`![x]`|![x](y)", "a|b\n-|-\n`![x]`|&#33;[x](y)"),
        ("[k](java&#9;script:x)", "&#91;k](java&#9;script:x)"),
        ("> " * 150 + "<img src=x>", "> " * 150 + "&#60;img src=x>"),
    ],
)
def test_only_what_is_active_is_escaped(text, defused):
    assert defuse(text) == defused


@pytest.mark.parametrize(
    "code",
    [
        "Use `vec![1]` here.",
        "Use `List<object>`, or ``a`<img>``.",
        "```html\n<img src=x>\n```",
        "~~~\n<img src=x>\n~~~",
        "1. Add:\n\n   ```html\n   <script src=x></script>\n   ```",
        "Add:\n\n    <link href=x>",
        "```\n<img src=x>",
        "A [link](https://x.example), [another](notes.md), <https://x.example> and <b>this</b>.",
        "<details open>\n<summary>More</summary>\n\n`<img>`\n\n</details>",
    ],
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
        ("Ann has twice as many as Bob. How many do they have?", "English"),
        ("Kubernetes", None),
    ],
)
def test_language_of(text, language):
    assert language_of(text) == language
