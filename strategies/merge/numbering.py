"""List markers: what style one is in, and the marker at another place in that style."""

import re

_LABEL = re.compile(r"\d+(?:\.\d+)*|\b(?:[ivx]+|[IVX]+|[a-zA-Z])\b")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def label_of(marker: str) -> str:
    """What a cross-reference calls it: "2.1" for "2.1.", "b" for "(b)". Empty for a bullet."""
    found = _LABEL.search(marker)
    return found[0] if found else ""


def style_of(marker: str, neighbour: str = "") -> str:
    """One of "-", "1", "1.1", "1.1.1", "a", "A", "i" and "I". A neighbour settles "(i)"."""
    label, other = label_of(marker), label_of(neighbour)
    if not label:
        return "-"
    if label[0].isdigit():
        return re.sub(r"\d+", "1", label)
    in_alphabet = len(label) == len(other) == 1 and abs(ord(label) - ord(other)) == 1
    style = "i" if label[0].lower() in "ivx" and not in_alphabet else "a"
    return style.upper() if label.isupper() else style


def renumbered(model: str, position: int, outer: str) -> str:
    """The marker at a 1-based position in a list that starts with `model`, inside `outer`."""
    style = style_of(model)
    if style == "-":
        return "-"
    if style[0] == "1":
        prefix = "." in style and (outer or label_of(model).rpartition(".")[0])
        label = f"{prefix}.{position}" if prefix else str(position)
    elif style in "iI":
        label = "x" * (position // 10) + _ROMAN_UNITS[position % 10]
    else:
        label = chr(ord("a") + (position - 1) % 26) * ((position + 25) // 26)
    return _LABEL.sub(label.upper() if style.isupper() else label, model, count=1)
