"""Graph of Thoughts: plans of operations over thoughts of any type."""

from thoughtls.strategies.graph.plan import Plan
from thoughtls.strategies.graph.thoughts import (
    Thought,
    Trace,
    at_least,
    latest,
    top,
    valid_only,
)

__all__ = ["Plan", "Thought", "Trace", "at_least", "latest", "top", "valid_only"]
