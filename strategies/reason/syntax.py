from thoughtls.strategies.code import grammar_for, parses

__all__ = ["grammar_for", "parses"]
