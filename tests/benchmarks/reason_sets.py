"""GSM8K and CRUXEval as questions."""

import ast
import json
import re
from dataclasses import dataclass

from thoughtls.strategies.reason import Code, Question, Scope
from thoughtls.strategies.tools import Source

EMPTY = {"empty string": "''", "empty list": "[]", "empty tuple": "()", "empty dictionary": "{}"}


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
        stated = re.fullmatch(r".*?(?: is| returns| ==)[a-z :]*? `([^`]+)`[^`]*", answer)
        if stated := stated or re.fullmatch(r"[A-Z][^'\"]*?(?: is| returns):? (.+?)\.?", answer):
            answer = EMPTY.get(" ".join(stated[1].split()[1:3]), stated[1])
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
