"""Drafting from sources: read their facts, share them among sections, write, check and mend."""
