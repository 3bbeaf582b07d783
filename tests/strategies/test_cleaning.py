import pytest

from thoughtls.strategies.expand.cleaning import (
    as_checklist,
    section_text,
    unwrapped,
    whole_sentences,
    without_repeats,
)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("~~~markdown\nText.\n~~~", "Text."),
        ("```md\nRun:\n\n```sh\nmake\n```\n```", "Run:\n\n```sh\nmake\n```"),
        ("```\n- One\n```", "- One"),
        ("```\nmake all\n```", None),
        ("```sh\necho done.\n```", None),
        ("```text\na\n```\nThen:\n```text\nb\n```", None),
    ],
)
def test_only_a_fence_around_the_whole_reply_is_taken_off(reply, text):
    assert unwrapped(reply) == (text or reply)


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("One is done. Two is", "One is done."),
        ("One is done.", "One is done."),
        ("One is done. Use a tool, e.g.", "One is done."),
        ("A line\n1.", "A line"),
        ("第一句。第二", "第一句。"),
        ("No end", ""),
        ("", ""),
    ],
)
def test_whole_sentences(text, whole):
    assert whole_sentences(text) == whole


def test_a_long_item_keeps_all_its_words():
    words = " ".join(f"w{n}" for n in range(900))
    assert as_checklist(f"1. {words}\n    * [x] x") == f"- [ ] {words}\n    - [ ] x"


def test_a_file_name_is_not_a_restated_title():
    assert section_text("setup.py lists them.", "Setup") == "setup.py lists them."


def test_a_sentence_is_no_repeat_of_its_opposite():
    sections = [f"They {may} access the production database. Go." for may in ("may", "may not")]
    assert without_repeats(sections) == sections


def test_code_in_a_checklist_is_whole_and_set_off_by_one_line():
    text = "- Run:\n\n~~~\na\n\n\n- b\n~~~\n\nDone."
    assert as_checklist(text) == text.replace("- Run", "- [ ] Run")
