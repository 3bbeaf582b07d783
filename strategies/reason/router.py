"""Picks a style from a question's cue words, with no model to load.

Cues are regular expressions that match at a word's start, in English, German, Italian and Korean.
"""

import re
from functools import cache
from typing import Literal

from thoughtls.strategies.choices import Style

Wanted = Literal["statement", "yes or no", "advice", "code"]

_NUMBER = (
    r"\d+|(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|half|twice|dozen)\b"
)
_CONCURRENCY = (
    r"thread|rac(?:e|es|y)\b|deadlock|livelock|mutex|semaphore|atomic|concurren|goroutine|reentran"
    r"|starv|lock(?:s|ing|ed)?\b|memory (?:order|barrier|fence)|volatile|event loop|gil\b"
    r"|synchroni[sz]|simultaneous|at the same time|(?:two|several|multiple) (?:work|process|task)"
    r"|nebenläufig|verklemm|gleichzeitig|concorren|stallo|스레드|교착|동시|경쟁"
)
_SECURITY = (
    r"secur|insecure|vulnerab|inject|exploit|attack|malicious|xss|csrf|ssrf|cors\b|toctou|privilege"
    r"|path travers|saniti[sz]|untrusted|(?:en|de)?crypt|password|credential|api key|authent|nonce"
    r"|authori[sz]|oauth|jwt|certificate|buffer overflow|use.after.free|unpickl|deseriali[sz]"
    r"|sicherheit|angriff|angreif|verschlüssel|sicurezza|attacc|iniezion|보안|취약|인젝션|공격"
)
_PROTOCOLS = (
    r"proto[ck]ol|handshake|tcp|udp|tls\b|ssl\b|https?\b(?!:)|grpc|websocket|dns\b|rfc|idempoten"
    r"|status code|etag|cache.control|isolation level|프로토콜"
)
_VALUES = (
    r"how (?:many|much|long|old|far|often|fast|big|large|deep)|complexity|big.?o\b|o\((?:n|1|log)"
    r"|trace\b|step through|dry.run|predict|evaluate|calculate|compute\b|work out|‹call›"
    r"|(?:value|output|result) (?:of|does|will|for|when|if)|what (?:is|will) \S+ (?:be )?after"
    r"|what(?:'s| is| will be| gets| would be)? (?:the )?(?:final |return )?"
    r"(?:value|output|result|printed|total|sum|average|percent|probability)|which (?:number|index)"
    r"|what (?:does|will|would|is)\b.{0,200}\b(?:print|output|equal|hold"
    r"|(?:return(?:ed)?|give|yield) (?:for|when|if|with|on|given)\b)"
    r"|wie ?viel|wie (?:oft|lange|alt)|komplexität|laufzeit|berechne|welche[nr]? wert"
    r"|was (?:gibt|liefert|ergibt)|quant[aeio]\b|complessità|calcola\b|(?:che|quale) valore"
    r"|cosa (?:restituisce|stampa|ritorna)|몇|얼마|복잡도|계산|(?:반환|출력|결과) ?값"
)
_CAUSES = (
    r"why\b|how come|cause[sd]?\b|reason (?:for|that|why)|what (?:happens|breaks|makes|triggers)"
    r"|what would (?:happen|change|break)|going (?:on|wrong)|where (?:does|do|is|are|did)\b"
    r"|who (?:sets|calls|changes)|comes? from|flow|propagat|leads? to|ends? up|affect|consequence"
    r"|how (?:does|do|is|are)\b.{0,80}\b(?:reach|get|passed|work)"
    r"|(?:explain|what does) (?:this|the|that) (?:error|warning|diagnostic|exception)"
    r"|warum|wieso|weshalb|woher|ursache|was passiert|perch[eé]|da dove|causa|cosa succede"
    r"|왜|이유|원인|어디서|어디에서"
)
_WANTS: dict[Wanted, str] = {
    "code": r"^(?:please |(?:can|could) you )?"
    r"(?:(?:re)?write|convert|port|turn|refactor|implement)\b",
    "advice": r"fix|(?:re)?write|add\b|make\b|simplif|improve|example|show\b"
    r"|how (?:do|can|should|would) (?:i|we)|beheb|schreib|beispiel|corregg|scriv|esempio"
    r"|수정|고치|작성|예시|예제",
    "yes or no": r"^(?:is|are|does|can|could|will|should) (?!you\b)(?!.*\bor\b)[^?]*\??$",
}
# In order of precedence: a field's own terms say more than a "why", and that more than a value.
_DECISIVE: dict[Style, str] = {
    "lexicon": f"{_CONCURRENCY}|{_SECURITY}|{_PROTOCOLS}",
    "chaining": _CAUSES,
    "symbolism": _VALUES,
}
# These count only in pairs.
_SUGGESTIVE: dict[Style, str] = {
    "lexicon": r"safe|unsafe|async|await|parallel|socket|header|cookie|token|secret|transaction"
    r"|hash|leak|risk|signature|endpoint|sicher|sicur|안전",
    "chaining": r"error|exception|fail|crash|segfault|depend|purpose|but\b|even\b|stays|fehler",
    "symbolism": r"return|iteration|worst.case|after the loop|(?<!line )\b\d+|‹text›",
}
# A question's point is at its start or its end, and pasted code may be long.
_ENDS = 600

_FENCED = re.compile(r"```.*?```", re.DOTALL)
_CALL_ON_VALUES = re.compile(r"\b(?!o\()\w+\( ?(?:\w+ ?= ?)?(?:[-\d\[{(]|b?['\"]|true|false).*\)")
_STRING = re.compile(r"\"[^\"]*\"|(?<!\w)'[^']*'")
_CODE = re.compile(r"`|[a-z_][(\[]|[{}]|==|\b(?:complexity|python|javascript|https?|tcp|tls)\b")


def route(question: str, about_code: bool) -> Style:
    """`draft` unless the cues point to one of Sketch-of-Thought's three paradigms."""
    if not about_code:
        return "symbolism"
    text = own_words(question)
    for style, cues in _DECISIVE.items():
        if _pattern(cues).search(text):
            return style
    for style, cues in _SUGGESTIVE.items():
        if len(set(_pattern(cues).findall(text))) > 1:
            return style
    return "draft"


def reroute(follow_up: str, style: Style) -> Style:
    """A follow-up that only changes a value, or that has no cue, stays in its thread's style."""
    routed = route(follow_up, about_code=True)
    if routed != "draft":
        return routed
    changes_a_value = re.search(r"[\d\[{‹]", own_words(follow_up))
    return "draft" if style == "symbolism" and not changes_a_value else style


def wanted_by(question: str) -> Wanted:
    text = own_words(question)
    return next((kind for kind, cues in _WANTS.items() if _pattern(cues).search(text)), "statement")


def is_word_problem(question: str) -> bool:
    """Whether a question that comes without a file gives quantities, and no code."""
    text = question.lower()
    quantities = len(_pattern(_NUMBER).findall(text))
    return quantities + bool(_pattern(_VALUES).search(text)) > 1 and not _CODE.search(text)


def own_words(question: str) -> str:
    """In lower case, without the code and data that it quotes."""
    text = " ".join(_FENCED.sub(" ", question).replace("’", "'").lower().split())
    text = text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]} {text[-_ENDS:]}"
    return _STRING.sub("‹text›", _CALL_ON_VALUES.sub("‹call›", text))


@cache
def _pattern(cues: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z_])(?:{cues})")
