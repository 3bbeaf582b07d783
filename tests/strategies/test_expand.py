import re
from dataclasses import replace
from types import SimpleNamespace

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import scripted_tools
from tests.scripts import helpful, is_skeleton, section_title
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.expand import Brief, expand
from thoughtls.strategies.expand.cleaning import section_text, without_repeats
from thoughtls.strategies.expand.placement import placed
from thoughtls.strategies.expand.skeleton import read_titles
from thoughtls.strategies.model import Reply
from thoughtls.strategies.tools import Source


def drafted(marked="", script=helpful, name="a.md", abilities=(), encoders=None, **options):
    """`‸` marks the cursor. Without one, everything is selected."""

    def answer(request):
        contents = [message.content for message in request.messages]
        return script(
            SimpleNamespace(last=contents[-1], prompt="\n".join(contents), request=request)
        )

    text, cursor = marked.replace("‸", ""), marked.find("‸")
    start, end = (cursor, cursor) if cursor >= 0 else (0, len(text))
    tools = scripted_tools(answer, **dict(abilities))
    tools = replace(tools, encoders=encoders or tools.encoders)
    brief = Brief(document=Source(name, text), start=start, end=end, **options)
    draft = anyio.run(expand, brief, tools)
    text = placed(text.split("\n"), draft.placements)
    return SimpleNamespace(text=text, draft=draft, requests=tools.model.requests)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# T\n## A\nMine.\n- a list\n## B\n### C\n",
            "# T\n## A\nMine.\n- a list\n## B\n### C\n\nAbout C.\n",
        ),
        ("T\n===\n\nA\n---\n\nB\n---", "T\n===\n\nA\n---\n\nAbout A.\n\nB\n---\n\nAbout B."),
        ("## A\n- x\n## B\n", "## A\n- x\n\n  About x.\n\n## B\n\nAbout B.\n"),
        ("1) A\n   (a) B\n2) C\n", "1) A\n   (a) B\n\n       About B.\n\n2) C\n\n   About C.\n"),
        ("* A\n\t* ‸B\n", "* A\n\t* B\n\n\t\tAbout B.\n"),
        ("•\xa0“A”\n  wrapped\n", "•\xa0“A”\n  wrapped\n\n  About “A” wrapped.\n"),
        ("* [ ] A\n* [x] B\n", "* [ ] A\n  * [ ] Check A\n  * [ ] Record A\n* [x] B\n"),
        ("一、目标\n", "一、目标\n\n  About 目标.\n"),
        ("## מטרות\n## היקף", "## מטרות\n\nAbout מטרות.\n\n## היקף\n\nAbout היקף."),
        (
            "---\ntitle: T\n---\n## A\n```\n## no\n```\n## B\n",
            "---\ntitle: T\n---\n## A\n```\n## no\n```\n## B\n\nAbout B.\n",
        ),
        ("## A\n\n## ‸B\n\n## C\n", "## A\n\n## B\n\nAbout B.\n\n## C\n"),
        ("- A\n\n  Done.\n\n- ‸B\n", "- A\n\n  Done.\n\n- B\n\n  About B.\n"),
    ],
)
def test_only_empty_points_are_filled_and_in_their_own_shape(before, after):
    assert drafted(before).text == after


def test_a_lone_heading_is_a_topic_and_gets_deeper_headings():
    assert drafted("# T\n\n### ‸Launch\n", skeleton_only=True).text == (
        "# T\n\n### Launch\n\n#### Goals\n\n#### Owners\n\n#### Risks\n"
    )


def test_a_topic_inside_a_list_stays_a_list():
    assert drafted("+ Launch‸\n+ Later\n", topic="Launch", skeleton_only=True).text == (
        "+ Launch\n  + Goals\n  + Owners\n  + Risks\n+ Later\n"
    )


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.py",
            "def f():\n    # - ‸A\n    pass\n",
            "def f():\n    # - A\n    #   About A.\n    pass\n",
        ),
        ("a.rs", "/// - ‸A\nfn f() {}\n", "/// - A\n///   About A.\nfn f() {}\n"),
        ("a.ts", "/**\n * - ‸A\n */\n", "/**\n * - A\n *   About A.\n */\n"),
        ("a.html", "<!-- - ‸A -->\n", "<!-- - A -->\n<!--   About A. -->\n"),
        (
            "a.py",
            'def f():\n    """T\n    - ‸A\n    """\n',
            'def f():\n    """T\n    - A\n      About A.\n    """\n',
        ),
    ],
)
def test_in_source_code_a_draft_is_a_comment(name, before, after):
    assert drafted(before, name=name).text == after


