"""GSM8K and CRUXEval as questions, and the baselines that are no part of the product."""

import ast
import json
import re
from dataclasses import dataclass

from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.reason import Code, Question, Scope
from thoughtls.strategies.reason.reading import read
from thoughtls.strategies.reason.styles import manner_of
from thoughtls.strategies.tools import Source

EMPTY = {"string": "''", "list": "[]", "tuple": "()", "dictionary": "{}"}

ANSWER_ONLY = "Give no steps. Write #### and the final answer alone."
CHAIN_OF_DRAFT = (
    "Reason in steps, but write only a minimal draft of each, of five words or fewer. "
    "End with #### and the final answer alone."
)


@dataclass(frozen=True)
class Item:
    question: str
    code: str
    expected: str

    def asked(self, **options):
        code = Code(Source("example.py", self.code)) if self.code else None
        return Question(self.question, Scope(code), **options)

    def is_right(self, answer):
        """A value must equal the expected one and have its type. It may stand in a sentence."""
        if not self.code:
            numbers = re.findall(r"-?\d+(?:\.\d+)?", answer.replace(",", ""))
            return len(numbers) == 1 and float(numbers[0]) == float(self.expected.replace(",", ""))
        if stated := re.fullmatch(r"[A-Z][^'\"]*?(?: is| returns| ==):? `?(.+?)`?\.?", answer):
            answer = EMPTY.get(re.sub(r"^(?:an|the) empty ", "", stated[1]), stated[1])
        try:
            given, expected = ast.literal_eval(answer), ast.literal_eval(self.expected)
        except (SyntaxError, ValueError, TypeError):
            return False
        return given == expected and type(given) is type(expected)


def load(folder, name):
    rows = map(json.loads, (folder / f"{name}.jsonl").read_text("utf-8").splitlines())
    if name == "gsm8k":
        return [Item(row["question"], "", row["answer"].split("####")[1].strip()) for row in rows]
    return [
        Item(f"What does f({row['input']}) return?", row["code"], row["output"]) for row in rows
    ]


async def baseline(item, tools, *, drafts):
    """One plain call, on the examples that `auto` gets, with no grammar and no calculator."""
    _, *examples = manner_of("symbolism", bool(item.code), tools).examples
    if not drafts:
        examples = [
            Message(turn.role, re.sub(r"(?s)^.*(?=####)", "", turn.content)) for turn in examples
        ]
    question = f"{fenced(item.code, 'python')}\n{item.question}" if item.code else item.question
    system = Message("system", CHAIN_OF_DRAFT if drafts else ANSWER_ONLY)
    start = "" if drafts or not tools.model.abilities.prefill else "####"
    request = Request(
        [system, *examples, Message("user", question)],
        max_tokens=300,
        stop=["\n"] if start else [],
        prefill=start,
        shared=1 + len(examples),
        shared_is_public=True,
    )
    text = start + (await tools.model.chat(request)).text
    return text, read(text).answer
