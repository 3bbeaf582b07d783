"""Reads a clause as a run of terms: its words, facts and logic, each in a comparable form."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from thoughtls.strategies.merge import lexicon
from thoughtls.strategies.merge.values import VALUE, read_value

SOFT = ("word", "light")
LOGIC = ("condition", "limit")
DIMENSIONS = ("date", "number", *lexicon.UNITS)
"""The kinds of value. The other kinds of fact are name, party, code, link and reference."""

_TOKEN = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<link>(?<=\])\([^()\s]*(?:\([^()\s]*\))?(?: \"[^\"]*\")?\)|(?<=\])\[[^\]\[]+\]|\[\^[^\]]+\]"
    r"|\b(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]*]|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<tag></?(?:span|br|b|i|u|em|strong|mark)\b[^<>]*>)"
    r"|(?P<example>\be\.g\.,?|\bi\.e\.,?)"
    r"|(?P<reference>\((?:[a-z]|[ivx]+)\))"
    r"|(?P<path>(?<![\w-])--?[a-z][\w-]*|\b(?!and/or)[a-z]\w*(?:[._]\w+)+|\b[a-z]+\d[\w.]*\b)"
    rf"|{VALUE}"
    r"|(?P<word>[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+(?:'t|[+#]+)?)"
    r"|(?P<stop>[,;:()—–]| - |\.(?= ))|(?P<bracket>[\[\]\"])|(?P<symbol>[^\w\s.!'*_/\\-])",
    re.IGNORECASE | re.DOTALL,
)
_TYPOGRAPHY = str.maketrans("“”„‘’‑", '"""\'\'-')
_SUFFIX = re.compile(r"(?:(?<=\w{3})(?:ing|ed|ly|ment)|(?<=\w\w[st])ion|(?<=\w\w[^su])s)$")
_FILLERS = {"your", "insert", "name", "specific"}
_OPENERS = {"and", "or", "but", "nor", "including"}


@dataclass
class Term:
    kind: str
    key: str
    text: str
    segment: int = 0
    """Counts the phrases of a sentence, which punctuation and conjunctions divide."""
    joint: str = ""
    """What opens its phrase: "and", "or", "including", "," and the like."""
    negated: bool = False
    force: str = ""
    """Empty for a statement or an obligation, else "may", "should" or "need not"."""
    in_subject: bool = False
    in_brackets: bool = False


