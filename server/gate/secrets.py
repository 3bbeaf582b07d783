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
_SHORT_PASSWORD, _SHORT_TOKEN, _LONG_TOKEN = 6, 8, 12
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=-]{12,}")
_UNLIKE_A_WORD = re.compile(r"[A-Za-z][_+/=-]*\d|\d[A-Za-z]|\d{12}|[a-z]{24}|(?:[A-Z][^A-Z]*+){3}")
_OTHER_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_loading = threading.Lock()

_PASSWORD = (
    r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd?)|secret"
    r"|passwort|kennwort|contraseña|senha|mot[ ]de[ ]passe|пароль|密码|パスワード|비밀번호"
)
_TOKEN = (
    r"token|credentials?|(?<![a-z])auth"
    r"|(?:api|access|account|app|auth|client|encryption|licen[cs]e|master|private|secret|signing"
    r"|subscription)[ _.-]?key"
)
_NAME = re.compile(rf"{_PASSWORD}|{_TOKEN}", re.IGNORECASE)
_NAMED_VALUE = re.compile(
    rf"""
    (?: (?P<password>{_PASSWORD}) | {_TOKEN} | (?P<any_key>key) ) \d{{0,2}}+
    (?P<qualifier> _\w{{1,20}}+ )??  (?![a-z_])  [\\"'`*\]]{{0,4}}+
    (?: (?P<assigned>
            (?: [ ]?:[ ]?[\w&|\[\] ]{{1,24}}? )??       # a type
            [ \t]*+ (?:[!=]==?|:=|=>|=)
            (?: [ ]?\(?\s++(?=["']) )?                  # a formatter's line break
          | [ \t]*+[:：]
          | >(?=[^<>\n]{{1,200}}</) )                   # XML
      | [(,] | [ ]*+\| | \s++(?:is|was)\b:?\s*+ | (?<!pass)(?=[ ]) )
    (?:\*\*(?=[ ]))? [ \t]*+
    (?: [bru@]? (?P<quote> "{{3}} | '{{3}} | \\?["'`] )
        (?P<quoted> (?:(?!(?P=quote))(?:\\.|[^\\\n])){{1,500}}+ ) (?P=quote)
      | (?P<bare>[^\s"'`<]{{1,500}}+) (?P<ends_line>[ \t]*(?:$|\#|</))? )
    """,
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
    r"|(?:your|enter)[ _-][a-z _-]*",
    re.IGNORECASE,
)
_EXPRESSION = re.compile(
    r"[(\[{!&*$@-]{0,2}(?:[A-Za-z_][\w.:>-]*[(\[].*|[A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]\w*)+)"
)
_TYPE_OR_CONSTANT = re.compile(
    r"s?tring|secretstr|bytes|text|bool(?:ean)?|none|null|undefined|true|false|required|optional",
    re.IGNORECASE,
)


def secrets_in(text: str, cache_dir: Path) -> set[str]:
    """It errs towards finding one, since a mask is taken off again and a leak is for good."""
    text = _OTHER_SPACE.sub(" ", text)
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
        value = match["quoted"] or re.split(r"[;&,]\w+=", match["bare"])[0].rstrip(".,;:)")
        if match["bare"] and _EXPRESSION.fullmatch(value):
            continue
        if _is_secret(value, match):
            yield value
        elif _sets_password(match) and _is_all_of_a_setting(value, match):
            plain_words[value] += 1
    if plain_words:
        # `password = word` sets a password if nothing else speaks of that word, else a variable.
        uses = Counter(re.findall(r"\w+", text))
        for word, count in plain_words.items():
            if uses[word] <= count and not _TYPE_OR_CONSTANT.fullmatch(word):
                yield word


def _sets_password(match: re.Match[str]) -> bool:
    return bool(match["password"] and match["assigned"] and not match["qualifier"])


def _is_all_of_a_setting(value: str, match: re.Match[str]) -> bool:
    """It ends its line, or its field of a query or connection string."""
    rest = match["bare"][len(value) :]
    return bool(re.match(r"[;&]\w+=", rest)) if rest else match["ends_line"] is not None


def _is_secret(value: str, match: re.Match[str]) -> bool:
    """The less that its name says, the more the value must look the part."""
    if _sets_password(match):
        return bool(match["quoted"] or re.search(r"\d|.[!@#$%^&*]", value))
    if " " in value:
        return False
    is_mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    if match["any_key"] or match["qualifier"]:
        shortest = _SHORT_PASSWORD if match["password"] else _LONG_TOKEN
        return (
            bool(match["assigned"]) and is_mixed and len(value) >= shortest and "://" not in value
        )
    if match["password"]:
        is_quantity = re.fullmatch(r"\d+-?[a-z]+", value)
        return is_mixed and len(value) >= _SHORT_PASSWORD and not is_quantity
    if is_mixed:
        return len(value) >= _SHORT_TOKEN
    is_literal = match["quoted"] or _has_random_case(value)
    return bool(match["assigned"] and is_literal and len(value) >= _LONG_TOKEN)


def _has_random_case(word: str) -> bool:
    return min(sum(map(str.isupper, word)), sum(map(str.islower, word))) >= 6
