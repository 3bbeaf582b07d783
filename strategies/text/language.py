"""Names the human language of a text, where its script or its small words give it away."""

import re
from collections import Counter

_SCRIPTS = {
    "Korean": "[\uac00-\ud7af]",
    "Japanese": "[\u3040-\u30ff]",
    "Chinese": "[\u4e00-\u9fff]",
    "Ukrainian": "[іїєґ]",
    "Russian": "[\u0400-\u04ff]",
    "Greek": "[\u0370-\u03ff]{3}",
    "Hebrew": "[\u0590-\u05ff]",
    "Persian": "[پچژگ]",
    "Arabic": "[\u0600-\u06ff]",
    "Hindi": "[\u0900-\u097f]",
    "Thai": "[\u0e00-\u0e7f]",
}
_SMALL_WORDS = {
    "English": "the of and to is for with that this what why how does are it be on or a in do "
    # These are common words in the other languages too, so they must not count against English.
    "as come comment die met per non van os em",
    "German": "der die das und ist nicht ein eine einen für mit von zu den dem im wie was warum "
    "wird auf bei zum zur diese dieser gibt",
    "French": "le la les et est des une un pour dans que qui pas du de ce cette pourquoi comment",
    "Spanish": "el la los las y es una un para con que qué por del de en cómo esta este",
    "Italian": "il lo la gli le è di che per una un non con del della cosa perché come "
    "questa questo",
    "Portuguese": "o os as uma um não para com que do da de é em por como esta são",
    "Dutch": "de het een en van is niet voor met dat wat waarom hoe deze op te",
}
_SAMPLE = 4000


def language_of(text: str) -> str | None:
    """None when there is too little to go by."""
    sample = text[:_SAMPLE].lower()
    words = Counter(re.findall(r"\w+", sample))
    hits = {name: sum(words[w] for w in small.split()) for name, small in _SMALL_WORDS.items()}
    best = max(hits, key=lambda name: hits[name])
    other_script = len(re.findall(r"[^\W\x00-\u024f]", sample))
    if other_script > 3 * hits[best]:
        return next((name for name, mark in _SCRIPTS.items() if re.search(mark, sample)), None)
    return best if hits[best] else None
