"""Takes an email thread apart into what each person wrote."""

import re
from dataclasses import dataclass
from email import message_from_string, policy

_HEADER = re.compile(
    r"(?i)\**(?:(?P<sender>from|von|de)|to|an|à|para|b?cc|date|datum|fecha|sent|gesendet|envoyé"
    r"|enviado|subject|betreff|objet|asunto|reply-to) ?:\** +(?P<value>.*)"
)
_QUOTES = re.compile(
    r"(?:On|Am|Le|El) .*\d(?: ?[AP]M)?,? (?:schrieb (?P<before>.+)"
    r"|(?P<after>\D.*?) (?:wrote|a écrit|escribió)) ?:"
)
_SEPARATOR = re.compile(r"[-_]{3,}[\w ]*[-_]{3,}")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ii]ch|[Mm]ein\w*|[Jj]e|[Jj](?=['’])|[Yy]o)\b")
_LONGEST_GREETING = 4
_SIGNATURE_LINES = 8


@dataclass(frozen=True)
class Message:
    sender: str
    body: str

    def attributed(self, sentence: str) -> str:
        """Says who "I" is, which the sentence no longer shows once it stands in a draft."""
        is_personal = self.sender and _FIRST_PERSON.search(sentence)
        return f"{self.sender}: {sentence}" if is_personal else sentence


def messages_in(text: str) -> list[Message]:
    """Oldest first, as a reply stands above what it quotes. Empty if the text is no email."""
    lines = [re.sub(r"^(?:> ?)+", "", line).rstrip() for line in _decoded(text).split("\n")]
    headers = [_HEADER.fullmatch(line) for line in lines]
    messages: list[tuple[str, list[str]]] = [("", [])]
    for number, (line, header) in enumerate(zip(lines, headers, strict=True)):
        if header and sum(map(bool, headers[max(0, number - 2) : number + 3])) > 2:
            if header["sender"]:
                messages.append((header["value"], []))
        elif len(line) < 300 and (quotes := _QUOTES.fullmatch(line)):
            messages.append((quotes["before"] or quotes["after"], []))
        elif not _SEPARATOR.fullmatch(line):
            messages[-1][1].append(line)
    if len(messages) == 1:
        return []
    names = [re.sub(r'[<\[].*|"', "", sender).strip() for sender, _ in messages]
    return [
        Message(name, _without_courtesies(body, name))
        for name, (_, body) in reversed(list(zip(names, messages, strict=True)))
    ]


def _decoded(text: str) -> str:
    """A message as a mail program saves it has its text in encoded parts."""
    if not re.search(r"(?im)^MIME-Version:", text.partition("\n\n")[0]):
        return text
    message = message_from_string(text, policy=policy.default)
    if not (body := message.get_body(("plain",))):
        return text
    is_encoded = body["Content-Transfer-Encoding"] in ("base64", "quoted-printable")
    try:
        content = body.get_content() if is_encoded else body.get_payload()
    except LookupError:
        return text
    return f"From: {message['From']}\nTo: -\nSubject: -\n\n{content}".replace("\r\n", "\n")


def _without_courtesies(lines: list[str], sender: str) -> str:
    def is_greeting(line: str) -> bool:
        return line.endswith(",") and len(line.split()) <= _LONGEST_GREETING

    lines = "\n".join(lines).strip().split("\n")
    lines = lines[is_greeting(lines[0]) :]
    for number in range(max(0, len(lines) - _SIGNATURE_LINES), len(lines)):
        line = lines[number].strip()
        is_closing = (
            line == "--" or is_greeting(line) or (line and line in (sender, *sender.split()))
        )
        if is_closing and not any(each.endswith((".", "?", "!")) for each in lines[number:]):
            return "\n".join(lines[:number])
    return "\n".join(lines)
