"""Finds tokens and passwords: by Kingfisher's rules for their form, and by their names."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_SHORTEST = 4
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=-]{12,}")
_UNLIKE_A_WORD = re.compile(r"[A-Za-z][_+/=-]*\d|\d[A-Za-z]|\d{12}|[a-z]{24}|(?:[A-Z][^A-Z]*+){3}")
_loading = threading.Lock()

_PASSWORD = r"pass(?:word|wd|phrase|wort|code)|(?<![a-z])(?:pass|pwd?)|secret"
_TOKEN = (
    r"token|credentials?|(?<![a-z])auth"
    r"|(?:api|access|account|app|auth|client|encryption|licen[cs]e|master|private|secret|signing"
    r"|subscription)[ _.-]?key(?:_base)?"
)
_NAME = re.compile(rf"{_PASSWORD}|{_TOKEN}", re.IGNORECASE)
_NAMED_VALUE = re.compile(
    rf"""(?:(?P<password>{_PASSWORD})|{_TOKEN})(?:_?\d{{1,2}})?+ (?![a-z_]) [\\"'`*\]]{{0,4}}+
    (?: (?P<assigned> (?:[ ]?:[ ]?[\w&|\[\] ]{{1,24}}?)?? [ \t]*+ (?:[!=]==?|:=|=>|=) | [ \t]*+[:：]
                      | >(?=[^<>\n]{{1,200}}</) )
      | [(,] | [ ](?:is|was)\b:? | (?<!pass)(?=[ ]) )
    (?:\*\*(?=[ ]))? [ \t]*+
    (?: [bru@]?(?P<quote>\\?["'`])
        (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n])){{1,500}}+) (?P=quote)
      | (?P<bare>[^\s"'`<]{{1,500}}+) (?P<ends_line>[ \t]*(?:$|\#|</))? )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_BY_PLACE = [
    re.compile(r"://[^\s/:@]{0,200}:([^\s/\"'`]{1,200})@"),
    re.compile(r"(?:Bearer|bearer|Basic) ((?=[\w.~+/-]{0,80}(?:\d|[a-z][A-Z]))[\w.~+/-]{12,}=*)"),
    # Kingfisher knows a token by its exact length, so it misses one that was cut short.
    re.compile(
        r"\b((?:sk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|gsk|xai)[_-]"
        r"(?=[\w-]{0,80}[A-Z0-9])[\w-]{16,}|A[KS]IA[A-Z0-9]{16}\b)",
        re.ASCII,
    ),
]
_PLACEHOLDER = re.compile(
    r"\$?\{[^\"]*\}|\$\(.*|(?-i:\$[A-Z_]+\d?)|%\(?\w+[%)]s?|<.*>|\[.*\]|[x*.•…_-]+"
    r"|(?:your|enter)[ _-].*",
    re.IGNORECASE,
)
_EXPRESSION = re.compile(r"[(\[{!&*$@-]{0,2}[A-Za-z_][\w.:>-]*(?:[(\[].*)?")
_TYPE_OR_CONSTANT = re.compile(
    r"s?tring|secretstr|bytes|text|bool(?:ean)?|none|null|undefined|true|false|required|optional",
    re.IGNORECASE,
)


def secrets_in(text: str, cache_dir: Path) -> set[str]:
    """It errs towards finding one, since a mask is taken off again and a leak is for good."""
    found = {*_by_name(text), *(value for rule in _BY_PLACE for value in rule.findall(text))}
    # The rules take 0.4 s to load, which text without a word that could be a token is spared.
    if "curl" in text or any(map(_UNLIKE_A_WORD.search, _LONG_WORD.findall(text))):
        found.update(_by_form(text, cache_dir))
    return {
        value
        for value in found
        if len(value) >= _SHORTEST and not (_PLACEHOLDER.fullmatch(value) or _NAME.fullmatch(value))
    }


def _by_form(text: str, cache_dir: Path) -> Iterator[str]:
    with _loading:
        scanner = _scanner(cache_dir)
    data = text.encode(errors="replace")
    for finding in scanner.scan(data):
        place = finding.location
        yield data[place["start_offset"] : place["end_offset"]].decode(errors="ignore").strip()


@cache
def _scanner(cache_dir: Path) -> "Scanner":
    # Scanning is offline. Only the library's `Validator` calls out, and we never use it.
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=cache_dir / "secret-rules"))


def _by_name(text: str) -> Iterator[str]:
    plain_words = Counter[str]()
    position = 0
    while match := _NAMED_VALUE.search(text, position):
        # What follows one name may be another, as in "secret token: ...".
        position = match.start("quoted" if match["quoted"] else "bare")
        value = match["quoted"] or match["bare"].rstrip(".,;:)")
        if not match["quoted"] and not match["ends_line"]:
            value = re.split(r"[;&,]\w+=", value)[0]
        is_password = bool(match["password"] and match["assigned"])
        if match["quoted"]:
            if is_password or _is_token_like(value, match):
                yield value
        elif _EXPRESSION.fullmatch(value) and re.search(r"[(\[]|(?:\.|->|::)[A-Za-z_]+\Z", value):
            continue
        elif _is_token_like(value, match):
            yield value
        elif is_password and match["ends_line"] is not None and value == match["bare"]:
            plain_words[value] += 1
    if plain_words:
        # `password = word` sets a password if nothing else speaks of that word, else a variable.
        uses = Counter(re.findall(r"\w+", text))
        for word, count in plain_words.items():
            if uses[word] <= count and not _TYPE_OR_CONSTANT.fullmatch(word):
                yield word


def _is_token_like(value: str, match: re.Match[str]) -> bool:
    if " " in value:
        return False
    if match["password"] and match["assigned"]:
        return bool(re.search(r"\d|.[!@#$%^&*]", value))
    is_mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    if match["password"]:
        return is_mixed and len(value) >= 6 and not re.match(r"\d+-?[a-z]+\Z", value)
    is_long = len(value) >= 12 and bool(match["quoted"] or _has_random_case(value))
    return (is_mixed and len(value) >= 8) or bool(is_long and match["assigned"])


def _has_random_case(word: str) -> bool:
    return min(sum(map(str.isupper, word)), sum(map(str.islower, word))) >= 6
