"""What chat templates do that a prompt must allow for."""

import re
from collections.abc import Collection

BREAK = "\u200b"
"""Makes text of what spells a control token. Replies are rid of it again."""
BRACKETED = re.compile(r"<[^<>\s]{1,40}>|\[/?[A-Z_]{3,30}\]")
"""What a control token may look like. The model's vocabulary decides."""
# SmolLM3's template obeys and deletes these wherever the system message has them.
_SWITCH = re.compile(r"/(?=think|no_think|system_override)")


def as_text(text: str, control_tokens: Collection[str], is_system: bool = False) -> str:
    text = BRACKETED.sub(
        lambda found: found[0][0] + BREAK * (found[0] in control_tokens) + found[0][1:], text
    )
    return _SWITCH.sub("/" + BREAK, text) if is_system else text


def way_to_answer(prompt: str) -> str:
    """What must follow a template that leaves the model about to think, whatever it is told."""
    if prompt.rstrip().endswith("<think>"):
        return "\n</think>\n\n"
    if prompt.endswith("<|start|>assistant"):
        return "<|channel|>final<|message|>"
    return ""
