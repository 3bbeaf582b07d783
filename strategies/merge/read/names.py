"""Defined terms and link labels, which must mean one thing in the merged document."""

import re
from collections.abc import Iterator, Mapping

from thoughtls.strategies.merge.patchwork import Patch, Patchwork
from thoughtls.strategies.text.fences import without_code
from thoughtls.strategies.text.languages import Language
from thoughtls.strategies.text.spans import Span

_DEFINED_IN_PASSING = re.compile(r"""["“][*_]{0,2}([A-Z][\w -]{1,40}?)[.,]?[*_]{0,2}["”]""")
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]:(.*)", re.MULTILINE)
_BRACKETED = re.compile(r"`[^`\n]*`|\[([^\[\]]{1,200})\]")


def party_names(spine: str, other: str, language: Language) -> dict[str, str]:
    """The other source's names that the spine has its own name for.

    Both must define theirs, and neither may use both: a sublease has a Lessee and a Tenant.
    """
    ours, theirs = (set(_DEFINED_IN_PASSING.findall(text)) for text in (spine, other))
    renamed = {}
    for names in language.parties:
        new, old = ([name for name in names if name in defined] for defined in (ours, theirs))
        if len(new) == len(old) == 1 and not (_uses(spine, old[0]) or _uses(other, new[0])):
            renamed[old[0]] = new[0]
    return renamed


def renaming(spine: str, other: Patchwork, names: Mapping[str, str]) -> Iterator[Patch]:
    for old, new in names.items():
        with_article = len(re.findall(rf"\b[Tt]h(?:e|is)\s+{_spaced(new)}", spine))
        # "The Receiving Party" becomes "Recipient" where the spine gives that no article.
        article = r"(?:\b[Tt]he\s+)?" if 2 * with_article < _uses(spine, new) else ""
        for match in re.finditer(
            rf"{article}(?<![\w/-]){_spaced(old)}\b", without_code(other.text)
        ):
            neighbours = (
                other.text[match.end() : match.end() + 2],
                match.string[max(0, match.start() - 30) : match.start()],
            )
            is_part_of_a_name = re.fullmatch(r" [A-Z]", neighbours[0]) or re.search(
                r"\b(?!The |This |Each |If )[A-Z][\w-]+ $", neighbours[1]
            )
            if not is_part_of_a_name:
                yield other.rewrite(Span(*match.span()), new)


def separate_labels(spine: str, other: Patchwork) -> Iterator[Patch]:
    """A link or footnote label that the spine uses for something else gets a suffix."""
    text = without_code(other.text)
    ours, theirs = (
        {match[1].lower(): match[2].strip() for match in _LINK_DEFINITION.finditer(each)}
        for each in (without_code(spine), text)
    )
    clashing = {label for label in theirs if ours.get(label, theirs[label]) != theirs[label]}
    for match in _BRACKETED.finditer(text) if clashing else ():
        label, after = match[1] or "", text[match.end() : match.end() + 2]
        if label.lower() not in clashing or (after.startswith(("(", "[")) and after != "[]"):
            continue
        new = next(
            f"{label}-{n}" for n in range(2, 999) if f"{label}-{n}".lower() not in ours | theirs
        )
        is_its_own_text = not (
            label[0] == "^" or after[:1] == ":" or text.endswith("]", 0, match.start())
        )
        span = Span(match.start(), match.end() + 2 * (after == "[]"))
        yield other.rewrite(span, f"[{label}][{new}]" if is_its_own_text else f"[{new}]")


def _uses(text: str, name: str) -> int:
    """Not as the end of a longer name, such as "Non-Disclosure Agreement"."""
    return len(
        re.findall(
            rf"(?:(?:^|[^\w\s]|\b(?:[a-z]+|The|This))\s*)\b{_spaced(name)}\b", text, re.MULTILINE
        )
    )


def _spaced(name: str) -> str:
    return name.replace(" ", r"\s+")
