"""Writes the merged document, audits it, and reports on it."""
