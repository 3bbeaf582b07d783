"""Scores a merged text against a key of provisions, conflicts and repeats."""

import json
from collections import Counter

from thoughtls.strategies.tools import Source


def load_set(folder):
    """The documents of a set, and its key if it has one."""
    files = sorted((folder / "documents").iterdir())
    key = folder / "key.json"
    sources = [Source(file.name, file.read_text("utf-8")) for file in files]
    return sources, json.loads(key.read_text("utf-8")) if key.exists() else None


def concatenate(sources):
    return "\n\n".join(source.text for source in sources)


def score(key, sources, text, flags=()):
    """Counts, which add up across sets. Each flag is the text of one reported conflict."""
    text, whole = _normal(text), _normal(concatenate(sources))
    flags = [_normal(flag) for flag in flags]
    conflicts = [[_normal(value) for value in each["values"]] for each in key["conflicts"]]

    def holds(flag, values):
        return sum(value in flag for value in values) >= 2

    def surplus(within):
        found = (sum(within.count(_normal(each)) for each in group) for group in key["repeats"])
        return sum(max(0, count - 1) for count in found)

    return Counter(
        provisions=len(key["must_keep"]),
        kept=sum(_normal(each) in text for each in key["must_keep"]),
        conflicts=len(conflicts),
        whole=sum(all(value in text for value in values) for values in conflicts),
        flagged=sum(any(holds(flag, values) for flag in flags) for values in conflicts),
        flags=len(flags),
        listed=sum(any(holds(flag, values) for values in conflicts) for flag in flags),
        repeats=surplus(whole),
        folded=surplus(whole) - surplus(text),
    )


def _normal(text):
    return " ".join(text.lower().split())
