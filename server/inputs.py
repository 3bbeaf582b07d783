"""A user's file or buffer, checked and in the one form that strategies read."""

import re
import sys
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from thoughtls.server.formats import Comment, Extracted
from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError

if TYPE_CHECKING:
    from thoughtls.strategies.model import Image
    from thoughtls.strategies.tools import Source

_STANDARD_INPUT = "standard input"
_FORMATS = {
    ".docx": "word",
    ".htm": "html",
    ".html": "html",
    ".pdf": "pdf",
}
"""The module in `formats` that reads each suffix."""
_CONVERSIONS = {
    ".pdf": "pdftotext -layout FILE",
    **dict.fromkeys((".docx", ".odt", ".rtf", ".epub"), "pandoc FILE -t gfm -o FILE.md"),
    ".doc": "soffice --headless --convert-to txt FILE",
}
_IMAGE_SIGNATURES = {
    rb"\x89PNG": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}
"""Providers refuse a type that the bytes belie, and a file's suffix often does."""


@dataclass(frozen=True)
class Input:
    name: str
    path: Path
    """Where it is, or would be if saved. Decides which project's settings apply."""
    text: str
    language: str = ""
    uri: str = ""
    notes: tuple[str, ...] = ()
    """What the user should know of how the text was extracted."""
    comments: tuple[Comment, ...] = ()

    def source(self) -> "Source":
        # Not at the top, since `--help` imports this file.
        from thoughtls.strategies.tools import Source

        if "\0" in self.text or self.text.startswith(("%PDF-", "{\\rtf")):
            raise _not_text(self.name, "is not a text file")
        if len(self.text) > limits.FILE_BYTES:
            raise _too_large(self.name, limits.FILE_BYTES)
        return Source(self.name, self.text)


@dataclass(frozen=True, kw_only=True)
class Picture(Input):
    """An input with no text, so that the rules for private files hold for it too."""

    image: "Image"


def normalised(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_end_of(raw: str) -> str:
    found = re.search(r"\r\n|\r|\n", raw)
    return found[0] if found else "\n"


def is_html(name: str) -> bool:
    return _FORMATS.get(Path(name).suffix.lower()) == "html"


def read_document(name: str, keep_html: bool = False) -> Input:
    """For a file that is only read, so that its text may come from another format or encoding."""
    module = _FORMATS.get(Path(name).suffix.lower())
    if keep_html and is_html(name):
        module = None
    path, name = _located(name)
    is_mostly_text = module in (None, "html")
    data = _bytes_of(path, name, limits.FILE_BYTES if is_mostly_text else limits.DOCUMENT_BYTES)
    if not module:
        with suppress(UnicodeDecodeError):
            return Input(name, path, normalised(data.decode()))
        if path.suffix.lower() in _CONVERSIONS:
            raise _not_text(name, "is not a text file")
    reader = import_module(f"thoughtls.server.formats.{module or 'encodings'}")
    extracted: Extracted = reader.read(data, name)
    text = normalised(extracted.text)
    return Input(name, path, text, notes=tuple(extracted.notes), comments=extracted.comments)


def read_file(name: str) -> Input:
    """For a file that may be written back, which only UTF-8 text can be without changing it."""
    path, name = _located(name)
    try:
        return Input(name, path, normalised(_bytes_of(path, name, limits.FILE_BYTES).decode()))
    except UnicodeDecodeError:
        raise _not_text(name, "is not UTF-8 text") from None


def read_picture(name: str) -> Picture:
    from thoughtls.strategies.model import Image

    path, name = _located(name)
    data = _bytes_of(path, name, limits.IMAGE_BYTES)
    for signature, media_type in _IMAGE_SIGNATURES.items():
        if re.match(signature, data):
            return Picture(name, path, "", image=Image(media_type, b64encode(data).decode()))
    raise InputError(f"{name} is not a PNG, JPEG, GIF or WebP image. Save it as one.")


def _located(name: str) -> tuple[Path, str]:
    return Path(name).absolute(), _STANDARD_INPUT if name == "-" else name


def _bytes_of(path: Path, name: str, limit: int) -> bytes:
    try:
        with sys.stdin.buffer if name == _STANDARD_INPUT else path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    if len(data) > limit:
        raise _too_large(name, limit)
    return data


def _not_text(name: str, fault: str) -> InputError:
    command = _CONVERSIONS.get(Path(name).suffix.lower())
    remedy = f"Convert it first: `{command}`." if command else "Save it as UTF-8 text."
    return InputError(f"{name} {fault}. {remedy}")


def _too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name} is over the limit of {limit // 10**6} MB. Make it smaller.")
