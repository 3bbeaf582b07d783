"""Finds private keys, however a comment, a string literal or JSON has wrapped them."""

import base64
import re
from collections.abc import Iterator

_BOUNDARY = re.compile(r"PRIVATE(?:\s{1,9}|\+|%20)KEY(?: BLOCK)? ?-{4}")
_FOOTER_START = re.compile(r"END[A-Z0-9 ]{0,30}\Z")
_REACH = 400
"""From a boundary to the key's body, past the headers of an encrypted or PGP key."""
_PUNCTUATION = r"(?:\\+[nrt]|\d+\||[^A-Za-z0-9])*+"
_NEXT_WORD = re.compile(rf"{_PUNCTUATION}([A-Za-z0-9+/]{{12,}})")
_NEXT_LINE = re.compile(r"[ \t]*(?:\n|\\n)\s*([A-Za-z0-9+/]{8,})=*(?:\n|\\n|\.\.\.|\Z)")
_LONG_WORD = re.compile(r"[A-Za-z0-9+/]{32,}")
_LEAST_CAPITALS_AND_DIGITS = 0.35
"""They are 56% of Base64, and a far smaller part of a name in camel case."""

_ENCODED_PEM = re.compile(r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{50}")
# The fixed starts of OpenSSH, PKCS #1 and PKCS #8 bodies, and PuTTY's own format.
_WITHOUT_BOUNDARY = [
    re.compile(r"b3BlbnNzaC1rZXktdjE[A-Za-z0-9+/]{40}"),
    re.compile(r"MII[A-Za-z0-9+/]{3}IBA(?:AK[BC]|DANBgkqhkiG9w0BAQEFAAS)[A-Za-z0-9+/]{28}"),
    re.compile(rf"Private-Lines: \d+{_PUNCTUATION}[A-Za-z0-9+/]{{32}}"),
]
_WEB_KEY_EXPONENT = re.compile(r"""["']d\\?["']\s*:\s*\\?["'][\w-]{40}""")


def private_keys_in(text: str) -> set[str]:
    """A part of each, enough to know it again. Code that only names a key's header has none."""
    found = {match[0] for pattern in _WITHOUT_BOUNDARY for match in pattern.finditer(text)}
    found.update(
        part for part in _ENCODED_PEM.findall(text) if b"PRIVATE" in base64.b64decode(part)
    )
    if "kty" in text:
        found.update(_WEB_KEY_EXPONENT.findall(text))
    for boundary in _BOUNDARY.finditer(text):
        found.update(_bodies_at(text, boundary))
    return found


def _bodies_at(text: str, boundary: re.Match[str]) -> Iterator[str]:
    before = text[max(0, boundary.start() - _REACH) : boundary.start()]
    if _FOOTER_START.search(before):
        inside = before.rpartition("END")[0].rstrip("- ").rpartition("----")[2]
    else:
        inside = text[boundary.end() : boundary.end() + _REACH].lstrip("-").partition("----")[0]
        if line := _NEXT_LINE.match(inside):
            yield line[1]
        if (word := _NEXT_WORD.match(inside)) and _is_base64(word[1]):
            yield word[1]
    yield from filter(_is_base64, _LONG_WORD.findall(inside))


def _is_base64(word: str) -> bool:
    return sum(not letter.islower() for letter in word) >= _LEAST_CAPITALS_AND_DIGITS * len(word)
