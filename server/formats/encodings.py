"""Text as Windows saves it: UTF-16, and Windows-1252 where no other code page is as likely."""

import codecs
import re
from contextlib import suppress

from charset_normalizer import from_bytes

from thoughtls.server.formats import Extracted
from thoughtls.strategies.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CODE_PAGES = [*(f"cp{number}" for number in range(1250, 1258)), "cp932", "gbk"]
_SHARED_LETTERS = "áâäçéëíîóôöúüßµªº"
"""Those that Central European code pages have in the same place, and those that are signs."""
_WESTERN_ALPHABETS = ("àæèêïùûÿœ", "àèìòù", "àãêõ", "àèïñò", "åæø")
"""The other letters of French, Italian, Portuguese, Spanish and Catalan, and Scandinavia."""


def read(data: bytes, name: str) -> Extracted:
    """For what is not UTF-8. Line ends stay as they are."""
    if marked := next((codec for mark, codec in _MARKS.items() if data.startswith(mark)), None):
        with suppress(UnicodeDecodeError):
            return Extracted(data.decode(marked))
    elif _is_windows_1252(data):
        return Extracted(data.decode("cp1252"), [f"{name} was read as Windows-1252."])
    raise InputError(f"{name} is not UTF-8 text, and its encoding is unclear. Save it as UTF-8.")


def _is_windows_1252(data: bytes) -> bool:
    # Some of it is UTF-8, which would turn into nonsense.
    if b"\0" in data or re.search(rb"[\xc2-\xc5][\x80-\xbf]|[\xe2\xef][\x80-\xbf]{2}", data):
        return False
    matches = from_bytes(data, cp_isolation=_CODE_PAGES, preemptive_behaviour=False)
    if not any("cp1252" in match.could_be_from_charset for match in matches):
        return False
    # The library scores Latin code pages alike, though Czech “ř” would come out as “ø”.
    text = data.decode("cp1252").lower()
    letters = {each for each in set(text) if each.isalpha() and not each.isascii()}
    has_sign_in_word = re.search(r"[a-z][£¥³¹¼¾¿][a-z]", text)
    return not has_sign_in_word and any(
        letters <= set(_SHARED_LETTERS + alphabet) for alphabet in _WESTERN_ALPHABETS
    )
