"""Skeleton-of-Thought: an outline, then every point at once, fitted into the user's text."""

from thoughtls.strategies.expand.brief import Brief, Draft
from thoughtls.strategies.expand.kinds import expand

__all__ = ["Brief", "Draft", "expand"]
