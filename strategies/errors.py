"""The errors a user can see. Each message names the cause and the remedy."""

import traceback
from pathlib import PurePath


class ThoughtError(Exception):
    """Shown to the user as it is, never with a traceback."""


class InputError(ThoughtError):
    """The arguments, settings or files are at fault."""


class ModelError(ThoughtError):
    """A model gave no usable reply, after any retries."""


class BudgetError(ModelError):
    """The run has used the calls or tokens it was allowed."""


def describe(error: Exception) -> str:
    """For a fault of ours, says where it is but not what it says, which could quote a document."""
    if isinstance(error, ThoughtError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path and its permissions."
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{PurePath(frame.filename).name}:{frame.lineno}"
    return f"Internal error ({type(error).__name__} at {place}). Please report it."
