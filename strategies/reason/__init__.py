"""Concise-reason: short, checked answers about code, by Chain of Draft and Sketch-of-Thought."""

from thoughtls.strategies.reason.ask import Answer, Question, Thread, reason
from thoughtls.strategies.reason.context import Code, Diagnostic, Scope
from thoughtls.strategies.reason.fix import Fix

__all__ = ["Answer", "Code", "Diagnostic", "Fix", "Question", "Scope", "Thread", "reason"]
