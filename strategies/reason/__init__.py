"""Concise-reason: short, checked answers about code, by Chain of Draft and Sketch-of-Thought."""

from thoughtls.strategies.reason.ask import Answer, Question, Thread, reason
from thoughtls.strategies.reason.context import Code, Diagnostic
from thoughtls.strategies.reason.options import Depth, Style

__all__ = ["Answer", "Code", "Depth", "Diagnostic", "Question", "Style", "Thread", "reason"]
