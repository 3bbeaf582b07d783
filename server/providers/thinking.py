"""Tells a model's answer from thinking that a server has left in the text."""

import re

THINKING_ROOM = 8192
"""Tokens that a model may think for, on top of what it was asked to write."""

CLOSING_TAG = "</think>"
_OPENERS = ("<think>", "<thinking>")
_CLOSER = re.compile(r"</think(?:ing)?>\s*")
# A tag amid a sentence is only being talked about.
_LONE_CLOSER = re.compile(r"</think>(?:(?<=^</think>)|(?<=[.!?]</think>)|(?=\n))\s*", re.MULTILINE)


def after_tagged_thinking(raw: str) -> str | None:
    """Empty while it goes on. None if the text does not open with a tag, or the start of one."""
    start = raw.lstrip()
    if start.startswith(_OPENERS):
        closer = _CLOSER.search(start)
        return start[closer.end() :] if closer else ""
    is_opening = len(start) > 1 and any(opener.startswith(start) for opener in _OPENERS)
    return "" if is_opening else None


def after_untagged_thinking(raw: str, is_expected: bool) -> str | None:
    """Some chat templates write the opening tag themselves. None without a closing one."""
    closer = (_CLOSER if is_expected else _LONE_CLOSER).search(raw)
    if not closer or (not is_expected and "<think>" in raw[: closer.start()]):
        return None
    return raw[closer.end() :]
