"""Notices a model that has begun to say the same thing over and over."""

import re
from collections import Counter

_ROUNDS = 10
_MOST_SENTENCES_IN_A_ROUND = 8
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)


def start_of_repetition(text: str) -> int | None:
    """Where the second round begins. Code and table rows may repeat as they like."""
    starts, sentences, in_code = [], [], False
    for match in _SENTENCE.finditer(text):
        sentence = match[0]
        if sentence.startswith(("```", "~~~")):
            in_code = not in_code
        elif not in_code and "|" not in sentence and any(map(str.isalpha, sentence)):
            starts.append(match.start())
            sentences.append(sentence)
    if max(Counter(sentences).values(), default=0) < _ROUNDS:
        return None
    for size in range(1, _MOST_SENTENCES_IN_A_ROUND + 1):
        repeated = 0
        for index in range(size, len(sentences)):
            repeated = repeated + 1 if sentences[index] == sentences[index - size] else 0
            if repeated == size * (_ROUNDS - 1):
                return starts[index - repeated + 1]
    return None
