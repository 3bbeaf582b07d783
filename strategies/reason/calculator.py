"""Finds slips in a step's arithmetic. It evaluates numbers and operators, never names or calls.

Correcting a sound step does more harm than missing a slip, so a claim stands if any usual reading
makes it true: rounded, as a percentage, in another unit, with a decimal comma, or in a
machine's integers.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from thoughtls.strategies.text.fences import without_code
from thoughtls.strategies.text.numbers import NUMBER, plain_number

_RESULT = re.compile(
    rf"(?<![=!<>+*/%^&|:-])= ?(?:\*\*)?[$€£]?(?P<number>[-−]?{NUMBER})(?P<percent> ?%)?"
)
_GOES_ON = re.compile(r"[a-zA-Z_(^!²³]|\s*(?:[-−–+/×÷·^%\\]|\*(?!\*)|\*\* ?\d|x )\s*[\w($.]| \d")
_SETTLED = re.compile(r".*?(?:\n|[^\W\d]{2})")
_SPELLINGS = {
    r"\\times|\\cdot|[×·]|(?<=[\d)])(?: x |x)(?=[\d($])": "*",
    r"\\div|÷": "/",
    r"[−–]": "-",
    r"\\?[$€£]|\\[()\[\]]": "",
    r"[\u00a0\u202f\t]": " ",
}
_UNIT = re.compile(r"(?<=\d) ([a-z]{3,})(?= ?(?:[-+*/]|$))")
_SCALES = {"dozen", "hundred", "thousand", "million", "billion", "percent", "squared", "cubed"}
_SUM = re.compile(r"[\d.,+\-*/%^() ]*")
_PART_OF_MORE = re.compile(
    r"(?:[a-zA-Z_'\"\]}\\√&|~<>]"
    r"|(?:\b(?:of|times|plus|minus|by|mod|step|lines?|log|sqrt|x)|[&|]|<<|>>) +)$",
    re.IGNORECASE,
)
_OTHER_BASE = re.compile(r"binary|hex|octal|base[ -]\d|\bmod|\bbits?\b", re.IGNORECASE)
_UNIT_FACTORS = [*map(Fraction, (60, 100, 3600, 10**3, 10**6, 10**9, 2**10, 2**20, 2**30))]
_LONGEST_SUM = 200
_LARGEST_BITS = 4096

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_MACHINE_OPERATORS = _OPERATORS | {
    ast.Div: lambda a, b: math.trunc(a / b),
    ast.Mod: lambda a, b: a - b * math.trunc(a / b),
    ast.BitXor: lambda a, b: int(a) ^ int(b),
}


@dataclass(frozen=True)
class Slip:
    expression: str
    claimed: str
    value: str
    position: int
    """Of the claimed number in the text."""

    def corrected(self, text: str) -> str:
        """The text as far as the slip, ending in the right value."""
        return text[: self.position] + self.value

    def is_settled(self, text: str) -> bool:
        """Whether a growing text has gone far enough to rule out more digits or terms."""
        return bool(_SETTLED.match(text, self.position + len(self.claimed)))


def slips(text: str, *, about_code: bool = False, given: str = "") -> Iterator[Slip]:
    """Wrong claims such as `6 * 7 = 44`, other than those in code blocks or quoted from `given`."""
    position = 0
    for line in without_code(text).splitlines(keepends=True):
        for result in () if _OTHER_BASE.search(line) else _RESULT.finditer(line):
            before = line[max(0, result.start() - _LONGEST_SUM) : result.start()]
            after = line[result.end() : result.end() + 20]
            expression = "" if _GOES_ON.match(after) else _final_sum(before, after)
            value = expression and _right_value(expression, result, about_code)
            claim = f"{expression}={result['number']}".replace(" ", "")
            if value and claim not in given.replace(" ", ""):
                yield Slip(expression, result["number"], value, position + result.start("number"))
        position += len(line)


def result_of(text: str) -> str:
    """The value of the sum that the text ends in, if there is no doubt how to read it."""
    expression = _final_sum(text[-_LONGEST_SUM:].rpartition("\n")[2], "")
    # Either could be a decimal mark or a thousands mark.
    if "," in expression or re.search(r"[1-9]\d*\.\d{3}\b", expression):
        return ""
    try:
        return _written(_evaluate(_plain_numbers(expression, "."), _OPERATORS))
    except (SyntaxError, ValueError, ArithmeticError):
        return ""


def _final_sum(before: str, after: str) -> str:
    """What stands left of an equals sign, if that is plain arithmetic and all of it is in view."""
    starts_the_line = len(before) < _LONGEST_SUM
    before = before.rstrip()
    for spelling, plain in _SPELLINGS.items():
        before = re.sub(spelling, plain, before)
    units = set(_UNIT.findall(before))
    if len(units) == 1 and not units & _SCALES and set(re.findall(r"^ ([a-z]+)", after)) <= units:
        before = _UNIT.sub("", before)
    run = _SUM.match(before[::-1])
    assert run
    expression = re.split(r"[.,] ", run[0][::-1])[-1].lstrip()
    expression = re.sub(r"^\*\*(?=\d)", "", expression)
    lead = before[: len(before) - len(expression)]
    is_subtracted = expression.startswith("-") and not re.search(r"[=:] ?$", lead)
    if not lead.strip() and starts_the_line:
        expression = re.sub(r"^(?:[-*]|\d+\)) ", "", expression)
    elif not lead or _PART_OF_MORE.search(lead) or is_subtracted:
        return ""
    if expression.count("(") > expression.count(")"):
        expression = expression.removeprefix("(")
    return expression if re.match(r"[-(. ]*\d.*[-+*/%^] *[-\d(.]", expression) else ""


def _right_value(expression: str, result: re.Match[str], about_code: bool) -> str:
    """Nothing if the claim may be right."""
    corrections = []
    for point in ".,":
        try:
            plain = _plain_numbers(expression, point)
            claimed = _plain_numbers(result["number"].replace("−", "-"), point)
            value = _evaluate(plain.replace("^", "**"), _OPERATORS)
            values = [value, value * 100] if result["percent"] else [value]
            readings = [*values, *(_machine_values(plain) if about_code else ())]
            if re.match(r" [^\W\d]", result.string[result.end() :]):
                converted = (value * each**sign for each in _UNIT_FACTORS for sign in (1, -1))
                readings += [each for each in converted if abs(each) >= 1]
            if any(_rounds_to(reading, claimed, "/" in plain) for reading in readings):
                return ""
            nearest = min(values, key=lambda each: abs(each - Fraction(claimed)))
            corrections.append(_written(nearest).replace(".", point))
        except (SyntaxError, ValueError, ArithmeticError):
            continue
    return corrections[0] if corrections else ""


def _plain_numbers(text: str, point: str) -> str:
    def plain(number: re.Match[str]) -> str:
        if not (digits := plain_number(number[0], point)):
            raise ValueError(number[0])
        return digits

    return re.sub(r"([\d.]+) ?%(?! ?[\d(]| -\d)", r"(\1*0.01)", re.sub(NUMBER, plain, text))


def _rounds_to(value: Fraction, claimed: str, is_quotient: bool) -> bool:
    error = abs(value - Fraction(claimed))
    last_digit = Fraction(1, 10 ** len(claimed.partition(".")[2]))
    floating_point_error = abs(value) / 10**15 if "." in claimed else 0
    # A quotient may be rounded either way, as when counting whole boxes.
    rounded = error < last_digit if is_quotient else error <= last_digit / 2
    return rounded or error <= floating_point_error


def _machine_values(expression: str) -> Iterator[Fraction]:
    """With truncating division, `^` as exclusive or, and overflow."""
    value = _evaluate(expression, _MACHINE_OPERATORS)
    yield value
    for size in (2**8, 2**16, 2**32, 2**64):
        yield value % size
        yield (value + size // 2) % size - size // 2


def _evaluate(expression: str, operators: dict[type, Callable[[Any, Any], Any]]) -> Fraction:
    def value_of(node: ast.expr) -> Fraction:
        match node:
            case ast.Constant(value=int() | float() as number):
                return Fraction(str(number))
            case ast.UnaryOp(op=ast.USub()):
                return -value_of(node.operand)
            case ast.BinOp() if type(node.op) in operators:
                left, right = value_of(node.left), value_of(node.right)
                bits = max(abs(left.numerator), left.denominator).bit_length()
                if isinstance(node.op, ast.Pow) and (
                    right.denominator > 1 or bits * abs(right) > _LARGEST_BITS
                ):
                    raise OverflowError
                return Fraction(operators[type(node.op)](left, right))
        raise ValueError(expression)

    return value_of(ast.parse(expression, mode="eval").body)


def _written(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value)
    places = max(4, 2 - math.floor(math.log10(abs(value))))
    return f"{float(value):.{places}f}".rstrip("0").rstrip(".")