def test_a_reply_cannot_break_out_of_a_comment():
    text = drafted(
        "‸\nint x;\n", lambda call: "Ends */ here\u2028run(); \\", "a.c", topic="T", route="direct"
    ).text
    assert text == "// Ends * / here run();\n\nint x;\n"


def test_the_documents_wrap_width_is_kept():
    wrapped = ("word " * 12 + "word\n") * 3
    text = drafted(f"## A\n\n{wrapped}\n## B\n", lambda call: "Long - 1. " * 30 + "end.").text
    assert max(map(len, text.split("\n"))) == 64
    assert not re.search(r"^(-|1\.) ", text, re.MULTILINE)


def test_nearby_text_and_its_language_are_context():
    result = drafted("## Ziel\n\nDas ist der Plan für die Einführung.\n\n## Kosten\n")
    context = result.requests[0].messages[1].content
    assert "der Plan für" in context
    assert "in German" in context


def test_redo_replaces_and_deepen_adds():
    text = "## A\n\nOld‸ text.\n\n## B\n"
    assert drafted(text, revise="redo").text == "## A\n\nAbout A.\n\n## B\n"
    assert drafted(text, revise="deepen").text == "## A\n\nOld text.\n\nAbout A.\n\n## B\n"


def test_sections_share_the_skeletons_conversation():
    skeleton, *sections = drafted(topic="Launch").requests
    assert {tuple(each.messages[: each.shared]) for each in sections} == {
        tuple(sections[0].messages[:3])
    }
    assert sections[0].messages[0] == skeleton.messages[0]
    assert skeleton.messages[1].content.endswith(sections[0].messages[1].content)
    assert [each.messages[3].content for each in sections][1] == 'Write the section "Owners".'


def test_an_unreadable_skeleton_falls_back_to_one_call():
    result = drafted(
        topic="Launch", script=lambda c: "I would rather not." if is_skeleton(c) else helpful(c)
    )
    assert (result.text, result.draft.route) == ("One ordinary draft.\n", "direct")


def test_a_server_with_one_slot_gets_one_call():
    assert len(drafted(topic="Launch", abilities={"slots": 1}).requests) == 1
    assert len(drafted(topic="Launch", abilities={"slots": 1}, route="skeleton").requests) == 4


def test_a_cut_reply_ends_on_a_sentence_and_is_incomplete():
    result = drafted(topic="T", route="direct", script=lambda c: Reply("Whole one. Half of", False))
    assert (result.text, result.draft.complete) == ("Whole one.\n", False)


def test_a_section_that_runs_on_is_stopped_between_sentences():
    endless = " ".join(f"Sentence number {n} uses Node.js today." for n in range(200))
    text = drafted("- A\n", lambda call: endless, abilities={"compute_bound": True}).text
    assert text.endswith("today.\n")
    assert 50 < len(text.split()) < 80


def test_polish_keeps_the_best_outline_and_only_sound_rewrites():
    def script(call):
        if is_skeleton(call):
            return (
                helpful(call)
                if call.request.seed == 1
                else "- Introduction\n- Launch\n- Launch day"
            )
        if "Rewrite it" in call.last:
            return "Better goals." if section_title(call) == "Goals" else "No."
        return helpful(call)

    text = drafted(topic="Launch", script=script, polish=True).text
    assert "## Goals\n\nBetter goals.\n\n## Owners\n\nAbout Owners." in text


def test_limits_on_points():
    outline = "".join(f"- point {n}\n" for n in range(200))
    assert drafted(outline).text.count("About") == 200
    with pytest.raises(InputError, match="limit is 200"):
        drafted(outline + "- one more")
    assert drafted(topic="Launch", points=2).text.count("## ") == 2


def test_nothing_to_do_and_nothing_written_are_errors():
    with pytest.raises(InputError, match="already has text"):
        drafted("# T\n\nAll written.\n")
    with pytest.raises(ModelError, match="wrote nothing"):
        drafted("- A\n", lambda call: "Sure!")


