"""Docstrings: the model says what a function does, and code gives that its language's form."""
