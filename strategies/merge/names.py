"""Gives each defined party one name, and each link and footnote a label of its own."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from thoughtls.strategies.merge.document import Clause, Document
from thoughtls.strategies.merge.lexicon import ROLES, SELF

_DEFINED = re.compile(
    r"(?P<entity>(?:\[[^\[\]]{1,60}\]|(?:[A-Z][\w&.-]*,? ){0,5}[A-Z][\w&.-]*) )?"
    r"\((?:the |hereinafter |hereinafter the )?"
    r"[*_]*[\"“][*_]*(?P<name>[A-Z][\w -]{1,40}?)[*_]*[\"”]"
)
_ROLE = {name: row[0] for row in ROLES for name in row}
_LITERAL = re.compile(r"(`{1,3}[^`]*`{1,3}|\b\w{1,12}://\S+|\]\([^()]*\))")


def unify_parties(documents: Sequence[Document]) -> dict[str, str]:
    """Renames in the clauses' wording, and returns each name that gave way with its successor."""
    defined = {document: _defined_names(document) for document in documents}
    meanings: dict[str, list[str]] = {}
    for names in defined.values():
        for name, meaning in names.items():
            meanings.setdefault(meaning, []).append(name)
    renamed = {}
    for synonyms in meanings.values():
        names = dict.fromkeys(synonyms, "")
        if len(names) < 2:
            continue
        uses = Counter({name: sum(each.text.count(name) for each in documents) for name in names})
        chosen = uses.most_common(1)[0][0]
        for document, own in defined.items():
            # A source that uses two of the names may mean two parties by them.
            found = [name for name in names if re.search(rf"\b{re.escape(name)}\b", document.text)]
            if len(found) == 1 and found[0] != chosen and own.get(found[0]) in meanings:
                renamed[found[0]] = chosen
                _rename(document, found[0], chosen)
    return renamed


def separate_labels(documents: Sequence[Document]) -> None:
    """Where two sources give one label different targets, the later source gets a new label."""
    targets: dict[str, str] = {}
    taken = {_label(clause)[0] for document in documents for clause in document.definitions}
    for document in documents:
        new: dict[str, str] = {}
        for label, target in dict(map(_label, reversed(document.definitions))).items():
            if targets.setdefault(label, target) != target:
                names = (f"{label}-{number}" for number in count(2))
                new[label] = next(
                    n for n in names if targets.get(n, n in taken or target) == target
                )
                targets[new[label]] = target
        if new:
            _relabel(document, new)


def _defined_names(document: Document) -> dict[str, str]:
    """Each name that the source defines, with what it stands for."""
    names = {}
    for clause in document.clauses():
        for match in _DEFINED.finditer(clause.text) if "(" in clause.text else ():
            name = match["name"]
            meaning = _ROLE.get(name) or ("self" if name.lower() in SELF else match["entity"])
            if meaning:
                names[name] = meaning
    return names


def _rename(document: Document, old: str, new: str) -> None:
    def replace(match: re.Match[str]) -> str:
        in_longer_name = match["before"] and match["before"] not in ("The ", "This ", "Each ")
        return match[0] if in_longer_name and match.start() else (match["before"] or "") + new

    pattern = re.compile(rf"(?P<before>\b[A-Z]\w+ )?\b{re.escape(old)}\b")
    for part in document.parts:
        for clause in part.all_clauses():
            if clause.block.form != "verbatim" and old in clause.wording:
                clause.wording = outside_literals(clause.wording, partial(pattern.sub, replace))


def _relabel(document: Document, new: dict[str, str]) -> None:
    def replace(match: re.Match[str]) -> str:
        label = new.get(" ".join((match["label"] or match["text"]).lower().split()))
        if not label:
            return match[0]
        return f"[{label}]" if label[0] == "^" else f"[{match['text']}][{label}]"

    definitions = set(document.definitions)
    use = re.compile(r"\[(?P<text>[^\[\]]+)\](?:\[(?P<label>[^\[\]^]*)\]|(?!\())")
    for clause in document.clauses():
        head, text = "", clause.wording
        if clause in definitions:
            label, text = _label(clause)
            head = f"[{new.get(label, label)}]: "
        if clause is not document.front_matter and not text.startswith(("```", "~~~")):
            pieces = re.split(r"(`[^`\[\]]*\[[^`]*`(?!\]))", text)
            pieces[::2] = [use.sub(replace, piece) for piece in pieces[::2]]
            clause.wording = head + "".join(pieces)


def outside_literals(text: str, change: Callable[[str], str]) -> str:
    """Applies a change to prose, and not to code or links."""
    pieces = _LITERAL.split(text)
    pieces[::2] = map(change, pieces[::2])
    return "".join(pieces)


def _label(definition: Clause) -> tuple[str, str]:
    label, target = definition.text[1:].split("]:", 1)
    return " ".join(label.lower().split()), target.strip()