@dataclass
class Reading:
    terms: list[Term] = field(default_factory=list)
    negations: list[int] = field(default_factory=list)
    """The segment of each."""
    english: bool = True

    @cached_property
    def content(self) -> list[Term]:
        return [term for term in self.terms if term.kind != "light"]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.content)


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in spacing, emphasis, typography or a last full stop."""
    pieces = re.split(r"(`[^`]*`|\S*://\S+|\]\([^()]*\))", _plain(text))
    pieces[::2] = [
        re.sub(r"(?<!\w)[*_]{1,3}(?=\w|\")|(?<=\S)[*_]{1,3}(?!\w)", "", piece).lower()
        for piece in pieces[::2]
    ]
    return "".join(pieces).removesuffix(".")


def is_english(text: str, by_default: bool = False) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"`[^`]*`|\S*://\S+", "", text).lower())
    foreign = sum(word in lexicon.FOREIGN or not word.isascii() for word in words)
    english = sum(word in lexicon.ENGLISH for word in words)
    return english > 2 * foreign if english or foreign else by_default


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    word = re.sub(r"(?<=\w\w)(?:ies|ied)$", "y", word.lower())
    word = {"used": "use", "using": "use"}.get(word, word)
    for _ in range(2):
        word = _SUFFIX.sub("", word)
    return re.sub(r"(?<=\w\w[^e])e$|(?<=\w([^aeious]))\1$", "", word)


def key_of(phrase: str) -> str:
    stems = tuple(map(stem, phrase.split()))
    return _PHRASES.get(stems, ("", " ".join(stems)))[1]


def read(text: str, english: bool = True) -> Reading:
    reading = Reading(english=english)
    segment, joint, negated, force = 0, "", False, ""
    subject_negated = seen_operator = False
    for term in _phrases(list(_tokens(text))) if english else _tokens(text):
        opens = term.kind == "stop" or term.text.lower() in _OPENERS or term.kind == "condition"
        if opens:
            after_comma = (
                joint == "," and reading.terms[-1:] and reading.terms[-1].segment < segment
            )
            segment, joint = segment + 1, term.text.lower()
            if (
                joint in (";", ".", "but")
                or term.kind == "condition"
                or (after_comma and joint == "and")
            ):
                negated = subject_negated = False
            if joint in (";", "."):
                force = ""
        if term.kind == "operator":
            if term.key == "not":
                negated, subject_negated = True, not seen_operator and _at_start(reading)
            else:
                if not seen_operator:
                    for earlier in reading.terms:
                        earlier.in_subject = True
                negated = term.key == "must not" or (subject_negated and not seen_operator)
                force = "" if term.key.startswith("must") or negated else term.key
                seen_operator = True
            reading.negations += [segment] * (term.key in ("not", "must not"))
        elif term.kind != "stop" and term.text.lower() not in _OPENERS:
            term.segment, term.joint, term.negated, term.force = segment, joint, negated, force
            reading.terms.append(term)
    return reading


def _at_start(reading: Reading) -> bool:
    """Whether a negation here is part of the subject, as in "Neither party may"."""
    return not reading.terms or reading.terms[-1].joint in ("", ",")


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).translate(_TYPOGRAPHY)


def _tokens(text: str) -> Iterator[Term]:
    text = _plain(text)
    shouting = sum(map(str.isupper, text)) > sum(map(str.islower, text))
    depth, quoted, first = 0, False, True
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match["bracket"]:
            depth = max(0, depth + {"[": 1, "]": -1}.get(token, 0))
            quoted ^= token == '"'
        elif match["word"]:
            word = token.lower()
            if word.endswith("n't"):
                verb = {"won't": "will", "can't": "can", "shan't": "shall"}.get(word, word[:-3])
                yield from (Term("light", stem(verb), verb), Term("word", "not", "not"))
            elif not (depth and word in _FILLERS):
                capital = token[0].isupper() and not shouting and len(token) > 1
                is_name = (capital and (not first or _starts_with_name(text, match))) or quoted
                kind = "light" if word in lexicon.LIGHT else "name" if is_name else "word"
                if token.isupper() and len(token) == 1 and not first and not shouting:
                    kind, word = "name", f"{word}."
                yield Term(kind, stem(word), token, in_brackets=depth > 0)
            first = False
        elif match["stop"]:
            first = first or token in ".:"
            if not depth:
                yield Term("stop", token, token)
        elif match["date"] or match["amount"]:
            yield Term(*read_value(match), token)
            first = False
        elif token == "&":
            yield Term("light", "and", "and")
        elif not (match["tag"] or match["example"]):
            kind = "link" if match["link"] else "reference" if match["reference"] else "code"
            yield Term(kind, f"`{match['code'] or token}`", token)
            first = False


def _starts_with_name(text: str, first_word: re.Match[str]) -> bool:
    """Whether a sentence's first word acts: "Alice must", "Acme's", "Bob pays"."""
    acts = r"'s |(?: (?:shall|must|may|will|should|can|is|has|\w+[^s\W]s)\b)"
    return bool(re.compile(acts).match(text, first_word.end())) and first_word[0][-1] != "s"


def _phrases(tokens: list[Term]) -> Iterator[Term]:
    """Replaces each known phrase by its meaning, the longest first."""
    at = 0
    while at < len(tokens):
        token = tokens[at]
        for length in range(min(_LONGEST.get(token.key, 0), len(tokens) - at), 0, -1):
            run = tokens[at : at + length]
            if known := _PHRASES.get(tuple(each.key for each in run)):
                kind = token.kind if known[0] == "word" and token.kind == "name" else known[0]
                text = " ".join(each.text for each in run)
                if text == "May" and at:
                    kind = "name"
                token = Term(kind, known[1], text, in_brackets=token.in_brackets)
                at += length - 1
                break
        before = tokens[at - 1].text.lower() if at else ""
        following = tokens[at + 1].text.lower() if at + 1 < len(tokens) else ""
        if token.text.lower() in lexicon.SELF and before in ("this", "the"):
            token = Term("light", "agreement", token.text)
        elif token.text.lower() == "provided" and before in (",", ";") and following != "by":
            token = Term("condition", "if", token.text)
        elif token.key == "non" and following.isalpha():
            at += 1
            token = Term("word", f"non{key_of(following)}", f"non-{following}")
        yield token
        at += 1


def _known_phrases() -> dict[tuple[str, ...], tuple[str, str]]:
    operators = [[key, *phrases.split(",")] for key, phrases in lexicon.OPERATORS.items()]
    tables = {
        "word": lexicon.SYNONYMS,
        "party": lexicon.ROLES + lexicon.PARTIES,
        "limit": lexicon.LIMITS,
        "condition": lexicon.CONDITIONS,
        "operator": operators,
    }
    return {
        tuple(map(stem, phrase.split())): (kind, stem(row[0]) if kind == "word" else row[0].lower())
        for kind, rows in tables.items()
        for row in rows
        for phrase in row
    }


_PHRASES = _known_phrases()
_LONGEST = {phrase[0]: len(phrase) for phrase in sorted(_PHRASES, key=len)}
