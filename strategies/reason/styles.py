"""Each style's instructions and examples, and the shape that a small model is held to."""

import re
from dataclasses import dataclass

from thoughtls.strategies.model import Abilities, Message
from thoughtls.strategies.reason.options import Style
from thoughtls.strategies.tools import Tools

_TURN = re.compile(r"^=== (?:question|reply) *$", re.MULTILINE)

# A small model ignores a limit in words. A grammar limits the number of steps instead, since a
# step that is cut short misleads the next.
_NOTES = r"""
step ::= [^#`\n ] [^\n]* "\n" | "`" [^`\n] [^\n]* "\n"
rest ::= ([^0-9\n] [^\n]*)? "\n"
answer ::= [^ \n] [^\n]* ("\n```" [a-z]* "\n" (([^`\n] [^\n]*)? "\n"){1,20} "```")?
"""
_SUMS = r"""
step ::= [^#\n =] word{1,10} number (" "? [-+*/] " "? number)+ " "? "=" " "? number rest
word ::= [^ \n=+*/]* " "
number ::= "("* "-"? "$"? [0-9]{1,15} ([.,] [0-9]{1,6}){0,3} "%"? ")"*
rest ::= "\n"
answer ::= number
"""
_SHAPES = {"symbolism": (_NOTES, 1), "symbolism-sums": (_SUMS, 6)}
_USUAL_SHAPE = (_NOTES, 3)


@dataclass(frozen=True)
class Manner:
    style: Style
    prompt: str
    """The name of its file. Word problems have examples of their own, to keep both sets short."""
    examples: tuple[Message, ...]
    """The system message, then questions and replies. They hold none of the user's text."""
    reply_tokens: int

    def grammar(self, written: str) -> str | None:
        """For the rest of a reply that starts with `written`."""
        if self.style == "full":
            return None
        rules, most_steps = _SHAPES.get(self.prompt, _USUAL_SHAPE)
        left = max(0, most_steps - 1 - written.count("\n"))
        first = "rest" if written else "step"
        return f'root ::= {first}{" (step" * left}{")?" * left} "#### " answer{rules}'


def manner_of(style: Style, about_code: bool, tools: Tools) -> Manner:
    prompt = f"{style}-sums" if style in ("symbolism", "full") and not about_code else style
    system, *turns = map(str.strip, _TURN.split(tools.prompt(f"reason/{prompt}")))
    examples = [Message("assistant" if n % 2 else "user", turn) for n, turn in enumerate(turns)]
    reply_tokens = _reply_tokens(style, tools.model.abilities)
    return Manner(style, prompt, (Message("system", system), *examples), reply_tokens)


def _reply_tokens(style: Style, abilities: Abilities) -> int:
    on_slow_model = 600 if style == "full" else 300
    tokens = on_slow_model if abilities.compute_bound else 4 * on_slow_model
    return min(tokens, abilities.context_tokens // 4)
