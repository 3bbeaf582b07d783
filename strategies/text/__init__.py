"""The one reader of users' and models' text: blocks, outline, sentences, numbers and language.

Everything is found as a span of the text and nothing is rewritten, so a misreading damages nothing.
"""
