"""Names that released settings may hold. Such a file must open even after one is retired."""

_PROMPTS = {
    "expand": (
        "checklist-any checklist-example checklist deepen direct-checklist direct document-any "
        "document-example document language nearby redo refine section source style topic under "
    ),
    "merge": ("answer contradict draft editor refine same synonyms "),
    "reason": (
        "chaining combine conclude critique debate draft example-german example-italian "
        "example-korean full-sums full go-on in-words language lexicon revise symbolism-brief "
        "symbolism-sums symbolism "
    ),
}
PROMPTS = frozenset(
    f"{strategy}/{name}" for strategy, names in _PROMPTS.items() for name in names.split()
)
