"""Picks a style from a question's cue words, with no model to load.

Cues are regular expressions that match at a word's start, in English, German, Italian and Korean.
Every style answers in a sentence, so a missed cue changes only how the steps are written.
"""

import re

from thoughtls.strategies.choices import Style

# In order of precedence: a field's own terms say more than a "why", and that more than a value.
_CUES: dict[Style, str] = {
    "lexicon": r"thread|rac(?:e|es|y)\b|deadlock|mutex|atomic|concurren|goroutine|lock(?:s|ing)?\b"
    r"|(?:in)?secur|vulnerab|inject|exploit|attack|xss|csrf|untrusted|protocol|handshake|idempoten"
    r"|nebenläufig|sicherheit|angriff|concorren|sicurezza|attacc|스레드|교착|보안|취약",
    "chaining": r"why\b|how come|cause[sd]?\b|what happens|comes? from|ends? up"
    r"|warum|wieso|weshalb|woher|perch[eé]|da dove|왜|이유|원인",
    "symbolism": r"‹call›|complexity|trace\b|step through|calculate|komplexität|berechne"
    r"|complessità|calcola\b|복잡도|계산",
}
_ASKS_FOR_AMOUNT = re.compile(
    r"\b(?:how (?:many|much|long|old|far|often|fast|tall|big)|calculate|work out"
    r"|what\b[^.?]*\b(?:total|sum|average|percent\w*|cost|price|profit|difference|age|number)\b"
    r"|wie ?viel|wie (?:oft|lange|alt)|berechne|quant[aeio]\b|calcola)|몇|얼마"
)
_NUMBER = re.compile(r"\d+|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|half|twice)\b")
_CODE = re.compile(r"`|[a-z_][(\[]|[{}]|==")
_FENCED = re.compile(r"```.*?```", re.DOTALL)
_CALL_ON_VALUES = re.compile(r"\b(?!o\()\w+\( ?(?:\w+ ?= ?)?(?:[-\d\[{()]|b?['\"]|true|false).*\)")
_STRING = re.compile(r"\"[^\"]*\"|(?<!\w)'[^']*'")
# A question's point is at its start or its end, and pasted code may be long.
_ENDS = 600


def route(question: str) -> Style:
    """`draft` unless the cues point to one of Sketch-of-Thought's three paradigms."""
    text = own_words(question)
    cued = (style for style, cues in _CUES.items() if re.search(rf"(?<![a-z_])(?:{cues})", text))
    return next(cued, "draft")


def is_word_problem(question: str) -> bool:
    """Whether it gives numbers and asks for an amount, and quotes no code."""
    text = question.lower()
    has_numbers = len(_NUMBER.findall(text)) > 1
    return has_numbers and bool(_ASKS_FOR_AMOUNT.search(own_words(text))) and not _CODE.search(text)


def own_words(question: str) -> str:
    """In lower case, without the code and data that it quotes."""
    text = " ".join(_FENCED.sub(" ", question).replace("’", "'").lower().split())
    text = text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]} {text[-_ENDS:]}"
    return _STRING.sub("‹text›", _CALL_ON_VALUES.sub("‹call›", text))
