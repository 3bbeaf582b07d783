"""Reads a clause as a run of terms: its words, facts and logic, each in a comparable form."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from thoughtls.strategies.language import language_of
from thoughtls.strategies.merge import lexicon
from thoughtls.strategies.merge.values import VALUE, read_value

SOFT = ("word", "light")
LOGIC = ("condition", "limit")
DIMENSIONS = ("date", "number", *lexicon.UNITS)
"""The kinds of value. The other facts are name, quotation, party, code, link and reference."""

_TOKEN = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<link>(?<=\])\([^()\s]*(?:\([^()\s]*\))?(?: \"[^\"]*\")?\)|(?<=\])\[[^\]\[]+\]"
    r"|\[\^[^\]]+\]|\b(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]*]"
    r"|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<ignored></?(?:span|br|b|i|u|em|strong|mark)\b[^<>]*>|\be\.g\.,?|\bi\.e\.,?)"
    r"|(?P<reference>§|(?<!\w)\((?:[a-z1-9]|[ivx]+)\))"
    r"|(?P<path>(?<![^\s(])(?:--?|[~.]*/|\.)[a-z][\w/-]*|\b[a-z]\w*(?:[._][^\W_]+)+|\b[a-z]+\d\w*)"
    rf"|{VALUE}"
    r"|(?P<word>[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u9fff]+(?:'t|[+#]+)?)"
    r"|(?P<stop>[,;:()—–]| - |\.(?= ))|(?P<bracket>[\[\]\"])|~~|[^\w\s.!'*_/\\-]",
    re.IGNORECASE | re.DOTALL,
)
_TYPOGRAPHY = str.maketrans("“”„‘’‑", '"""\'\'-')
_SUFFIX = re.compile(r"(?:(?<=\w{3})(?:ing|ed|ly|ment)|(?<=\w\w[st])ion|(?<=\w\w[^su])s)$")
_ACTS = re.compile(r"'s |(?: (?:shall|must|may|will|should|can|is|has|\w+[^s\W]s)\b)")
_NO_COUNT = re.compile(r" (?:way|another|such|can|may)\b")
_FILLERS = {"your", "insert", "name", "specific"}
"""What a placeholder such as "[Your Company Name]" says beside the thing it stands for."""
_COMPARISONS = {
    "over": "more than",
    "above": "more than",
    "under": "less than",
    "below": "less than",
}
_JOINTS = {"and", "or", "but", "nor", "including"}


@dataclass
class Term:
    kind: str
    key: str
    text: str
    in_brackets: bool = False
    segment: int = 0
    """Counts the phrases of a sentence, which punctuation and conjunctions divide."""
    joint: str = ""
    """What opens its phrase: "and", "or", "including", "," and the like."""
    negated: bool = False
    force: str = ""
    """Empty for a statement or an obligation, else "may", "should" or "need not"."""
    in_subject: bool = False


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

    @cached_property
    def subject_matter(self) -> frozenset[str]:
        return frozenset(t.key for t in self.content if t.kind not in (*DIMENSIONS, *LOGIC))


