"""Every command. A new one is a row here and a file beside this one."""

from importlib import import_module
from typing import Any, NamedTuple


class Row(NamedTuple):
    name: str
    """On the command line and in settings. Its file, and its class there, have this name too."""
    editor_name: str
    summary: str

    def load(self) -> type[Any]:
        """Its subclass of `Command`."""
        command: type[Any] = getattr(import_module(f"{__package__}.{self.name}"), self.name.title())
        return command


TABLE = (
    EXPAND := Row(
        "expand",
        "thought.outlineExpand",
        "Draft a document or checklist from a topic or an outline.",
    ),
    REASON := Row("reason", "thought.conciseReason", "Answer a question in a few terse steps."),
    MERGE := Row("merge", "thought.mergeDocuments", "Merge documents into one that loses nothing."),
)
