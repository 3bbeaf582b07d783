"""Stand-ins for secrets: put on in what a model reads, and taken off in what it writes."""

import re
from collections.abc import Iterable

from thoughtls.strategies.errors import ModelError

# Letters and digits alone, which no markup changes and no model has cause to escape.
_MASK = re.compile(r"MASKED[\\_ -]{0,2}(\d{1,9})[\\_ -]{0,2}SECRET", re.IGNORECASE)
_DAMAGED = re.compile(r"MASKED[\\_ -]{0,2}(?:\d|\w?SECRET)|\dSECRET")
_UNFINISHED = re.compile(
    r"(?:M|MA|MAS|MASK|MASKE|(?i:MASKED(?:[\\_ -]*\d+[\\_ -]*[SECR]{0,5})?))\Z"
)
_ADDRESS = re.compile(r"(?i)https?://(?:[^\s/?#@]*@)?(?P<host>[^\s/?#)>\"'`]*)[^\s)>\"'`]*")
_LONGEST_MASK = 26
_SHORTEST_PART = 12
_LONG_WORD = re.compile(rf"[\w+/=-]{{{_SHORTEST_PART},}}", re.ASCII)


class Masks:
    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._hidden: dict[int, str] = {}
        self._addressed: set[tuple[str, int]] = set()
        """Each host, with the secrets that the user's own text puts in its addresses."""

    def __len__(self) -> int:
        """How many values have been masked."""
        return len(self._numbers)

    def learn(self, secrets: Iterable[str]) -> None:
        self._secrets.update(secrets)

    def is_needed_in(self, text: str) -> bool:
        return bool(self._secrets_at(text))

    def put_on(self, text: str) -> str:
        # Text that happens to look like a mask is masked too, so that it comes back as it was.
        spans = [match.span() for rule in (_MASK, _DAMAGED) for match in rule.finditer(text)]
        spans += self._secrets_at(text)
        joined: list[list[int]] = []
        for start, end in sorted(spans):
            if joined and start < joined[-1][1]:
                joined[-1][1] = max(end, joined[-1][1])
            else:
                joined.append([start, end])
        pieces, position = [], 0
        for start, end in joined:
            number = self._numbers.setdefault(text[start:end], len(self._numbers) + 1)
            self._hidden[number] = text[start:end]
            pieces += [text[position:start], f"MASKED{number}SECRET"]
            position = end
        masked = "".join(pieces) + text[position:]
        self._addressed |= {key for key, _ in _in_addresses(masked)}
        return masked

    def take_off(self, reply: str) -> str:
        if self._first_leak(reply) is not None:
            raise ModelError(
                "The model put a secret into a web address, where one click would give it away. "
                "Try again, or leave the secret out."
            )
        text, is_whole = self._up_to_damage(reply)
        if not is_whole:
            raise ModelError(
                "The model garbled the mask of a secret, so its reply cannot be used. Try again, "
                "or leave the secret out."
            )
        return text

    def take_off_so_far(self, reply: str) -> str:
        """Holds back what may be the start of a mask."""
        return self._up_to_damage(without_unfinished_mask(reply[: self._first_leak(reply)]))[0]

    def _first_leak(self, reply: str) -> int | None:
        return next((at for key, at in _in_addresses(reply) if key not in self._addressed), None)

    def _up_to_damage(self, reply: str) -> tuple[str, bool]:
        pieces = _MASK.split(reply)
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                if damage := _DAMAGED.search(piece):
                    return "".join(pieces[:index]) + piece[: damage.start()], False
            elif int(piece) in self._hidden:
                pieces[index] = self._hidden[int(piece)]
            else:
                return "".join(pieces[:index]), False
        return "".join(pieces), True

    def _secrets_at(self, text: str) -> list[tuple[int, int]]:
        return [*self._whole_secrets(text), *self._parts_of_secrets(text)] if self._secrets else []

    def _whole_secrets(self, text: str) -> Iterable[tuple[int, int]]:
        for secret in self._secrets:
            # A phrase may have been wrapped or indented on its way into a message.
            if (words := secret.split()) and words[0] in text:
                pattern = r"\s+".join(map(re.escape, words))
                if secret.isalpha() and len(secret) < _SHORTEST_PART:
                    # The password "admin" is not in "administrator", but is in "\nadmin".
                    pattern = rf"(?:(?<![A-Za-z])|(?<=\\[nrt])){pattern}(?![a-z])"
                yield from (match.span() for match in re.finditer(pattern, text))

    def _parts_of_secrets(self, text: str) -> Iterable[tuple[int, int]]:
        """A selection or an excerpt may end in the middle of one."""
        long = "\n".join(
            each for each in self._secrets if _LONG_WORD.fullmatch(each.replace(".", ""))
        )
        return (word.span() for word in _LONG_WORD.finditer(text) if word[0] in long)


def _in_addresses(text: str) -> Iterable[tuple[tuple[str, int], int]]:
    """The host and the mask's number, and where the mask starts."""
    for address in _ADDRESS.finditer(text):
        for mask in _MASK.finditer(text, *address.span()):
            yield (address["host"].lower().rstrip(".,"), int(mask[1])), mask.start()


def without_unfinished_mask(reply: str) -> str:
    unfinished = _UNFINISHED.search(reply, max(0, len(reply) - _LONGEST_MASK))
    return reply[: unfinished.start()] if unfinished else reply
