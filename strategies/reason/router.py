"""Picks a style from a question's cue words, with no model to load.

Cues are regular expressions that match at a word's start, in English, German, Italian and Korean.
"""

import re
from functools import cache

from thoughtls.strategies.reason.options import Style

_NUMBER = (
    r"\d+|(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|half|twice|dozen)\b"
)
# For each style: cues that settle it nearly alone, then cues that only lean towards it.
_CUES: dict[Style, tuple[str, str]] = {
    "lexicon": (
        r"thread|race\b|racy|races\b|deadlock|livelock|mutex|semaphore|atomic|concurren|goroutine"
        r"|reentran|starv|lock(?:s|ing|ed)?\b|memory order|event loop|gil\b|synchroni[sz]"
        r"|secur|insecure|vulnerab|inject|exploit|attack|xss|csrf|ssrf|cors\b|toctou|path travers"
        r"|saniti[sz]|untrusted|crypt|encrypt|password|authent"
        r"|authori[sz]|oauth|jwt|tls\b|ssl\b|certificate|nonce|privilege|buffer overflow|use.after.free"
        r"|protocol|handshake|tcp|udp|https?\b(?!:)|grpc|websocket|dns\b|rfc|idempoten|status code"
        r"|isolation level|nebenläufig|verklemm|sicherheit|angriff|angreif|protokoll|verschlüssel"
        r"|concorren|sicurezza|attacc|iniezion|스레드|교착|동시성|경쟁|보안|취약|인젝션|공격|프로토콜",
        r"safe|unsafe|async|await|parallel|socket|header|cookie|token|secret|transaction|hash"
        r"|sicher|sicur|안전",
    ),
    "symbolism": (
        r"how (?:many|much|long|old|far|often|fast|big|large|tall)|complexity|big.?o\b|trace\b"
        r"|evaluate|calculate|compute\b|(?:value|output|result) (?:of|is|does|will|for|when|if)"
        r"|what(?:'s| is| will be| gets| would be)? (?:the )?(?:final |return )?"
        r"(?:value|output|result|printed|returned|total|sum|average|percent|probability)"
        r"|what (?:does|will|would|do)\b.{0,400}\b(?:return|print|output|give|yield|equal|hold)"
        r"|wie ?viel|wie (?:oft|lange|alt)|komplexität|laufzeit|berechne|welche[nr]? wert"
        r"|was (?:gibt|liefert|ergibt)|quant[aeio]\b|complessità|calcola\b|(?:che|quale) valore"
        r"|cosa (?:restituisce|stampa|ritorna)|몇|얼마|복잡도|계산|(?:반환|출력|결과) ?값"
        r"|(?:무엇을|뭘) (?:반환|출력)",
        r"return|print|output|iteration|worst.case|after the loop"
        r"|\w+\([-\d'\"\[{(]|\d ?[-+*/%^] ?\d",
    ),
    "chaining": (
        r"why\b|how come|cause[sd]?\b|reason (?:for|that|why)|what (?:happens|would happen|breaks)"
        r"|where (?:does|do|is|are|did)\b|comes? from|flow|propagat|leads? to|ends? up|affect"
        r"|consequence|what makes|how (?:does|do|is|are)\b.{0,80}\b(?:reach|get|passed|work)"
        r"|(?:explain|what does) (?:this|the|that) (?:error|warning|diagnostic|exception)"
        r"|warum|wieso|weshalb|woher|ursache|was passiert|perch[eé]|da dove|causa|cosa succede"
        r"|왜|이유|원인|어디서|어디에서",
        r"error|exception|fail|crash|depend|purpose|trigger|fehler|error[ei]|오류",
    ),
}
_CODE = re.compile(r"`|[a-z_][(\[]|[{}]|==|\b(?:complexity|python|javascript|https?|tcp|tls)\b")
_STRONG = {"lexicon": 4, "chaining": 3.5, "symbolism": 3}
_THRESHOLD = 2
# A question's point is at its start or its end, and pasted code may be long.
_ENDS = 600


def route(question: str, about_code: bool) -> Style:
    """`draft` unless the cues point to one of Sketch-of-Thought's three paradigms."""
    if not about_code:
        return "symbolism"
    text = re.sub(r"```.*?```", " ", question, flags=re.DOTALL).replace("’", "'").lower()
    text = " ".join(text.split())
    text = text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]} {text[-_ENDS:]}"
    scores = {
        style: _STRONG[style] * bool(_pattern(strong).search(text))
        + min(2, len(set(_pattern(weak).findall(text))))
        for style, (strong, weak) in _CUES.items()
    }
    best = max(scores, key=lambda style: scores[style])
    return best if scores[best] >= _THRESHOLD else "draft"


def is_word_problem(question: str) -> bool:
    """Whether a question that comes without a file gives quantities, and no code."""
    text = question.lower()
    quantities = len(_pattern(_NUMBER).findall(text))
    asks_for_one = bool(_pattern(_CUES["symbolism"][0]).search(text))
    return quantities + asks_for_one > 1 and not _CODE.search(text)


@cache
def _pattern(cues: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z_])(?:{cues})")
