"""Each style's instructions and examples, and the shape that a small model is held to."""

import re
from dataclasses import dataclass

from thoughtls.strategies.choices import Style
from thoughtls.strategies.model import Message
from thoughtls.strategies.tools import Tools

_TURN = re.compile(r"^=== (?:question|reply) *$", re.MULTILINE)

# A step opens neither the answer nor a code block, and the answer's line holds no fence.
# Only a step that has fallen into a loop reaches 200 characters.
_RULES = r"""
step ::= ([^A`\n] | "`" [^`\n] | "A" [^n\n] | "An" [^s\n]) rest
rest ::= [^\n]{1,200} "\n"
answer ::= "Answer: " ("`"? [^`\n])+ "`"?
code ::= "\n```" [a-z+#]* "\n" (([^`\n] [^\n]*)? "\n")* "```"
"""
_MOST_NOTES = 3
_MOST_EQUATIONS = 8


@dataclass(frozen=True)
class StylePrompt:
    style: Style
    examples: tuple[Message, ...]
    """The system message, then questions and replies. They hold none of the user's text."""
    reply_tokens: int
    is_word_problem: bool
    is_guided: bool
    """Whether a grammar holds the model to a few steps, since a small one ignores such limits."""

    def grammar(self, written: str, wants_change: bool) -> str | None:
        """For the rest of a reply that starts with `written`.

        It limits the number of steps, since cutting each step short costs many right answers.
        """
        if not self.is_guided:
            return None
        *finished, begun = written.split("\n")
        first = "rest" if begun else "" if finished else "step"
        most = _MOST_EQUATIONS if self.style == "symbolism" else _MOST_NOTES
        left = max(0, most - len(finished) - bool(first))
        return f"root ::= {first} step{{0,{left}}} answer code{'' if wants_change else '?'}{_RULES}"


def prompt_for(style: Style, is_word_problem: bool, tools: Tools) -> StylePrompt:
    abilities = tools.model.abilities
    # Word problems have examples of their own, to keep both sets short.
    name = f"{style}-sums" if is_word_problem and style in ("symbolism", "full") else style
    system, *turns = map(str.strip, _TURN.split(tools.prompt(f"reason/{name}")))
    examples = [Message("assistant" if n % 2 else "user", turn) for n, turn in enumerate(turns)]
    reply_tokens = (600 if style == "full" else 300) * (1 if abilities.small else 4)
    return StylePrompt(
        style,
        (Message("system", system), *examples),
        min(reply_tokens, abilities.context_tokens // 4),
        is_word_problem,
        abilities.small and abilities.grammar and abilities.prefill and style != "full",
    )
