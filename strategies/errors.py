"""The errors a user can see. Each message names the cause and the remedy."""


class ThoughtError(Exception):
    """Shown to the user as it is, never with a traceback."""


class InputError(ThoughtError):
    """The arguments, settings or files are at fault."""


class ModelError(ThoughtError):
    """A model gave no usable reply, after any retries."""


class BudgetError(ModelError):
    """The run has used the calls or tokens it was allowed."""
