"""Decides, with no model call, whether a request splits into independent points."""

import re
from typing import Literal

_LANGUAGES = (
    r"python|java(?:script)?|typescript|c\+\+|c#|rust|golang|ruby|php|swift|kotlin|bash|shell|sql"
    r"|html|css|lua|perl"
)
_MAKE = r"write|implement|create|generate|build|develop|code|fix|debug|refactor|convert|design"
_CODE = (
    r"```|\w\(\w*\)|[{};]\s*$|=>|\b(?:def|import) \w+[.(]"
    rf"|\b(?:{_MAKE})\b.{{0,60}}\b(?:function|program|script|class|method|query|regex|algorithm"
    r"|regular expression|snippet|unit tests?|one-liner|data structure|bug)\b"
    rf"|^(?:{_MAKE})\b.*\b(?:in|using|with) (?:{_LANGUAGES})(?!\w)|^implement\b"
)
_MATHS = (
    r"\d\s*[+*/^=×÷<>]\s*[\d(a-z]\b|\d - \d|\b[a-z]\s*[=^]\s*[-\d(]|\d ?% of"
    r"|\b(?:solve for|calculate|compute|prove|simplify|derivative|integral|equations?"
    r"|probability of|square root|find the (?:value|area|length|sum|volume)"
    r"|how (?:many|much|long|far|old))\b"
    r"|^(?:solve|estimate)\b"
)
_IN_ORDER = (
    r"step[- ]by[- ]step|walk (?:me|us) through"
    r"|\b(?:recipe|your reasoning|in order:|steps (?:to|for))"
    r"|^how (?:do i|to) (?:install|configure|set up|reset|cook|bake|assemble|tie|uninstall)\b"
)
_SHORT = (
    r"\b(?:briefly|one[- ](?:word|line|sentence|paragraph)|in (?:a|\w+) (?:words?|sentences?)"
    r"|yes or no|tl;?dr|short (?:answer|note|message|reply)|tweet|slogan|tagline|headline)\b"
    r"|^(?:translate|define|rewrite|rephrase|summari[sz]e|proofread|who|when|where)\b"
)
# Pieces in one voice, where each part leans on the one before.
_ONE_VOICE = (
    r"^(?:(?:can|could) you |please |help me )*"
    r"(?:write|draft|compose|create|craft|pen|tell)\b.{0,45}?"
    r"\b(?:e-?mail|letter|poem|haiku|song|story|joke|speech|toast|dialogue|script|message|review"
    r"|apology|invitation|announcement|blog post|essay)\b"
    r"|\b(?:pretend|role-?play|in character|in the (?:voice|style) of|you (?:are|were) an?)\b"
)
_WHOLE = re.compile("|".join((_CODE, _MATHS, _IN_ORDER, _SHORT, _ONE_VOICE)), re.IGNORECASE)
_MANY_SIDED = re.compile(
    r"\b(?:ways|tips|factors|reasons|benefits|(?:dis)?advantages|pros|risks|challenges|strategies"
    r"|differences?|causes|effects|impacts?|implications|consequences|practices|options|ideas"
    r"|types|kinds|features|principles|aspects|considerations|examples|compare|discuss|explain"
    r"|describe|overview|guide|plan|policy|checklist|proposal|report|outline|handbook|agenda"
    r"|strategy|why|what if|what are|what (?:would|should|could|might)"
    r"|how (?:can|could|should|would|might|do|does|has|have|to))\b",
    re.IGNORECASE,
)
_ASKS = re.compile(r"[?？؟]|^(?:what|which|is|are|do|does|can|say|name|give|tell)\b", re.IGNORECASE)
_LONGEST_TOPIC = 20


def choose_route(request: str) -> Literal["skeleton", "direct"]:
    request = " ".join(request[:2000].split())
    if _WHOLE.search(request):
        return "direct"
    is_bare_topic = len(request.split()) <= _LONGEST_TOPIC and not _ASKS.search(request)
    return "skeleton" if is_bare_topic or _MANY_SIDED.search(request) else "direct"
