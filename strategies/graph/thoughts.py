"""Thoughts, the record of a run, and the rules that select among thoughts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class Thought(Generic[T]):
    value: T
    operation: str
    number: int
    """Its place in the order of creation."""
    parents: Sequence["Thought[Any]"] = ()
    score: float | None = None
    valid: bool | None = None


@dataclass
class Trace:
    """Every thought that the plans of one run made, and every step that the model failed."""

    thoughts: list[Thought[Any]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, value: T, operation: str, parents: Sequence[Thought[Any]] = ()) -> Thought[T]:
        thought = Thought(value, operation, len(self.thoughts), parents)
        self.thoughts.append(thought)
        return thought

    def mermaid(self) -> str:
        lines = ["flowchart LR"]
        for thought in self.thoughts:
            label = "".join(
                c if c.isalnum() or c == " " else f"#{ord(c)};" for c in thought.operation
            )
            if thought.score is not None:
                label += f", score {thought.score:.2f}"
            if thought.valid is not None:
                label += ", valid" if thought.valid else ", invalid"
            lines.append(f'  t{thought.number}["{label}"]')
            lines += [f"  t{parent.number} --> t{thought.number}" for parent in thought.parents]
        return "\n".join(lines)


Selector = Callable[[list[Thought[T]]], list[Thought[T]]]


def top(count: int) -> Selector[Any]:
    """The best scored. Ties keep their order, and unscored thoughts come last."""
    return lambda thoughts: sorted(thoughts, key=_score, reverse=True)[:count]


def at_least(threshold: float) -> Selector[Any]:
    return lambda thoughts: [thought for thought in thoughts if _score(thought) >= threshold]


def valid_only(thoughts: list[Thought[T]]) -> list[Thought[T]]:
    return [thought for thought in thoughts if thought.valid]


def latest(thoughts: list[Thought[T]]) -> list[Thought[T]]:
    return sorted(thoughts, key=lambda thought: thought.number)[-1:]


def _score(thought: Thought[Any]) -> float:
    return float("-inf") if thought.score is None else thought.score
