"""The choices that a user has, apart from the strategies so that `--help` need not load those."""

from typing import Literal

Route = Literal["auto", "skeleton", "direct"]
Length = Literal["brief", "normal", "long"]
Revision = Literal["redo", "deepen"]

Style = Literal["auto", "draft", "chaining", "symbolism", "lexicon", "full"]
Depth = Literal["quick", "vote", "refine", "debate", "graph"]

MergeKind = Literal["auto", "versions", "separate"]
MergeDepth = Literal["quick", "graph"]
