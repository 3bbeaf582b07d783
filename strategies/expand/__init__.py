"""Skeleton-of-Thought: an outline, then every point at once, fitted into the user's text."""

from importlib import import_module
from typing import TYPE_CHECKING

from thoughtls.strategies.expand.brief import Brief, Draft

if TYPE_CHECKING:
    from thoughtls.strategies.expand.kinds import expand

__all__ = ["Brief", "Draft", "expand"]


def __getattr__(name: str) -> object:
    """Code actions read outlines with this package, and should not wait for the rest of it."""
    if name != "expand":
        raise AttributeError(name)
    return import_module(f"{__name__}.kinds").expand
