"""A commit message, from the change that its buffer shows."""
