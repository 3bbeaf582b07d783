"""How a question may be answered."""

from typing import Literal

Style = Literal["auto", "draft", "chaining", "symbolism", "lexicon", "full"]
Depth = Literal["quick", "vote", "refine", "debate", "graph"]