def read(text: str, english: bool = True) -> Reading:
    """Each term carries the negation and the force of the words before it, within their reach."""
    reading = Reading(english=english)
    segment, joint, negated, force = 0, "", False, ""
    has_verb = False
    for term in _phrases(list(_tokens(text))) if english else _tokens(text):
        word = term.text.lower()
        if term.kind in ("stop", "condition") or word in _JOINTS:
            follows_comma = joint == "," and not _in_segment(reading, segment)
            if word in (";", ".", "but") or term.kind == "condition" or follows_comma:
                negated &= word in ("or", "nor", "including", "(")
            force = "" if word in (";", ".") else force
            segment, joint = segment + 1, word
        if term.kind == "operator":
            if term.key != "not":
                for earlier in () if has_verb else reading.terms:
                    earlier.in_subject = True
                # The negation in "Neither party may" reaches past the verb.
                negated = term.key == "must not" or (negated and not has_verb)
                force = "" if term.key.startswith("must") or negated else term.key
                has_verb = True
            if term.key in ("not", "must not"):
                negated = True
                reading.negations.append(segment)
        elif term.kind != "stop" and word not in _JOINTS:
            term.segment, term.joint, term.negated, term.force = segment, joint, negated, force
            reading.terms.append(term)
    return reading


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in spacing, emphasis, typography or a last full stop."""
    pieces = re.split(r"(`[^`]*`|\b\w{1,12}://\S+|\]\([^()]*\))", _plain(text))
    pieces[::2] = [
        re.sub(r"(?<!\w)[*_]{1,3}(?=[^\W_]|\")|(?<=[^\s_*])[*_]{1,3}(?![\w*])", "", piece).lower()
        for piece in pieces[::2]
    ]
    return "".join(pieces).removesuffix(".")


def is_english(text: str) -> bool:
    """Stricter than `language_of`, which takes a language that it does not know for another."""
    words = re.findall(r"[^\W\d_]+", text[:4000].lower())
    distinctive, small = (
        sum(word in known for word in words) / max(1, len(words))
        for known in (lexicon.ENGLISH, lexicon.LIGHT)
    )
    return distinctive >= 0.05 or (small >= 0.12 and language_of(text) in (None, "English"))


def is_foreign(clause: str) -> bool:
    """Whether a clause of an English document is in another language."""
    return language_of(clause.replace("non-", "")) not in (None, "English") and not (
        set(re.findall(r"\w+", clause.lower())) & (lexicon.ENGLISH | lexicon.LIGHT)
    )


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    word = re.sub(r"(?<=\w\w)(?:ies|ied)$", "y", word.lower())
    word = {"used": "use", "using": "use"}.get(word, word)
    for _ in range(2):
        word = _SUFFIX.sub("", word)
    return re.sub(r"(?<=\w\w[^e])e$|(?<=\w([^aeious]))\1$", "", word)


def key_of(phrase: str) -> str:
    words = tuple(phrase.lower().split())
    return (_meaning(words) or ("", " ".join(map(stem, words))))[1]


def _in_segment(reading: Reading, segment: int) -> bool:
    return bool(reading.terms) and reading.terms[-1].segment == segment


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).translate(_TYPOGRAPHY)


def _tokens(text: str) -> Iterator[Term]:
    text = _plain(text).replace(" & ", " and ")
    shouting = sum(map(str.isupper, text)) > sum(map(str.islower, text))
    depth, quoted, first = 0, False, True
    for match in _TOKEN.finditer(text):
        token, word = match[0], match[0].lower()
        if match["bracket"]:
            depth = max(0, depth + {"[": 1, "]": -1}.get(token, 0))
            quoted ^= token == '"'
        elif match["stop"]:
            first = first or token in ".:"
            if not depth:
                yield Term("stop", token, token)
        elif word == "post" and text.startswith("-", match.end()):
            yield Term("word", "after", "after")
        elif word.endswith("n't"):
            verb = {"won't": "will", "can't": "can", "shan't": "shall"}.get(word, word[:-3])
            yield from (Term("light", stem(verb), verb), Term("word", "not", "not"))
        elif word == "one" and _NO_COUNT.match(text, match.end()):
            yield Term("light", word, token)
        elif match["word"]:
            is_capital = token[0].isupper() and not shouting
            acts = first and word[-1] != "s" and _ACTS.match(text, match.end())
            if is_capital and len(token) == 1 and not first:
                yield Term("name", f"{word}.", f"{token}.", depth > 0)  # "Annex A" is no article.
            elif word in lexicon.LIGHT:
                yield Term("light", stem(word), token)
            elif not (depth and word in _FILLERS):
                is_name = is_capital and (acts or not first)
                kind = "name" if is_name else "word"
                if quoted and not (is_capital and text[: match.start()].count("(") > 0):
                    kind = "quotation"
                yield Term(kind, stem(word), token, depth > 0)
            first = False
        elif match["date"] or match["amount"]:
            yield Term(*read_value(match), token)
            first = False
        elif not match["ignored"]:
            kind = "link" if match["link"] else "reference" if match["reference"] else "code"
            yield Term(kind, f"`{match['code'] or token}`", token)
            first = False


def _phrases(tokens: list[Term]) -> Iterator[Term]:
    """Replaces each known phrase by its meaning, the longest first."""
    words = [token.text.lower() for token in tokens]
    at = 0
    while at < len(tokens):
        token, before, following = tokens[at], words[at - 1] if at else "", words[at + 1 : at + 2]
        length = 1
        for size in range(min(_LONGEST.get(token.key, 0), len(tokens) - at), 0, -1):
            if known := _meaning(tuple(words[at : at + size])):
                is_month = token.text == "May" and at
                kind = token.kind if known[0] == "word" and token.kind != "light" else known[0]
                text = " ".join(each.text for each in tokens[at : at + size])
                token = Term("name" if is_month else kind, known[1], text, token.in_brackets)
                length = size
                break
        before_value = bool(following) and tokens[at + 1].kind in DIMENSIONS
        if before_value and words[at] in _COMPARISONS:
            token = Term("limit", _COMPARISONS[words[at]], token.text)
        elif words[at] in lexicon.SELF and before in ("this", "the", "of") and length == 1:
            token = Term("light", "agreement", token.text)
        elif words[at] == "provided" and before in (",", ";") and following != ["by"]:
            token = Term("condition", "if", token.text)
        elif words[at] == "non" and following and length == 1:
            token, length = Term("word", f"non{key_of(following[0])}", f"non-{following[0]}"), 2
        yield token
        at += length


def _meaning(words: tuple[str, ...]) -> tuple[str, str] | None:
    """Logic must match to the letter, or "note" would pass for "not"."""
    return _LOGIC_PHRASES.get(words) or _STEMMED_PHRASES.get(tuple(map(stem, words)))


_LOGIC_PHRASES = {
    tuple(phrase.split()): (kind, row[0])
    for kind, rows in (
        ("operator", lexicon.OPERATORS),
        ("condition", lexicon.CONDITIONS),
        ("limit", lexicon.LIMITS),
        ("light", lexicon.LIGHT_PHRASES),
    )
    for row in rows
    for phrase in row
}
_STEMMED_PHRASES = {
    tuple(map(stem, phrase.split())): (kind, " ".join(map(stem, row[0].split())))
    for kind, rows in (("word", lexicon.SYNONYMS), ("party", lexicon.ROLES + lexicon.PARTIES))
    for row in rows
    for phrase in row
}
_LONGEST = {
    phrase[0]: len(phrase)
    for phrase in sorted(
        [*(tuple(map(stem, p)) for p in _LOGIC_PHRASES), *_STEMMED_PHRASES], key=len
    )
}