def test_a_reply_cannot_embed_an_image():
    assert "![" not in drafted("- A\n", lambda call: "See ![x](https://x.example/?q=secret).").text


@pytest.mark.parametrize(
    ("reply", "clean"),
    [
        (
            "Sure! Here is the section:\n\n```markdown\nBody.\n```\n\nLet me know if it helps!",
            "Body.",
        ),
        ("Sure, here you go:\n```\nBody.\n```\nHope this helps.", "Body."),
        ("**Point 3: Risks**\nBody.", "Body."),
        ("## 2. Risks\n\nBody.", "Body."),
        ("**Risks:** Body.", "Body."),
        ("Risks grow with scope.", None),
        ("Great teams plan. Sure footing helps.", None),
        ("Run this:\n\n```sh\n# Risks\nmake\n\n\n```\n\nThen ship.", None),
        ("```\nmake all\n```", None),
    ],
)
def test_chatter_goes_and_content_stays(reply, clean):
    assert section_text(reply, "Risks") == (clean or reply)


def test_a_sentence_is_said_once():
    said = "Back up the database before you begin."
    sections = [
        said,
        f"{said} Then lock it.",
        "Wait for 30 days after notice.",
        "Wait for 60 days after notice. Go.",
    ]
    assert without_repeats(sections) == [said, "Then lock it.", *sections[2:]]


@pytest.mark.parametrize(
    "reply",
    [
        "Here is an outline:\n1. **Goals**: why\n   - detail\n2) Risks - what may fail\n3. goals",
        "# Launch\n## 1. Goals\n- detail\n## 2. Risks",
        "```markdown\n• Goals\n• Risks\n```",
    ],
)
def test_skeletons_as_models_write_them(reply):
    assert read_titles(reply, 10) == ["Goals", "Risks"]


@pytest.mark.parametrize(
    ("kind", "route"), [(" Policy", "skeleton"), ("Kind: Email", "direct"), ("Hm", "skeleton")]
)
def test_a_small_model_routes_by_the_kind_of_request(kind, route):
    def script(call):
        return kind if call.request.label == "route" else helpful(call)

    assert drafted(topic="Umzug", script=script, abilities={"small": True}).draft.route == route


def test_a_capable_model_routes_in_the_outline_call():
    def script(call):
        return "WHOLE" if is_skeleton(call) and "WHOLE" in call.prompt else helpful(call)

    assert drafted(topic="A letter", script=script).draft.route == "direct"
    assert drafted(topic="A letter", script=script, route="skeleton").draft.route == "skeleton"


def test_a_small_models_amounts_become_blanks_in_the_users_own_document():
    def drafted_as(kind):
        def script(call):
            return kind if call.request.label == "route" else reply

        return drafted("# Leave of 25 days\n## A\n## B\nB.", script, abilities={"small": True}).text

    reply = "Take 25 days. Ask two weeks ahead, by 9:30 am, in 3 steps. It costs $1,200 or 5%."
    assert reply in drafted_as("Analysis")
    assert (
        "Take 25 days. Ask [period] ahead, by [time], in 3 steps. "
        "It costs [amount] or [percentage]."
    ) in drafted_as("Policy")


LINES = [
    "",
    "# A",
    "## B",
    "#",
    "- c",
    "  - d",
    "1) e",
    "- [ ] f",
    "text",
    "---",
    "===",
    "```",
    "\t* g",
    "// - h",
    "/*",
    " * i",
]
soup = st.lists(st.sampled_from(LINES) | st.text(max_size=6), max_size=10).map("\n".join)


@given(
    soup,
    soup,
    st.integers(-1, 60),
    st.sampled_from(["a.md", "a.c"]),
    st.sampled_from([{}, {"topic": "T"}, {"checklist": True}, {"revise": "deepen"}]),
)
def test_whatever_the_text_and_the_reply_the_users_lines_all_stay(
    text, reply, cursor, name, options
):
    text = text.replace("‸", "")
    marked = text if cursor < 0 else f"{text[:cursor]}‸{text[cursor:]}"
    try:
        result = drafted(marked, lambda call: reply, name, **options).text
    except (InputError, ModelError):
        return
    remaining = iter(result.split("\n"))
    assert all(line in remaining for line in text.split("\n") if line)
