"""Each style's instructions and examples, and the shape that a small model is held to."""

import re
from dataclasses import dataclass

from thoughtls.strategies.choices import Style
from thoughtls.strategies.model import Message
from thoughtls.strategies.reason.router import Wanted
from thoughtls.strategies.tools import Tools

_TURN = re.compile(r"^=== (?:question|reply) *$", re.MULTILINE)

# A step holds no `####` and an answer no fence, as either would be misread.
# Only a step that has fallen into a loop reaches 200 characters.
_RULES = r"""
line ::= ([^#`\n ] | "`" [^`\n]) rest
note ::= "- " line
rest ::= ("#"? [^#\n]){0,200} "#"? "\n"
value ::= [^ #\n] [^\n]*
answer ::= ([^ `\n] | "`" [^`\n]) ("`"? [^`\n])* "`"?
code ::= "\n```" [a-z]* "\n" (([^`\n] [^\n]*)? "\n"){1,20} "```"
"""
_ANSWERS: dict[Wanted, str] = {
    "statement": "answer",
    "yes or no": '("Yes" | "No") ", " answer',
    "advice": "answer code?",
    "code": "answer code",
}
_MOST_STEPS = {"symbolism-brief": 1, "symbolism-sums": 6}
_USUAL_STEPS = 2
_OPENINGS = ("Since", "First,")


@dataclass(frozen=True)
class Manner:
    style: Style
    prompt: str
    """The name of its file. Word problems have examples of their own, to keep both sets short."""
    examples: tuple[Message, ...]
    """The system message, then questions and replies. They hold none of the user's text."""
    reply_tokens: int
    is_guided: bool
    """Whether the model is small and local, so that it needs and allows a firm hand."""
    wanted: Wanted = "statement"
    language: str = "English"

    @property
    def most_steps(self) -> int | None:
        is_limited = self.is_guided and self.style != "full"
        return _MOST_STEPS.get(self.prompt, _USUAL_STEPS) if is_limited else None

    @property
    def leaves_results_to_calculator(self) -> bool:
        return self.is_guided and self.prompt == "symbolism-sums"

    @property
    def marker(self) -> str:
        """After `####`, a small model writes a value well, but a heading in place of a sentence."""
        return "####" if self.style in ("symbolism", "full") else "Answer:"

    def opening(self, sketch: int) -> str:
        """First words that send a further sketch down another path, if there are any.

        A small model's likeliest reply from these is right more often than a random sample.
        """
        varies = self.leaves_results_to_calculator and self.language == "English"
        return _OPENINGS[sketch - 1] if varies and 0 < sketch <= len(_OPENINGS) else ""

    def grammar(self, written: str) -> str | None:
        """For the rest of a reply that starts with `written`.

        A small model ignores a limit in words. This limits the number of steps instead, since
        cutting each step short, or forcing an equation into it, costs many right answers.
        """
        if self.most_steps is None:
            return None
        step = "line" if self.style == "symbolism" else "note"
        *finished, begun = written.split("\n")
        first = "rest" if begun else "" if finished else step
        left = max(0, self.most_steps - len(finished) - bool(first))
        steps = first + f" ({step}" * left + ")?" * left
        answer = "value" if self.style == "symbolism" else _ANSWERS[self.wanted]
        return f'root ::= {steps} "{self.marker} " {answer}{_RULES}'


def manner_of(style: Style, about_code: bool, tools: Tools) -> Manner:
    abilities = tools.model.abilities
    is_guided = abilities.small and abilities.grammar and abilities.prefill
    prompt: str = style
    if style in ("symbolism", "full") and not about_code:
        prompt += "-sums"
    elif style == "symbolism" and is_guided:
        # A small model traces code no better in many steps than in one.
        prompt += "-brief"
    reply_tokens = (600 if style == "full" else 300) * (1 if is_guided else 4)
    reply_tokens = min(reply_tokens, abilities.context_tokens // 4)
    return Manner(style, prompt, _conversation(prompt, tools), reply_tokens, is_guided)


def _conversation(prompt: str, tools: Tools) -> tuple[Message, ...]:
    system, *turns = map(str.strip, _TURN.split(tools.prompt(f"reason/{prompt}")))
    examples = [Message("assistant" if n % 2 else "user", turn) for n, turn in enumerate(turns)]
    return (Message("system", system), *examples)
